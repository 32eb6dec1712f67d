//! The two fusion ADMMs.

use proptest::prelude::*;
use simlearn::convergence::Status;
use simlearn::faer::{Mat, MatRef};
use simlearn::fusion_admm::{FusionProblem, FusionSolver, PairwiseAdmm, ReweightedAdmm};
use simlearn::projection::{FantopeSolution, fantope};

use crate::support::*;

#[derive(Clone, Debug)]
struct Case {
    v: Mat<f64>,
    mu: f64,
    sizes: Vec<usize>,
}

impl Case {
    /// `strength` is the penalty at T, over ‖T‖².
    fn new(n: usize, clusters: usize, strength: f64, seed: u64) -> Self {
        let mu = 2.0 * strength * clusters as f64 / (n * n) as f64;
        Self { v: embedding(n, clusters, seed), mu, sizes: vec![1; n] }
    }

    fn solve(&self, solver: &dyn FusionSolver) -> FantopeSolution {
        let problem = FusionProblem::from_embedding(self.v.as_ref(), self.mu, &self.sizes);
        solver.solve(&problem.unwrap(), &cx()).unwrap()
    }

    /// The objective among single samples.
    fn objective(&self, x: MatRef<'_, f64>) -> f64 {
        let (n, t) = (x.nrows(), &self.v * self.v.transpose());
        let floor = 1e-3 * (self.v.ncols() as f64 / n as f64).sqrt();
        let ratio =
            |j, k| (x.row(j) - x.row(k)).norm_l2() / (t.row(j) - t.row(k)).norm_l2().max(floor);
        (x - &t).squared_norm_l2() + self.mu * Mat::from_fn(n, n, ratio).sum() / 2.0
    }
}

fn case() -> impl Strategy<Value = Case> {
    (6..14_usize, 2..5_usize, -2.5..0.0, any::<u64>())
        .prop_map(|(n, clusters, power, seed)| Case::new(n, clusters, 10_f64.powf(power), seed))
}

fn both(tolerance: f64, limit: usize) -> [Box<dyn FusionSolver>; 2] {
    [
        Box::new(ReweightedAdmm::default().tolerance(tolerance).max_iterations(limit)),
        Box::new(PairwiseAdmm::default().tolerance(tolerance).max_iterations(limit)),
    ]
}

/// The objective is 2-strongly convex, so a solution lies within √gap of the optimum.
fn radius(solution: &FantopeSolution) -> f64 {
    let report = solution.convergence();
    (report.objective() - report.lower_bound()).max(0.0).sqrt() + 1e-7
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_two_solvers_agree(case in case()) {
        let [reweighted, pairwise] = both(1e-4, 1000).map(|solver| case.solve(&*solver));
        prop_assert_eq!(reweighted.convergence().status(), Status::Converged);
        prop_assert_eq!(pairwise.convergence().status(), Status::Converged);
        let apart = (reweighted.matrix() - pairwise.matrix()).norm_l2();
        prop_assert!(apart <= radius(&reweighted) + radius(&pairwise));
    }

    #[test]
    fn every_bound_lies_below_every_feasible_objective(case in case(), seed: u64) {
        let best = case.solve(&PairwiseAdmm::default().tolerance(1e-7));
        let rivals = rivals(best.matrix(), case.v.ncols(), seed);
        for solver in [1, 2, 5, 13, 60].into_iter().flat_map(|limit| both(0.0, limit)) {
            let early = case.solve(&*solver);
            assert_in_fantope(early.matrix(), case.v.ncols() as f64);
            let report = early.convergence();
            prop_assert!((report.objective() - case.objective(early.matrix())).abs() < 1e-9);
            for rival in &rivals {
                prop_assert!(report.lower_bound() <= case.objective(rival.as_ref()) + 1e-10);
            }
        }
    }

    #[test]
    fn solving_commutes_with_a_permutation(case in case(), seed: u64) {
        let order = shuffled(case.v.nrows(), seed);
        let moved = Case { v: permute_rows(case.v.as_ref(), &order), ..case.clone() };
        for solver in both(0.0, 12) {
            let expected = permute(case.solve(&*solver).matrix(), &order);
            assert_close(moved.solve(&*solver).matrix(), expected.as_ref(), 1e-5);
        }
    }

    #[test]
    fn the_grouped_problem_is_the_restricted_one(case in case(), seed: u64) {
        let m = case.v.nrows();
        let (groups, h) = uneven_groups(2 * m, m, seed);
        let grouped = Case { v: case.v.clone(), mu: case.mu / 4.0, sizes: groups.sizes().to_vec() };
        let full = Case { v: &h * &case.v, mu: grouped.mu, sizes: vec![1; 2 * m] };
        let restricted = |x: MatRef<'_, f64>| full.objective((&h * x * h.transpose()).as_ref());

        let solutions = both(1e-4, 1000).map(|solver| grouped.solve(&*solver));
        for (solution, other) in solutions.iter().zip(solutions.iter().rev()) {
            let report = solution.convergence();
            prop_assert_eq!(report.status(), Status::Converged);
            prop_assert!((report.objective() - restricted(solution.matrix())).abs() < 1e-9);
            for rival in rivals(other.matrix(), case.v.ncols(), seed) {
                prop_assert!(report.lower_bound() <= restricted(rival.as_ref()) + 1e-10);
            }
        }
    }
}

