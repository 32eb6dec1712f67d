//! What a clustering found, and what it did.

use faer::{Mat, MatRef};

use super::level::Levels;
use super::{Count, CountScore, Level, Stability};
use crate::Result;
use crate::context::{Notice, Stage};
use crate::convergence::{Convergence, Status};
use crate::grouping::GroupGraph;
use crate::kernel_fusion::Fused;
use crate::matrix::Groups;
use crate::model::Model;
use crate::preprocess::{Features, Scale};
use crate::projection::FantopeSolution;

/// The clusters, and what lies behind them.
///
/// [`labels`](Self::labels) follows the input's rows. [`groups`](Self::groups) follows the rows of
/// the [features](Self::features), and the similarity and the embedding follow the groups.
#[derive(Clone, Debug)]
pub struct Clustering {
    pub(super) levels: Levels,
    pub(super) stability: Option<Stability>,
    pub(super) features: Option<Features>,
    pub(super) groups: Groups,
    pub(super) count: Count,
    pub(super) similarity: Similarity,
    pub(super) model: Option<Model>,
    pub(super) notices: Vec<Notice>,
}

impl Clustering {
    /// Each sample's cluster, numbered from 0 by falling size. An empty sample or a far outlier
    /// has none.
    pub fn labels(&self) -> &[Option<usize>] {
        self.levels.usual.labels()
    }

    /// The number of clusters.
    pub fn cluster_count(&self) -> usize {
        self.levels.usual.cluster_count()
    }

    /// Each cluster's number of samples.
    pub fn cluster_sizes(&self) -> &[usize] {
        self.levels.usual.cluster_sizes()
    }

    /// Fewer clusters, each made of whole ones of [`labels`](Self::labels).
    pub fn coarse(&self) -> &Level {
        &self.levels.coarse
    }

    /// More clusters, each within one of [`labels`](Self::labels). They need not be distinct, and
    /// may be stretches of a continuum.
    pub fn fine(&self) -> &Level {
        &self.levels.fine
    }

    /// The clusters' stability, if it was [asked for](super::Mpssc::stability) and three quarters of
    /// the samples are enough for the count.
    pub fn stability(&self) -> Option<&Stability> {
        self.stability.as_ref()
    }

    /// The score of each count that was tried, or nothing if the count was given. The search for distinct
    /// populations starts from the best of them.
    pub fn count_scores(&self) -> &[CountScore] {
        self.count.scores()
    }

    /// The scale that the data were found to be on.
    pub fn scale(&self) -> Option<Scale> {
        self.model.as_ref().map(|model| model.transform.scale())
    }

    /// The features, unless the input was kernels.
    pub fn features(&self) -> Option<&Features> {
        self.features.as_ref()
    }

    /// The groups that the distinct samples were pooled in.
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    /// The group of an input sample, which is its row in the similarity and the embedding.
    pub fn group_of(&self, sample: usize) -> Option<usize> {
        let row = match &self.features {
            Some(features) => (*features.rows().get(sample)?)?,
            None => sample,
        };
        self.groups.membership().get(row).copied()
    }

    /// The learned weight of each kernel.
    pub fn kernel_weights(&self) -> &[f64] {
        &self.similarity.weights
    }

    /// The learned similarity M among the groups, from the last of Steps 2 and 3 that ran. That of
    /// two samples in groups a and b, of sizes sₐ and s_b, is Mₐ_b/√(sₐs_b).
    pub fn similarity(&self) -> MatRef<'_, f64> {
        self.similarity.matrix.as_ref()
    }

    /// The similarity's leading eigenvectors, as columns.
    pub fn embedding(&self) -> MatRef<'_, f64> {
        self.similarity.embedding.as_ref()
    }

    /// The certificate of Step 2's last solve, if that step ran.
    pub fn similarity_convergence(&self) -> Option<Convergence> {
        self.similarity.learned
    }

    /// The certificate of Step 3, if it ran.
    pub fn refinement_convergence(&self) -> Option<Convergence> {
        self.similarity.refined
    }

    /// The model that labels new samples, unless the kernels were the caller's own.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// What was done about awkward input.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }
}

/// The outcome of Steps 2 and 3.
#[derive(Clone, Debug)]
pub(super) struct Similarity {
    matrix: Mat<f64>,
    pub(super) embedding: Mat<f64>,
    weights: Vec<f64>,
    learned: Option<Convergence>,
    refined: Option<Convergence>,
}

impl Similarity {
    pub(super) fn mean_kernel(graph: &GroupGraph<'_>, clusters: usize) -> Result<Self> {
        let kernels = graph.kernels().count();
        Ok(Self {
            matrix: graph.mean_kernel().to_owned(),
            embedding: graph.eigenvectors(clusters)?.to_owned(),
            weights: vec![1.0 / kernels as f64; kernels],
            learned: None,
            refined: None,
        })
    }

    /// The solvers that ran out of iterations.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = Stage> {
        let solvers = [(Stage::HullAdmm, self.learned), (Stage::FusionAdmm, self.refined)];
        solvers.into_iter().filter_map(|(stage, convergence)| {
            (convergence?.status() == Status::IterationLimit).then_some(stage)
        })
    }

    pub(super) fn refine(&mut self, solution: FantopeSolution) -> Result<()> {
        self.embedding = solution.point().leading_eigenvectors(self.embedding.ncols())?;
        self.refined = Some(solution.convergence());
        self.matrix = solution.into_point().into_matrix();
        Ok(())
    }
}

impl From<Fused> for Similarity {
    fn from(learned: Fused) -> Self {
        Self {
            matrix: learned.similarity().to_owned(),
            embedding: learned.embedding().to_owned(),
            weights: learned.weights().to_vec(),
            learned: Some(learned.convergence()),
            refined: None,
        }
    }
}
