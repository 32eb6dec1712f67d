//! The choice of steps.

use std::sync::Arc;

use super::{
    Assigner, BestModularity, CountRule, DiscriminantPolish, Eigengap, FeatureKMeans,
    ModularityCount, PenaltyRule, PublishedPenalties, Revision, ScaledPenalties,
};
use crate::context::{Context, Observer};
use crate::fusion_admm::{FusionSolver, ReweightedAdmm};
use crate::grouping::{GroupGraph, Grouping, KMeansGroups, Singletons};
use crate::hull_admm::{ConvexHullAdmm, HullSolver};
use crate::kernel::{GaussianKernels, KernelBuilder, NeighborKernels};
use crate::kernel_fusion::{EntropyWeights, EqualWeights, Rounds, Weighting};
use crate::kmeans::KMeans;
use crate::preprocess::{FeatureStage, MutualNeighbors, Preparation, PrincipalComponents, Scaling};

/// The steps of a clustering, and its settings. See [the module's page](super).
#[derive(Clone, Debug)]
#[must_use]
pub struct Mpssc {
    pub(super) clusters: Option<usize>,
    pub(super) resolution: f64,
    pub(super) max_rounds: Rounds,
    pub(super) context: Context,
    pub(super) preparation: Preparation,
    pub(super) kernels: Arc<dyn KernelBuilder>,
    pub(super) grouping: Arc<dyn Grouping>,
    pub(super) count: Arc<dyn CountRule>,
    /// Whether the count rule is the caller's choice, and not the method's.
    pub(super) chose_count: bool,
    pub(super) penalties: Arc<dyn PenaltyRule>,
    pub(super) weighting: Arc<dyn Weighting>,
    pub(super) similarity: Option<Arc<dyn HullSolver>>,
    pub(super) refiner: Option<Arc<dyn FusionSolver>>,
    pub(super) assigner: Arc<dyn Assigner>,
    /// Whether the assigner is the caller's choice, which then alone answers a given count.
    pub(super) chose_assigner: bool,
    pub(super) polish: Option<Arc<dyn Revision>>,
    pub(super) merge: Merge,
    pub(super) stability: bool,
}

/// What follows the first cut.
#[derive(Clone, Debug)]
pub(super) enum Merge {
    Populations,
    Own(Arc<dyn Revision>),
    None,
}

/// From raw counts to cell types, with nothing to choose, for up to millions of samples.
impl Default for Mpssc {
    fn default() -> Self {
        Self {
            clusters: None,
            resolution: GroupGraph::DEFAULT_RESOLUTION,
            max_rounds: Rounds::Fixed(3),
            context: Context::default(),
            preparation: Preparation::default(),
            kernels: Arc::new(NeighborKernels::default()),
            grouping: Arc::new(KMeansGroups::default()),
            count: Arc::new(ModularityCount),
            chose_count: false,
            penalties: Arc::new(ScaledPenalties::default()),
            weighting: Arc::new(EntropyWeights),
            // Labels settle long before the gaps are tight.
            similarity: Some(Arc::new(ConvexHullAdmm::default().tolerance(1e-3))),
            refiner: Some(Arc::new(ReweightedAdmm::default().tolerance(1e-2))),
            assigner: Arc::new(BestModularity),
            chose_assigner: false,
            polish: Some(Arc::new(DiscriminantPolish)),
            merge: Merge::Populations,
            stability: false,
        }
    }
}

impl Mpssc {
    /// The method of Park and Zhao (2018), with its problems solved to a gap of 10⁻⁴. It holds
    /// n × n matrices, so it suits up to a few thousand samples.
    pub fn published() -> Self {
        Self { count: Arc::new(Eigengap), ..Self::default() }
            .preprocess(Scaling::default())
            .kernels(GaussianKernels::default())
            .grouping(Singletons)
            .penalties(PublishedPenalties::default())
            .max_rounds(50)
            .similarity(ConvexHullAdmm::default().tolerance(1e-4))
            .refiner(ReweightedAdmm::default())
            .assigner(KMeans::default())
            .without_polish()
            .without_merge()
    }

    /// PSSC: the published method with equal kernel weights.
    pub fn pssc() -> Self {
        Self::published().weighting(EqualWeights)
    }

    /// Sparse spectral clustering (Lu et al., 2016): one kernel, c = 0, the same penalty on every
    /// pair, and no refinement.
    pub fn sparse_spectral() -> Self {
        Self::published()
            .kernels(GaussianKernels::default().neighbors([20]).widths([1.0]))
            .penalties(PublishedPenalties::default().ridge(0.0).neighbors(0))
            .without_refiner()
    }

    /// Spectral clustering: k-means on the leading eigenvectors of one kernel.
    pub fn spectral() -> Self {
        Self::sparse_spectral().without_similarity()
    }

    /// k-means on the log-scale data, in the 120 leading principal components, which hold nearly
    /// all that tells means apart. Sparse kernels choose the count, if none is given.
    pub fn kmeans() -> Self {
        Self::spectral()
            .preprocess(PrincipalComponents::of_all_genes())
            .kernels(NeighborKernels::default())
            .grouping(KMeansGroups::default())
            .assigner(FeatureKMeans::default())
            .polish(FeatureKMeans::default())
    }

