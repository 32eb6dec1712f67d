//! The kernel weights and the alternation.

use approx::assert_abs_diff_eq;
use proptest::collection::vec;
use proptest::prelude::*;
use simlearn::context::{Notice, Stage};
use simlearn::convergence::{Convergence, Status};
use simlearn::faer::Mat;
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::kernel::KernelSet;
use simlearn::kernel_fusion::{
    EntropyWeights, EqualWeights, Fused, KernelFusion, Penalties, Rounds, Weighting, learn,
};
use simlearn::projection::{FantopePoint, FantopeSolution};
use simlearn::{Context, Result};

use crate::support::*;

fn penalties(n: usize, entropy: f64) -> Penalties {
    Penalties::new(3, 0.1, Mat::full(n, n, 2e-3), entropy).unwrap()
}

/// The default solver without its rough form, so that every round is exact.
#[derive(Debug)]
struct Exact(ConvexHullAdmm);

impl HullSolver for Exact {
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
        cx: &Context,
    ) -> Result<FantopeSolution> {
        self.0.solve(problem, previous, cx)
    }
}

fn solver() -> Exact {
    Exact(ConvexHullAdmm::default().tolerance(1e-11))
}

fn run(kernels: &dyn KernelSet, entropy: f64, rounds: usize) -> Fused {
    let penalties = penalties(kernels.size(), entropy);
    learn(kernels, &penalties, &EntropyWeights, &solver(), rounds, &cx()).unwrap()
}

