//! The default classifier.

mod levelling;
mod regression;
mod separating;

use std::sync::Arc;

use faer::{Mat, RowRef};
use rand::seq::index;

use super::confidence::surest;
use super::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::context::{Event, Stage};
use crate::convergence::Convergence;
use crate::error::check_positive;
use crate::linalg::{hash_order, select_columns, side_by_side};
use crate::lrr::{Lrr, LrrSolver};
use crate::model::rule::Rule;
use crate::model::rule::ridge::{Landmarks, Ridge, Views};
use crate::{Context, Result};
use levelling::Levelling;
use regression::{Design, Regression, Training, predicted_total};
use separating::separating_view;

/// Rounds of self-training in each of the two passes.
const ROUNDS: usize = 5;
/// The most samples that the representation is solved on and that self-training draws from.
const POOL: usize = 10_000;
/// A reference's ridge is this many times larger: the fine detail of one study does not hold in the
/// next.
const REFERENCE_RIDGE: f64 = 10.0;
/// The samples that the Gaussian view compares with.
const LANDMARKS: usize = 100;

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

    /// Sets the ridge penalties to search. The default is 0.2 alone. Where nearly all samples are
    /// labelled, the data are a reference, and ten times as much is used.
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
        let order = hash_order(features.values());
        let mut draw = |count: usize| {
            Vec::from_iter(index::sample(&mut rng, n, n.min(count)).iter().map(|k| order[k]))
        };
        let mut samples = draw(POOL);
        samples.sort_unstable();
        let atoms = match samples.len() == n {
            true => Arc::clone(&features.columns),
            false => Arc::new(select_columns(&features.columns, &samples)),
        };
        let representation = lrr.represent(atoms.transpose(), None, cx)?;
        let (convergence, placement) = (representation.convergence(), representation.placement());
        // With more features than samples, hyperplanes can already separate any classes.
        let landmarks = (atoms.ncols() > atoms.nrows())
            .then(|| Landmarks::new(select_columns(&features.columns, &draw(LANDMARKS))));
        let extension = representation.extension()?.without_basis();
        let views = Views { extension, landmarks: landmarks.transpose()? };
        let seen = views.of_placed(atoms.transpose(), &placement);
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

        let (first, given) = (Design::new(seen.transpose()), Training::new(&known, &known));
        let ridge = if known.is_reference() { REFERENCE_RIDGE * ridge } else { ridge };
        let mut by = Regression { ridge, levelling: Levelling::default() };
        let mut untaught = first.fit_leaving_out(&given, &by)?.scores;
        by.levelling = Levelling::new(untaught.as_ref(), &known, self.views.landmarks.is_none());
        if !by.levelling.does_nothing() {
            untaught = first.fit_leaving_out(&given, &by)?.scores;
        }
        let rounds = if gains_from_predictions(&known) { ROUNDS } else { 0 };
        let mut scores = untaught.clone();
        let taught = self_train(&first, &known, &mut scores, &by, rounds, cx)?;

        let separating = separating_view(columns, &taught);
        let widened = separating.widen(seen.transpose(), columns.transpose());
        let second = Design::new(widened.as_ref());
        self_train(&second, &known, &mut scores, &by, rounds.saturating_sub(1), cx)?;
        let taught = teach(&known, &scores, rounds);
        let fit = second.fit_leaving_out(&Training::new(&known, &taught), &by)?;

        let rule = Ridge { views: Arc::clone(&self.views), separating, weights: fit.weights };
        let mut scores = with_honest_known(fit.scores, &untaught, &known);
        if gathered.is_some() {
            let of_working = std::mem::replace(&mut scores, rule.score(self.features.values())?);
            let rows = working.iter().zip(of_working.row_iter());
            rows.for_each(|(&sample, row)| scores.row_mut(sample).copy_from(row));
        }
        let convergence = Some(self.convergence);
        Ok(Learned {
            left_out: true,
            convergence,
            ..Learned::with_rule(scores, Rule::Ridge(Arc::new(rule)))
        })
    }
}

/// Predictions weigh little in all, so they change nothing once every class has that many labels.
fn gains_from_predictions(known: &Known) -> bool {
    let scarce = |members: &Vec<usize>| members.len() < predicted_total(known);
    known.labels().contains(&None) && known.members().iter().any(scarce)
}

/// Runs the first `rounds`, and returns the labels that the last was fitted to.
fn self_train(
    design: &Design<'_>,
    known: &Known,
    scores: &mut Mat<f64>,
    by: &Regression<'_>,
    rounds: usize,
    cx: &Context,
) -> Result<Known> {
    let mut taught = known.clone();
    for round in 1..=rounds {
        taught = teach(known, scores, round);
        *scores = design.fit(&Training::new(known, &taught), by)?.scores;
        cx.report(Event::Iteration { stage: Stage::Train, iteration: round, relative_gap: None })?;
    }
    Ok(taught)
}

/// The known labels with a round's share of the surest predictions.
fn teach(known: &Known, scores: &Mat<f64>, round: usize) -> Known {
    known.with(surest(scores.as_ref(), &known.unlabelled(), round as f64 / (ROUNDS + 1) as f64))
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
