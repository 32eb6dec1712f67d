//! Low-rank representation, against a conic solver and against its own claims.

use std::ops::ControlFlow;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use simlearn::context::Event;
use simlearn::convergence::{Convergence, Status};
use simlearn::faer::{Mat, MatRef};
use simlearn::lrr::{Lrr, LrrAdmm, LrrProblem, LrrSolution, LrrSolver, Representation};
use simlearn::{Context, Error, Result};

use crate::support::{assert_refused, normal, reference, seeded};

fn tight(lambda: f64) -> Lrr {
    Lrr::default().lambda(lambda).solver(LrrAdmm::default().tolerance(1e-9).max_iterations(20_000))
}

/// The objective as the paper writes it, from a singular value decomposition.
fn objective(x: &Mat<f64>, a: &Mat<f64>, z: &Mat<f64>, lambda: f64) -> f64 {
    let noise: f64 = (x - z * a).row_iter().map(|row| row.norm_l2()).sum();
    z.singular_values().unwrap().iter().sum::<f64>() + lambda * noise
}

fn unit_rows(x: MatRef<'_, f64>) -> Mat<f64> {
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] / x.row(i).norm_l2())
}

/// Samples of unit length from three random planes; sample i is on plane i mod 3.
fn planes(samples: usize, genes: usize, seed: u64) -> Mat<f64> {
    let mixes = normal(samples, 6, seed);
    let mixes = Mat::from_fn(samples, 6, |i, k| f64::from(k / 2 == i % 3) * mixes[(i, k)]);
    unit_rows((mixes * normal(6, genes, !seed)).as_ref())
}

#[test]
fn it_matches_a_conic_solver() {
    for case in reference("lrr") {
        let transposed = |key: &str| {
            let rows: Option<Vec<Vec<f64>>> = serde_json::from_value(case[key].clone()).unwrap();
            rows.map(|rows| Mat::from_fn(rows[0].len(), rows.len(), |i, j| rows[j][i]))
        };
        let (x, dictionary) =
            (transposed("data_genes_by_samples").unwrap(), transposed("dictionary"));
        let [lambda, optimum] = ["lambda", "objective"].map(|key| case[key].as_f64().unwrap());
        for lrr in [Lrr::default().lambda(lambda), tight(lambda)] {
            let found = match &dictionary {
                Some(a) => lrr.solve_with_dictionary(x.as_ref(), a.as_ref()).unwrap(),
                None => lrr.solve(x.as_ref()).unwrap(),
            };
            let (z, end) = (found.coefficients().unwrap(), found.convergence());
            assert_eq!(end.status(), Status::Converged);
            assert_relative_eq!(end.objective(), optimum, max_relative = 1e-6);
            assert!(end.lower_bound() <= optimum + 1e-7, "{end:?} against {optimum}");
            assert!((z - transposed("solution").unwrap()).norm_max() < 5e-3);
        }
    }
}

