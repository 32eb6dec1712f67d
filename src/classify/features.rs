//! The samples as every classifier sees them: centred, and of unit length.

use faer::Mat;
use rayon::prelude::*;

use super::Known;
use crate::Result;
use crate::linalg::simd::{self, add_scaled, dot, vectorised};
use crate::linalg::{columns_mut, select_columns};
use crate::preprocess::{FEWEST_FOR_DIRECTIONS, Features, PANEL_GENES};

/// Some samples of a matrix.
#[derive(Debug)]
pub(super) struct Batch {
    /// Their rows in the matrix.
    pub(super) samples: Vec<usize>,
    /// A column for each.
    pub(super) columns: Mat<f64>,
}

impl Batch {
    /// Duplicates get a column each, since their labels may differ.
    pub(super) fn of(features: &Features) -> Self {
        let rows = features.rows().iter().enumerate();
        let (samples, rows): (Vec<_>, Vec<_>) =
            rows.filter_map(|(i, row)| Some((i, (*row)?))).unzip();
        Self { samples, columns: select_columns(&features.columns, &rows) }
    }

    /// Keeps the samples that are marked.
    pub(super) fn retain(&mut self, marks: &[bool]) {
        let kept: Vec<usize> = (0..marks.len()).filter(|&k| marks[k]).collect();
        if kept.len() < marks.len() {
            self.columns = select_columns(&self.columns, &kept);
            self.samples = kept.iter().map(|&k| self.samples[k]).collect();
        }
    }

    /// What `given` says of these samples.
    pub(super) fn labels(&self, given: &[Option<usize>]) -> Vec<Option<usize>> {
        self.samples.iter().map(|&sample| given[sample]).collect()
    }

    pub(super) fn known(&self, given: &[Option<usize>]) -> Result<Known> {
        Known::new(&self.labels(given))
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
        Features::from_columns(samples)
    }
}
