//! Bad input gets an error that names its cause, and an observer can stop any solver.

use std::ops::ControlFlow;

use simlearn::context::{Event, Stage};
use simlearn::faer::{Mat, MatRef};
use simlearn::fusion_admm::{FusionProblem, FusionSolver, PairwiseAdmm, ReweightedAdmm};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::kernel::{DenseKernels, GaussianKernels, KernelBuilder, neighbor_penalty};
use simlearn::kernel_fusion::{EntropyWeights, Penalties, Weighting, learn};
use simlearn::matrix::Groups;
use simlearn::projection::{FantopePoint, Projection, capped_simplex, fantope};
use simlearn::{Context, Error, Result};

use crate::support::{blobs, cx, embedding, few_kernels, similarity};

#[track_caller]
fn refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("the input was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

fn ones(rows: usize, columns: usize) -> MatRef<'static, f64> {
    MatRef::from_repeated_ref(&1.0, rows, columns)
}

/// A 4 × 4 matrix of ones with another value at row 2, column 1.
fn spoilt(value: f64) -> Mat<f64> {
    Mat::from_fn(4, 4, |i, j| if (i, j) == (2, 1) { value } else { 1.0 })
}

/// A caller's steps that break their contracts.
#[derive(Debug)]
struct Faulty(Vec<f64>);

impl Projection for Faulty {
    fn project(&self, _: MatRef<'_, f64>, _: f64) -> Result<FantopePoint> {
        FantopePoint::new(Mat::zeros(1, 1))
    }
}

impl Weighting for Faulty {
    fn weights(&self, _: &[f64], _: f64) -> Result<Vec<f64>> {
        Ok(self.0.clone())
    }
}

#[test]
fn projections() {
    refused(capped_simplex(&[0.0, f64::NAN], 1.0), "NaN at row 1");
    for total in [-0.1, 2.1, f64::NAN] {
        refused(capped_simplex(&[0.0, 1.0], total), "from 0 to 2");
    }
    refused(fantope(spoilt(f64::INFINITY).as_ref(), 1.0), "inf at row 2, column 1");
    refused(fantope(ones(3, 4), 1.0), "square");
    refused(fantope(ones(3, 3), 4.0), "the rank is 4");
    refused(fantope(ones(100_000, 100_000), 4.0), "GiB");
    refused(FantopePoint::new(spoilt(2.0)), "symmetric");
    refused(FantopePoint::new(spoilt(1.0)).unwrap().leading_eigenvectors(5), "from 1 to 4");
}

#[test]
fn convex_hull_admm() {
    let (good, new) = (ones(4, 4), HullProblem::new);
    let [missing, lopsided, negative] = [spoilt(f64::NAN), spoilt(2.0), -spoilt(1.0)];
    refused(new(missing.as_ref(), 2, 0.1, good), "similarity holds NaN at row 2, column 1");
    refused(new(lopsided.as_ref(), 2, 0.1, good), "symmetric");
    refused(new(good, 0, 0.1, good), "clusters is 0");
    refused(new(good, 5, 0.1, good), "from 1 to 4");
    refused(new(good, 2, -0.1, good), "ridge penalty c is -0.1");
    refused(new(good, 2, 0.1, negative.as_ref()), "at least 0");
    refused(new(good, 2, 0.1, ones(3, 3)), "expected 4, found 3");
    refused(new(ones(100_000, 100_000), 2, 0.1, good), "GiB");

    let problem = new(good, 2, 0.1, good).unwrap();
    let solve = |solver: ConvexHullAdmm| solver.solve(&problem, None, &cx());
    let solver = ConvexHullAdmm::default;
    refused(problem.objective(ones(4, 3)), "columns of P");
    refused(solve(solver().tolerance(f64::NAN)), "tolerance is NaN");
    refused(solve(solver().max_iterations(0)), "iteration limit is 0");
    refused(solve(solver().small_change(-1.0)), "small change is -1");
    refused(solve(solver().projection(Faulty(vec![]))), "projected matrix");
    let smaller = new(ones(3, 3), 2, 0.1, ones(3, 3)).unwrap();
    refused(solver().solve(&smaller, solve(solver()).ok(), &cx()), "previous solution");
}

#[test]
fn fusion_admms() {
    let good = ones(4, 4);
    refused(FusionProblem::new(spoilt(f64::NAN).as_ref(), 2, 0.1), "NaN at row 2, column 1");
    refused(FusionProblem::new(spoilt(2.0).as_ref(), 2, 0.1), "symmetric");
    refused(FusionProblem::new(good, 5, 0.1), "from 1 to 4");
    refused(FusionProblem::new(good, 2, -1.0), "μ is -1");
    refused(FusionProblem::new(ones(100_000, 100_000), 2, 0.1), "GiB");
    refused(FusionProblem::grouped(good, 2, 0.1, &[1, 1]), "group sizes");
    refused(FusionProblem::grouped(good, 2, 0.1, &[1, 0, 1, 1]), "size is 0");
    refused(FusionProblem::from_embedding(ones(100_000, 2), 0.1, &[]), "GiB");
    refused(FusionProblem::from_embedding(ones(2, 0), 0.1, &[1, 1]), "clusters is 0");

    let problem = FusionProblem::new(good, 2, 0.1).unwrap();
    refused(problem.objective(ones(3, 4)), "rows of X");
    refused(ReweightedAdmm::default().tolerance(-1.0).solve(&problem, &cx()), "tolerance is -1");
    refused(PairwiseAdmm::default().max_iterations(0).solve(&problem, &cx()), "limit is 0");
    simlearn::memory::set_limit(16 << 30);
    let large = FusionProblem::new(Mat::<f64>::identity(1630, 1630).as_ref(), 2, 0.1).unwrap();
    refused(PairwiseAdmm::default().solve(&large, &cx()), "reweighted");
}

