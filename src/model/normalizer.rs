//! The samples as every classifier sees them: centred, and of unit length.

use faer::Mat;
use rayon::prelude::*;

use crate::linalg::columns_mut;
use crate::linalg::simd::{self, add_scaled, dot, vectorised};
use crate::preprocess::{FEWEST_FOR_DIRECTIONS, PANEL_GENES};

/// A new sample is far if it lies this many times farther from the centre than any fitted one.
const FAR: f64 = 5.0;

/// Centres and scales samples, which are columns.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Normalizer {
    center: Vec<f64>,
    /// Whether each sample loses its own mean too. Over a transcriptome that is only brightness.
    centers_samples: bool,
    /// The length that all samples are divided by, where they are not each divided by their own.
    common_length: Option<f64>,
    /// The greatest distance of a fitted sample from the centre.
    longest: f64,
}

impl Normalizer {
    pub(crate) fn fit(samples: &Mat<f64>, on_genes: bool) -> Self {
        let count = samples.ncols() as f64;
        let each = || (0..samples.ncols()).map(|i| samples.col_as_slice(i));
        let mut center = vec![0.0; samples.nrows()];
        vectorised!(for sample in each() {
            add_scaled(&mut center, 1.0 / count, sample);
        });
        let squares: Vec<f64> =
            each().map(|sample| vectorised!(simd::squared_distance(sample, &center))).collect();
        Self {
            center,
            centers_samples: on_genes && samples.nrows() > PANEL_GENES,
            common_length: (samples.nrows() < FEWEST_FOR_DIRECTIONS)
                .then(|| (simd::sum(&squares) / count).sqrt()),
            longest: squares.into_iter().fold(0.0, f64::max).sqrt(),
        }
    }

    /// Works in place, and says which samples were far, since their lengths no longer show it.
    pub(crate) fn transform(&self, samples: &mut Mat<f64>) -> Vec<bool> {
        let normalize = |sample: &mut [f64]| {
            vectorised!({
                add_scaled(sample, -1.0, &self.center);
                if self.centers_samples {
                    let shift = simd::sum(sample) / sample.len() as f64;
                    sample.iter_mut().for_each(|x| *x -= shift);
                }
                let own = dot(sample, sample).sqrt();
                let length = self.common_length.unwrap_or(own);
                let factor = if length > 0.0 { length.recip() } else { 0.0 };
                sample.iter_mut().for_each(|x| *x *= factor);
                own > FAR * self.longest
            })
        };
        columns_mut(samples).map(normalize).collect()
    }
}
