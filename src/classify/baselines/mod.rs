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

use faer::Mat;

pub use pnmf::SemiPnmf;
pub use propagation::LabelPropagation;
pub use self_training::SelfTraining;
pub use svm::Svm;

use super::{Features, Learned};
use crate::Result;
use crate::error::check_positive;
use crate::linalg::column_distances;
use crate::model::rule::Rule;
use crate::model::rule::baselines::{Baseline, Gaussian, Points};

/// A Gaussian kernel with its values among the fitted samples.
#[derive(Clone, Debug)]
struct Kernel {
    function: Gaussian,
    matrix: Arc<Mat<f64>>,
}

impl Kernel {
    fn of_widths(features: &Features, widths: &[f64]) -> Result<Vec<Self>> {
        widths.iter().try_for_each(|&width| check_positive("the kernel width", width))?;
        let distances = column_distances(&features.columns);
        let fitted = Arc::new(Points((*features.columns).clone()));
        let kernel = |&width| {
            let function = Gaussian { fitted: Arc::clone(&fitted), width };
            Self { matrix: Arc::new(function.of_distances(distances.clone())), function }
        };
        Ok(widths.iter().map(kernel).collect())
    }
}

fn learned(scores: Mat<f64>, rule: Baseline) -> Learned {
    Learned::with_rule(scores, Rule::Baseline(Arc::new(rule)))
}
