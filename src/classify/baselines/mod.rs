//! The four methods that the SSC-LRR paper compares with (feature `baselines`).
//!
//! They see the same [`Features`] and go through the same grid search as the other classifiers.
//! Widths are the σ of the kernel exp(−‖a − b‖²/2σ²), between samples of unit length.
//!
//! ```
//! use simlearn::classify::{SscLrr, baselines::Svm};
//! use simlearn::simulate::Counts;
//!
//! let cells = Counts::default().samples(40).genes(200).types(2).generate(0)?;
//! let mut known: Vec<_> = cells.labels().iter().copied().map(Some).collect();
//! let last = known[39].take();
//!
//! let found = SscLrr::default().classifier(Svm::default()).fit(cells.matrix(), &known)?;
//! assert_eq!(found.labels()[39], last);
//! assert_eq!(found.trials().len(), 9);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod pnmf;
mod propagation;
mod self_training;
mod svm;

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

pub use pnmf::SemiPnmf;
pub use propagation::LabelPropagation;
pub use self_training::SelfTraining;
pub use svm::Svm;

use super::Features;
use crate::Result;
use crate::distance::{Distance, Euclidean};
use crate::error::check_positive;
use crate::linalg::simd::{exp, vectorised};
use crate::linalg::{column_distances, columns_mut};

/// The Gaussian kernel of one width among the fitted samples.
#[derive(Clone, Debug)]
struct Gaussian {
    features: Features,
    matrix: Arc<Mat<f64>>,
    width: f64,
}

impl Gaussian {
    fn of_widths(features: &Features, widths: &[f64]) -> Result<Vec<Self>> {
        widths.iter().try_for_each(|&width| check_positive("the kernel width", width))?;
        let distances = column_distances(&features.columns);
        let kernel = |&width| {
            let matrix = Arc::new(similarities(distances.clone(), width));
            Self { features: features.clone(), matrix, width }
        };
        Ok(widths.iter().map(kernel).collect())
    }

    /// From new samples, as rows, to all fitted ones.
    fn to_fitted(&self, samples: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Ok(similarities(Euclidean.pairwise(samples, self.features.values())?, self.width))
    }
}

fn similarities(mut distances: Mat<f64>, width: f64) -> Mat<f64> {
    columns_mut(&mut distances).for_each(|column| {
        vectorised!(for entry in column {
            *entry = exp(-0.5 * (*entry / width).powi(2));
        });
    });
    distances
}
