//! What a caller can choose about a classification.

use std::sync::Arc;

use super::search::CrossValidation;
use super::{Classifier, RidgeSelfTraining, SubspaceSelfTraining};
use crate::Context;
use crate::context::Observer;
use crate::metrics::Scorer;
use crate::preprocess::{FeatureStage, MutualNeighbors, Preparation, Scaling};

/// On genes the representation costs the cube of the samples. More are reduced to components.
pub(super) const MOST_SAMPLES_ON_GENES: usize = 1000;

/// Semi-supervised classification. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct SscLrr {
    pub(super) preparation: Preparation,
    /// Whether empty droplets and far outliers are looked for.
    pub(super) screens: bool,
    pub(super) genes_up_to: Option<usize>,
    pub(super) classifier: Arc<dyn Classifier>,
    pub(super) validation: CrossValidation,
    pub(super) estimate: bool,
    pub(super) context: Context,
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

    /// Sets how batches are brought together and new samples to the fitted ones, or with `None`
    /// that they are not.
    #[must_use]
    pub fn correction(mut self, correction: impl Into<Option<MutualNeighbors>>) -> Self {
        self.preparation = self.preparation.correction(correction);
        self
    }

    /// Adds a stage between the components, or the genes, and the classifier.
    #[must_use]
    pub fn stage(mut self, stage: impl FeatureStage + 'static) -> Self {
        self.preparation = self.preparation.stage(stage);
        self
    }

    /// Works on all genes for up to this many samples, at a cost that grows with their cube, and on
    /// 50 [principal components](crate::preprocess::PrincipalComponents) for more, or on up to two
    /// for each class if that is more. Data of up to 100 columns are never reduced.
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

    /// Asks for a cross-validated [estimate](super::Classification::estimate) of accuracy, which repeats
    /// the search and the training once for each fold. With f folds that is f more trainings for a
    /// classifier with one setting, such as the default, and about f² for each of several settings.
    /// The folds stop once 5,000 samples have been tested.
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
}
