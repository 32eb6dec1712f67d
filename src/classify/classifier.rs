//! The trait that every method of classification implements.

use std::fmt;
use std::sync::Arc;

use faer::{Mat, MatRef};

use super::{Features, Known};
use crate::convergence::Convergence;
use crate::error::{check_memory, check_parameter, check_shape};
use crate::model::check_scores;
use crate::model::rule::Rule;
use crate::{Context, Result};

/// The most samples for a method that works on all their pairs, again in every fold of a search.
const MOST_DENSE_SAMPLES: usize = 5000;

/// A method of classification.
///
/// ```
/// use simlearn::classify::{Candidate, Classifier, Features, Learned, SscLrr};
/// use simlearn::distance::{Cosine, Distance};
/// use simlearn::{Context, Result, faer::Mat, faer::MatRef};
///
/// /// Gives each sample the class whose first known sample is nearest.
/// #[derive(Debug)]
/// struct Prototypes;
///
/// impl Classifier for Prototypes {
///     fn candidates(&self, features: &Features, _: &Context) -> Result<Vec<Candidate>> {
///         let features = features.clone();
///         Ok(vec![Candidate::new([], move |known, _| {
///             let (x, members) = (features.values(), known.members());
///             let firsts = Mat::from_fn(members.len(), x.ncols(), |c, j| x[(members[c][0], j)]);
///             let rule = move |x: MatRef<'_, f64>| Ok(-Cosine.pairwise(x, firsts.as_ref())?);
///             Ok(Learned::new(rule(x)?, rule))
///         })])
///     }
/// }
///
/// let x = Mat::from_fn(4, 2, |i, j| if i % 2 == j { 1.5 } else { 0.1 * i as f64 });
/// let found = SscLrr::default().classifier(Prototypes).fit(&x, &[Some(0), Some(1), None, None])?;
/// assert_eq!(found.labels()[2..], [Some(0), Some(1)]);
/// # Ok::<(), simlearn::Error>(())
/// ```
pub trait Classifier: fmt::Debug + Send + Sync {
    /// Does the work that needs no labels, once, and returns a candidate for each setting of the
    /// parameters. Among candidates that cross-validate equally well, the first is chosen.
    fn candidates(&self, features: &Features, cx: &Context) -> Result<Vec<Candidate>>;

    /// Refuses a number of samples that the method cannot take, before features are made of them.
    fn admit(&self, _samples: usize) -> Result<()> {
        Ok(())
    }
}

/// [`Classifier::admit`] for a method that holds this many n × n matrices.
pub(super) fn admit_dense(method: &'static str, matrices: usize, samples: usize) -> Result<()> {
    let advice = "the default classifier takes any number of samples";
    check_memory(method, matrices as f64 * (samples as f64).powi(2), advice)?;
    let allowed = format_args!("at most {MOST_DENSE_SAMPLES} for {method}; {advice}");
    check_parameter("the number of samples", samples as f64, samples <= MOST_DENSE_SAMPLES, allowed)
}

/// One value that a grid search tries.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// What it is called, such as `"λ"`.
    pub name: &'static str,
    /// Its value.
    pub value: f64,
}

impl Parameter {
    /// A named value.
    pub fn new(name: &'static str, value: f64) -> Self {
        Self { name, value }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

type Learn = dyn Fn(&Known, &Context) -> Result<Learned> + Send + Sync;

/// A classifier with its parameters set, bound to the features and waiting for labels.
pub struct Candidate {
    parameters: Vec<Parameter>,
    learn: Box<Learn>,
}

impl Candidate {
    /// `learn` is called once for each fold, from any thread, with that fold's labels hidden.
    pub fn new(
        parameters: impl Into<Vec<Parameter>>,
        learn: impl Fn(&Known, &Context) -> Result<Learned> + Send + Sync + 'static,
    ) -> Self {
        Self { parameters: parameters.into(), learn: Box::new(learn) }
    }

    /// As [`new`](Self::new) for the features of this many samples, refusing other labels.
    pub(super) fn over(
        samples: usize,
        parameters: impl Into<Vec<Parameter>>,
        learn: impl Fn(&Known, &Context) -> Result<Learned> + Send + Sync + 'static,
    ) -> Self {
        Self::new(parameters, move |known, cx| {
            check_shape("labels, one for each sample", samples, known.labels().len())?;
            learn(known, cx)
        })
    }

    /// The setting.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Trains on `known`, which has an entry for each row of the features.
    pub fn learn(&self, known: &Known, cx: &Context) -> Result<Learned> {
        let learned = (self.learn)(known, cx)?;
        check_scores(&learned.scores, known.labels().len(), known.class_count())?;
        Ok(learned)
    }
}

impl fmt::Debug for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidate").field("parameters", &self.parameters).finish_non_exhaustive()
    }
}

/// What a [`Candidate`] made of some labels.
#[derive(Clone, Debug)]
pub struct Learned {
    pub(super) scores: Mat<f64>,
    pub(super) rule: Rule,
    /// The known samples were scored without their own labels, so no folds are needed for β.
    pub(super) left_out: bool,
    /// What key genes are ranked by in place of the features' values, with samples as columns.
    pub(super) evidence: Option<Arc<Mat<f64>>>,
    pub(super) convergence: Option<Convergence>,
}

impl Learned {
    /// `scores` has a row for each sample and a column for each class, and `rule` gives such scores
    /// to the features of new samples. Higher is likelier. A sample whose highest score is shared,
    /// or that has a score that is not finite, is left unassigned. A model with such a rule works
    /// like any other, but cannot be saved.
    pub fn new(
        scores: Mat<f64>,
        rule: impl Fn(MatRef<'_, f64>) -> Result<Mat<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self::with_rule(scores, Rule::own(rule))
    }

    pub(super) fn with_rule(scores: Mat<f64>, rule: Rule) -> Self {
        Self { scores, rule, left_out: false, evidence: None, convergence: None }
    }

    /// The scores of the samples that it was trained among.
    pub fn scores(&self) -> MatRef<'_, f64> {
        self.scores.as_ref()
    }

    /// The scores of new samples, from their features.
    pub fn score(&self, features: MatRef<'_, f64>) -> Result<Mat<f64>> {
        self.rule.score(features)
    }
}
