//! Each sample's nearest others, as the steps of a random walk.

use faer::MatRef;

use crate::neighbors::{Metric, NeighborSearch, Neighbors, View};
use crate::{Context, Result};

/// Enough to average out a sample's noise, and few enough to stay inside a small class.
const NEIGHBORS: usize = 10;
/// A small set has fewer neighbours, one for each this many samples, or all would be neighbours.
const SAMPLES_PER_NEIGHBOR: usize = 5;
/// An average needs near samples, not the very nearest, so a short search will do.
const CANDIDATES: usize = 500;
/// What all its neighbours together weigh in a sample's average, where it weighs 1 itself.
const NEIGHBORS_WEIGHT: f64 = 2.0;
/// The correlation of neighbours' z-scores, as measured on real tumours and cells.
const CORRELATION: f64 = 0.4;

pub(super) struct Neighborhoods {
    neighbors: Option<Neighbors>,
    /// The chance of a step to the nearest neighbour, to the next, and so on.
    chances: Vec<f64>,
}

/// What the walks of one and of two steps from a sample reach, apart from that sample.
#[derive(Clone, Copy, Default)]
pub(super) struct Reached {
    /// The share of the walks that end on a sample with a mark.
    pub(super) share: f64,
    /// The mean of the marks that they end on, or 0.
    pub(super) mark: f64,
    /// The effective number of samples that they end on, (Σp)²/Σp².
    pub(super) samples: f64,
}

impl Neighborhoods {
    pub(super) fn of(rows: MatRef<'_, f64>, cx: &Context) -> Result<Self> {
        let count = NEIGHBORS.min(rows.nrows() / SAMPLES_PER_NEIGHBOR);
        if count == 0 {
            return Ok(Self { neighbors: None, chances: Vec::new() });
        }
        let view = View::new(rows.ncols(), Metric::Euclidean);
        let search = NeighborSearch::new(count).candidates(CANDIDATES);
        let weights = (1..=count).map(|rank| (rank as f64).sqrt().recip());
        let total: f64 = weights.clone().sum();
        let chances = weights.map(|weight| weight / total).collect();
        Ok(Self { neighbors: search.search(rows, &[view], cx)?.pop(), chances })
    }

    /// A sample's neighbours, each with the chance of a step to it.
    pub(super) fn steps(&self, sample: usize) -> impl Iterator<Item = (usize, f64)> {
        let neighbors = self.neighbors.as_ref().map_or(&[][..], |all| all.of(sample));
        neighbors.iter().map(|neighbor| neighbor.index()).zip(self.chances.iter().copied())
    }

    /// Averages a sample's z-score with those of its neighbours that have one, and restores the
    /// unit variance.
    pub(super) fn average(&self, sample: usize, score_of: impl Fn(usize) -> Option<f64>) -> f64 {
        let steps = self.steps(sample).map(|(other, chance)| (other, NEIGHBORS_WEIGHT * chance));
        let (mut sum, mut weights, mut squares) = (0.0, 0.0, 0.0);
        for (score, weight) in
            steps.chain([(sample, 1.0)]).filter_map(|(i, w)| Some((score_of(i)?, w)))
        {
            (sum, weights, squares) =
                (sum + weight * score, weights + weight, squares + weight * weight);
        }
        sum / (CORRELATION * weights * weights + (1.0 - CORRELATION) * squares).sqrt()
    }

    pub(super) fn reach(&self, sample: usize, marks: &[Option<f64>]) -> Reached {
        let mut ends = Vec::with_capacity(NEIGHBORS * (NEIGHBORS + 1));
        for (first, chance) in self.steps(sample) {
            ends.push((first, chance));
            let onward = self.steps(first).filter(|&(second, _)| second != sample);
            ends.extend(onward.map(|(second, next)| (second, chance * next)));
        }
        ends.sort_unstable_by_key(|&(end, _)| end);
        let (mut total, mut squares, mut on_marked, mut sum) = (0.0, 0.0, 0.0, 0.0);
        for walks in ends.chunk_by(|a, b| a.0 == b.0) {
            let chance: f64 = walks.iter().map(|&(_, chance)| chance).sum();
            total += chance;
            squares += chance * chance;
            if let Some(mark) = marks[walks[0].0] {
                (on_marked, sum) = (on_marked + chance, sum + chance * mark);
            }
        }
        let reached = Reached {
            share: on_marked / total,
            mark: sum / f64::max(on_marked, f64::MIN_POSITIVE),
            samples: total * total / squares,
        };
        if total > 0.0 { reached } else { Reached::default() }
    }
}
