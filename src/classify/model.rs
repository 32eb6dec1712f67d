//! Labels for samples that were not in the fit.

use faer::MatRef;

use super::classifier::{Rule, check_scores};
use super::confidence::{Choice, Sharpness};
use super::features::{Batch, Normalizer};
use super::reach::Reach;
use crate::data::Data;
use crate::preprocess::Transform;
use crate::{Context, Result};

/// A class and a confidence for each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    labels: Vec<Option<usize>>,
    confidences: Vec<f64>,
}

impl Predictions {
    /// Each sample's class, or `None` if it is empty, far from every class, or equally like two.
    pub fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    /// The estimated chance that each label is right, and 0 for an unassigned sample.
    pub fn confidences(&self) -> &[f64] {
        &self.confidences
    }

    pub(super) fn unassigned(samples: usize) -> Self {
        Self { labels: vec![None; samples], confidences: vec![0.0; samples] }
    }

    pub(super) fn assign(&mut self, sample: usize, class: usize, confidence: f64) {
        (self.labels[sample], self.confidences[sample]) = (Some(class), confidence);
    }
}

/// A fitted classifier with its preprocessing.
#[derive(Clone, Debug)]
pub struct ClassModel {
    pub(super) transform: Transform,
    pub(super) reach: Reach,
    pub(super) normalizer: Normalizer,
    pub(super) rule: Rule,
    pub(super) sharpness: Sharpness,
    pub(super) classes: Vec<usize>,
}

impl ClassModel {
    /// The fitted way from samples to features.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// Labels new samples.
    ///
    /// # Errors
    ///
    /// As [`Transform::transform`].
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Predictions> {
        let features = self.transform.transform(data, &Context::default())?;
        let mut predictions = Predictions::unassigned(features.rows().len());
        let mut batch = Batch::of(&features);
        batch.retain(&self.reach.covers(&batch.columns)?);
        let scores = (self.rule.0)(self.normalizer.apply(batch.columns).values())?;
        check_scores(&scores, batch.samples.len(), self.classes.len())?;
        self.decide(scores.as_ref(), &batch.samples, &mut predictions);
        Ok(predictions)
    }

    /// Enters the classes of `samples`, which have a row of scores each.
    pub(super) fn decide(&self, scores: MatRef<'_, f64>, samples: &[usize], out: &mut Predictions) {
        for (scores, &sample) in scores.row_iter().zip(samples) {
            if let Some(Choice { class, .. }) = Choice::of(scores) {
                out.assign(sample, self.classes[class], self.sharpness.confidence(scores, class));
            }
        }
    }
}
