//! The samples as every classifier sees them.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::error::{check_enough, check_finite};
use crate::linalg::columns_mut;
use crate::linalg::simd::{self, add_scaled, dot, vectorised};
use crate::preprocess::PANEL_GENES;

/// In fewer dimensions than this, a sample's distance from the centre says too much to discard.
const FEWEST_FOR_DIRECTIONS: usize = 30;

/// Samples as rows, cheap to clone.
///
/// From [`SscLrr`](super::SscLrr), the columns are centred genes or principal components, and the
/// rows have unit length: each of them, or on average where there are under 30 columns.
#[derive(Clone, Debug)]
pub struct Features {
    /// A column for each sample.
    pub(super) columns: Arc<Mat<f64>>,
}

impl Features {
    /// Copies the values as they are. The classifiers' defaults suit rows of about unit length.
    ///
    /// # Errors
    ///
    /// If there are fewer than two samples, no features, or a value that is not finite.
    pub fn new(values: MatRef<'_, f64>) -> Result<Self> {
        check_enough("samples", values.nrows(), 2)?;
        check_enough("features", values.ncols(), 1)?;
        check_finite("the features", values)?;
        Ok(Self { columns: Arc::new(values.transpose().to_owned()) })
    }

    /// The values, with a row for each sample.
    pub fn values(&self) -> MatRef<'_, f64> {
        self.columns.transpose()
    }

    pub(super) fn sample_count(&self) -> usize {
        self.columns.ncols()
    }
}

/// Takes logged samples, as columns, to features.
#[derive(Clone, Debug)]
pub(super) struct Normalizer {
    center: Vec<f64>,
    /// The length that all samples are divided by, where they are not each divided by their own.
    common_length: Option<f64>,
}

impl Normalizer {
    pub(super) fn fit(samples: &Mat<f64>) -> Self {
        let count = samples.ncols() as f64;
        let each = || (0..samples.ncols()).map(|i| samples.col_as_slice(i));
        let mut center = vec![0.0; samples.nrows()];
        vectorised!(for sample in each() {
            add_scaled(&mut center, 1.0 / count, sample);
        });
        let common_length = (samples.nrows() < FEWEST_FOR_DIRECTIONS).then(|| {
            let squares = each().map(|sample| simd::squared_distance(sample, &center));
            (squares.sum::<f64>() / count).sqrt()
        });
        Self { center, common_length }
    }

    /// The mean of the fitted samples.
    pub(super) fn center(&self) -> &[f64] {
        &self.center
    }

    /// A shift of a whole transcriptome is the brightness of an array, so it is taken off too.
    pub(super) fn apply(&self, mut samples: Mat<f64>) -> Features {
        columns_mut(&mut samples).for_each(|sample| {
            vectorised!({
                add_scaled(sample, -1.0, &self.center);
                if sample.len() > PANEL_GENES {
                    let shift = simd::sum(sample) / sample.len() as f64;
                    sample.iter_mut().for_each(|x| *x -= shift);
                }
                let length = self.common_length.unwrap_or_else(|| dot(sample, sample).sqrt());
                let factor = if length > 0.0 { length.recip() } else { 0.0 };
                sample.iter_mut().for_each(|x| *x *= factor);
            });
        });
        Features { columns: Arc::new(samples) }
    }
}
