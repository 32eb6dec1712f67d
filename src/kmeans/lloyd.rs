//! One run of k-means: the seeding, Lloyd's iteration, and Hartigan's.

use faer::{Mat, MatRef};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Partition;
use crate::linalg::simd::{dot, squared_distance, sum, vectorised};
use crate::linalg::{
    ClassMeans, arg_max, best_scores, gram, multiply_into, select_columns, unit_factor,
};

/// Each centre is the best of this many draws, which makes a poor seeding rare.
const DRAWS: usize = 2;
/// Up to this many points for each centre and each dimension, their inner products take little
/// more memory than the points, and no more time than one run.
const FEW_POINTS: usize = 4;

/// Points moved to their mean and brought to unit scale, where products give accurate distances.
pub(super) struct Cloud<'a> {
    /// One column for each point.
    points: Mat<f64>,
    /// The same points as rows, the layout in which a product with few centres is fast.
    rows: Mat<f64>,
    /// The points' inner products, where they are cheaper than products with the centres.
    gram: Option<Mat<f64>>,
    squared_lengths: Vec<f64>,
    weights: &'a [f64],
    origin: Vec<f64>,
    factor: f64,
}

impl<'a> Cloud<'a> {
    pub(super) fn new(points: MatRef<'_, f64>, weights: &'a [f64]) -> Self {
        let (n, d) = points.shape();
        let factor = unit_factor(points.norm_max());
        let origin: Vec<f64> = points
            .col_iter()
            .map(|x| x.iter().map(|x| factor * x).sum::<f64>() / n as f64)
            .collect();
        let points = Mat::from_fn(d, n, |j, i| factor * points[(i, j)] - origin[j]);
        let squared_lengths = (0..n).map(|i| points.col_as_slice(i)).map(|x| dot(x, x)).collect();
        let rows = points.transpose().to_owned();
        Self { points, rows, gram: None, squared_lengths, weights, origin, factor }
    }

    /// Prepares for many runs. With only a few points for each centre and many dimensions, a
    /// product with every centre costs more than summing inner products that are formed once.
    pub(super) fn for_clusters(mut self, clusters: usize) -> Self {
        let (d, n) = self.points.shape();
        if n <= FEW_POINTS * clusters.min(d) {
            self.gram = Some(gram(self.rows.as_ref()));
        }
        self
    }

    /// Each centre's (down) product with each point, for centres that are the means of `labels`.
    fn products(&self, labels: &[usize], centers: &Mat<f64>, out: &mut Mat<f64>) {
        let Some(gram) = &self.gram else {
            return multiply_into(out.as_mut(), centers.transpose(), self.points.as_ref());
        };
        let means =
            ClassMeans::weighted(gram.transpose(), labels, centers.ncols(), |i| self.weights[i]);
        out.copy_from(means.means.transpose());
    }

    /// Takes a partition back to the caller's coordinates.
    pub(super) fn restore(&self, Partition { labels, centers, inertia }: Partition) -> Partition {
        let centers = Mat::from_fn(centers.nrows(), centers.ncols(), |j, c| {
            (centers[(j, c)] + self.origin[j]) / self.factor
        });
        Partition { labels, centers, inertia: inertia / self.factor / self.factor }
    }

    pub(super) fn run(&self, clusters: usize, limit: usize, rng: &mut ChaCha8Rng) -> Partition {
        let mut centers = self.seed(clusters, rng);
        let mut labels = Vec::new();
        for _ in 0..limit {
            let mut next = nearest(self.rows.as_ref(), centers.as_ref());
            self.fill_empty(&mut next, &centers);
            if next == labels {
                break;
            }
            labels = next;
            let weight = |i: usize| self.weights[i];
            centers =
                ClassMeans::weighted(self.points.transpose(), &labels, clusters, weight).means;
        }
        let inertia = self.costs(&labels, &centers).iter().sum();
        Partition { labels, centers, inertia }
    }

