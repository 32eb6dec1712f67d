//! The default classifier.

mod regression;
mod views;

use std::sync::Arc;

use faer::{Mat, MatRef, RowRef};
use rand::seq::index;
use rayon::prelude::*;

use super::confidence::surest;
use super::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::context::{Event, Stage};
use crate::convergence::Convergence;
use crate::error::check_positive;
use crate::linalg::{product, select_columns, side_by_side};
use crate::lrr::{Lrr, LrrSolver};
use crate::{Context, Result};
use regression::{Design, Training};
use views::{GeneView, Views};

/// Rounds of self-training in each of the two passes.
const ROUNDS: usize = 5;
/// The most samples that the representation is solved on and that self-training draws from.
const POOL: usize = 10_000;
/// Samples outside the pool are scored this many at a time.
const BLOCK: usize = 2048;

/// A ridge classifier that learns from its own surest predictions.
///
/// It regresses one-hot classes on three views of a sample, each of unit length: its features, its
/// row of Z in the [low-rank representation](crate::lrr), and, where samples outnumber features,
/// its Gaussian similarity to 100 others. In round t of 5, the share t/6 of each predicted class
/// with the widest margins joins the known samples at a lower weight, chosen afresh so that a
/// mistake can be undone. Then the features that best separate those classes become a further
/// view, and five more rounds follow.
///
/// Time and memory grow linearly with the samples once they outnumber the features.
#[derive(Clone, Debug)]
pub struct RidgeSelfTraining {
    lrr: Lrr,
    lambdas: Vec<f64>,
    ridges: Vec<f64>,
}

impl Default for RidgeSelfTraining {
    fn default() -> Self {
        Self { lrr: Lrr::rough(), lambdas: vec![1.0], ridges: vec![0.2] }
    }
}

impl RidgeSelfTraining {
    /// Sets the values of the representation's λ to search. The default is 1 alone.
    #[must_use]
    pub fn lambdas(mut self, lambdas: impl Into<Vec<f64>>) -> Self {
        self.lambdas = lambdas.into();
        self
    }

    /// Sets the ridge penalties to search. The default is 0.2 alone.
    #[must_use]
    pub fn ridges(mut self, ridges: impl Into<Vec<f64>>) -> Self {
        self.ridges = ridges.into();
        self
    }

    /// Replaces the representation's solver. The default stops at a relative gap of 10⁻³.
    #[must_use]
    pub fn solver(mut self, solver: impl LrrSolver + 'static) -> Self {
        self.lrr = self.lrr.solver(solver);
        self
    }
}

impl Classifier for RidgeSelfTraining {
    fn candidates(&self, features: &Features, cx: &Context) -> Result<Vec<Candidate>> {
        self.ridges.iter().try_for_each(|&ridge| check_positive("the ridge", ridge))?;
        let mut candidates = Vec::new();
        for &lambda in &self.lambdas {
            let pool = Arc::new(Pool::new(features, &self.lrr.clone().lambda(lambda), cx)?);
            candidates.extend(self.ridges.iter().map(|&ridge| {
                let pool = Arc::clone(&pool);
                let setting = [Parameter::new("λ", lambda), Parameter::new("ridge", ridge)];
                let learn = move |known: &Known, cx: &Context| pool.learn(known, ridge, cx);
                Candidate::over(features.sample_count(), setting, learn)
            }));
        }
        Ok(candidates)
    }
}

/// Everything that needs no labels.
struct Pool {
    features: Features,
    /// All samples, or a random [`POOL`] of them, in order.
    samples: Vec<usize>,
    views: Arc<Views>,
    /// The pool's samples in those views, as rows.
    seen: Mat<f64>,
    convergence: Convergence,
}

impl Pool {
    fn new(features: &Features, lrr: &Lrr, cx: &Context) -> Result<Self> {
        let (n, mut rng) = (features.sample_count(), cx.rng(Stage::Train, 0));
        let mut samples = index::sample(&mut rng, n, n.min(POOL)).into_vec();
        samples.sort_unstable();
        let atoms = match samples.len() == n {
            true => Arc::clone(&features.columns),
            false => Arc::new(select_columns(&features.columns, &samples)),
        };
        let representation = lrr.represent(atoms.transpose(), None, cx)?;
        let (convergence, placement) = (representation.convergence(), representation.placement());
        let views = Views::new(&atoms, representation.extension()?, &mut rng)?;
        let seen = views.of_placed(atoms.transpose(), &placement)?;
        Ok(Self { features: features.clone(), samples, views: Arc::new(views), seen, convergence })
    }

