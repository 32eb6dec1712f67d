//! Making the classes' scores comparable where the labels favour some.

use faer::{Mat, MatRef};

use crate::classify::Known;
use crate::linalg::quantile;

/// The labels are lopsided if the largest class scores higher among the known samples than among
/// the others by this many standard errors.
const LOPSIDED: f64 = 3.0;
/// The quantile of a class's scores that stands for the samples outside it.
const OUTSIDE: f64 = 0.25;

/// What is done to each class's scores after a fit. The default does nothing.
#[derive(Debug, Default)]
pub(super) struct Levelling {
    /// The intercept is each class's share of the labels, which is the right prior only if they are
    /// a random sample. If they are not, what a class scores on outsiders is taken off, though no
    /// more than this: its median on the known samples of the other classes.
    ceilings: Option<Vec<f64>>,
    /// Among more features than samples, a class's scores shrink with its number of labels, and a
    /// small class is seldom predicted. Dividing by the root of their spread undoes half of that.
    evens_spread: bool,
}

impl Levelling {
    /// `scores` are from the known labels alone, with each known sample's own left out.
    pub(super) fn new(scores: MatRef<'_, f64>, known: &Known, wide: bool) -> Self {
        let ceiling = |class: usize| {
            let others = known.iter().filter(|&(_, other)| other != class);
            quantile(&mut Vec::from_iter(others.map(|(i, _)| scores[(i, class)])), 0.5)
        };
        let ceilings = || (0..known.class_count()).map(ceiling).collect();
        Self { ceilings: is_lopsided(scores, known).then(ceilings), evens_spread: wide }
    }

    pub(super) fn does_nothing(&self) -> bool {
        self.ceilings.is_none() && !self.evens_spread
    }

    /// Changes each class's score s to (s − shift)·factor.
    pub(super) fn corrections(&self, scores: &Mat<f64>) -> Vec<Correction> {
        let correction = |class: usize| {
            let scores = scores.col_as_slice(class);
            let outside =
                |ceilings: &Vec<f64>| quantile(&mut scores.to_vec(), OUTSIDE).min(ceilings[class]);
            let spread = if self.evens_spread { variance(scores).sqrt() } else { 1.0 };
            Correction {
                shift: self.ceilings.as_ref().map_or(0.0, outside),
                factor: if spread.is_normal() { spread.sqrt().recip() } else { 1.0 },
            }
        };
        (0..scores.ncols()).map(correction).collect()
    }
}

pub(super) struct Correction {
    pub(super) shift: f64,
    pub(super) factor: f64,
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
