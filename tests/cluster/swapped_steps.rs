//! Every step replaced by a type that uses the public API alone.

use simlearn::cluster::{
    Assigner, Clustering, Count, CountRule, Draft, Mpssc, PenaltyRule, Revision,
};
use simlearn::context::{Notice, Stage};
use simlearn::convergence::{Convergence, Status};
use simlearn::faer::{Mat, MatRef};
use simlearn::fusion_admm::{FusionProblem, FusionSolver, ReweightedAdmm};
use simlearn::grouping::{GroupGraph, Grouping};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::kernel::{DenseKernels, KernelBuilder, KernelSet};
use simlearn::kernel_fusion::{Penalties, Weighting};
use simlearn::matrix::Groups;
use simlearn::preprocess::{FeatureStage, Features};
use simlearn::projection::{FantopePoint, FantopeSolution, Projection};
use simlearn::{Context, Result};

use crate::support::{ari, blobs};

/// A crude version of every step.
#[derive(Debug)]
struct Own;

impl FeatureStage for Own {
    /// Only the first feature.
    fn transform(&self, features: &Features, _: &Context) -> Result<Mat<f64>> {
        Ok(features.values().subcols(0, 1).to_owned())
    }
}

impl KernelBuilder for Own {
    /// Even rows are alike, and so are odd ones.
    fn build(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>> {
        let n = features.nrows();
        let parity = Mat::from_fn(n, n, |i, j| f64::from(i % 2 == j % 2));
        Ok(Box::new(DenseKernels::from_affinities(&[parity.as_ref()], cx)?))
    }
}

impl Grouping for Own {
    fn group(
        &self,
        _: Option<MatRef<'_, f64>>,
        kernels: &dyn KernelSet,
        _: usize,
        _: &Context,
    ) -> Result<Groups> {
        Groups::new((0..kernels.size()).map(|i| i % 10).collect())
    }
}

impl CountRule for Own {
    fn choose(&self, _: &GroupGraph<'_>, _: &Context) -> Result<Count> {
        Ok(Count::new(5, Vec::new()))
    }
}

impl PenaltyRule for Own {
    /// A ridge so large that P spreads evenly over all directions.
    fn similarity(&self, graph: &GroupGraph<'_>, clusters: usize) -> Result<Penalties> {
        let m = graph.groups().count();
        Penalties::new(clusters, 1e9, Mat::zeros(m, m), 1.0)
    }

    fn fusion(&self, _: &GroupGraph<'_>, _: usize) -> Option<f64> {
        None
    }
}

impl Weighting for Own {
    fn weights(&self, alignments: &[f64], _: f64) -> Result<Vec<f64>> {
        Ok((0..alignments.len()).map(|l| f64::from(l == 0)).collect())
    }
}

/// The centre of the Fantope.
fn centre(size: usize, rank: f64) -> Mat<f64> {
    rank / size as f64 * Mat::<f64>::identity(size, size)
}

fn no_bound() -> Convergence {
    Convergence::new(Status::SmallChange, 0, 0.0, f64::NEG_INFINITY)
}

impl Projection for Own {
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint> {
        FantopePoint::new(centre(matrix.nrows(), rank))
    }
}

impl HullSolver for Own {
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        _: Option<FantopeSolution>,
        _: &Context,
    ) -> Result<FantopeSolution> {
        Ok(FantopeSolution::new(
            self.project(problem.similarity(), problem.clusters() as f64)?,
            no_bound(),
        ))
    }
}

impl FusionSolver for Own {
    fn solve(&self, problem: &FusionProblem, _: &Context) -> Result<FantopeSolution> {
        Ok(FantopeSolution::new(
            self.project(problem.target(), problem.clusters() as f64)?,
            no_bound(),
        ))
    }
}

impl Assigner for Own {
    /// One group for each cluster but the last, which takes the rest.
    fn assign(
        &self,
        embedding: MatRef<'_, f64>,
        _: &GroupGraph<'_>,
        _: &Context,
    ) -> Result<Vec<usize>> {
        Ok((0..embedding.nrows()).map(|group| group.min(embedding.ncols() - 1)).collect())
    }
}

impl Revision for Own {
    /// Joins the first two clusters.
    fn revise(&self, draft: &Draft<'_>, _: &Context) -> Result<Vec<usize>> {
        Ok(draft.clusters().membership().iter().map(|&label| label.max(1)).collect())
    }
}

fn fit(method: Mpssc) -> Clustering {
    method.fit(&blobs(90, 4, 3, 12.0).0).unwrap()
}

fn is_central(found: &Clustering) -> bool {
    (found.similarity() - centre(90, 3.0)).norm_max() < 1e-6
}

#[test]
fn each_replaced_step_shows_in_the_result() {
    let (truth, default) = (blobs(90, 4, 3, 12.0).1, Mpssc::default);
    let usual = fit(default());
    assert!(ari(&truth, &usual) == 1.0 && !is_central(&usual) && usual.kernel_weights()[0] < 1.0);

    assert_eq!(fit(default().stage(Own).clusters(2)).cluster_sizes(), [60, 30]);
    assert_eq!(
        fit(default().kernels(Own).without_polish().without_merge()).cluster_sizes(),
        [45, 45]
    );
    assert_eq!(fit(default().grouping(Own)).groups().sizes(), [9; 10]);
    assert_eq!(fit(default().count(Own).without_merge()).cluster_count(), 5);
    assert_eq!(fit(default().count(Own).resolution(0.1).without_merge()).cluster_count(), 5);
    assert!(is_central(&fit(default().penalties(Own))));
    assert_eq!(fit(default().weighting(Own)).kernel_weights()[0], 1.0);
    assert!(is_central(&fit(default().similarity(Own).without_refiner())));
    assert!(is_central(&fit(default().refiner(Own))));
    assert_eq!(
        fit(default().assigner(Own).clusters(3).without_polish()).cluster_sizes(),
        [88, 1, 1]
    );
    assert_eq!(fit(default().polish(Own).without_merge()).cluster_sizes(), [60, 30]);
    assert_eq!(fit(default().merge(Own)).cluster_sizes(), [60, 30]);
}

#[test]
fn the_projection_inside_each_solver_can_be_replaced() {
    let hull = ConvexHullAdmm::default().max_iterations(2).projection(Own);
    assert!(is_central(&fit(Mpssc::default().similarity(hull).without_refiner())));
    let fusion = ReweightedAdmm::default().max_iterations(2).projection(Own);
    assert!(is_central(&fit(Mpssc::default().refiner(fusion))));
}

#[test]
fn a_solver_that_runs_out_of_iterations_gives_notice() {
    let hasty = ReweightedAdmm::default().tolerance(0.0).max_iterations(1);
    let found = fit(Mpssc::default().refiner(hasty));
    assert!(found.notices().contains(&Notice::IterationLimit(Stage::FusionAdmm)));
}
