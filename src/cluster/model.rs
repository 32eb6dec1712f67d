//! Labels for new samples.

use super::discriminant::Discriminant;
use crate::linalg::arg_max;
use crate::matrix::MatrixRef;
use crate::preprocess::Projector;
use crate::{Context, Result};

/// Labels new samples with the clusters of a fit, by linear discriminant analysis on its profiles.
#[derive(Clone, Debug)]
pub struct ClusterModel {
    pub(super) projector: Projector,
    pub(super) discriminant: Discriminant,
}

impl ClusterModel {
    /// A prediction for each row that is not empty. The rows must have the fitted genes, in the
    /// fitted order and on the same scale.
    ///
    /// # Errors
    ///
    /// If the number of genes differs, or a value is infinite or a negative count.
    pub fn predict<'a>(&self, data: impl Into<MatrixRef<'a>>) -> Result<Vec<Option<Prediction>>> {
        let features = self.projector.project(data, &Context::default())?;
        let scores = self.discriminant.scores(features.profiles());
        let predict = |row: usize| {
            let scores = scores.col_as_slice(row);
            let cluster = arg_max(scores.iter().copied());
            let odds: f64 = scores.iter().map(|score| (score - scores[cluster]).exp()).sum();
            odds.is_finite().then(|| Prediction { cluster, confidence: odds.recip() })
        };
        Ok(features.rows().iter().map(|row| row.and_then(predict)).collect())
    }
}

/// A new sample's cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    cluster: usize,
    confidence: f64,
}

impl Prediction {
    /// The most probable cluster.
    pub fn cluster(self) -> usize {
        self.cluster
    }

    /// Its probability, if the sample belongs to one of the fitted clusters at all.
    pub fn confidence(self) -> f64 {
        self.confidence
    }
}
