//! What a model says of some samples.

use std::sync::Arc;

use faer::{Mat, MatRef};

use super::novel_groups::NovelGroup;
use crate::Notice;
use crate::data::Labels;

/// The caller's number and name for the class at each position.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Classes {
    /// In rising order.
    pub(super) numbers: Vec<usize>,
    pub(super) names: Vec<String>,
}

impl Classes {
    /// `names`, if any, are looked up by number.
    pub(crate) fn new(numbers: Vec<usize>, names: Option<&[String]>) -> Arc<Self> {
        let name = |&number: &usize| {
            names.and_then(|names| names.get(number).cloned()).unwrap_or_else(|| number.to_string())
        };
        Arc::new(Self { names: numbers.iter().map(name).collect(), numbers })
    }
}

/// A class, a confidence and each class's probability, for each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    classes: Arc<Classes>,
    labels: Vec<Option<usize>>,
    confidences: Vec<f64>,
    /// A column for each sample.
    probabilities: Mat<f64>,
    novelty: Vec<f64>,
    pub(super) novel_groups: Vec<NovelGroup>,
    pub(super) notices: Vec<Notice>,
}

impl Predictions {
    /// Returns each sample's class number. A sample has none if it was left out, is plainly of no
    /// class, or is equally like two.
    pub fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    /// Returns the name of each sample's class.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.positions().map(|position| Some(self.classes.names[position?].as_str()))
    }

    /// Returns the same as [`Labels`], whose classes are all of the [`class_names`](Self::class_names).
    pub fn to_labels(&self) -> Labels {
        Labels::from_codes(self.classes.names.clone(), self.positions().collect())
    }

    /// Returns the estimated chance that each label is right, and 0 for a sample without one.
    pub fn confidences(&self) -> &[f64] {
        &self.confidences
    }

    /// Returns the numbers of the classes, in order.
    pub fn classes(&self) -> &[usize] {
        &self.classes.numbers
    }

    /// Returns the name of each of the [`classes`](Self::classes), or else its number as text.
    pub fn class_names(&self) -> &[String] {
        &self.classes.names
    }

    /// Returns a row for each sample and a column for each of the [`classes`](Self::classes). A row
    /// and its [`novelty`](Self::novelty) sum to 1, or are all 0 if the sample could not be scored.
    #[doc(alias = "predict_proba")]
    pub fn probabilities(&self) -> MatRef<'_, f64> {
        self.probabilities.transpose()
    }

    /// Returns each sample's estimated chance of belonging to none of the classes.
    #[doc(alias = "unknown", alias = "rejection", alias = "out-of-distribution")]
    pub fn novelty(&self) -> &[f64] {
        &self.novelty
    }

    /// Returns the groups of like samples that seem to be of no known class, largest first.
    pub fn novel_groups(&self) -> &[NovelGroup] {
        &self.novel_groups
    }

    /// Returns what was done about the input, or could not be done.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    pub(crate) fn unassigned(samples: usize, classes: &Arc<Classes>) -> Self {
        Self {
            classes: Arc::clone(classes),
            labels: vec![None; samples],
            confidences: vec![0.0; samples],
            probabilities: Mat::zeros(classes.numbers.len(), samples),
            novelty: vec![0.0; samples],
            novel_groups: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Enters a label that the caller gave, even if the class could not be learned.
    pub(crate) fn set_known(&mut self, sample: usize, number: usize) {
        (self.labels[sample], self.confidences[sample]) = (Some(number), 1.0);
        if let Some(position) = self.position(number) {
            self.probabilities[(position, sample)] = 1.0;
        }
    }

    /// Shares what the novelty leaves among the classes, by their odds.
    pub(super) fn set_odds(
        &mut self,
        sample: usize,
        odds: impl Iterator<Item = f64>,
        novelty: f64,
    ) {
        let probabilities = self.probabilities.col_as_slice_mut(sample);
        probabilities.iter_mut().zip(odds).for_each(|(probability, odds)| *probability = odds);
        let factor = (1.0 - novelty) / probabilities.iter().sum::<f64>();
        probabilities.iter_mut().for_each(|probability| *probability *= factor);
        self.novelty[sample] = novelty;
    }

    pub(super) fn assign(&mut self, sample: usize, position: usize) {
        self.labels[sample] = Some(self.classes.numbers[position]);
        self.confidences[sample] = self.probabilities[(position, sample)];
    }

    fn position(&self, number: usize) -> Option<usize> {
        self.classes.numbers.binary_search(&number).ok()
    }

    fn positions(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.labels.iter().map(|label| self.position((*label)?))
    }
}
