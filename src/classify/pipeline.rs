//! The steps from a matrix and a few labels to a classification.

use std::sync::Arc;

use super::confidence::{Choice, Sharpness};
use super::features::{Batch, Normalizer};
use super::known::classes_in;
use super::reach::Reach;
use super::search::CrossValidation;
use super::{
    ClassModel, Classification, Classifier, Known, Predictions, RidgeSelfTraining,
    SubspaceSelfTraining, key_genes,
};
use crate::context::{Notice, Observer, Stage};
use crate::data::Data;
use crate::error::{check_enough, check_memory, check_shape};
use crate::metrics::Scorer;
use crate::preprocess::{FeatureStage, Logged, PANEL_GENES, Preparation, Prepared, Scale, Scaling};
use crate::{Context, Result};

/// On genes the representation costs the cube of the samples. More are reduced to components.
const MOST_SAMPLES_ON_GENES: usize = 1000;

/// Semi-supervised classification. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct SscLrr {
    preparation: Preparation,
    /// Whether empty droplets and far outliers are looked for.
    screens: bool,
    genes_up_to: Option<usize>,
    classifier: Arc<dyn Classifier>,
    validation: CrossValidation,
    estimate: bool,
    context: Context,
}

impl Default for SscLrr {
    fn default() -> Self {
        Self {
            preparation: Preparation::default(),
            screens: true,
            genes_up_to: None,
            classifier: Arc::new(RidgeSelfTraining::default()),
            validation: CrossValidation::default(),
            estimate: false,
            context: Context::default(),
        }
    }
}

impl SscLrr {
    /// The method of Xia et al. (2018): [`SubspaceSelfTraining`].
    pub fn published() -> Self {
        Self { screens: false, ..Self::default() }
            .classifier(SubspaceSelfTraining::default())
            .genes_up_to(MOST_SAMPLES_ON_GENES)
    }

    /// Replaces the classifier.
    #[must_use]
    pub fn classifier(mut self, classifier: impl Classifier + 'static) -> Self {
        self.classifier = Arc::new(classifier);
        self
    }

