//! Agreement between predicted and true classes.

use std::collections::BTreeSet;
use std::fmt::Debug;

use super::table::Table;
use crate::Result;

/// How often each true class was predicted as each class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfusionMatrix<T> {
    classes: Vec<T>,
    table: Table<T, T>,
}

impl<T: Ord + Clone> ConfusionMatrix<T> {
    /// Counts the pairs of a true and a predicted class.
    pub fn new(truth: &[T], predicted: &[T]) -> Result<Self> {
        let table = Table::new(truth.iter().cloned(), predicted.iter().cloned())?;
        let classes: BTreeSet<&T> = table.rows.keys().chain(table.columns.keys()).collect();
        Ok(Self { classes: classes.into_iter().cloned().collect(), table })
    }

    /// Every class that is true or predicted of some sample, in order.
    pub fn classes(&self) -> &[T] {
        &self.classes
    }

    /// The number of samples of class `truth` that were given the class `predicted`.
    pub fn count(&self, truth: &T, predicted: &T) -> usize {
        self.table.cells.get(&(truth.clone(), predicted.clone())).copied().unwrap_or(0)
    }

    /// The number of samples.
    pub fn total(&self) -> usize {
        self.table.total
    }

    /// See [`accuracy`].
    pub fn accuracy(&self) -> f64 {
        let right: usize = self.classes.iter().map(|class| self.count(class, class)).sum();
        right as f64 / self.total() as f64
    }

    /// See [`balanced_accuracy`].
    pub fn balanced_accuracy(&self) -> f64 {
        let sizes = &self.table.rows;
        let recalls = sizes.iter().map(|(c, &size)| self.count(c, c) as f64 / size as f64);
        recalls.sum::<f64>() / sizes.len() as f64
    }

    /// See [`generalized_correlation`].
    pub fn generalized_correlation(&self) -> f64 {
        if self.classes.len() == 1 {
            return 1.0;
        }
        // χ²/n = Σ nᵢⱼ(nᵢⱼ/eᵢⱼ − 1)/n, to which empty cells add nothing.
        let dependence = self.table.mean_over_excess(|excess| excess - 1.0);
        (dependence / (self.classes.len() - 1) as f64).clamp(0.0, 1.0).sqrt()
    }
}

/// The share of samples that were given their true class.
pub fn accuracy<T: Ord + Clone>(truth: &[T], predicted: &[T]) -> Result<f64> {
    Ok(ConfusionMatrix::new(truth, predicted)?.accuracy())
}

/// The accuracy within each true class, averaged over the classes.
pub fn balanced_accuracy<T: Ord + Clone>(truth: &[T], predicted: &[T]) -> Result<f64> {
    Ok(ConfusionMatrix::new(truth, predicted)?.balanced_accuracy())
}

/// The dependence of the predicted class on the true one, from 0 to 1. For two classes it is the
/// magnitude of Matthews' coefficient, and for one it is 1.
pub fn generalized_correlation<T: Ord + Clone>(truth: &[T], predicted: &[T]) -> Result<f64> {
    Ok(ConfusionMatrix::new(truth, predicted)?.generalized_correlation())
}

/// A score of a classifier's predictions, which a grid search maximises.
#[doc(alias = "Metric")]
pub trait Scorer: Debug + Send + Sync {
    /// Higher is better. A sample that was left unassigned has the predicted class `None`.
    fn score(&self, confusion: &ConfusionMatrix<Option<usize>>) -> f64;
}

/// [`accuracy`] as a [`Scorer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Accuracy;

/// [`balanced_accuracy`] as a [`Scorer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BalancedAccuracy;

/// [`generalized_correlation`] as a [`Scorer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GeneralizedCorrelation;

impl Scorer for Accuracy {
    fn score(&self, confusion: &ConfusionMatrix<Option<usize>>) -> f64 {
        confusion.accuracy()
    }
}

impl Scorer for BalancedAccuracy {
    fn score(&self, confusion: &ConfusionMatrix<Option<usize>>) -> f64 {
        confusion.balanced_accuracy()
    }
}

impl Scorer for GeneralizedCorrelation {
    fn score(&self, confusion: &ConfusionMatrix<Option<usize>>) -> f64 {
        confusion.generalized_correlation()
    }
}
