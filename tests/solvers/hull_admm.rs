//! The convex-hull ADMM.

use approx::assert_relative_eq;
use proptest::prelude::*;
use simlearn::convergence::Status;
use simlearn::faer::{Mat, MatRef};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::kernel::neighbor_penalty;
use simlearn::projection::{FantopeSolution, fantope};

use crate::support::*;

#[derive(Clone, Debug)]
struct Case {
    s: Mat<f64>,
    clusters: usize,
    c: f64,
    l: Mat<f64>,
}

impl Case {
    fn new(n: usize, clusters: usize, c: f64, lambda: f64, seed: u64) -> Self {
        let s = similarity(n, clusters, seed);
        Self { l: lambda * neighbor_penalty(s.as_ref(), 3).unwrap(), s, clusters, c }
    }

    fn problem(&self) -> HullProblem<'_> {
        HullProblem::new(self.s.as_ref(), self.clusters, self.c, self.l.as_ref()).unwrap()
    }

    fn solve(&self, solver: &ConvexHullAdmm) -> FantopeSolution {
        solver.solve(&self.problem(), None, &cx()).unwrap()
    }

    fn objective(&self, p: &Mat<f64>) -> f64 {
        let sizes = Mat::from_fn(p.nrows(), p.ncols(), |i, j| p[(i, j)].abs());
        self.c * p.squared_norm_l2() - inner(self.s.as_ref(), p.as_ref())
            + inner(self.l.as_ref(), sizes.as_ref())
    }
}

fn case(ridge: impl Strategy<Value = f64>) -> impl Strategy<Value = Case> {
    (6..16_usize, 1..5_usize, ridge, -4.0..-1.0, any::<u64>()).prop_map(
        |(n, clusters, c, power, seed)| Case::new(n, clusters, c, 10_f64.powf(power), seed),
    )
}

fn any_ridge() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), (-3.0..0.0).prop_map(|power| 10_f64.powf(power))]
}

fn tight() -> ConvexHullAdmm {
    ConvexHullAdmm::default().tolerance(1e-10)
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn every_bound_lies_below_every_feasible_objective(case in case(any_ridge()), seed: u64) {
        let best = case.solve(&ConvexHullAdmm::default());
        prop_assert_eq!(best.convergence().status(), Status::Converged);
        for solver in [ConvexHullAdmm::default(), ConvexHullAdmm::published().tolerance(0.0)] {
            for limit in [1, 2, 5, 13] {
                let early = case.solve(&solver.clone().max_iterations(limit));
                assert_in_fantope(early.matrix(), case.clusters as f64);
                let report = early.convergence();
                prop_assert!(report.iterations() <= limit && report.lower_bound().is_finite());
                let objective = case.objective(&early.matrix().to_owned());
                prop_assert!((report.objective() - objective).abs() < 1e-12);
                for rival in rivals(best.matrix(), case.clusters, seed) {
                    prop_assert!(report.lower_bound() <= case.objective(&rival) + 1e-12);
                }
            }
        }
    }

    #[test]
    fn solving_commutes_with_a_permutation(case in case(0.02..0.5), seed: u64) {
        let order = shuffled(case.s.nrows(), seed);
        let (s, l) = (permute(case.s.as_ref(), &order), permute(case.l.as_ref(), &order));
        let expected = permute(case.solve(&tight()).matrix(), &order);
        assert_close(Case { s, l, ..case }.solve(&tight()).matrix(), expected.as_ref(), 1e-6);
    }

    /// Where S and L are constant within groups, the restriction loses nothing.
    #[test]
    fn the_grouped_problem_is_the_restricted_one(small in case(0.02..0.1), seed: u64) {
        let m = small.s.nrows();
        let (_, h) = uneven_groups(2 * m, m, seed);
        let expand = |matrix: &Mat<f64>| &h * matrix * h.transpose();
        // The shift keeps the optimum from spending trace on differences within a group.
        let small = Case { s: &small.s + Mat::<f64>::identity(m, m), ..small };
        let full = Case { s: expand(&small.s), l: expand(&small.l), ..small.clone() };
        let expected = expand(&small.solve(&tight()).matrix().to_owned());
        assert_close(full.solve(&tight()).matrix(), expected.as_ref(), 2e-4);
    }
}

#[test]
fn the_published_setting_runs_the_published_iteration() {
    let mut compared = 0;
    for (seed, lambda) in (0..40).zip([0.01, 0.06].into_iter().cycle()) {
        let case = Case::new(14, 3, 0.1, lambda, seed);
        let [mut p, mut q, mut gamma] = [(); 3].map(|()| Mat::<f64>::zeros(14, 14));
        let mut iterations = 0;
        loop {
            iterations += 1;
            let pull = &case.s - &gamma + &q;
            let next_p = Mat::from_fn(14, 14, |i, j| {
                pull[(i, j)].signum() * (pull[(i, j)].abs() - case.l[(i, j)]).max(0.0) / 1.2
            });
            let next_q = fantope((&next_p + &gamma).as_ref(), 3.0).unwrap();
            let changes = [&next_p - p, &next_q - q, &next_p - &next_q];
            (p, q, gamma) = (next_p, next_q, gamma + &changes[2]);
            if changes.iter().map(|change| change.squared_norm_l2()).sum::<f64>() < 0.005 {
                break;
            }
        }
        let found = case.solve(&ConvexHullAdmm::published());
        // Now and then the gap closes first.
        if found.convergence().status() == Status::SmallChange {
            compared += 1;
            assert_eq!(found.convergence().iterations(), iterations);
            assert_close(found.matrix(), q.as_ref(), 1e-12);
        }
    }
    assert!(compared >= 30, "{compared}");
}

