//! From the embedding to a cluster for each group.

use std::fmt::Debug;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::polish::{Draft, Revision};
use crate::grouping::GroupGraph;
use crate::kmeans::KMeans;
use crate::linalg::{arg_max, unit_rows};
use crate::preprocess::Features;
use crate::{Context, Error, Result};

/// Gives each group a cluster.
pub trait Assigner: Debug + Send + Sync {
    /// One label for each row of `embedding`, whose columns are the similarity's C leading
    /// eigenvectors. The labels should be all the numbers below C.
    fn assign(
        &self,
        embedding: MatRef<'_, f64>,
        graph: &GroupGraph<'_>,
        cx: &Context,
    ) -> Result<Vec<usize>>;
}

/// k-means on one point for each group, weighted by the groups' sizes.
fn cluster_groups(
    kmeans: KMeans,
    points: Mat<f64>,
    clusters: usize,
    graph: &GroupGraph<'_>,
    cx: &Context,
) -> Result<Vec<usize>> {
    Ok(kmeans.fit_weighted(points.as_ref(), &graph.weights(), clusters, cx)?.into_labels())
}

/// k-means on the embedding's rows, scaled to unit length and weighted by the groups' sizes.
impl Assigner for KMeans {
    fn assign(
        &self,
        embedding: MatRef<'_, f64>,
        graph: &GroupGraph<'_>,
        cx: &Context,
    ) -> Result<Vec<usize>> {
        cluster_groups(*self, unit_rows(embedding), embedding.ncols(), graph, cx)
    }
}

/// k-means on the features: the groups' means as an [`Assigner`], and single samples as a
/// [`Revision`]. The embedding or the draft only gives the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureKMeans(pub KMeans);

impl Default for FeatureKMeans {
    fn default() -> Self {
        Self(KMeans::default().runs(10))
    }
}

impl Assigner for FeatureKMeans {
    fn assign(
        &self,
        embedding: MatRef<'_, f64>,
        graph: &GroupGraph<'_>,
        cx: &Context,
    ) -> Result<Vec<usize>> {
        let none = Error::TooFew { what: "features for k-means", found: 0, minimum: 1 };
        let points = graph.centroids(graph.features().ok_or(none)?.values());
        cluster_groups(self.0, points, embedding.ncols(), graph, cx)
    }
}

impl Revision for FeatureKMeans {
    fn revise(&self, draft: &Draft<'_>, cx: &Context) -> Result<Vec<usize>> {
        let points = draft.graph().features().map_or(draft.profiles(), Features::values);
        Ok(self.0.fit(points, draft.clusters().count(), cx)?.into_labels())
    }
}

/// The best by [modularity](GroupGraph::modularity) of four partitions that fail in different ways.
///
/// - k-means on the embedding follows the graph, but may halve a large cluster.
/// - Twice as many spectral clusters, joined by their links, keep a large cluster whole.
/// - k-means on the leading components, as they are and by direction, sees weak structure that
///   neighbours miss.
///
/// Before they are compared, single groups move between clusters while the modularity rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BestModularity;

#[derive(Clone, Copy)]
enum Start<'a> {
    Embedding,
    Joined,
    Centroids(MatRef<'a, f64>),
}

impl Assigner for BestModularity {
    fn assign(
        &self,
        embedding: MatRef<'_, f64>,
        graph: &GroupGraph<'_>,
        cx: &Context,
    ) -> Result<Vec<usize>> {
        // With many clusters the luck of a run averages out, and a run costs more.
        let clusters = embedding.ncols();
        let kmeans = KMeans::default().runs((1200 / clusters).clamp(2, 40));
        let (links, resolution) = (graph.links(), graph.resolution());
        let mut starts = vec![Start::Embedding, Start::Joined];
        if let Some(features) = graph.features() {
            let profiles = features.profiles();
            starts.extend(
                [profiles, features.values().subcols(0, profiles.ncols())].map(Start::Centroids),
            );
        }
        let partition = |start: Start<'_>| {
            let mut labels = match start {
                Start::Embedding => kmeans.assign(embedding, graph, cx)?,
                Start::Joined => {
                    let finer = (2 * clusters).min(graph.groups().count() / 3).max(clusters);
                    let mut labels = kmeans.assign(graph.eigenvectors(finer)?, graph, cx)?;
                    links.join_down_to(&mut labels, clusters);
                    labels
                }
                Start::Centroids(rows) => {
                    cluster_groups(kmeans, graph.centroids(rows), clusters, graph, cx)?
                }
            };
            links.improve(&mut labels, resolution);
            Ok(labels)
        };
        let mut found = starts.into_par_iter().map(partition).collect::<Result<Vec<_>>>()?;
        let best = arg_max(found.iter().map(|labels| links.modularity(labels, resolution)));
        Ok(found.swap_remove(best))
    }
}
