//! What a classification found, and how.

use super::{KeyGene, Parameter, Trial};
use crate::context::Notice;
use crate::convergence::Convergence;
use crate::metrics::ConfusionMatrix;
use crate::model::{Model, Predictions};
use crate::preprocess::Scale;

/// The result of [`SscLrr::fit`](super::SscLrr::fit). Classes keep the caller's numbers.
#[derive(Clone, Debug)]
pub struct Classification {
    pub(super) predictions: Predictions,
    pub(super) model: Model,
    pub(super) key_genes: Vec<Vec<KeyGene>>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) trials: Vec<Trial>,
    pub(super) estimate: Option<ConfusionMatrix<Option<usize>>>,
    pub(super) convergence: Option<Convergence>,
}

impl Classification {
    /// Each sample's class. A known sample keeps its label. Another has `None` if it is empty,
    /// plainly of no class, or equally like two.
    pub fn labels(&self) -> &[Option<usize>] {
        self.predictions.labels()
    }

    /// The estimated chance that each label is right: 1 for a known sample, 0 for an unassigned one.
    pub fn confidences(&self) -> &[f64] {
        self.predictions.confidences()
    }

    /// The labels and confidences again, with the classes' names, every class's probability, and
    /// the samples that seem to be of no known class.
    pub fn predictions(&self) -> &Predictions {
        &self.predictions
    }

    /// The classes that were learned, in order.
    pub fn classes(&self) -> &[usize] {
        self.model.classes()
    }

    /// Up to 50 genes that set a class apart, by falling importance.
    pub fn key_genes(&self, class: usize) -> &[KeyGene] {
        self.classes().binary_search(&class).map_or(&[], |position| &self.key_genes[position])
    }

    /// The model that labels new samples.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The setting that gave the labels.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Every setting that the grid search tried. There are none if there was nothing to choose.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The known labels against their cross-validated predictions, if
    /// [asked for](super::SscLrr::estimate). A class's only known sample cannot be tested and is
    /// left out; if that leaves none, there is no estimate.
    pub fn estimate(&self) -> Option<&ConfusionMatrix<Option<usize>>> {
        self.estimate.as_ref()
    }

    /// The certificate of the low-rank representation, for a classifier that has one.
    pub fn convergence(&self) -> Option<Convergence> {
        self.convergence
    }

    /// The scale that the data were taken to be on.
    pub fn scale(&self) -> Scale {
        self.model.transform.scale()
    }

    /// What was done about the input, or could not be done.
    pub fn notices(&self) -> &[Notice] {
        self.predictions.notices()
    }
}