#[test]
fn without_penalties_the_solution_is_the_leading_projector() {
    let found = Case::new(20, 3, 0.0, 0.0, 2).solve(&ConvexHullAdmm::default());
    let v = embedding(20, 3, 2);
    assert_eq!(found.convergence().status(), Status::Converged);
    assert_close(found.matrix(), (&v * v.transpose()).as_ref(), 1e-6);
}

/// Kernels have no negative entry, so this alone shows that the two signs are treated alike.
#[test]
fn flipping_the_signs_of_samples_flips_the_solution() {
    let flip = |a: MatRef<'_, f64>| {
        Mat::from_fn(15, 15, |i, j| if (i < 6) == (j < 6) { a[(i, j)] } else { -a[(i, j)] })
    };
    for c in [0.0, 0.05] {
        let case = Case::new(15, 3, c, 0.02, 6);
        let flipped = Case { s: flip(case.s.as_ref()), ..case.clone() };
        let solver = ConvexHullAdmm::default().tolerance(0.0).max_iterations(4);
        let (plain, found) = (case.solve(&solver), flipped.solve(&solver));
        assert_close(found.matrix(), flip(plain.matrix()).as_ref(), 1e-9);
        let [plain, found] = [plain, found].map(|solution| solution.convergence().lower_bound());
        assert_relative_eq!(found, plain, max_relative = 1e-9);
    }
}

#[test]
fn the_scale_of_the_problem_changes_nothing() {
    for c in [0.0, 0.01] {
        let case = Case::new(15, 3, c, 0.05, 3);
        let expected = case.solve(&ConvexHullAdmm::default());
        for scale in [1e-150, 1e150] {
            let scaled = Case { s: scale * &case.s, l: scale * &case.l, c: scale * c, clusters: 3 };
            let found = scaled.solve(&ConvexHullAdmm::default());
            assert_eq!(found.convergence().iterations(), expected.convergence().iterations());
            assert_close(found.matrix(), expected.matrix(), 1e-7);
        }
    }
}

#[test]
fn degenerate_problems_have_feasible_solutions() {
    for (n, clusters) in [(1, 1), (4, 1), (4, 4)] {
        for (s, c, l) in [(0.0, 0.0, 0.0), (0.0, 0.1, 0.0), (0.0, 0.0, 1.0), (1.0, 0.0, 1e6)] {
            let case = Case { s: Mat::full(n, n, s), clusters, c, l: Mat::full(n, n, l) };
            let found = case.solve(&ConvexHullAdmm::default());
            assert_in_fantope(found.matrix(), clusters as f64);
            let report = found.convergence();
            assert!(report.objective() - report.lower_bound() <= 1e-5 * (1.0 + l), "{case:?}");
        }
    }
}

#[test]
fn the_default_needs_few_projections() {
    let calls = Counting::default();
    let projections = |solver: ConvexHullAdmm, c, lambda| {
        let solver = solver.tolerance(1e-6).projection(calls.clone());
        (0..4).for_each(|seed| drop(Case::new(40, 4, c, lambda, seed).solve(&solver)));
        calls.take()
    };
    let published = projections(ConvexHullAdmm::published(), 0.1, 1e-4);
    for (c, lambda, most) in [
        (0.1, 1e-4, published / 8),
        (1.0, 1e-2, 42),
        (0.01, 1e-3, 85),
        (0.0, 1e-3, 120),
        (0.1, 0.01, 250),
        (0.01, 0.1, 420),
    ] {
        let needed = projections(ConvexHullAdmm::default(), c, lambda);
        assert!(needed <= most, "c {c}, λ {lambda}: {needed} projections in four runs");
    }
}

#[test]
fn a_previous_solution_shortens_the_run_and_leaves_the_answer() {
    let case = Case::new(30, 3, 0.01, 0.02, 4);
    let solver = ConvexHullAdmm::default();
    let previous = case.solve(&solver);
    // Adding a multiple of I moves Γ a long way, and the solution not at all.
    let moved = Case { s: &case.s + Mat::<f64>::identity(30, 30), ..case };
    let warm = solver.solve(&moved.problem(), Some(previous), &cx()).unwrap().convergence();
    let cold = moved.solve(&solver).convergence();
    assert_relative_eq!(warm.objective(), cold.objective(), max_relative = 1e-6);
    assert!(warm.iterations() == 1 && cold.iterations() > 5, "{warm:?} against {cold:?}");
}

#[test]
fn the_projection_can_be_replaced() {
    let case = Case::new(12, 3, 0.1, 0.01, 5);
    let found = case.solve(&tight().projection(Diagonal));
    // On the diagonal |Pᵢᵢ| = Pᵢᵢ, and L is constant.
    let diagonal = Mat::from_fn(12, 12, |i, j| f64::from(i == j) * case.s[(i, i)] / 0.2);
    assert_close(found.matrix(), fantope(diagonal.as_ref(), 3.0).unwrap().as_ref(), 1e-4);
}