#[test]
fn kernels() {
    let builder = GaussianKernels::default;
    refused(builder().build(spoilt(f64::NAN).as_ref(), &cx()), "NaN at row 2, column 1");
    refused(builder().build(ones(1, 5), &cx()), "samples: found 1, need at least 2");
    refused(builder().build(ones(5, 0), &cx()), "too few features");
    refused(builder().build(ones(100_000, 60_000), &cx()), "default method");
    refused(builder().neighbors([1]).build(ones(5, 5), &cx()), "size is 1");
    refused(builder().neighbors([]).build(ones(5, 5), &cx()), "neighbourhood sizes");
    refused(builder().widths([f64::NAN]).build(ones(5, 5), &cx()), "width is NaN");
    refused(builder().widths([]).build(ones(5, 5), &cx()), "kernel widths");

    let kernels = few_kernels(&blobs(6, 2, 1));
    refused(kernels.mix(&[1.0]), "expected 4, found 1");
    refused(kernels.mix(&[f64::NAN; 4]), "NaN");
    refused(kernels.inner_products(ones(5, 5)), "rows of P");
    refused(kernels.restrict(&Groups::singletons(5)), "expected 6, found 5");

    refused(DenseKernels::new(vec![]), "too few kernels");
    refused(DenseKernels::new(vec![Mat::new()]), "too few rows in a kernel");
    refused(DenseKernels::new(vec![spoilt(1.0), Mat::zeros(3, 3)]), "expected 4, found 3");
    refused(DenseKernels::from_affinities(&[spoilt(2.0).as_ref()], &cx()), "symmetric");
    refused(DenseKernels::from_affinities(&[(-spoilt(1.0)).as_ref()], &cx()), "at least 0");
    refused(neighbor_penalty(ones(3, 4), 1), "square");
}

#[test]
fn kernel_fusion() {
    let penalties = |n, entropy| Penalties::new(2, 0.1, Mat::zeros(n, n), entropy);
    refused(penalties(6, 0.0), "ρ is 0");
    refused(penalties(1, 0.2), "clusters is 2");
    refused(EntropyWeights.weights(&[0.0, f64::NAN], 0.2), "NaN at row 1");

    let (kernels, solver) = (few_kernels(&blobs(6, 2, 1)), ConvexHullAdmm::default());
    let run = |n, weighting: &dyn Weighting, rounds| {
        learn(&*kernels, &penalties(n, 0.2).unwrap(), weighting, &solver, rounds, &cx())
    };
    refused(run(5, &EntropyWeights, 9), "expected 6, found 5");
    refused(run(6, &EntropyWeights, 0), "round limit");
    refused(run(6, &Faulty(vec![1.0]), 9), "expected 4, found 1");
    refused(run(6, &Faulty(vec![1.0; 4]), 9), "sum of the kernel weights");
    refused(run(6, &Faulty(vec![2.0, -1.0, 0.0, 0.0]), 9), "weight is -1");
}

#[test]
fn an_observer_stops_every_stage_midway() {
    let stop_in = |wanted| {
        Context::default().observer(move |event: &Event| match *event {
            Event::Iteration { stage, .. } | Event::Progress { stage, .. } if stage == wanted => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        })
    };
    let (x, s) = (blobs(8, 2, 1), similarity(8, 2, 1));
    let penalties = Penalties::new(2, 0.1, 0.01 * s, 0.2).unwrap();
    let alternate = |stage| {
        let solver = ConvexHullAdmm::default();
        learn(&*few_kernels(&x), &penalties, &EntropyWeights, &solver, 9, &stop_in(stage)).err()
    };
    let problem =
        FusionProblem::from_embedding(embedding(8, 2, 1).as_ref(), 0.01, &[1; 8]).unwrap();
    for error in [
        GaussianKernels::default().build(x.as_ref(), &stop_in(Stage::Kernels)).err(),
        alternate(Stage::KernelFusion),
        alternate(Stage::HullAdmm),
        ReweightedAdmm::default().solve(&problem, &stop_in(Stage::FusionAdmm)).err(),
        PairwiseAdmm::default().solve(&problem, &stop_in(Stage::FusionAdmm)).err(),
    ] {
        assert!(matches!(error, Some(Error::Cancelled)), "{error:?}");
    }
}
