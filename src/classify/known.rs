//! The labels that a classifier may see.

use faer::Mat;

use crate::Result;
use crate::error::check_enough;
use crate::linalg::ClassMeans;

/// Data with more than this share labelled are a reference. It leaves room for a few gaps.
const REFERENCE_SHARE: f64 = 0.95;

/// A class or `None` for each sample. The classes are 0, 1, …, at least two, and none is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Known {
    labels: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    is_reference: bool,
}

impl Known {
    /// Takes any class numbers, and closes up the unused ones, in order.
    ///
    /// # Errors
    ///
    /// If there are fewer than two classes.
    pub fn new(labels: &[Option<usize>]) -> Result<Self> {
        let (classes, count) = (classes_in(labels), labels.iter().flatten().count());
        check_enough("samples of known class", count, 2)?;
        check_enough("classes among the known samples", classes.len(), 2)?;
        let position = |class| classes.partition_point(|&other| other < class);
        let is_reference = count as f64 > REFERENCE_SHARE * labels.len() as f64;
        let blank =
            Self { labels: Vec::new(), members: vec![Vec::new(); classes.len()], is_reference };
        Ok(blank.relabelled(labels.iter().map(|label| label.map(position)).collect()))
    }

    fn relabelled(&self, labels: Vec<Option<usize>>) -> Self {
        let mut members = vec![Vec::new(); self.class_count()];
        for (sample, label) in labels.iter().enumerate() {
            label.iter().for_each(|&class| members[class].push(sample));
        }
        Self { labels, members, ..*self }
    }

    /// Each sample's class.
    pub fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    /// The known samples of each class, in order.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.members.len()
    }

    /// Whether so few samples lack a label that the fit must be meant for other data. Folds and
    /// subsets keep the answer of the labels that they came from.
    pub(super) fn is_reference(&self) -> bool {
        self.is_reference
    }

    /// Each known sample with its class, in order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.labels.iter().enumerate().filter_map(|(sample, label)| Some((sample, (*label)?)))
    }

    pub(super) fn samples(&self) -> Vec<usize> {
        self.iter().map(|(sample, _)| sample).collect()
    }

    pub(super) fn unlabelled(&self) -> Vec<usize> {
        (0..self.labels.len()).filter(|&sample| self.labels[sample].is_none()).collect()
    }

    /// The labels with some changed. Each class must keep a sample.
    pub(super) fn with(&self, changes: impl IntoIterator<Item = (usize, Option<usize>)>) -> Self {
        let mut labels = self.labels.clone();
        changes.into_iter().for_each(|(sample, label)| labels[sample] = label);
        self.relabelled(labels)
    }

    /// The labels of `samples` alone, which must include one of each class.
    pub(super) fn among(&self, samples: &[usize]) -> Self {
        self.relabelled(samples.iter().map(|&sample| self.labels[sample]).collect())
    }

    /// The mean of each class. Samples and means are columns.
    pub(super) fn class_means(&self, samples: &Mat<f64>) -> ClassMeans {
        ClassMeans::of_known(samples.transpose(), &self.labels, self.class_count())
    }

    /// The same without the classes' sizes.
    pub(super) fn means(&self, samples: &Mat<f64>) -> Mat<f64> {
        self.class_means(samples).means
    }
}

/// The class numbers in use, in order.
pub(super) fn classes_in(labels: &[Option<usize>]) -> Vec<usize> {
    let mut classes: Vec<usize> = labels.iter().flatten().copied().collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}
