//! Labels for new samples.

use super::discriminant::Discriminant;
use crate::data::Data;
use crate::linalg::arg_max;
use crate::preprocess::Transform;
use crate::{Context, Result};

/// Labels new samples with the clusters of a fit, by linear discriminant analysis on its profiles.
#[derive(Clone, Debug)]
pub struct ClusterModel {
    pub(super) transform: Transform,
    pub(super) discriminant: Discriminant,
}

impl ClusterModel {
    /// The fitted way from samples to features.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// A prediction for each row that is not empty.
    ///
    /// # Errors
    ///
    /// As [`Transform::transform`].
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<Option<Prediction>>> {
        let features = self.transform.transform(data, &Context::default())?;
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
