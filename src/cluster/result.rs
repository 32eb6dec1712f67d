//! What a clustering found, and what it did.

use std::cmp::Reverse;

use faer::{Mat, MatRef};

use super::{Count, CountScore};
use crate::Result;
use crate::context::{Notice, Stage};
use crate::convergence::{Convergence, Status};
use crate::grouping::GroupGraph;
use crate::kernel_fusion::Fused;
use crate::matrix::Groups;
use crate::model::Model;
use crate::preprocess::{Features, Prepared, Scale};
use crate::projection::FantopeSolution;

/// The clusters, and what lies behind them.
///
/// [`labels`](Self::labels) follows the input's rows. [`groups`](Self::groups) follows the rows of
/// the [features](Self::features), and the similarity and the embedding follow the groups.
#[derive(Clone, Debug)]
pub struct Clustering {
    labels: Vec<Option<usize>>,
    sizes: Vec<usize>,
    features: Option<Features>,
    groups: Groups,
    count: Count,
    similarity: Similarity,
    model: Option<Model>,
    notices: Vec<Notice>,
}

impl Clustering {
    /// Numbers the clusters of the distinct samples by size, and carries them to the input's rows.
    pub(super) fn new(
        clusters: &Groups,
        prepared: Option<Prepared>,
        groups: Groups,
        count: Count,
        similarity: Similarity,
        notices: Vec<Notice>,
    ) -> Result<Self> {
        let (features, transform) = prepared.map(|data| (data.features, data.transform)).unzip();
        let rows = match &features {
            Some(features) => features.rows().to_vec(),
            None => (0..clusters.sample_count()).map(Some).collect(),
        };
        let mut sizes = vec![0; clusters.count()];
        rows.iter().flatten().for_each(|&row| sizes[clusters.membership()[row]] += 1);
        // Groups are numbered without regard to the order of the rows, so they break ties.
        let mut first_groups = vec![usize::MAX; clusters.count()];
        for (&cluster, &group) in clusters.membership().iter().zip(groups.membership()) {
            first_groups[cluster] = first_groups[cluster].min(group);
        }
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&cluster| (Reverse(sizes[cluster]), first_groups[cluster]));
        let mut numbers = vec![0; order.len()];
        order.iter().enumerate().for_each(|(number, &cluster)| numbers[cluster] = number);
        let numbered = clusters.expand(&numbers)?;

        let mut model = None;
        if let Some(features) = &features
            && let Some(transform) = transform
        {
            model = Some(super::model::fit(transform, features, &numbered, order.len())?);
        }
        let labels = rows.iter().map(|row| row.map(|row| numbered[row])).collect();
        let sizes = order.iter().map(|&cluster| sizes[cluster]).collect();
        Ok(Self { labels, sizes, features, groups, count, similarity, model, notices })
    }

    /// Each sample's cluster, numbered from 0 by falling size. An empty sample or a far outlier
    /// has none.
    pub fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    /// The number of clusters.
    pub fn cluster_count(&self) -> usize {
        self.sizes.len()
    }

    /// Each cluster's number of samples.
    pub fn cluster_sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The score of each count that was tried, or nothing if the count was given. Merges and splits
    /// can lead away from the best of them.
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
