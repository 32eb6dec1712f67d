//! Choosing the number of clusters.

use std::fmt::Debug;

use rayon::prelude::*;

use super::Assigner;
use crate::context::Stage;
use crate::grouping::GroupGraph;
use crate::kmeans::KMeans;
use crate::linalg::{arg_max, eigenvalues};
use crate::matrix::Groups;
use crate::{Context, Result};

/// The counts that are tried at first.
const USUAL_COUNTS: usize = 30;
/// Counts are tried only while their clusters would average this many samples.
const SMALLEST_MEAN_SIZE: usize = 6;

/// Chooses the number of clusters.
pub trait CountRule: Debug + Send + Sync {
    /// A count from 1 to the number of groups.
    fn choose(&self, graph: &GroupGraph<'_>, cx: &Context) -> Result<Count>;
}

/// A cluster count, and the scores behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    clusters: usize,
    scores: Vec<CountScore>,
}

impl Count {
    /// Takes the count and each candidate's score, if there were any.
    pub fn new(clusters: usize, scores: Vec<CountScore>) -> Self {
        Self { clusters, scores }
    }

    /// The first candidate with the highest score, or 1 if there is none.
    pub fn best_of(scores: Vec<CountScore>) -> Self {
        let best = scores.get(arg_max(scores.iter().map(|candidate| candidate.score)));
        Self { clusters: best.map_or(1, |best| best.clusters), scores }
    }

    /// Whether the number of samples set the highest candidate, and the final count is that one.
    pub(super) fn is_limited(&self, clusters: usize, groups: &Groups) -> bool {
        let highest = self.scores.last().map(|candidate| candidate.clusters);
        highest == Some(clusters) && clusters >= groups.sample_count() / SMALLEST_MEAN_SIZE
    }

    /// The count.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// Each candidate's score.
    pub fn scores(&self) -> &[CountScore] {
        &self.scores
    }
}

/// How well one cluster count fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CountScore {
    /// The count.
    pub clusters: usize,
    /// Higher is better.
    pub score: f64,
}

fn highest_count(graph: &GroupGraph<'_>) -> usize {
    let groups = graph.groups();
    (groups.sample_count() / SMALLEST_MEAN_SIZE).max(3).min(groups.count())
}

/// The count whose spectral clustering has the highest [modularity](GroupGraph::modularity).
///
/// It tries 1 to 30, and goes on while the best is near the top of those tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModularityCount;

impl CountRule for ModularityCount {
    fn choose(&self, graph: &GroupGraph<'_>, cx: &Context) -> Result<Count> {
        cx.begin(Stage::Count)?;
        let (highest, kmeans) = (highest_count(graph), KMeans::default().runs(3));
        let (vectors, quiet) = (graph.eigenvectors(highest)?, cx.unobserved());
        let (mut scores, mut top) = (Vec::new(), USUAL_COUNTS.min(highest));
        loop {
            let tally = cx.tally(Stage::Count, top - scores.len());
            let score = |clusters: usize| {
                tally.count()?;
                let labels = kmeans.assign(vectors.subcols(0, clusters), graph, &quiet)?;
                Ok(CountScore { clusters, score: graph.modularity(&labels)? })
            };
            let untried = (scores.len() + 1..top + 1).into_par_iter().with_max_len(1);
            scores.extend(untried.map(score).collect::<Result<Vec<_>>>()?);
            let count = Count::best_of(scores.clone());
            if top == highest || 5 * count.clusters <= 4 * top {
                return Ok(count);
            }
            top = (top + top / 3).min(highest);
        }
    }
}

/// The count, from 2 on, after which the mean kernel's eigenvalues drop the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Eigengap;

impl CountRule for Eigengap {
    fn choose(&self, graph: &GroupGraph<'_>, cx: &Context) -> Result<Count> {
        cx.begin(Stage::Count)?;
        let values = eigenvalues(graph.mean_kernel())?;
        let gap = |clusters: usize| {
            let score = values[clusters - 1] - values.get(clusters).unwrap_or(&0.0);
            CountScore { clusters, score }
        };
        Ok(Count::best_of((2..=highest_count(graph)).map(gap).collect()))
    }
}
