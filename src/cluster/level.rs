//! One partition of the samples.

use std::cmp::Reverse;

use super::tree::Tree;
use crate::linalg::inverse_permutation;
use crate::matrix::Groups;

/// The coarse level asks this many times the distinctness of the usual one, and the fine level
/// that many times less. On real tissues a step about halves or trebles the count.
const STEP: f64 = 3.0;

/// The clusters at one level, numbered from 0 by falling size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Level {
    labels: Vec<Option<usize>>,
    sizes: Vec<usize>,
}

impl Level {
    /// Carries the clusters of the features' rows to the samples, which have these `rows`. Clusters
    /// of one size keep their order.
    pub(super) fn new(clusters: &Groups, rows: &[Option<usize>]) -> Self {
        let mut sizes = vec![0; clusters.count()];
        rows.iter().flatten().for_each(|&row| sizes[clusters.membership()[row]] += 1);
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&cluster| Reverse(sizes[cluster]));
        let numbers = inverse_permutation(&order);
        let labels = rows.iter().map(|row| row.map(|row| numbers[clusters.membership()[row]]));
        Self {
            labels: labels.collect(),
            sizes: order.iter().map(|&cluster| sizes[cluster]).collect(),
        }
    }

    /// Each sample's cluster. An empty sample or a far outlier has none.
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
}

/// Each cluster of a level lies within one of the level before.
#[derive(Clone, Debug)]
pub(super) struct Levels {
    pub(super) coarse: Level,
    pub(super) usual: Level,
    pub(super) fine: Level,
}

impl Levels {
    pub(super) fn all(level: Level) -> Self {
        Self { coarse: level.clone(), fine: level.clone(), usual: level }
    }

    /// The levels on both sides of `usual`, which the tree gives at `bar`.
    pub(super) fn around(usual: &Groups, tree: &Tree, bar: f64, rows: &[Option<usize>]) -> Self {
        let [coarse, fine] = [bar * STEP, bar / STEP].map(|bar| Level::new(&tree.cut(bar), rows));
        Self { coarse, usual: Level::new(usual, rows), fine }
    }
}