fn assert_consistent(found: &Representation<'_>, x: &Mat<f64>, a: &Mat<f64>, lambda: f64) {
    let (z, e, end) = (found.coefficients().unwrap(), found.noise(), found.convergence());
    assert!((&z * a + &e - x).norm_max() < 1e-9);
    assert!((found.factor() * found.basis().transpose() - &z).norm_max() < 1e-12);
    let lengths: Vec<f64> = e.row_iter().map(|row| row.norm_l2()).collect();
    assert_abs_diff_eq!(found.outlier_scores(), &lengths[..], epsilon = 1e-8);
    assert_relative_eq!(end.objective(), objective(x, a, &z, lambda), max_relative = 1e-7);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_constraint_holds_and_the_gap_closes(
        samples in 1..25usize, genes in 1..25usize, atoms in 1..25usize, power in -4.0..2.0f64, seed: u64,
    ) {
        let (x, a, lambda) = (normal(samples, genes, seed), normal(atoms, genes, !seed), power.exp());
        let lrr = Lrr::default().lambda(lambda);
        let own = lrr.solve(x.as_ref())?;
        for (found, a) in [(&own, &x), (&lrr.solve_with_dictionary(x.as_ref(), a.as_ref())?, &a)] {
            assert_consistent(found, &x, a, lambda);
            prop_assert_eq!(found.convergence().status(), Status::Converged);
            prop_assert!(found.convergence().lower_bound() <= found.convergence().objective() + 1e-7);
        }
        let (z, last) = (own.coefficients()?, samples - 1);
        prop_assert_eq!(own.affinity()?[(0, last)], z[(0, last)].abs() + z[(last, 0)].abs());
        let as_dictionary = lrr.solve_with_dictionary(x.as_ref(), x.as_ref())?.convergence();
        assert_relative_eq!(as_dictionary.objective(), own.convergence().objective(), max_relative = 2e-6);
    }

    #[test]
    fn every_bound_lies_below_every_objective(
        atoms in 2..16usize, power in -3.0..1.0f64, iterations in 1..12usize, seed: u64,
    ) {
        let (x, a, lambda) = (normal(12, 9, seed), normal(atoms, 9, !seed), power.exp());
        let early = Lrr::default().lambda(lambda).solver(LrrAdmm::default().max_iterations(iterations));
        for a in [&x, &a] {
            let found = early.solve_with_dictionary(x.as_ref(), a.as_ref())?;
            assert_consistent(&found, &x, a, lambda);
            let best = tight(lambda).solve_with_dictionary(x.as_ref(), a.as_ref())?.coefficients()?;
            for step in [0.0, 1e-3, 0.3] {
                let rival = &best + step * normal(12, a.nrows(), seed / 2);
                prop_assert!(found.convergence().lower_bound() <= objective(&x, a, &rival, lambda) + 1e-9);
            }
        }
    }

    #[test]
    fn any_multiplier_bounds_the_reduced_problem(power in -3.0..3.0f64, size in -3.0..3.0f64, seed: u64) {
        let (b, outside) = (normal(3, 7, seed), vec![0.0, 0.0, 0.0, 0.0, 0.1, 0.5, 2.0]);
        let problem = LrrProblem::new(power.exp(), vec![1.0, 0.4, 0.05], b.clone(), outside)?;
        let found = LrrAdmm::default().solve(&problem, &Context::default())?;
        let optimum = problem.objective(found.matrix())?;
        assert_relative_eq!(optimum, found.convergence().objective(), max_relative = 1e-6);
        for y in [b, normal(3, 7, !seed)] {
            prop_assert!(problem.lower_bound((size.exp() * y).as_ref())? <= optimum + 1e-9);
        }
    }

    #[test]
    fn independent_subspaces_give_blocks(genes in 8..60usize, seed: u64) {
        let x = planes(24, genes, seed);
        let found = tight(100.0).solve(x.as_ref())?;
        let affinity = found.affinity()?;
        for i in 0..24 {
            let weight = |same: bool| -> f64 {
                (0..24).filter(|&j| j != i && (i % 3 == j % 3) == same).map(|j| affinity[(i, j)]).sum()
            };
            prop_assert!(weight(false) < 1e-7 && weight(true) > 0.3);
        }
    }

    #[test]
    fn planted_outliers_score_highest(genes in 30..80usize, seed: u64) {
        let mut x = planes(45, genes, seed);
        x.subrows_mut(0, 4).copy_from(unit_rows(normal(4, genes, seed / 3).as_ref()));
        let found = Lrr::default().lambda(0.6).solve(x.as_ref())?;
        let (planted, clean) = found.outlier_scores().split_at(4);
        prop_assert!(planted.iter().all(|planted| clean.iter().all(|clean| planted > clean)));
    }
}

#[test]
fn units_do_not_matter() {
    for (x, a) in [(normal(9, 20, 0), normal(6, 20, 1)), (normal(20, 5, 2), normal(8, 5, 3))] {
        let solve = |scale: f64, lambda: f64| {
            let (x, a, lrr) = (&x * scale, &a * scale, tight(lambda));
            [lrr.solve(x.as_ref()), lrr.solve_with_dictionary(x.as_ref(), a.as_ref())].map(
                |found| {
                    let found = found.unwrap();
                    (found.convergence(), found.outlier_scores()[0] / scale)
                },
            )
        };
        for scale in [1e-150, 1e150] {
            for (found, plain) in solve(scale, 0.2 / scale).into_iter().zip(solve(1.0, 0.2)) {
                assert_relative_eq!(found.0.objective(), plain.0.objective(), max_relative = 1e-8);
                assert_abs_diff_eq!(found.1, plain.1, epsilon = 1e-5);
            }
        }
    }
}

