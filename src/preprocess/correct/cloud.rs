//! The landmarks that stand for one batch.

use faer::{ColRef, Mat};

use crate::linalg::gram;
use crate::linalg::simd::{add_scaled, dot, squared_distance};
use crate::neighbors::mutual_pairs;

/// The variance of so few samples counts half, since one stray sample can make it large.
const FEW_SAMPLES: f64 = 20.0;
/// The batches in [`Spreads`]. With all of them, the time would grow as the square of their number.
const WIDEST_BATCHES: usize = 8;

/// A batch's landmarks, as columns.
pub(super) struct Cloud {
    pub(super) points: Mat<f64>,
    /// Each averaged with its mutual neighbours. Distances between these tell types apart, where
    /// those between single cells are mostly noise.
    pub(super) denoised: Mat<f64>,
    pub(super) center: Vec<f64>,
    pub(super) variance: f64,
}

impl Cloud {
    pub(super) fn new(points: Mat<f64>) -> Self {
        // In a small batch, many neighbours would reach across whole types.
        let neighbors = ((0.7 * (points.ncols() as f64).sqrt()) as usize).clamp(3, 15);
        let directions = directions(&points);
        let pairs = mutual_pairs(directions.as_ref(), directions.as_ref(), neighbors);
        let mut denoised = points.clone();
        for near in pairs.chunk_by(|a, b| a.own == b.own) {
            let (mean, share) = (denoised.col_as_slice_mut(near[0].own), 1.0 / near.len() as f64);
            mean.fill(0.0);
            near.iter().for_each(|pair| add_scaled(mean, share, points.col_as_slice(pair.other)));
        }
        let (center, count) = (mean(&points), points.ncols() as f64);
        let variance = variance_about(&points, &center) * count / (count + FEW_SAMPLES);
        Self { points, denoised, center, variance }
    }

    pub(super) fn len(&self) -> usize {
        self.points.ncols()
    }
}

/// The covariances of the batches that vary most, and so have the most types.
pub(super) struct Spreads(Vec<Mat<f64>>);

impl Spreads {
    pub(super) fn of(clouds: &[Cloud]) -> Self {
        let mut clouds: Vec<&Cloud> = clouds.iter().collect();
        clouds.sort_by(|a, b| b.variance.total_cmp(&a.variance));
        let covariance = |cloud: &&Cloud| {
            let (width, count) = cloud.points.shape();
            let centered =
                Mat::from_fn(width, count, |j, i| cloud.points[(j, i)] - cloud.center[j]);
            gram(centered.as_ref()) / (count as f64 + FEW_SAMPLES)
        };
        Self(clouds.iter().take(WIDEST_BATCHES).map(covariance).collect())
    }

    /// Twice the largest standard deviation of a batch along `gap`, over the gap's length. It is 1
    /// for a batch that is half at one end of the gap, and half at the other.
    pub(super) fn span(&self, gap: &[f64]) -> f64 {
        let gap = ColRef::from_slice(gap);
        let along = |covariance: &Mat<f64>| {
            covariance
                .col_iter()
                .zip(gap.iter())
                .map(|(c, x)| x * (c.transpose() * gap))
                .sum::<f64>()
        };
        let most = self.0.iter().map(along).fold(0.0, f64::max);
        2.0 * most.sqrt() / gap.squared_norm_l2().max(f64::MIN_POSITIVE)
    }
}

/// Unit vectors, by which samples are compared: in many dimensions a sample's length mostly tells
/// its depth. In few it tells the type too, so each first gets one more coordinate, 3/dimensions,
/// which keeps near and far points of one direction apart.
pub(super) fn directions(points: &Mat<f64>) -> Mat<f32> {
    let (width, lift) = (points.nrows(), 3.0 / points.nrows() as f64);
    let mut directions = Mat::zeros(width + 1, points.ncols());
    for column in 0..points.ncols() {
        let (point, out) = (points.col_as_slice(column), directions.col_as_slice_mut(column));
        let factor = (dot(point, point) + lift * lift).sqrt().recip();
        out.iter_mut().zip(point).for_each(|(out, value)| *out = (factor * value) as f32);
        out[width] = (factor * lift) as f32;
    }
    directions
}

/// Σ wᵢxᵢ / Σ wᵢ over the columns.
pub(super) fn weighted_mean(points: &Mat<f64>, weights: &[f64]) -> Vec<f64> {
    let (mut mean, total) = (vec![0.0; points.nrows()], weights.iter().sum::<f64>());
    for (column, weight) in weights.iter().enumerate() {
        add_scaled(&mut mean, weight / total.max(f64::MIN_POSITIVE), points.col_as_slice(column));
    }
    mean
}

pub(super) fn mean(points: &Mat<f64>) -> Vec<f64> {
    weighted_mean(points, &vec![1.0; points.ncols()])
}

pub(super) fn variance_about(points: &Mat<f64>, center: &[f64]) -> f64 {
    let squares = (0..points.ncols()).map(|i| squared_distance(points.col_as_slice(i), center));
    squares.sum::<f64>() / points.ncols() as f64
}
