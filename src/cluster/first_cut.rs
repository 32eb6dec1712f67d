//! MPSSC itself: from kernels to a first cut of the samples.

use faer::MatRef;

use super::count::Count;
use super::polish::Draft;
use super::result::Similarity;
use super::settings::{Merge, Mpssc};
use crate::context::Stage;
use crate::error::{check_count, check_enough, check_shape};
use crate::fusion_admm::FusionProblem;
use crate::grouping::GroupGraph;
use crate::kernel::KernelSet;
use crate::matrix::Groups;
use crate::preprocess::Features;
use crate::{Context, Notice, Result, kernel_fusion};

/// Clusters of the features' rows, and what lies behind them.
pub(super) struct FirstCut<'a> {
    pub(super) clusters: Groups,
    pub(super) graph: GroupGraph<'a>,
    pub(super) count: Count,
    pub(super) similarity: Similarity,
}

impl Mpssc {
    /// Cuts the samples into `given` clusters, or as many as the count rule chooses.
    pub(super) fn first_cut<'a>(
        &self,
        features: Option<&'a Features>,
        kernels: &dyn KernelSet,
        given: Option<usize>,
        cx: &Context,
    ) -> Result<FirstCut<'a>> {
        let (graph, count) = self.pool(features, kernels, given, cx)?;
        let similarity = self.learn(&graph, count.clusters(), cx)?;
        let clusters = self.label(similarity.embedding.as_ref(), &graph, cx)?;
        Ok(FirstCut { clusters, graph, count, similarity })
    }

    /// Groups the samples and settles the count. A count too high for its groups gets finer ones.
    fn pool<'a>(
        &self,
        features: Option<&'a Features>,
        kernels: &dyn KernelSet,
        given: Option<usize>,
        cx: &Context,
    ) -> Result<(GroupGraph<'a>, Count)> {
        let mut expected = given.unwrap_or(1);
        loop {
            let profiles = features.map(Features::profiles);
            let groups = self.grouping.group(profiles, kernels, expected, cx)?;
            check_enough("distinct samples", groups.count(), given.unwrap_or(1))?;
            let graph = GroupGraph::new(kernels, groups, features)?;
            // The populations' tree takes the resolution, so that a higher one only splits further.
            let fixed =
                matches!(self.merge, Merge::Populations) && features.is_some() && !self.chose_count;
            let graph = if fixed { graph } else { graph.with_resolution(self.resolution)? };
            let count = match given {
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
        let merge = match &self.merge {
            Merge::Own(step) if self.clusters.is_none() => Some(step),
            _ => None,
        };
        for step in self.polish.iter().chain(merge) {
            let draft = Draft::new(&clusters, features.profiles(), graph)?;
            let revised = step.revise(&draft, cx)?;
            check_shape("labels, one for each sample", clusters.sample_count(), revised.len())?;
            clusters = Groups::new(revised)?;
        }
        Ok(clusters)
    }
}
