//! The default classifier's rule: a linear function of several views of a sample.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use faer::{Mat, MatRef};

use super::in_blocks;
use crate::Result;
use crate::linalg::simd::{self, vectorised};
use crate::linalg::{Eigen, eigen, product, scale_columns, side_by_side, unit_rows};
use crate::lrr::{Extension, Placement};

/// Directions of the landmarks' kernel with smaller eigenvalues are mostly rounding.
const SMALLEST_EIGENVALUE: f64 = 1e-6;

#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ridge {
    pub(crate) views: Arc<Views>,
    pub(crate) separating: SeparatingView,
    /// A row for each column of the views, and a column for each class.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub(crate) weights: Mat<f64>,
}

impl Ridge {
    pub(crate) fn score(&self, rows: MatRef<'_, f64>) -> Result<Mat<f64>> {
        in_blocks(rows, self.weights.ncols(), |block| {
            let widened = self.separating.widen(self.views.of(block)?.as_ref(), block);
            Ok(product(widened.as_ref(), self.weights.as_ref()))
        })
    }
}

/// The views that need no labels, after a constant column. They share a total square length of 1.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Views {
    pub(crate) extension: Extension,
    pub(crate) landmarks: Option<Landmarks>,
}

impl Views {
    pub(crate) fn of(&self, samples: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Ok(self.of_placed(samples, &self.extension.place(samples)?))
    }

    pub(crate) fn of_placed(&self, samples: MatRef<'_, f64>, at: &Placement) -> Mat<f64> {
        let (constant, factor) = (Mat::ones(samples.nrows(), 1), unit_rows(at.factor.as_ref()));
        let curved = self.landmarks.as_ref().map(|landmarks| landmarks.view(samples));
        let mut parts = vec![constant.as_ref(), at.coordinates.as_ref(), factor.as_ref()];
        parts.extend(curved.as_ref().map(Mat::as_ref));
        let share = ((parts.len() - 1) as f64).sqrt().recip();
        scale_columns(side_by_side(&parts), |j| if j == 0 { 1.0 } else { share })
    }
}

/// Nyström's features of the kernel exp(−‖a − b‖²). They let a class lie between two others, which
/// a linear regression on few features would never predict.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Landmarks {
    /// A column for each.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    points: Mat<f64>,
    /// The inverse square root of the points' own kernel.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    whitening: Mat<f64>,
}

impl Landmarks {
    pub(crate) fn new(points: Mat<f64>) -> Result<Self> {
        let Eigen { values, vectors } = eigen(gaussian(points.transpose(), &points).as_ref())?;
        let kept = values.partition_point(|&value| value > SMALLEST_EIGENVALUE);
        let whitening =
            scale_columns(vectors.subcols(0, kept).to_owned(), |k| values[k].powf(-0.5));
        Ok(Self { points, whitening })
    }

    fn view(&self, samples: MatRef<'_, f64>) -> Mat<f64> {
        let similarities = gaussian(samples, &self.points);
        unit_rows(product(similarities.as_ref(), self.whitening.as_ref()).as_ref())
    }
}

/// exp(−‖a − b‖²) between the rows of `samples` and the columns of `points`.
fn gaussian(samples: MatRef<'_, f64>, points: &Mat<f64>) -> Mat<f64> {
    let squares: Vec<f64> = samples.row_iter().map(|row| row.squared_norm_l2()).collect();
    let mut kernel = product(samples, points.as_ref());
    for (j, point) in points.col_iter().enumerate() {
        let (own, column) = (point.squared_norm_l2(), kernel.col_as_slice_mut(j));
        vectorised!(for (entry, square) in column.iter_mut().zip(&squares) {
            *entry = simd::exp((2.0 * *entry - square - own).min(0.0));
        });
    }
    kernel
}

/// The features that separate the classes, each weighted by how well it does.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SeparatingView {
    pub(crate) features: Vec<usize>,
    pub(crate) weights: Vec<f64>,
}

impl SeparatingView {
    /// Appends this view of `samples` to their other views, with as much weight as those together.
    pub(crate) fn widen(&self, seen: MatRef<'_, f64>, samples: MatRef<'_, f64>) -> Mat<f64> {
        let weighted = Mat::from_fn(samples.nrows(), self.features.len(), |i, k| {
            self.weights[k] * samples[(i, self.features[k])]
        });
        let both = side_by_side(&[seen, unit_rows(weighted.as_ref()).as_ref()]);
        scale_columns(both, |j| if j == 0 { 1.0 } else { FRAC_1_SQRT_2 })
    }
}
