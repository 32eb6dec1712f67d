//! The total similarity between groups, and the modularity of clusters made from them.
//!
//! Labels here give each group a cluster, and use every number below their largest.

use std::ops::Range;

use faer::Mat;

use crate::linalg::arg_max;
use crate::linalg::simd::{add_scaled, sum};

/// A symmetric matrix of the summed similarities between different samples.
#[derive(Clone, Debug)]
pub(crate) struct Links {
    weights: Mat<f64>,
    degrees: Vec<f64>,
    total: f64,
}

impl Links {
    pub(crate) fn new(weights: Mat<f64>) -> Self {
        let degrees: Vec<f64> =
            (0..weights.ncols()).map(|a| sum(weights.col_as_slice(a))).collect();
        Self { total: sum(&degrees).max(f64::MIN_POSITIVE), weights, degrees }
    }

    fn weight(&self, a: usize, b: usize) -> f64 {
        self.weights[(a, b)]
    }

    /// The link between two groups as a share of the smaller one's degree.
    pub(crate) fn contact(&self, a: usize, b: usize) -> f64 {
        self.weight(a, b) / self.degrees[a].min(self.degrees[b]).max(f64::MIN_POSITIVE)
    }

    /// The links among some consecutive groups alone.
    pub(crate) fn among(&self, groups: Range<usize>) -> Self {
        Self::new(self.weights.get(groups.clone(), groups).to_owned())
    }

    /// Gives `first` the links of `second`, which is left with none.
    pub(crate) fn absorb(&mut self, first: usize, second: usize) {
        let moved = self.weights.col(second).to_owned();
        self.weights
            .col_mut(first)
            .iter_mut()
            .zip(moved.iter())
            .for_each(|(sum, link)| *sum += link);
        self.weights[(first, first)] += moved[first] + moved[second];
        let links = self.weights.col(first).to_owned();
        self.weights.row_mut(first).copy_from(links.transpose());
        self.weights.col_mut(second).fill(0.0);
        self.weights.row_mut(second).fill(0.0);
        self.degrees[first] += std::mem::take(&mut self.degrees[second]);
    }

    /// Σ over clusters of (weight within)/total − γ(degree/total)².
    pub(crate) fn modularity(&self, labels: &[usize], resolution: f64) -> f64 {
        let clusters = self.pooled(labels);
        let term = |(c, degree): (usize, &f64)| {
            clusters.weight(c, c) / self.total - resolution * (degree / self.total).powi(2)
        };
        clusters.degrees.iter().enumerate().map(term).sum()
    }

    /// The weight from each group, as a row, to each cluster.
    pub(crate) fn to_clusters(&self, labels: &[usize], count: usize) -> Mat<f64> {
        let mut sums = Mat::zeros(labels.len(), count);
        for (group, &label) in labels.iter().enumerate() {
            add_scaled(sums.col_as_slice_mut(label), 1.0, self.weights.col_as_slice(group));
        }
        sums
    }

    /// The links between the clusters.
    pub(crate) fn pooled(&self, labels: &[usize]) -> Self {
        let sums = self.to_clusters(labels, labels.iter().max().map_or(0, |last| last + 1));
        let mut weights = Mat::zeros(sums.ncols(), sums.ncols());
        for (cluster, column) in sums.col_iter().enumerate() {
            column.iter().zip(labels).for_each(|(sum, &label)| weights[(label, cluster)] += sum);
        }
        Self::new(weights)
    }

    /// Moves one group at a time to the cluster where it raises the modularity most, until none
    /// moves. No cluster loses its last group.
    pub(crate) fn improve(&self, labels: &mut [usize], resolution: f64) {
        const MAX_SWEEPS: usize = 20;
        let mut degrees = self.pooled(labels).degrees;
        let mut reach = self.to_clusters(labels, degrees.len());
        let mut members = vec![0; degrees.len()];
        labels.iter().for_each(|&label| members[label] += 1);
        for _ in 0..MAX_SWEEPS {
            let mut settled = true;
            for (group, label) in labels.iter_mut().enumerate() {
                let (from, degree) = (*label, self.degrees[group]);
                let gain = |c: usize| {
                    let own = if c == from { 1.0 } else { 0.0 };
                    let chance = degree * (degrees[c] - own * degree) / self.total;
                    reach[(group, c)] - own * self.weight(group, group) - resolution * chance
                };
                let to = arg_max((0..degrees.len()).map(gain));
                if members[from] > 1 && gain(to) > gain(from) + 1e-12 * degree {
                    for (cluster, sign) in [(from, -1), (to, 1)] {
                        let links = self.weights.col_as_slice(group);
                        add_scaled(reach.col_as_slice_mut(cluster), sign.into(), links);
                        degrees[cluster] += f64::from(sign) * degree;
                        members[cluster] += sign;
                    }
                    (*label, settled) = (to, false);
                }
            }
            if settled {
                break;
            }
        }
    }

    /// Joins the two clusters with the strongest link for their degrees, until `count` are left.
    /// Among clusters with no link, it joins the two smallest.
    pub(crate) fn join_down_to(&self, labels: &mut [usize], count: usize) {
        let mut clusters = self.pooled(labels);
        while clusters.degrees.len() > count {
            let size = clusters.degrees.len();
            let strength = |pair: usize| {
                let (a, b) = (pair / size, pair % size);
                let scale = (clusters.degrees[a] * clusters.degrees[b]).sqrt().max(1e-300);
                if a < b { (clusters.weight(a, b) + 1e-12) / scale } else { -1.0 }
            };
            let pair = arg_max((0..size * size).map(strength));
            let joined = Self::joining(size, pair / size, pair % size);
            labels.iter_mut().for_each(|label| *label = joined[*label]);
            clusters = clusters.pooled(&joined);
        }
    }

    /// The labels of `count` clusters once `second`, the later one, has joined `first`.
    fn joining(count: usize, first: usize, second: usize) -> Vec<usize> {
        (0..count).map(|c| if c == second { first } else { c - usize::from(c > second) }).collect()
    }

    /// The number of pieces with no link between them.
    pub(crate) fn pieces(&self) -> usize {
        let mut unseen: Vec<usize> = (0..self.degrees.len()).collect();
        let mut pieces = 0;
        while let Some(first) = unseen.pop() {
            pieces += 1;
            let mut frontier = vec![first];
            while let Some(a) = frontier.pop() {
                frontier.extend(unseen.extract_if(.., |b| self.weight(*b, a) > 1e-9));
            }
        }
        pieces
    }
}
