//! Making the classes' scores comparable where the labels favour some.

use faer::{Mat, MatRef};

use crate::classify::Known;
use crate::linalg::quantile;

/// The labels are lopsided if the largest class scores higher among the known samples than among
/// the others by this many standard errors.
const LOPSIDED: f64 = 3.0;
/// The quantile of a class's scores that stands for the samples outside it.
const OUTSIDE: f64 = 0.25;

/// What is done to each class's scores s after a fit: (s − shift)·factor. The default does nothing.
#[derive(Debug, Default)]
pub(super) struct Levelling<'a> {
    /// The known labels, if they are lopsided.
    lopsided: Option<&'a Known>,
    /// Whether there are more features than samples.
    wide: bool,
}

impl<'a> Levelling<'a> {
    /// `scores` are from the known labels alone, with each known sample's own left out.
    pub(super) fn new(scores: MatRef<'_, f64>, known: &'a Known, wide: bool) -> Self {
        Self { lopsided: is_lopsided(scores, known).then_some(known), wide }
    }

    pub(super) fn does_nothing(&self) -> bool {
        !self.shifts() && !self.wide
    }

    pub(super) fn shifts(&self) -> bool {
        self.lopsided.is_some()
    }

    /// The intercept is each class's share of the labels, which is the right prior only if they are
    /// a random sample. If they are not, what the class scores on outsiders is taken off. Either
    /// estimate of that can be too high, so the lower is used. Own labels must be left out.
    pub(super) fn shift(&self, class: usize, scores: &[f64]) -> f64 {
        let Some(known) = self.lopsided else { return 0.0 };
        let others = known.iter().filter(|&(_, other)| other != class).map(|(i, _)| scores[i]);
        quantile(&mut Vec::from_iter(others), 0.5).min(quantile(&mut scores.to_vec(), OUTSIDE))
    }

    /// Among more features than samples, a class's scores shrink with its number of labels, and a
    /// small class is seldom predicted. Dividing by the root of their spread undoes half of that.
    pub(super) fn factors(&self, scores: &Mat<f64>) -> Vec<f64> {
        let factor = |class: usize| {
            let spread = if self.wide { variance(scores.col_as_slice(class)).sqrt() } else { 1.0 };
            if spread.is_normal() { spread.sqrt().recip() } else { 1.0 }
        };
        (0..scores.ncols()).map(factor).collect()
    }
}

/// A two-sample z-test: if the known samples are a random draw, they score as the others do.
fn is_lopsided(scores: MatRef<'_, f64>, known: &Known) -> bool {
    let largest = (0..known.class_count()).max_by_key(|&class| known.members()[class].len());
    let scores: Vec<f64> = scores.col(largest.unwrap_or(0)).iter().copied().collect();
    let [with, without] = [known.samples(), known.unlabelled()]
        .map(|samples| Vec::from_iter(samples.iter().map(|&i| scores[i])));
    let error = variance(&scores) * (1.0 / with.len() as f64 + 1.0 / without.len() as f64);
    !without.is_empty() && mean(&with) - mean(&without) > LOPSIDED * error.sqrt()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64
}