#[test]
fn extreme_lambdas_give_no_noise_or_nothing_but_noise() {
    let x = normal(8, 5, 0);
    let [small, large] =
        [1e-150, 1e150].map(|l| Lrr::default().lambda(l).solve(x.as_ref()).unwrap());
    assert_eq!(small.coefficients().unwrap().norm_max(), 0.0);
    assert!(large.noise().norm_max() < 1e-12);
    assert_relative_eq!(large.convergence().objective(), 5.0, max_relative = 1e-9);
    assert_eq!([small, large].map(|found| found.convergence().status()), [Status::Converged; 2]);
}

#[test]
fn a_faint_direction_counts_and_rounding_does_not() {
    let plain = normal(8, 3, 0);
    let x = Mat::from_fn(8, 3, |i, j| plain[(i, j)] * [1.0, 1.0, 1e-3][j]);
    let lrr = Lrr::default().lambda(1e20);
    for found in [lrr.solve(x.as_ref()), lrr.solve_with_dictionary(x.as_ref(), x.as_ref())] {
        assert_relative_eq!(found.unwrap().convergence().objective(), 3.0, max_relative = 1e-6);
    }
}

#[test]
fn zeros_represent_nothing() {
    let (zeros, x) = (Mat::zeros(4, 3), normal(5, 3, 0));
    assert_eq!(Lrr::default().solve(zeros.as_ref()).unwrap().convergence().objective(), 0.0);
    let found = Lrr::default().solve_with_dictionary(x.as_ref(), zeros.as_ref()).unwrap();
    assert_eq!((found.noise(), found.convergence().status()), (x.clone(), Status::Converged));
    let found = Lrr::default().solve_with_dictionary(zeros.as_ref(), x.as_ref()).unwrap();
    assert_eq!(found.convergence().objective(), 0.0);
}

#[test]
fn noisy_classes_take_few_iterations() {
    let x = unit_rows(crate::support::tumours(60, 300, 4, 3.0).as_ref());
    for (lambda, most) in [(1e-3, 25), (0.3, 25), (0.9, 25), (1.05, 60)] {
        let end = Lrr::default().lambda(lambda).solve(x.as_ref()).unwrap().convergence();
        assert!(end.iterations() <= most, "λ = {lambda}: {end:?}");
    }
}

#[derive(Debug)]
pub(crate) struct AllNoise;

impl LrrSolver for AllNoise {
    fn solve(&self, problem: &LrrProblem, _: &Context) -> Result<LrrSolution> {
        let w = problem.target() * 0.0;
        let objective = problem.objective(w.as_ref())?;
        Ok(LrrSolution::new(w, Convergence::new(Status::IterationLimit, 0, objective, 0.0)))
    }
}

#[test]
fn the_solver_can_be_replaced_or_cancelled() {
    let x = normal(6, 9, 0);
    assert_eq!(Lrr::default().solver(AllNoise).solve(x.as_ref()).unwrap().noise(), x);
    let cancel = |event: &Event| match event {
        Event::Iteration { iteration: 2, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let cancelled = Lrr::default().lambda(0.3).observer(cancel).solve(x.as_ref());
    assert!(matches!(cancelled, Err(Error::Cancelled)));
}

#[test]
fn bad_input_is_refused() {
    let (x, mut holed, lrr) = (normal(4, 3, 0), normal(4, 3, 1), Lrr::default());
    holed[(2, 1)] = f64::NAN;
    let (x, holed) = (x.as_ref(), holed.as_ref());
    assert_refused(lrr.solve(holed), "the data holds NaN at row 2, column 1");
    assert_refused(lrr.solve_with_dictionary(holed, x), "the data holds NaN");
    assert_refused(lrr.solve_with_dictionary(x, holed), "the dictionary holds NaN");
    assert_refused(lrr.solve_with_dictionary(x, x.subcols(0, 2)), "genes in the dictionary");
    assert_refused(lrr.solve_with_dictionary(x, x.subrows(0, 2)).unwrap().affinity(), "dictionary");
    assert_refused(lrr.solve(x.subrows(0, 0)), "too few samples");
    simlearn::memory::set_limit(16 << 30);
    assert_refused(lrr.solve(MatRef::from_repeated_ref(&1.0, 100_000, 20_000)), "GiB");
    assert_refused(lrr.clone().lambda(-1.0).solve(x), "λ is -1");
    assert_refused(lrr.solver(LrrAdmm::default().tolerance(f64::NAN)).solve(x), "tolerance");
}
