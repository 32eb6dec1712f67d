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

pub use pnmf::SemiPnmf;
pub use propagation::LabelPropagation;
pub use self_training::SelfTraining;
pub use svm::Svm;

use super::Features;
use crate::Result;
use crate::distance::{Distance, Euclidean};
use crate::error::check_positive;
use crate::linalg::{column_distances, simd};

/// The Gaussian kernel of one width. All widths share one matrix of distances.
#[derive(Clone, Debug)]
struct Gaussian {
    features: Features,
    distances: Arc<Mat<f64>>,
    width: f64,
}

impl Gaussian {
    fn of_widths(features: &Features, widths: &[f64]) -> Result<Vec<Self>> {
        widths.iter().try_for_each(|&width| check_positive("the kernel width", width))?;
        let distances = Arc::new(column_distances(&features.columns));
        let kernel =
            |&width| Self { features: features.clone(), distances: Arc::clone(&distances), width };
        Ok(widths.iter().map(kernel).collect())
    }

    fn between(&self, i: usize, j: usize) -> f64 {
        self.at(self.distances[(i, j)])
    }

    /// From new samples, as rows, to all fitted ones.
    fn to_fitted(&self, samples: MatRef<'_, f64>) -> Result<Mat<f64>> {
        let table = Euclidean.table(samples, self.features.values())?;
        Ok(Mat::from_fn(table.nrows(), table.ncols(), |i, j| self.at(table[(i, j)])))
    }

    fn at(&self, distance: f64) -> f64 {
        simd::exp(-0.5 * (distance / self.width).powi(2))
    }
}
