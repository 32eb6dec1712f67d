//! Iteratively reweighted least squares for the fusion penalty.
//!
//! ω‖v‖ lies below the parabola (ω/2d)‖v‖² + ωd/2 and touches it where ‖v‖ = d. So each pair of rows
//! adds its squared distance with the weight A = ω/2d, and d follows that distance.

use faer::{Mat, MatRef, unzip, zip};
use rayon::prelude::*;

use super::FusionProblem;
use crate::linalg;
use crate::linalg::simd::vectorised;

/// The share of its last relative change by which a distance is expected to change again.
const MOMENTUM: f64 = 0.7;
/// Rows nearer than this, in typical row lengths, lose digits when a matrix product subtracts them.
const NEAR: f64 = 1e-4;

pub(super) struct ReweightedSquares<'a> {
    problem: &'a FusionProblem,
    /// ε, the least d.
    floor: f64,
    /// The distances between the rows of the last X.
    distances: Mat<f64>,
    /// d, the distances at which the parabolas touch.
    touching: Mat<f64>,
}

impl<'a> ReweightedSquares<'a> {
    /// Parabolas that touch at X = T.
    pub(super) fn new(problem: &'a FusionProblem, tolerance: f64) -> Self {
        // The floor leaves a gap of its own size. A lower one than needed makes fused rows slow to
        // part, and the linear system ill-conditioned.
        let floor = (0.01 * tolerance).clamp(1e-9, 3e-7) * problem.row_length();
        let distances = linalg::column_distances(&problem.points(problem.target()));
        let touching = zip!(&distances).map(|unzip!(distance)| distance.max(floor));
        Self { problem, floor, distances, touching }
    }

    /// The true penalty at the last X.
    pub(super) fn penalty(&self) -> f64 {
        self.problem.penalty(self.distances.as_ref())
    }

    /// 𝓛 + shift·I, where among groups 𝓛 is divided by qqᵀ.
    pub(super) fn system(&self, shift: f64) -> Mat<f64> {
        let q = self.problem.root_sizes();
        let weights = zip!(self.problem.weights(), &self.touching);
        let laplacian = laplacian(weights.map(|unzip!(omega, d)| 0.5 * omega / d));
        Mat::from_fn(q.len(), q.len(), |j, k| {
            laplacian[(j, k)] / (q[j] * q[k]) + if j == k { shift } else { 0.0 }
        })
    }

    /// Moves the parabolas on to `x`, and gives the gradient of the old ones there.
    pub(super) fn reweight(&mut self, x: MatRef<'_, f64>) -> Mat<f64> {
        let points = self.problem.points(x);
        let distances = linalg::column_distances(&points);
        let subgradient = self.subgradient(&points, &distances);
        self.touching = zip!(&distances, &self.distances).map(|unzip!(now, last)| {
            let growth = (now / last.max(self.floor)).clamp(0.5, 2.0);
            (now * (1.0 + MOMENTUM * (growth - 1.0))).max(self.floor)
        });
        self.distances = distances;
        subgradient
    }

    /// (2𝓛X)ᵀ, with each pair's gradient cut to the length ω, so that it gives a bound.
    fn subgradient(&self, points: &Mat<f64>, distances: &Mat<f64>) -> Mat<f64> {
        let (q, near) = (self.problem.root_sizes(), NEAR * self.problem.row_length());
        let pull = zip!(self.problem.weights(), &self.touching, distances)
            .map(|unzip!(omega, d, distance)| omega / d.max(*distance));
        let far = zip!(&pull, distances).map(|unzip!(pull, d)| if *d < near { 0.0 } else { *pull });
        let mut subgradient = linalg::product(points.as_ref(), laplacian(far).as_ref());
        linalg::columns_mut(&mut subgradient).enumerate().for_each(|(j, sum)| {
            vectorised!(for k in (0..q.len()).filter(|&k| distances[(k, j)] < near) {
                let (pull, ends) =
                    (pull[(k, j)], points.col_as_slice(j).iter().zip(points.col_as_slice(k)));
                sum.iter_mut()
                    .zip(ends)
                    .for_each(|(sum, (own, other))| *sum += pull * (own - other));
            });
            sum.iter_mut().for_each(|sum| *sum /= q[j]);
        });
        subgradient
    }
}

/// diag(A1) − A, for a symmetric A with a zero diagonal.
fn laplacian(weights: Mat<f64>) -> Mat<f64> {
    let mut laplacian = -&weights;
    for (j, column) in weights.col_iter().enumerate() {
        laplacian[(j, j)] = column.sum();
    }
    laplacian
}