    /// Sets how the data reach log scale, and which samples are left out. What the scaling leaves
    /// open stays as the method has it.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.preparation.scaling = scaling.or(self.preparation.scaling);
        self
    }

    /// Asks for exactly this many clusters.
    pub fn clusters(mut self, clusters: usize) -> Self {
        self.clusters = Some(clusters);
        self
    }

    /// Sets the resolution, 0.5 by default, where higher gives more clusters. Unless a
    /// [`count`](Self::count) rule is set, [`ModularityCount`] becomes the rule.
    pub fn resolution(mut self, resolution: f64) -> Self {
        self.resolution = resolution;
        if !self.chose_count {
            self.count = Arc::new(ModularityCount);
        }
        self
    }

    /// Asks for the clusters' [`Stability`](super::Stability), which takes eight more fits of three
    /// quarters of the samples. [`fit_kernels`](Self::fit_kernels) gives none.
    pub fn stability(mut self, wanted: bool) -> Self {
        self.stability = wanted;
        self
    }

    /// Sets the seed of every random choice. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.context = self.context.seed(seed);
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Limits the rounds of alternation between kernel weights and similarity. A number is a limit
    /// that gives a notice if the weights have not settled by then. The default is [`Rounds::Fixed`] at 3.
    pub fn max_rounds(mut self, rounds: impl Into<Rounds>) -> Self {
        self.max_rounds = rounds.into();
        self
    }

    /// Replaces the way from a matrix to features: a [`Preparation`], or the
    /// [`PrincipalComponents`] or [`Scaling`] to make one of.
    /// Stages that were added and a correction that was set already stay.
    pub fn preprocess(mut self, preparation: impl Into<Preparation>) -> Self {
        let earlier = std::mem::replace(&mut self.preparation, preparation.into());
        self.preparation.stages.extend(earlier.stages);
        if earlier.correction != Preparation::default().correction {
            self.preparation.correction = earlier.correction;
        }
        self
    }

    /// Sets how batches are brought together, or with `None` that they are not.
    pub fn correction(mut self, correction: impl Into<Option<MutualNeighbors>>) -> Self {
        self.preparation = self.preparation.correction(correction);
        self
    }

    /// Adds a stage between the components and the kernels.
    pub fn stage(mut self, stage: impl FeatureStage + 'static) -> Self {
        self.preparation = self.preparation.stage(stage);
        self
    }

    /// Replaces the kernels (Step 1).
    pub fn kernels(mut self, step: impl KernelBuilder + 'static) -> Self {
        self.kernels = Arc::new(step);
        self
    }

    /// Replaces the pooling of samples.
    pub fn grouping(mut self, step: impl Grouping + 'static) -> Self {
        self.grouping = Arc::new(step);
        self
    }

    /// Replaces the rule that chooses the cluster count when none is given.
    pub fn count(mut self, step: impl CountRule + 'static) -> Self {
        (self.count, self.chose_count) = (Arc::new(step), true);
        self
    }

    /// Replaces the rule for the penalties of Steps 2 and 3.
    pub fn penalties(mut self, step: impl PenaltyRule + 'static) -> Self {
        self.penalties = Arc::new(step);
        self
    }

    /// Replaces the rule for the kernel weights (Step 2).
    pub fn weighting(mut self, step: impl Weighting + 'static) -> Self {
        self.weighting = Arc::new(step);
        self
    }

    /// Replaces the solver of the similarity (Step 2).
    pub fn similarity(mut self, step: impl HullSolver + 'static) -> Self {
        self.similarity = Some(Arc::new(step));
        self
    }

    /// Skips Step 2: the mean kernel stands for the similarity.
    pub fn without_similarity(mut self) -> Self {
        self.similarity = None;
        self
    }

    /// Replaces the solver of the fusion penalty (Step 3).
    pub fn refiner(mut self, step: impl FusionSolver + 'static) -> Self {
        self.refiner = Some(Arc::new(step));
        self
    }

    /// Skips Step 3.
    pub fn without_refiner(mut self) -> Self {
        self.refiner = None;
        self
    }

    /// Replaces the step from the embedding to labels.
    pub fn assigner(mut self, step: impl Assigner + 'static) -> Self {
        (self.assigner, self.chose_assigner) = (Arc::new(step), true);
        self
    }

    /// Replaces the reassignment of single samples.
    pub fn polish(mut self, step: impl Revision + 'static) -> Self {
        self.polish = Some(Arc::new(step));
        self
    }

    /// Leaves each sample with its group's label.
    pub fn without_polish(mut self) -> Self {
        self.polish = None;
        self
    }

    /// Replaces the search for distinct populations by a step that runs only when no count was
    /// given. The three levels are then the same.
    pub fn merge(mut self, step: impl Revision + 'static) -> Self {
        self.merge = Merge::Own(Arc::new(step));
        self
    }

    /// Keeps the first cut, at all three levels.
    pub fn without_merge(mut self) -> Self {
        self.merge = Merge::None;
        self
    }
}