    /// Sets how the data reach log scale. By default their scale is detected.
    #[must_use]
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.preparation.scaling = scaling;
        self
    }

    /// Adds a stage between the components, or the genes, and the classifier.
    #[must_use]
    pub fn stage(mut self, stage: impl FeatureStage + 'static) -> Self {
        self.preparation = self.preparation.stage(stage);
        self
    }

    /// Works on all genes for up to this many samples, at a cost that grows with their cube, and on
    /// 50 [principal components](crate::preprocess::PrincipalComponents) for more. Data of up to
    /// 100 columns are never reduced.
    ///
    /// By default the limit is 1,000, and counts are always reduced, since most of their genes are
    /// sampling noise.
    #[must_use]
    pub fn genes_up_to(mut self, samples: usize) -> Self {
        self.genes_up_to = Some(samples);
        self
    }

    /// Sets the number of folds, 10 by default. There are fewer if no class has that many known
    /// samples.
    #[must_use]
    pub fn folds(mut self, folds: usize) -> Self {
        self.validation.folds = folds;
        self
    }

    /// Sets what the grid search maximises. The default is accuracy.
    #[must_use]
    pub fn metric(mut self, metric: impl Scorer + 'static) -> Self {
        self.validation.metric = Arc::new(metric);
        self
    }

    /// Asks for a cross-validated [estimate](Classification::estimate) of accuracy, which repeats
    /// the search and the training once for each fold. With f folds that is f more trainings for a
    /// classifier with one setting, such as the default, and about f² for each of several settings.
    #[must_use]
    pub fn estimate(mut self, wanted: bool) -> Self {
        self.estimate = wanted;
        self
    }

    /// Sets the seed of every random choice. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.context = self.context.seed(seed);
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Labels the rows of `data`. `given` has a class number for each known sample, and `None` for
    /// the others. It needs two classes, and one sample of each is enough.
    ///
    /// # Errors
    ///
    /// If fewer than two classes have a known sample that is not empty, `given` has the wrong
    /// length, a value is infinite, no gene varies, a parameter is out of range, the classifier
    /// cannot take this many samples, or the observer cancels.
    pub fn fit<'a>(
        &self,
        data: impl Into<Data<'a>>,
        given: &[Option<usize>],
    ) -> Result<Classification> {
        let (data, cx) = (data.into(), &self.context.clone());
        self.check(&data, given)?;

        let (logged, Prepared { features, transform }) = self.prepare(data, given, cx)?;
        let mut batch = Batch::of(&features);
        drop(features);
        let (reach, within) = Reach::fit(&batch.columns, &batch.known(given)?)?;
        batch.retain(&within);
        let (known, classes) = (batch.known(given)?, classes_in(&batch.labels(given)));
        let normalizer = Normalizer::fit(&batch.columns);
        let features = normalizer.apply(batch.columns);

        let candidates = self.classifier.candidates(&features, cx)?;
        let selection = self.validation.select(&candidates, &known, cx)?;
        let chosen = &candidates[selection.best];
        cx.begin(Stage::Train)?;
        let learned = chosen.learn(&known, cx)?;
        let held_out = match selection.held_out {
            None if !learned.left_out => Some(self.validation.held_out(chosen, &known, cx)?),
            held_out => held_out,
        };
        let held_out = held_out.as_ref().unwrap_or(&learned.scores);
        let sharpness = Sharpness::fit(held_out.as_ref(), learned.scores(), &known);
        let estimate = match self.estimate {
            true => self.validation.estimate(&candidates, &known, &classes, cx)?,
            false => None,
        };

        let class_of = |i| (i, Choice::of(learned.scores.row(i)).map(|choice| choice.class));
        let found = known.with(known.unlabelled().into_iter().map(class_of));
        notify_unassigned(within.len() - batch.samples.len(), found.unlabelled().len(), cx);
        let key_genes = if transform.loadings().is_none() && self.preparation.stages.is_empty() {
            let evidence = learned.evidence.as_ref().unwrap_or(&features.columns);
            key_genes::rank(&found.means(evidence), &found, |row| transform.genes()[row])
        } else {
            let means = key_genes::gene_means(&logged, &batch.samples, &found);
            key_genes::rank(&means, &found, |gene| gene)
        };
        let model =
            ClassModel { transform, reach, normalizer, rule: learned.rule, sharpness, classes };
        let mut predictions = Predictions::unassigned(given.len());
        model.decide(learned.scores.as_ref(), &batch.samples, &mut predictions);
        for (sample, label) in given.iter().enumerate() {
            label.iter().for_each(|&class| predictions.assign(sample, class, 1.0));
        }
        Ok(Classification {
            predictions,
            model,
            key_genes,
            parameters: chosen.parameters().to_vec(),
            trials: selection.trials,
            estimate,
            convergence: learned.convergence,
            notices: cx.notices(),
        })
    }

    /// See [`genes_up_to`](Self::genes_up_to).
    fn prepare<'a>(
        &self,
        data: Data<'a>,
        given: &[Option<usize>],
        cx: &Context,
    ) -> Result<(Logged<'a>, Prepared)> {
        let (mut preparation, labelled) = (self.preparation.clone(), |i: usize| given[i].is_some());
        if !self.screens {
            preparation.scaling = preparation.scaling.unscreened();
        }
        let logged = preparation.read(data, &labelled, cx)?;
        check_enough("genes that vary", logged.used.iter().filter(|&&used| used).count(), 1)?;
        let usual = if logged.scale() == Scale::Counts { 0 } else { MOST_SAMPLES_ON_GENES };
        if logged.data.ncols() <= PANEL_GENES
            || logged.samples.len() <= self.genes_up_to.unwrap_or(usual)
        {
            preparation.components = None;
        }
        let prepared = preparation.reduce(&logged, &labelled, cx)?;
        Ok((logged, prepared))
    }

    /// What can be refused before the data are read.
    fn check(&self, data: &Data<'_>, given: &[Option<usize>]) -> Result<()> {
        check_shape("labels, one for each sample", data.nrows(), given.len())?;
        let classes = Known::new(given)?.class_count() as f64;
        let numbers = 6.0 * classes * (data.nrows() + data.ncols()) as f64;
        check_memory("the scores of all classes", numbers, "check that the labels are classes")?;
        self.validation.check()?;
        self.classifier.admit(data.nrows())
    }
}

fn notify_unassigned(far: usize, undecided: usize, cx: &Context) {
    if far > 0 {
        cx.notify(Notice::Outliers(far));
    }
    if undecided > 0 {
        cx.notify(Notice::Undecided(undecided));
    }
}