    /// Hartigan's rule: moves single points while that lowers the inertia, counting the shift of
    /// both centres. With few points for each centre it leaves far fewer false optima than Lloyd's.
    pub(super) fn settle(
        &self,
        Partition { mut labels, mut centers, .. }: Partition,
        limit: usize,
    ) -> Partition {
        let (mut totals, mut sizes) = (vec![0.0; centers.ncols()], vec![0; centers.ncols()]);
        for (&label, weight) in labels.iter().zip(self.weights) {
            totals[label] += weight;
            sizes[label] += 1;
        }
        let mut products = Mat::zeros(centers.ncols(), labels.len());
        for _ in 0..limit {
            // Products with the centres as they stand pick out the few points worth a closer look.
            self.products(&labels, &centers, &mut products);
            let lengths: Vec<f64> = centers.col_iter().map(|c| c.squared_norm_l2()).collect();
            let mut settled = true;
            for (i, label) in labels.iter_mut().enumerate() {
                let (from, weight, point) = (*label, self.weights[i], self.points.col_as_slice(i));
                let cost = |c: usize, distance: f64| {
                    distance * totals[c] / (totals[c] + if c == from { -weight } else { weight })
                };
                let guess = |(c, product): (usize, &f64)| {
                    -cost(c, self.squared_lengths[i] + lengths[c] - 2.0 * product)
                };
                let to = arg_max(products.col_as_slice(i).iter().enumerate().map(guess));
                let exact = |c: usize| cost(c, squared_distance(point, centers.col_as_slice(c)));
                if to != from && sizes[from] > 1 && exact(to) < (1.0 - 1e-9) * exact(from) {
                    for (c, sign) in [(from, -1), (to, 1)] {
                        totals[c] += f64::from(sign) * weight;
                        sizes[c] += sign;
                        let step = f64::from(sign) * weight / totals[c];
                        let center = centers.col_as_slice_mut(c).iter_mut();
                        center.zip(point).for_each(|(center, x)| *center += step * (x - *center));
                    }
                    (*label, settled) = (to, false);
                }
            }
            if settled {
                break;
            }
        }
        let inertia = self.costs(&labels, &centers).iter().sum();
        Partition { labels, centers, inertia }
    }

    /// Draws each centre with a chance that grows as the squared distance from those before.
    fn seed(&self, clusters: usize, rng: &mut ChaCha8Rng) -> Mat<f64> {
        let (d, n) = self.points.shape();
        let mut centers = Mat::zeros(d, clusters);
        let mut costs = vec![f64::INFINITY; n];
        let mut trials = Mat::zeros(n, DRAWS);
        for cluster in 0..clusters {
            let chances = if cluster == 0 { self.weights } else { &costs };
            let draws: [usize; DRAWS] = std::array::from_fn(|_| draw(chances, rng));
            let drawn = Mat::from_fn(d, DRAWS, |j, trial| self.points[(j, draws[trial])]);
            match &self.gram {
                Some(gram) => trials = select_columns(gram, &draws),
                None => multiply_into(trials.as_mut(), self.rows.as_ref(), drawn.as_ref()),
            }
            for (trial, &point) in draws.iter().enumerate() {
                let own = self.squared_lengths[point];
                let known = costs.iter().zip(&self.squared_lengths).zip(self.weights);
                let outs = trials.col_as_slice_mut(trial).iter_mut();
                vectorised!(for (out, ((&cost, length), weight)) in outs.zip(known) {
                    *out = (weight * (own + length - 2.0 * *out)).max(0.0).min(cost);
                });
            }
            let best = arg_max(trials.col_iter().map(|costs| -costs.sum()));
            costs.copy_from_slice(trials.col_as_slice(best));
            centers.col_mut(cluster).copy_from(drawn.col(best));
        }
        centers
    }

    /// Gives each empty cluster the costliest point that another can spare.
    fn fill_empty(&self, labels: &mut [usize], centers: &Mat<f64>) {
        let mut sizes = vec![0_usize; centers.ncols()];
        labels.iter().for_each(|&label| sizes[label] += 1);
        let mut costs = None;
        while let Some(empty) = sizes.iter().position(|&size| size == 0) {
            let costs = costs.get_or_insert_with(|| self.costs(labels, centers));
            let spare =
                |(&label, &cost): (&usize, &f64)| if sizes[label] > 1 { cost } else { -1.0 };
            let point = arg_max(labels.iter().zip(&*costs).map(spare));
            sizes[labels[point]] -= 1;
            (labels[point], sizes[empty]) = (empty, 1);
        }
    }

    fn costs(&self, labels: &[usize], centers: &Mat<f64>) -> Vec<f64> {
        let cost = |(i, &label): (usize, &usize)| {
            let (point, center) = (self.points.col_as_slice(i), centers.col_as_slice(label));
            self.weights[i] * squared_distance(point, center)
        };
        labels.iter().enumerate().map(cost).collect()
    }
}

/// Each row's nearest column of `centers`: the one with the largest x·c − ‖c‖²/2.
pub(super) fn nearest(points: MatRef<'_, f64>, centers: MatRef<'_, f64>) -> Vec<usize> {
    let bias: Vec<f64> = centers.col_iter().map(|center| -0.5 * center.squared_norm_l2()).collect();
    best_scores(points, centers, &bias)
}

/// A position, with chances in proportion to the values. Whole blocks are skipped by their sums.
fn draw(chances: &[f64], rng: &mut ChaCha8Rng) -> usize {
    const BLOCK: usize = 256;
    let mut remaining = rng.random::<f64>() * vectorised!(sum(chances));
    let mut passes = |chance: f64| {
        let passed = remaining >= chance;
        remaining -= if passed { chance } else { 0.0 };
        passed
    };
    let start = BLOCK * chances.chunks(BLOCK).take_while(|block| passes(sum(block))).count();
    let within = chances.iter().skip(start).take_while(|&&chance| passes(chance)).count();
    (start + within).min(chances.len() - 1)
}