#[test]
fn the_pairwise_solver_runs_the_published_iteration() {
    let (n, eta, case) = (8, 10.0 / 8.0, Case::new(8, 2, 0.3, 1));
    let pairs: Vec<_> = (0..n).flat_map(|j| (0..j).map(move |k| (j, k))).collect();
    let delta = Mat::from_fn(pairs.len(), n, |row, i| {
        f64::from(i == pairs[row].0) - f64::from(i == pairs[row].1)
    });
    let t = &case.v * case.v.transpose();
    let (mut x, mut theta, mut gamma) = (t.clone(), &delta * &t, Mat::zeros(pairs.len(), n));
    let floor = 1e-3 * 0.5;
    let omega: Vec<f64> = theta.row_iter().map(|row| case.mu / row.norm_l2().max(floor)).collect();
    for _ in 0..6 {
        let gradient = 2.0 * (&x - &t) + delta.transpose() * (&gamma + eta * (&delta * &x - theta));
        x = fantope((&x - gradient / (2.0 + eta * n as f64)).as_ref(), 2.0).unwrap();
        theta = &delta * &x + &gamma / eta;
        for (mut row, omega) in theta.row_iter_mut().zip(&omega) {
            row *= (1.0 - omega / eta / row.norm_l2()).max(0.0);
        }
        gamma += eta * (&delta * &x - &theta);
    }
    let found = case.solve(&PairwiseAdmm::default().tolerance(0.0).max_iterations(6));
    assert_eq!(found.convergence().status(), Status::IterationLimit);
    assert_close(found.matrix(), x.as_ref(), 1e-12);
}

/// The step follows the number of samples, and not the number of groups.
#[test]
fn groups_of_one_size_only_rescale_the_penalty() {
    let single = Case::new(9, 3, 0.3, 6);
    let grouped = Case { mu: single.mu / 256.0, sizes: vec![16; 9], ..single.clone() };
    for solver in both(0.0, 5) {
        assert_close(grouped.solve(&*solver).matrix(), single.solve(&*solver).matrix(), 1e-6);
    }
}

#[test]
fn a_target_that_is_already_the_solution_ends_the_run_at_once() {
    let unpenalised = Case::new(10, 3, 0.0, 2);
    let all_fused = Case { v: Mat::full(9, 1, 1.0 / 3.0), mu: 1e-4, sizes: vec![1; 9] };
    let alone = Case { v: Mat::full(1, 1, 1.0), mu: 1.0, sizes: vec![5] };
    for case in [unpenalised, all_fused, alone] {
        for solver in both(1e-4, 100) {
            let found = case.solve(&*solver);
            assert_eq!(found.convergence().status(), Status::Converged);
            assert!(found.convergence().iterations() <= 2, "{:?}", found.convergence());
            assert_close(found.matrix(), (&case.v * case.v.transpose()).as_ref(), 1e-8);
        }
    }
}

#[test]
fn equal_rows_stay_equal() {
    let (groups, h) = uneven_groups(18, 6, 3);
    let case = Case { v: h * embedding(6, 2, 3), mu: 2e-3, sizes: vec![1; 18] };
    for solver in both(1e-4, 2000) {
        let found = case.solve(&*solver);
        assert_eq!(found.convergence().status(), Status::Converged);
        let x = found.matrix();
        assert!((found.convergence().objective() - case.objective(x)).abs() < 1e-9);
        for (i, &first) in groups.membership().iter().enumerate() {
            assert!((x.row(i) - x.row(first)).norm_l2() < 1e-4);
        }
    }
}

#[test]
fn the_reweighted_solver_needs_few_iterations() {
    for (strength, most) in [(0.05, 30), (0.25, 41), (1.0, 70), (5.0, 220)] {
        let run = |seed| Case::new(40, 4, strength, seed).solve(&ReweightedAdmm::default());
        let iterations: usize = (0..4).map(|seed| run(seed).convergence().iterations()).sum();
        assert!(iterations <= most, "strength {strength}: {iterations} iterations in four runs");
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let case = Case::new(170, 4, 0.25, 4);
    for solver in both(0.0, 2) {
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || case.solve(&*solver)));
        assert_eq!(one.convergence(), three.convergence());
        assert_close(one.matrix(), three.matrix(), 0.0);
    }
}

#[test]
fn the_projection_can_be_replaced() {
    let case = Case::new(8, 2, 0.1, 5);
    let reweighted = case.solve(&ReweightedAdmm::default().projection(Diagonal));
    let pairwise = case.solve(&PairwiseAdmm::default().projection(Diagonal));
    assert_close(reweighted.matrix(), pairwise.matrix(), radius(&reweighted) + radius(&pairwise));
    assert!(reweighted.matrix()[(0, 2)].abs().max(pairwise.matrix()[(0, 2)].abs()) < 1e-12);
    assert!(case.solve(&ReweightedAdmm::default()).matrix()[(0, 2)].abs() > 0.01);
}
