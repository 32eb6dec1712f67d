//! Problems large enough for the partial spectral step, and for decompositions on several threads.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use simlearn::context::Event;
use simlearn::convergence::Status;
use simlearn::faer::{Mat, MatRef, Side};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::lrr::{LrrAdmm, LrrProblem, LrrSolver};
use simlearn::projection::{FantopeSolution, capped_simplex, fantope};

use crate::support::*;

const N: usize = 360;

/// The projection by faer's full decomposition.
fn full_projection(a: &Mat<f64>, rank: f64) -> Mat<f64> {
    let eigen = a.self_adjoint_eigen(Side::Lower).unwrap();
    let values: Vec<f64> = eigen.S().column_vector().iter().copied().collect();
    compose(eigen.U(), &capped_simplex(&values, rank).unwrap())
}

fn compose(vectors: MatRef<'_, f64>, values: &[f64]) -> Mat<f64> {
    Mat::from_fn(values.len(), values.len(), |i, j| vectors[(i, j)] * values[j])
        * vectors.transpose()
}

/// The covariance of variables of which a few blocks move together.
fn covariance(n: usize, seed: u64) -> Mat<f64> {
    let (factors, own) = (noise(200, 4, !seed), noise(200, n, seed));
    let x =
        Mat::from_fn(200, n, |i, j| own[(i, j)] + if j < 80 { factors[(i, j / 20)] } else { 0.0 });
    x.transpose() * &x / 200.0
}

/// Solves, and gives the gap that the observer was told in each iteration.
fn observed(
    solver: &ConvexHullAdmm,
    problem: &HullProblem<'_>,
) -> (FantopeSolution, Vec<Option<f64>>) {
    let gaps = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&gaps);
    let cx = cx().observer(move |event: &Event| {
        if let Event::Iteration { relative_gap, .. } = event {
            seen.lock().unwrap().push(*relative_gap);
        }
        ControlFlow::Continue(())
    });
    let solution = solver.solve(problem, None, &cx).unwrap();
    (solution, gaps.lock().unwrap().clone())
}

proptest! {
    #![proptest_config(cases(24))]

    /// Quarters give repeats and ties at both thresholds. The ranks put the other eigenvalues
    /// below zero, between zero and one, and above one.
    #[test]
    fn the_projection_is_that_of_the_full_decomposition(
        planted in proptest::collection::vec(-8..16, 1..6),
        spread in prop_oneof![Just(0.0), Just(1e-10), Just(1e-3)],
        rank in prop_oneof![Just(1.0), Just(2.5), Just(90.0), Just(N as f64 - 1.0)],
        seed: u64,
    ) {
        let value = |i| planted.get(i).map_or(0.0, |&q| f64::from(q) / 4.0) + spread * (i as f64).sin();
        let values: Vec<f64> = (0..N).map(value).collect();
        let a = compose(noise(N, N, seed).qr().compute_Q().as_ref(), &values);
        let found = fantope(a.as_ref(), rank).unwrap();
        prop_assert!((&found - full_projection(&a, rank)).norm_l2() < 1e-9);
        assert_in_fantope(found.as_ref(), rank);
    }
}

#[test]
fn iterating_on_estimates_ends_with_a_true_gap() {
    let (covariance, kernel) = (covariance(N, 1), similarity(N, 4, 1));
    for (s, ridge, lambda) in
        [(&covariance, 0.0, 0.2), (&covariance, 2.0, 0.2), (&kernel, 10.0, 1e-4)]
    {
        let l = MatRef::from_repeated_ref(&lambda, N, N);
        let problem = HullProblem::new(s.as_ref(), 4, ridge, l).unwrap();
        let solver = ConvexHullAdmm::default().tolerance(1e-4);
        // A caller's projection is exact in every iteration.
        let exact =
            observed(&solver.clone().projection(Counting::default()), &problem).0.convergence();
        for limit in [2, 1000] {
            let (found, gaps) = observed(&solver.clone().max_iterations(limit), &problem);
            let report = found.convergence();
            assert_in_fantope(found.matrix(), 4.0);
            assert!((report.objective() - problem.objective(found.matrix()).unwrap()).abs() < 1e-9);
            assert!(
                report.lower_bound() <= exact.objective()
                    && exact.lower_bound() <= report.objective()
            );
            assert!(limit == 2 || report.status() == Status::Converged);
            assert!(gaps.len() == 1 || gaps.contains(&None), "c = {ridge}: nothing was estimated");
            assert_eq!(gaps.last(), Some(&Some(report.relative_gap())));
        }
    }
}

#[test]
fn the_partial_step_gives_the_same_bits_on_any_number_of_threads() {
    let s = covariance(520, 2);
    let problem =
        HullProblem::new(s.as_ref(), 4, 0.0, MatRef::from_repeated_ref(&0.2, 520, 520)).unwrap();
    let solve = || observed(&ConvexHullAdmm::default().max_iterations(9), &problem).0;
    assert_close(on_threads(1, solve).matrix(), on_threads(3, solve).matrix(), 0.0);
}

#[test]
fn partial_shrinkage_ends_with_a_true_gap() {
    // The target of data that represent themselves, with five strong directions.
    let sigma: Vec<f64> = (0..N).map(|i| if i < 5 { 1.0 } else { 0.05 }).collect();
    let b = noise(N, N, 3).qr().compute_Q();
    let problem = LrrProblem::new(1.0, sigma, b, vec![0.0; N]).unwrap();
    let solve = |solver: LrrAdmm| solver.solve(&problem, &cx()).unwrap();
    let best = solve(LrrAdmm::default().tolerance(1e-9));
    assert_eq!(best.convergence().status(), Status::Converged);
    assert!(best.matrix().norm_l2() > 1.0);
    for limit in [1, 3, 6, 1000] {
        let found = solve(LrrAdmm::default().max_iterations(limit));
        let nuclear_norm: f64 = found.matrix().singular_values().unwrap().iter().sum();
        let rest = problem.target() - found.matrix();
        let weighted = Mat::from_fn(N, N, |i, j| problem.singular_values()[i] * rest[(i, j)]);
        let objective = nuclear_norm + weighted.col_iter().map(|e| e.norm_l2()).sum::<f64>();
        assert!((found.convergence().objective() - objective).abs() < 1e-8);
        assert!(found.convergence().lower_bound() <= best.convergence().objective());
    }
}

/// Half of the eigenvalues stay, so this takes the full decomposition, which is parallel above 640.
#[test]
fn the_parallel_decomposition_agrees_with_the_known_spectrum() {
    let n = 700;
    let vectors = noise(n, n, 4).qr().compute_Q();
    let values: Vec<f64> = (0..n).map(|i| (i / 2) as f64 / 100.0).collect();
    let a = compose(vectors.as_ref(), &values);
    let expected = compose(vectors.as_ref(), &capped_simplex(&values, 250.0).unwrap());
    for threads in [1, 3] {
        let found = on_threads(threads, || fantope(a.as_ref(), 250.0).unwrap());
        assert_close(found.as_ref(), expected.as_ref(), 1e-12);
    }
}