fn entropy_term(weights: &[f64], rho: f64) -> f64 {
    weights.iter().filter(|&&w| w > 0.0).map(|w| rho * w * w.ln()).sum()
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn weights_lie_on_the_simplex_at_any_scale(
        values in vec(-1.0..1.0, 1..60), scale in -300..300, entropy in -300..300,
    ) {
        let alignments: Vec<f64> = values.iter().map(|value| value * 10_f64.powi(scale)).collect();
        let weights = EntropyWeights.weights(&alignments, 10_f64.powi(entropy)).unwrap();
        prop_assert!(weights.iter().all(|&weight| weight >= 0.0));
        prop_assert!((weights.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }

    /// At the minimum over the simplex, every weight has the same derivative ρ log wₗ − aₗ.
    #[test]
    fn weights_minimise_the_objective(alignments in vec(-2.0..2.0, 2..9), rho in 0.05..5.0) {
        let weights = EntropyWeights.weights(&alignments, rho).unwrap();
        let slope = |l: usize| rho * weights[l].ln() - alignments[l];
        prop_assert!((1..weights.len()).all(|l| (slope(l) - slope(0)).abs() < 1e-10));
    }

    /// Proposition S1 of Park and Zhao (2018).
    #[test]
    fn each_round_descends(n in 8..20_usize, rho in 0.02..0.5, seed: u64) {
        let kernels = few_kernels(&blobs(n, 3, seed));
        let rounds = [1, 2, 3, 4].map(|rounds| run(&*kernels, rho, rounds));
        let sparsity = Mat::full(n, n, 2e-3);
        let objective = |learned: &Fused| {
            let s = kernels.mix(learned.weights()).unwrap();
            let problem = HullProblem::new(s.as_ref(), 3, 0.1, sparsity.as_ref()).unwrap();
            problem.objective(learned.similarity()).unwrap() + entropy_term(learned.weights(), rho)
        };
        for [before, after] in rounds.array_windows() {
            prop_assert!((after.objectives().last().unwrap() - objective(after)).abs() < 1e-12);
            prop_assert!(after.objectives().starts_with(before.objectives()));
            let moves = before.weights().iter().zip(after.weights()).map(|(a, b)| (a - b).powi(2));
            let promised = rho / 4.0 * moves.sum::<f64>();
            prop_assert!(objective(before) - objective(after) >= promised - 1e-9);
        }
    }

    #[test]
    fn learning_commutes_with_a_permutation(n in 8..20_usize, seed: u64) {
        let (x, order) = (blobs(n, 3, seed), shuffled(n, seed));
        let plain = run(&*few_kernels(&x), 0.2, 3);
        let moved = run(&*few_kernels(&permute_rows(x.as_ref(), &order)), 0.2, 3);
        assert_abs_diff_eq!(plain.weights(), moved.weights(), epsilon = 1e-5);
        assert_close(moved.similarity(), permute(plain.similarity(), &order).as_ref(), 1e-5);
    }
}

#[test]
fn the_rounds_stop_when_the_weights_settle_and_no_sooner() {
    let kernels = few_kernels(&blobs(24, 6, 1));
    let settled = run(&*kernels, 0.2, 100);
    let rounds = settled.objectives().len();
    assert_eq!(settled.status(), Status::SmallChange);
    let [earlier, last] = [rounds - 2, rounds - 1].map(|rounds| run(&*kernels, 0.2, rounds));
    assert_eq!((last.status(), last.objectives().len()), (Status::IterationLimit, rounds - 1));
    let change = |a: &Fused, b: &Fused| -> f64 {
        a.weights().iter().zip(b.weights()).map(|(a, b)| (a - b).abs()).sum()
    };
    assert!(change(&last, &settled) < 1e-3 && change(&earlier, &last) >= 1e-3);
}

#[test]
fn running_out_of_rounds_gives_a_notice_unless_their_number_was_fixed() {
    let (kernels, penalties) = (few_kernels(&blobs(24, 6, 1)), penalties(24, 0.2));
    let notices = |rounds| {
        let cx = cx();
        learn(&*kernels, &penalties, &EntropyWeights, &solver(), rounds, &cx).unwrap();
        cx.notices()
    };
    assert_eq!(notices(Rounds::Limit(2)), [Notice::IterationLimit(Stage::KernelFusion)]);
    assert_eq!((notices(Rounds::Fixed(2)), notices(Rounds::Limit(100))), (vec![], vec![]));
    let fused = KernelFusion::default().max_rounds(2).solve(&*kernels, &penalties).unwrap();
    assert_eq!(fused.notices(), notices(Rounds::Limit(2)));
}

#[test]
fn rough_rounds_save_projections_and_leave_the_answer() {
    let (kernels, calls) = (few_kernels(&blobs(24, 6, 1)), Counting::default());
    let solver = ConvexHullAdmm::default().tolerance(1e-9).projection(calls.clone());
    let run = |solver: &dyn HullSolver, rounds| {
        let learned = learn(&*kernels, &penalties(24, 0.2), &EntropyWeights, solver, rounds, &cx());
        (learned.unwrap(), calls.take())
    };
    let (exact, exact_calls) = run(&Exact(solver.clone()), 100);
    let (found, found_calls) = run(&solver, 100);
    assert!(found_calls < exact_calls, "{found_calls} against {exact_calls}");
    assert_abs_diff_eq!(found.weights(), exact.weights(), epsilon = 1e-3);
    for rounds in [1, 2, 100] {
        assert!(run(&solver, rounds).0.convergence().relative_gap() <= 1e-9);
    }
}

#[test]
fn equal_weights_solve_once_on_the_mean_kernel() {
    let (kernels, penalties) = (few_kernels(&blobs(18, 3, 2)), penalties(18, 0.2));
    let learned = learn(&*kernels, &penalties, &EqualWeights, &solver(), 9, &cx()).unwrap();
    assert_eq!((learned.weights(), learned.objectives().len()), (&[0.25; 4][..], 1));

    let mean = kernels.mix(&[0.25; 4]).unwrap();
    let problem = HullProblem::new(mean.as_ref(), 3, 0.1, penalties.sparsity()).unwrap();
    let expected = solver().solve(&problem, None, &cx()).unwrap();
    assert_eq!(learned.convergence(), expected.convergence());
}

#[test]
fn the_embedding_holds_the_leading_eigenvectors() {
    let learned = run(&*few_kernels(&blobs(18, 3, 3)), 0.2, 9);
    let (p, v) = (learned.similarity(), learned.embedding());
    let values = eigenvalues(p);
    let expected = Mat::from_fn(3, 3, |i, j| f64::from(i == j) * values[17 - i]);
    assert_close((v.transpose() * p * v).as_ref(), expected.as_ref(), 1e-12);
}

/// Answers with the centre of the Fantope, and counts the rounds through its previous solution.
#[derive(Debug)]
struct Centre;

impl HullSolver for Centre {
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
        _: &Context,
    ) -> Result<FantopeSolution> {
        let n = problem.similarity().nrows();
        let p = Mat::<f64>::identity(n, n) * (problem.clusters() as f64 / n as f64);
        let rounds = previous.map_or(1, |previous| previous.convergence().iterations() + 1);
        let objective = problem.objective(p.as_ref())?;
        let report = Convergence::new(Status::SmallChange, rounds, objective, f64::NEG_INFINITY);
        Ok(FantopeSolution::new(FantopePoint::new(p)?, report))
    }
}

#[test]
fn another_solver_can_take_over_and_is_given_its_last_solution() {
    let kernels = few_kernels(&blobs(24, 3, 4));
    let learned =
        learn(&*kernels, &penalties(24, 0.2), &EntropyWeights, &Centre, 9, &cx()).unwrap();
    assert_eq!(learned.convergence().iterations(), 2);
    // Against the centre, the narrowest kernel has the largest trace and wins.
    assert!(learned.weights()[0] > 0.5, "{:?}", learned.weights());
}
