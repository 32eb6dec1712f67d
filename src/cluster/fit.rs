//! The pipeline.

use faer::MatRef;

use super::result::Similarity;
use super::{Clustering, Count, Draft, Mpssc};
use crate::context::{Context, Notice, Stage};
use crate::data::Data;
use crate::error::{check_count, check_enough, check_positive, check_shape};
use crate::fusion_admm::FusionProblem;
use crate::grouping::GroupGraph;
use crate::kernel::KernelSet;
use crate::matrix::Groups;
use crate::preprocess::{Features, Preparation, Prepared};
use crate::{Result, kernel_fusion};

impl Mpssc {
    /// Clusters the rows of an expression matrix, dense or sparse.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a value is infinite, there are fewer than two distinct samples
    /// or fewer than the clusters asked for, the steps would not fit in memory, or the observer
    /// cancels.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Clustering> {
        self.fit_through(&self.preparation, data.into())
    }

    /// Clusters the rows of a caller's own embedding, such as a batch-corrected one. Its first 50
    /// principal components take the place of the preprocessing.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn fit_embedding<'a>(&self, embedding: impl Into<Data<'a>>) -> Result<Clustering> {
        self.fit_through(&self.preparation.for_embedding(), embedding.into())
    }

    /// Clusters by a caller's own affinities, given as
    /// [`DenseKernels`](crate::kernel::DenseKernels) or
    /// [`SparseKernels`](crate::kernel::SparseKernels). With no features there is no polish, merge
    /// or model.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn fit_kernels(&self, kernels: &dyn KernelSet) -> Result<Clustering> {
        self.check(kernels.size())?;
        self.cluster(None, kernels, &self.context.clone())
    }

    fn check(&self, samples: usize) -> Result<()> {
        check_enough("samples", samples, 2)?;
        check_positive("the resolution", self.resolution)?;
        check_count("the number of clusters", self.clusters.unwrap_or(1), samples)
    }

    fn fit_through(&self, preparation: &Preparation, data: Data<'_>) -> Result<Clustering> {
        self.check(data.nrows())?;
        let cx = &self.context.clone();
        let logged = preparation.read(data, &|_| false, cx)?;
        self.kernels.admit(logged.samples.len())?;
        let prepared = preparation.reduce(&logged, &|_| false, cx)?;
        let values = prepared.features.values();
        check_enough("distinct samples", values.nrows(), self.clusters.unwrap_or(2))?;
        let kernels = self.kernels.build(values, cx)?;
        self.cluster(Some(prepared), &*kernels, cx)
    }

    fn cluster(
        &self,
        prepared: Option<Prepared>,
        kernels: &dyn KernelSet,
        cx: &Context,
    ) -> Result<Clustering> {
        let (graph, count) =
            self.pool(prepared.as_ref().map(|data| &data.features), kernels, cx)?;
        let similarity = self.learn(&graph, count.clusters(), cx)?;
        let labels = self.label(similarity.embedding.as_ref(), &graph, cx)?;
        let pieces = graph.links().pieces();
        if pieces > labels.count() {
            cx.notify(Notice::Disconnected { pieces });
        }
        let groups = graph.into_groups();
        Clustering::new(&labels, prepared, groups, count, similarity, cx.notices())
    }

    /// Groups the samples and settles the count. A count too high for its groups gets finer ones.
    fn pool<'a>(
        &self,
        features: Option<&'a Features>,
        kernels: &dyn KernelSet,
        cx: &Context,
    ) -> Result<(GroupGraph<'a>, Count)> {
        let mut expected = self.clusters.unwrap_or(1);
        loop {
            let profiles = features.map(Features::profiles);
            let groups = self.grouping.group(profiles, kernels, expected, cx)?;
            check_enough("distinct samples", groups.count(), self.clusters.unwrap_or(1))?;
            let graph = GroupGraph::new(kernels, groups, features)?;
            let graph = graph.with_resolution(self.resolution)?;
            let count = match self.clusters {
                Some(clusters) => Count::new(clusters, Vec::new()),
                None => self.count.choose(&graph, cx)?,
            };
            check_count("the chosen count", count.clusters(), graph.groups().count())?;
            let found = count.clusters();
            if found <= expected || self.grouping.suffice(graph.groups(), found) {
                return Ok((graph, count));
            }
            expected = found;
        }
    }

    /// Steps 2 and 3.
    fn learn(&self, graph: &GroupGraph<'_>, clusters: usize, cx: &Context) -> Result<Similarity> {
        let mut similarity = match &self.similarity {
            Some(solver) => {
                let penalties = self.penalties.similarity(graph, clusters)?;
                let (kernels, weighting) = (graph.kernels(), &*self.weighting);
                kernel_fusion::learn(
                    kernels,
                    &penalties,
                    weighting,
                    &**solver,
                    self.max_rounds,
                    cx,
                )?
                .into()
            }
            None => Similarity::mean_kernel(graph, clusters)?,
        };
        if let Some(solver) = &self.refiner
            && let Some(strength) = self.penalties.fusion(graph, clusters)
        {
            let (embedding, sizes) = (similarity.embedding.as_ref(), graph.groups().sizes());
            let problem = FusionProblem::from_embedding(embedding, strength, sizes)?;
            similarity.refine(solver.solve(&problem, cx)?)?;
        }
        for stage in similarity.unfinished() {
            cx.notify(Notice::IterationLimit(stage));
        }
        Ok(similarity)
    }

    /// From the groups' embedding to each sample's cluster.
    fn label(
        &self,
        embedding: MatRef<'_, f64>,
        graph: &GroupGraph<'_>,
        cx: &Context,
    ) -> Result<Groups> {
        cx.begin(Stage::Assign)?;
        let assigned = self.assigner.assign(embedding, graph, cx)?;
        let mut clusters = Groups::new(graph.groups().expand(&assigned)?)?;
        let Some(features) = graph.features() else { return Ok(clusters) };
        let merge = self.merge.iter().filter(|_| self.clusters.is_none());
        for step in self.polish.iter().chain(merge) {
            let draft = Draft::new(&clusters, features.profiles(), graph)?;
            let revised = step.revise(&draft, cx)?;
            check_shape("labels, one for each sample", clusters.sample_count(), revised.len())?;
            clusters = Groups::new(revised)?;
        }
        Ok(clusters)
    }
}