    fn learn(&self, all_known: &Known, ridge: f64, cx: &Context) -> Result<Learned> {
        let mut outside = all_known.samples();
        outside.retain(|sample| self.samples.binary_search(sample).is_err());
        let working = [&self.samples[..], &outside].concat();
        let known = all_known.among(&working);
        let everyone = &self.features.columns;
        let gathered =
            (self.samples.len() < everyone.ncols()).then(|| select_columns(everyone, &working));
        let columns = gathered.as_ref().unwrap_or(everyone);
        let seen_outside = self.views.of(columns.transpose().get(self.samples.len().., ..))?;
        let seen = side_by_side(&[self.seen.transpose(), seen_outside.transpose()]);

        let first = Design::new(seen.transpose());
        let untaught = first.fit_leaving_out(&Training::new(&known, &known), ridge)?.scores;
        let taught = self_train(&first, &known, untaught.clone(), ridge, cx)?;
        let scores = first.fit(&Training::new(&known, &taught), ridge)?.scores;
        let genes = GeneView::new(columns, &taught);
        let widened = genes.widen(seen.transpose(), columns.transpose());
        let second = Design::new(widened.as_ref());
        let training = Training::new(&known, &self_train(&second, &known, scores, ridge, cx)?);
        let fit = second.fit_leaving_out(&training, ridge)?;

        let views = Arc::clone(&self.views);
        let rule = move |samples: MatRef<'_, f64>| {
            in_blocks(samples, fit.weights.ncols(), |block| {
                let widened = genes.widen(views.of(block)?.as_ref(), block);
                Ok(product(widened.as_ref(), fit.weights.as_ref()))
            })
        };
        let mut scores = with_honest_known(fit.scores, &untaught, &known);
        if gathered.is_some() {
            let of_working = std::mem::replace(&mut scores, rule(self.features.values())?);
            let rows = working.iter().zip(of_working.row_iter());
            rows.for_each(|(&sample, row)| scores.row_mut(sample).copy_from(row));
        }
        let convergence = Some(self.convergence);
        Ok(Learned { left_out: true, convergence, ..Learned::new(scores, rule) })
    }
}

/// The known labels with the last round's surest predictions, which have yet to be fitted.
fn self_train(
    design: &Design<'_>,
    known: &Known,
    mut scores: Mat<f64>,
    ridge: f64,
    cx: &Context,
) -> Result<Known> {
    let unlabelled = known.unlabelled();
    let teach = |scores: &Mat<f64>, round: usize| {
        known.with(surest(scores.as_ref(), &unlabelled, round as f64 / (ROUNDS + 1) as f64))
    };
    for round in 1..ROUNDS {
        scores = design.fit(&Training::new(known, &teach(&scores, round)), ridge)?.scores;
        cx.report(Event::Iteration { stage: Stage::Train, iteration: round, relative_gap: None })?;
    }
    Ok(teach(&scores, ROUNDS))
}

/// A known label shapes the predictions and the choice of genes, and so returns through them even
/// when it is left out of the last fit: pure noise would look certain. The known samples therefore
/// take their scores from the first fit, stretched as the others' have been since.
fn with_honest_known(mut scores: Mat<f64>, untaught: &Mat<f64>, known: &Known) -> Mat<f64> {
    let unlabelled = known.unlabelled();
    let spread = |scores: &Mat<f64>| -> f64 {
        let about_mean =
            |row: RowRef<'_, f64>| row * row.transpose() - row.sum().powi(2) / row.ncols() as f64;
        unlabelled.iter().map(|&i| about_mean(scores.row(i))).sum()
    };
    let stretch = (spread(&scores) / spread(untaught)).sqrt();
    let stretch = if stretch.is_normal() { stretch } else { 1.0 };
    known.iter().for_each(|(i, _)| scores.row_mut(i).copy_from(stretch * untaught.row(i)));
    scores
}

/// Scores rows a block at a time, so that the views of all samples are never held at once.
fn in_blocks(
    samples: MatRef<'_, f64>,
    classes: usize,
    score: impl Fn(MatRef<'_, f64>) -> Result<Mat<f64>> + Sync,
) -> Result<Mat<f64>> {
    let mut scores = Mat::zeros(samples.nrows(), classes);
    let blocks = scores.par_row_chunks_mut(BLOCK).zip(samples.par_row_chunks(BLOCK));
    blocks.try_for_each(|(mut out, block)| score(block).map(|scores| out.copy_from(scores)))?;
    Ok(scores)
}
