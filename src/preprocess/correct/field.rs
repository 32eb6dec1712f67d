//! A batch's correction: a common shift, and a smooth departure from it for each kind of sample.
//!
//! f(x) = g + Σⱼ aⱼ exp(cos(x, cⱼ) − 1), where the centres cⱼ are some of the batch's samples. So
//! wide a kernel cannot move a type without moving those that resemble it, which keeps the
//! batch's own structure, and gives a type that has no partner the shift of its relatives.

use faer::{Mat, MatRef};

use super::cloud::{Cloud, directions};
use crate::Result;
use crate::linalg::simd::{self, add_scaled, vectorised};
use crate::linalg::{multiply_into, product, scale_columns, solve_positive};

/// More centres add nothing, since the kernel is so wide.
const CENTERS: usize = 64;
/// The pairs that a kind of sample needs to get half of its own departure, roughly.
const RIDGE: f64 = 2.0;
/// Keeps the system definite when centres coincide.
const JITTER: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Field {
    /// g.
    pub(super) shift: Vec<f64>,
    /// The directions of the cⱼ, as columns.
    centers: Mat<f32>,
    /// The aⱼ, as columns.
    coefficients: Mat<f64>,
}

/// Where a batch's landmarks ask to be moved.
pub(super) struct Pull {
    /// The common shift.
    pub(super) shift: Vec<f64>,
    /// The total weight of each landmark's pairs.
    pub(super) weights: Vec<f64>,
    /// The weighted sum of each landmark's offsets to its partners, as columns.
    pub(super) offsets: Mat<f64>,
}

impl Field {
    /// A field that moves nothing.
    pub(super) fn zero(cloud: &Cloud) -> Self {
        let (width, count) = (cloud.points.nrows(), CENTERS.min(cloud.len()));
        let centers = directions(&cloud.points.subcols(0, count).to_owned());
        Self { shift: vec![0.0; width], centers, coefficients: Mat::zeros(width, count) }
    }

    /// Whether it has never been changed.
    pub(super) fn is_zero(&self) -> bool {
        self.shift.iter().all(|&shift| shift == 0.0)
    }

    /// f(x) for each column x.
    pub(super) fn at(&self, points: &Mat<f64>) -> Mat<f64> {
        let basis = self.basis(directions(points).as_ref());
        let mut moves = product(self.coefficients.as_ref(), basis.as_ref());
        (0..moves.ncols()).for_each(|i| add_scaled(moves.col_as_slice_mut(i), 1.0, &self.shift));
        moves
    }

    /// Goes `step` of the way to the common shift of `pull`.
    pub(super) fn follow_shift(&mut self, pull: &Pull, step: f64) {
        self.shift.iter_mut().zip(&pull.shift).for_each(|(g, new)| *g += step * (new - *g));
    }

    /// Goes `step` of the way to that shift, and to the kernel ridge regression of what it leaves.
    pub(super) fn follow(&mut self, cloud: &Cloud, pull: &Pull, step: f64) -> Result<()> {
        let basis = self.basis(directions(&self.midpoints(cloud, pull)).as_ref());
        self.follow_shift(pull, step);
        let weighted = scale_columns(basis.clone(), |i| pull.weights[i]);
        let count = self.centers.ncols();
        let penalty =
            self.basis(self.centers.as_ref()) + JITTER * Mat::<f64>::identity(count, count);
        let normal = product(weighted.as_ref(), basis.transpose()) + RIDGE * penalty;
        let mut rest = pull.offsets.clone();
        for (i, weight) in pull.weights.iter().enumerate() {
            add_scaled(rest.col_as_slice_mut(i), -weight, &pull.shift);
        }
        let fitted = solve_positive(normal, product(basis.as_ref(), rest.transpose()))?;
        self.coefficients = (1.0 - step) * &self.coefficients + step * fitted.transpose();
        Ok(())
    }

    /// Each landmark, moved halfway to where its partners would lie if they were of its batch. An
    /// offset holds the landmark's own noise, so a regression on the landmarks themselves would
    /// learn to shrink every type.
    fn midpoints(&self, cloud: &Cloud, pull: &Pull) -> Mat<f64> {
        let (mut points, moves) = (cloud.points.clone(), self.at(&cloud.points));
        for (i, &weight) in pull.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            add_scaled(points.col_as_slice_mut(i), 0.5 / weight, pull.offsets.col_as_slice(i));
            add_scaled(points.col_as_slice_mut(i), -0.5, moves.col_as_slice(i));
        }
        points
    }

    /// The kernel between each centre and each of the directions.
    fn basis(&self, directions: MatRef<'_, f32>) -> Mat<f64> {
        let mut cosines = Mat::zeros(self.centers.ncols(), directions.ncols());
        multiply_into(cosines.as_mut(), self.centers.transpose(), directions);
        let mut basis = Mat::zeros(cosines.nrows(), cosines.ncols());
        vectorised!(for i in 0..cosines.ncols() {
            for (out, &cosine) in basis.col_as_slice_mut(i).iter_mut().zip(cosines.col_as_slice(i))
            {
                *out = simd::exp(f64::from(cosine) - 1.0);
            }
        });
        basis
    }
}
