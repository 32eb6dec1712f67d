//! Revising the labels sample by sample.

use std::fmt::Debug;

use faer::MatRef;

use super::discriminant::Scatter;
use crate::context::Stage;
use crate::error::{check_finite, check_shape};
use crate::grouping::GroupGraph;
use crate::linalg::{ClassMeans, arg_max, squared_offset};
use crate::matrix::Groups;
use crate::{Context, Result};

/// Revises the samples' labels: the polish, or the merge.
pub trait Revision: Debug + Send + Sync {
    /// One label for each sample, below the number of samples.
    fn revise(&self, draft: &Draft<'_>, cx: &Context) -> Result<Vec<usize>>;
}

/// The clusters so far, and what is known about their samples.
#[derive(Clone, Copy, Debug)]
pub struct Draft<'a> {
    clusters: &'a Groups,
    profiles: MatRef<'a, f64>,
    graph: &'a GroupGraph<'a>,
}

impl<'a> Draft<'a> {
    /// Takes the clusters, one profile for each sample, and the graph among their groups.
    ///
    /// # Errors
    ///
    /// If they differ in their number of samples, or a profile is not finite.
    pub fn new(
        clusters: &'a Groups,
        profiles: MatRef<'a, f64>,
        graph: &'a GroupGraph<'a>,
    ) -> Result<Self> {
        let n = clusters.sample_count();
        check_shape("profiles, one for each sample", n, profiles.nrows())?;
        check_shape("samples in the groups", n, graph.groups().sample_count())?;
        check_finite("the matrix of profiles", profiles)?;
        Ok(Self { clusters, profiles, graph })
    }

    /// Each sample's cluster, and the clusters' sizes.
    pub fn clusters(&self) -> &'a Groups {
        self.clusters
    }

    /// The samples' [profiles](crate::preprocess::Features::profiles).
    pub fn profiles(&self) -> MatRef<'a, f64> {
        self.profiles
    }

    /// The graph among the groups.
    pub fn graph(&self) -> &'a GroupGraph<'a> {
        self.graph
    }

    /// The cluster that holds the most samples of each group.
    fn group_labels(&self) -> Vec<usize> {
        let (groups, count) = (self.graph.groups(), self.clusters.count());
        let mut tally = vec![0.0; groups.count() * count];
        for (group, cluster) in groups.membership().iter().zip(self.clusters.membership()) {
            tally[group * count + cluster] += 1.0;
        }
        tally.chunks_exact(count).map(|tally| arg_max(tally.iter().copied())).collect()
    }
}

/// Reassigns every sample by linear discriminant analysis on the profiles, until none moves.
///
/// A sample may only join a cluster that its group is linked to, so that separate clusters of any
/// shape stay as they are, and only one whose mean is within twice that cluster's radius, so that
/// a rare type that fits none stays together. No cluster is emptied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DiscriminantPolish;

impl Revision for DiscriminantPolish {
    fn revise(&self, draft: &Draft<'_>, cx: &Context) -> Result<Vec<usize>> {
        const MAX_ROUNDS: usize = 10;
        cx.begin(Stage::Polish)?;
        let (count, groups) = (draft.clusters.count(), draft.graph.groups().membership());
        let reach = draft.graph.links().to_clusters(&draft.group_labels(), count);
        let linked = |group: usize, to: usize| reach[(group, to)] > 0.0;
        let scatter = Scatter::of(draft.profiles);
        let mut labels = draft.clusters.membership().to_vec();
        let mut sizes = draft.clusters.sizes().to_vec();
        let ClassMeans { means, totals } = ClassMeans::of(draft.profiles, &labels, count);
        let offset =
            |i: usize, c: usize| squared_offset(draft.profiles.row(i), means.col_as_slice(c));
        let mut spreads = vec![0.0; count];
        labels.iter().enumerate().for_each(|(i, &c)| spreads[c] += offset(i, c) / totals[c]);
        let fits =
            |sample: usize, cluster: usize| offset(sample, cluster) <= 4.0 * spreads[cluster];
        for round in 1..=MAX_ROUNDS {
            let wanted = scatter.discriminant(&labels, count)?.labels(draft.profiles);
            let mut settled = true;
            for (sample, (label, to)) in labels.iter_mut().zip(wanted).enumerate() {
                if to != *label
                    && sizes[*label] > 1
                    && linked(groups[sample], to)
                    && fits(sample, to)
                {
                    sizes[*label] -= 1;
                    sizes[to] += 1;
                    (*label, settled) = (to, false);
                }
            }
            cx.progress(Stage::Polish, round, MAX_ROUNDS)?;
            if settled {
                break;
            }
        }
        Ok(labels)
    }
}
