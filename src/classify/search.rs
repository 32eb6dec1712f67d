//! Stratified cross-validation: the grid search, and the estimate of accuracy.

use std::sync::Arc;

use faer::Mat;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Candidate, Known, Parameter};
use crate::context::Stage;
use crate::context::Tally;
use crate::error::{check_at_least, check_enough};
use crate::metrics::{Accuracy, ConfusionMatrix, Scorer};
use crate::model::Choice;
use crate::{Context, Result};

/// With this many tested samples an accuracy has a standard error under 0.01, so no further fold
/// is worth a training.
const ENOUGH_TESTED: usize = 5000;

/// One setting that the grid search tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The setting.
    pub parameters: Vec<Parameter>,
    /// Its cross-validated metric. The best of several flatters: it is no estimate of accuracy.
    pub score: f64,
}

/// How known labels are hidden in turn, and how the predictions for them are judged.
#[derive(Clone, Debug)]
pub(super) struct CrossValidation {
    pub(super) folds: usize,
    pub(super) metric: Arc<dyn Scorer>,
}

impl Default for CrossValidation {
    fn default() -> Self {
        Self { folds: 10, metric: Arc::new(Accuracy) }
    }
}

/// The winner of a grid search.
#[derive(Debug, Default)]
pub(super) struct Selection {
    pub(super) best: usize,
    pub(super) trials: Vec<Trial>,
    /// Its scores of the samples while their labels were hidden, if it had rivals.
    pub(super) held_out: Option<Mat<f64>>,
}

impl CrossValidation {
    pub(super) fn check(&self) -> Result<()> {
        check_at_least("the number of folds", self.folds, 2)
    }

    /// Takes the first candidate where there is no other, or no label can be spared.
    pub(super) fn select(
        &self,
        candidates: &[Candidate],
        known: &Known,
        cx: &Context,
    ) -> Result<Selection> {
        check_enough("settings to search", candidates.len(), 1)?;
        let (mut selection, folds) = (Selection::default(), self.deal(known, cx));
        if candidates.len() == 1 || folds.is_empty() {
            return Ok(selection);
        }
        cx.begin(Stage::CrossValidation)?;
        let tally = cx.tally(Stage::CrossValidation, candidates.len() * folds.len());
        for (position, candidate) in candidates.iter().enumerate() {
            let scores =
                held_out(&folds, known, &tally, |rest| Ok(candidate.learn(rest, cx)?.scores))?;
            let score = self.metric.score(&confusion(&scores, &folds, known, Some)?);
            if selection.trials.get(selection.best).is_none_or(|best| score > best.score) {
                (selection.best, selection.held_out) = (position, Some(scores));
            }
            selection.trials.push(Trial { parameters: candidate.parameters().to_vec(), score });
        }
        Ok(selection)
    }

    /// The scores that one candidate gives the known samples while their labels are hidden.
    pub(super) fn held_out(
        &self,
        one: &Candidate,
        known: &Known,
        cx: &Context,
    ) -> Result<Mat<f64>> {
        cx.begin(Stage::CrossValidation)?;
        let folds = self.deal(known, cx);
        held_out(&folds, known, &cx.tally(Stage::CrossValidation, folds.len()), |rest| {
            Ok(one.learn(rest, cx)?.scores)
        })
    }

    /// Repeats the whole search inside each fold, so that no hidden label helps to choose the
    /// setting that predicts it. `classes` names the classes in the result.
    pub(super) fn estimate(
        &self,
        candidates: &[Candidate],
        known: &Known,
        classes: &[usize],
        cx: &Context,
    ) -> Result<Option<ConfusionMatrix<Option<usize>>>> {
        let folds = self.deal(known, cx);
        if folds.is_empty() {
            return Ok(None);
        }
        cx.begin(Stage::CrossValidation)?;
        let scores =
            held_out(&folds, known, &cx.tally(Stage::CrossValidation, folds.len()), |rest| {
                let best = self.select(candidates, rest, cx)?.best;
                Ok(candidates[best].learn(rest, cx)?.scores)
            })?;
        confusion(&scores, &folds, known, |class| Some(classes[class])).map(Some)
    }

    /// Deals each class's shuffled samples round the folds, of which there are no more than the
    /// largest class has samples. A class's only sample is in no fold, so every class is always
    /// left with one. Only as many folds are returned as hold [`ENOUGH_TESTED`] samples.
    fn deal(&self, known: &Known, cx: &Context) -> Vec<Vec<usize>> {
        let classes = || known.members().iter().filter(|members| members.len() > 1);
        let count = classes().map(Vec::len).max().unwrap_or(0).min(self.folds);
        let (mut folds, mut rng) = (vec![Vec::new(); count], cx.rng(Stage::CrossValidation, 0));
        let shuffled = classes().cloned().flat_map(|mut members| {
            members.shuffle(&mut rng);
            members
        });
        shuffled.enumerate().for_each(|(turn, sample)| folds[turn % count].push(sample));
        let needed = folds.first().map_or(0, |fold| ENOUGH_TESTED.div_ceil(fold.len()));
        folds.truncate(needed);
        folds
    }
}

/// Each fold's scores, from the labels outside it. Samples in no fold get NaN.
fn held_out(
    folds: &[Vec<usize>],
    known: &Known,
    tally: &Tally<'_>,
    score: impl Fn(&Known) -> Result<Mat<f64>> + Sync,
) -> Result<Mat<f64>> {
    let parts = folds.par_iter().with_max_len(1).map(|fold| {
        let scores = score(&known.with(fold.iter().map(|&sample| (sample, None))))?;
        tally.count()?;
        Ok(Mat::from_fn(fold.len(), scores.ncols(), |k, class| scores[(fold[k], class)]))
    });
    let mut scores = Mat::full(known.labels().len(), known.class_count(), f64::NAN);
    for (fold, part) in folds.iter().zip(parts.collect::<Result<Vec<_>>>()?) {
        fold.iter().zip(part.row_iter()).for_each(|(&i, row)| scores.row_mut(i).copy_from(row));
    }
    Ok(scores)
}

fn confusion(
    scores: &Mat<f64>,
    folds: &[Vec<usize>],
    known: &Known,
    name: impl Fn(usize) -> Option<usize>,
) -> Result<ConfusionMatrix<Option<usize>>> {
    let (truth, predicted): (Vec<_>, Vec<_>) = (folds.iter().flatten())
        .map(|&i| {
            let predicted = Choice::class_of(scores.row(i)).and_then(&name);
            (known.labels()[i].and_then(&name), predicted)
        })
        .unzip();
    ConfusionMatrix::new(&truth, &predicted)
}
