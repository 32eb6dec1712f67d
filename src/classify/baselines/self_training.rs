//! Traditional self-training.

use std::sync::Arc;

use super::Svm;
use crate::classify::confidence::surest;
use crate::classify::{Candidate, Classifier, Features, Known, Learned};
use crate::error::check_at_least;
use crate::{Context, Result};

/// Self-training around any classifier, by default an [`Svm`].
///
/// Each round labels the surest predictions of each class for good, and trains again, until every
/// sample is labelled. A mistake is never undone, which is what SSC-LRR sets out to avoid.
#[derive(Clone, Debug)]
pub struct SelfTraining {
    inner: Arc<dyn Classifier>,
    rounds: usize,
}

impl Default for SelfTraining {
    fn default() -> Self {
        Self::around(Svm::default())
    }
}

impl SelfTraining {
    /// Self-trains `inner`, whose parameters are searched with the self-training in place.
    pub fn around(inner: impl Classifier + 'static) -> Self {
        Self { inner: Arc::new(inner), rounds: 5 }
    }

    /// Sets the number of rounds, each of which labels an equal share. The default is 5.
    #[must_use]
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds;
        self
    }
}

impl Classifier for SelfTraining {
    fn admit(&self, samples: usize) -> Result<()> {
        self.inner.admit(samples)
    }

    fn candidates(&self, features: &Features, cx: &Context) -> Result<Vec<Candidate>> {
        let rounds = self.rounds;
        check_at_least("the number of rounds", rounds, 1)?;
        let wrap = |inner: Candidate| {
            let parameters = inner.parameters().to_vec();
            Candidate::new(parameters, move |known, cx| self_train(&inner, rounds, known, cx))
        };
        Ok(self.inner.candidates(features, cx)?.into_iter().map(wrap).collect())
    }
}

/// A sample keeps the scores that it had when it was labelled.
fn self_train(inner: &Candidate, rounds: usize, known: &Known, cx: &Context) -> Result<Learned> {
    let (mut labelled, mut learned) = (known.clone(), inner.learn(known, cx)?);
    let mut scores = learned.scores.clone();
    for remaining in (1..=rounds).rev() {
        let added = surest(learned.scores(), &labelled.unlabelled(), 1.0 / remaining as f64);
        if added.is_empty() {
            break;
        }
        added.iter().for_each(|&(i, _)| scores.row_mut(i).copy_from(learned.scores.row(i)));
        labelled = labelled.with(added);
        learned = inner.learn(&labelled, cx)?;
    }
    Ok(Learned { scores, left_out: false, ..learned })
}
