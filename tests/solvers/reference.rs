//! Every solver against the solutions of a general conic solver, from `tests/reference`.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use serde_json::Value;
use simlearn::convergence::{Convergence, Status};
use simlearn::faer::Mat;
use simlearn::fusion_admm::{FusionProblem, FusionSolver, PairwiseAdmm, ReweightedAdmm};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::projection::{capped_simplex, fantope};

use crate::support::{assert_close, assert_in_fantope, cx};

fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../reference/solutions.json")).unwrap();
    let cases = all[name].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn vector(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

fn matrix(value: &Value) -> Mat<f64> {
    let rows: Vec<Vec<f64>> = value.as_array().unwrap().iter().map(vector).collect();
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j])
}

#[track_caller]
fn assert_certifies(found: Convergence, optimum: f64) {
    assert_eq!(found.status(), Status::Converged, "{found:?}");
    assert_relative_eq!(found.objective(), optimum, max_relative = 1e-6);
    // The reference is itself good to about 10⁻⁹.
    assert!(found.lower_bound() <= optimum + 1e-8, "{found:?} against {optimum}");
}

#[test]
fn capped_simplex_matches() {
    for case in cases("capped_simplex") {
        let found = capped_simplex(&vector(&case["values"]), number(&case["total"])).unwrap();
        assert_abs_diff_eq!(&found[..], &vector(&case["solution"])[..], epsilon = 1e-6);
    }
}

#[test]
fn fantope_matches() {
    for case in cases("fantope") {
        let (a, expected) = (matrix(&case["matrix"]), matrix(&case["solution"]));
        let found = fantope(a.as_ref(), number(&case["rank"])).unwrap();
        assert_close(found.as_ref(), expected.as_ref(), 1e-5);
        let [found, expected] = [found, expected].map(|p| (p - &a).squared_norm_l2());
        assert_relative_eq!(found, expected, max_relative = 1e-6);
    }
}

#[test]
fn convex_hull_admm_matches_from_either_start() {
    for case in cases("sparse_spectral") {
        let (s, rank) = (matrix(&case["similarity"]), number(&case["rank"]));
        let l = number(&case["lambda"]) * matrix(&case["penalty"]);
        let problem =
            HullProblem::new(s.as_ref(), rank as usize, number(&case["c"]), l.as_ref()).unwrap();
        for solver in [ConvexHullAdmm::default(), ConvexHullAdmm::published()] {
            let solver = solver.tolerance(1e-8).max_iterations(20_000);
            let found = solver.solve(&problem, None, &cx()).unwrap();
            assert_certifies(found.convergence(), number(&case["objective"]));
            assert_in_fantope(found.matrix(), rank);
            assert_close(found.matrix(), matrix(&case["solution"]).as_ref(), 1e-3);
        }
    }
}

#[test]
fn both_fusion_admms_match() {
    let solvers: [&dyn FusionSolver; 2] =
        [&ReweightedAdmm::default().tolerance(1e-7), &PairwiseAdmm::default().tolerance(1e-8)];
    for case in cases("row_fusion") {
        let (t, rank) = (matrix(&case["target"]), number(&case["rank"]));
        let problem = FusionProblem::new(t.as_ref(), rank as usize, number(&case["mu"])).unwrap();
        for solver in solvers {
            let found = solver.solve(&problem, &cx()).unwrap();
            assert_certifies(found.convergence(), number(&case["objective"]));
            assert_in_fantope(found.matrix(), rank);
            assert_close(found.matrix(), matrix(&case["solution"]).as_ref(), 1e-3);
        }
    }
}
