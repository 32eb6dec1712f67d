//! Seeded k-means: it starts from the means of the labelled samples, and only the others move.
//!
//! A grid search runs it hundreds of times on the same samples, so they are prepared once. Between
//! steps few samples move, so only their classes' sums and distances are brought up to date.

use std::sync::{Arc, OnceLock};

use faer::Mat;

use super::Known;
use crate::Result;
use crate::distance::{Distance, Minkowski, SingleColumns, SinglePower};
use crate::linalg::simd::{add_scaled, vectorised};
use crate::linalg::{gram, scale_columns, select_columns};
use crate::model::{Choice, check_scores};

/// Means minimise only the Euclidean distance, so k-means with another one can cycle.
const MOST_STEPS: usize = 20;

/// Samples, as columns, in the form that is quickest for one distance.
pub(super) enum Space {
    /// Their inner products, for the Euclidean distance. A class's sum of these columns holds each
    /// sample's product with the class's sum, so a step does not touch the samples.
    Gram(Mat<f64>),
    /// Single precision, for the Minkowski orders that need no powers but squares.
    Single(Arc<SingleColumns>, SinglePower),
    Any(Arc<Mat<f64>>, Arc<dyn Distance>),
}

/// Samples, as columns, from which spaces are made. Those in single precision share one copy.
pub(super) struct Points {
    columns: Arc<Mat<f64>>,
    single: OnceLock<Arc<SingleColumns>>,
}

impl Points {
    pub(super) fn new(columns: Arc<Mat<f64>>) -> Self {
        Self { columns, single: OnceLock::new() }
    }

    pub(super) fn space(&self, distance: &Arc<dyn Distance>, order: Option<Minkowski>) -> Space {
        let order = order.map(Minkowski::order);
        match order.and_then(SinglePower::of) {
            Some(power) => {
                let single =
                    self.single.get_or_init(|| Arc::new(SingleColumns::new(&self.columns)));
                Space::Single(Arc::clone(single), power)
            }
            None if order == Some(2.0) => Space::Gram(gram(self.columns.transpose())),
            None => Space::Any(Arc::clone(&self.columns), Arc::clone(distance)),
        }
    }
}

impl Space {
    fn height(&self) -> usize {
        match self {
            Self::Gram(columns) => columns.nrows(),
            Self::Single(columns, _) => columns.height(),
            Self::Any(columns, _) => columns.nrows(),
        }
    }

    fn add_sample(&self, sum: &mut [f64], sign: f64, sample: usize) {
        match self {
            Self::Gram(columns) => vectorised!(add_scaled(sum, sign, columns.col_as_slice(sample))),
            Self::Single(columns, _) => columns.add_to(sum, sign, sample),
            Self::Any(columns, _) => {
                vectorised!(add_scaled(sum, sign, columns.col_as_slice(sample)))
            }
        }
    }

    /// The distance from each of `samples` (down) to the mean of each of `classes` (across).
    fn distances(&self, samples: &[usize], classes: &[usize], of: &Sums) -> Result<Mat<f64>> {
        let members = |k: usize| &of.labels.members()[classes[k]];
        let means =
            scale_columns(select_columns(&of.sums, classes), |k| 1.0 / members(k).len() as f64);
        Ok(match self {
            Self::Gram(products) => {
                let square = |k| {
                    members(k).iter().map(|&i| means[(i, k)]).sum::<f64>() / members(k).len() as f64
                };
                let squares: Vec<f64> = (0..classes.len()).map(square).collect();
                Mat::from_fn(samples.len(), classes.len(), |i, k| {
                    let i = samples[i];
                    (products[(i, i)] - 2.0 * means[(i, k)] + squares[k]).max(0.0).sqrt()
                })
            }
            Self::Single(columns, power) => columns.distances(samples, &means, *power),
            Self::Any(columns, by) => {
                let table =
                    by.pairwise(select_columns(columns, samples).transpose(), means.transpose())?;
                check_scores(&table, samples.len(), classes.len())?;
                table
            }
        })
    }
}

/// Each class's sum of its samples' columns.
#[derive(Clone)]
struct Sums {
    labels: Known,
    sums: Mat<f64>,
}

impl Sums {
    /// Takes on these labels, and gives the classes that changed.
    fn relabel(&mut self, space: &Space, labels: Known) -> Vec<usize> {
        let mut changed = vec![false; labels.class_count()];
        for (sample, (&old, &new)) in self.labels.labels().iter().zip(labels.labels()).enumerate() {
            for (class, sign) in [(old, -1.0), (new, 1.0)] {
                if let Some(class) = class.filter(|_| old != new) {
                    space.add_sample(self.sums.col_as_slice_mut(class), sign, sample);
                    changed[class] = true;
                }
            }
        }
        self.labels = labels;
        (0..changed.len()).filter(|&class| changed[class]).collect()
    }
}

/// k-means in one space, for a set of labelled samples that grows.
pub(super) struct SeededKMeans<'a> {
    space: &'a Space,
    seeds: Sums,
}

/// Where k-means ended.
pub(super) struct Clusters {
    /// The classes whose means `scores` refer to.
    pub(super) around: Known,
    /// The same with each free sample at its nearest mean.
    pub(super) labels: Known,
    /// Minus the distance from each free sample to each mean.
    pub(super) scores: Mat<f64>,
}

impl<'a> SeededKMeans<'a> {
    pub(super) fn new(space: &'a Space, known: &Known) -> Self {
        let mut sums = Mat::zeros(space.height(), known.class_count());
        known.iter().for_each(|(sample, class)| {
            space.add_sample(sums.col_as_slice_mut(class), 1.0, sample)
        });
        Self { space, seeds: Sums { labels: known.clone(), sums } }
    }

    /// Clusters the samples that `fixed` leaves unlabelled.
    pub(super) fn run(&mut self, fixed: &Known) -> Result<Clusters> {
        self.seeds.relabel(self.space, fixed.clone());
        let (free, mut now) = (fixed.unlabelled(), self.seeds.clone());
        let mut scores = Mat::zeros(free.len(), fixed.class_count());
        let mut changed: Vec<usize> = (0..fixed.class_count()).collect();
        let mut steps: Vec<Clusters> = Vec::new();
        loop {
            let distances = self.space.distances(&free, &changed, &now)?;
            for (&class, distances) in changed.iter().zip(distances.col_iter()) {
                scores.col_mut(class).copy_from(-distances);
            }
            let nearest = scores.row_iter().map(Choice::class_of);
            let next = fixed.with(free.iter().copied().zip(nearest));
            steps.push(Clusters {
                around: now.labels.clone(),
                labels: next.clone(),
                scores: scores.clone(),
            });
            // Labels that were seen before start a cycle, of length one if k-means has converged.
            // Its state at the last step is then known.
            if let Some(first) = steps.iter().position(|step| step.around == next) {
                return Ok(
                    steps.swap_remove(first + (MOST_STEPS - 1 - first) % (steps.len() - first))
                );
            }
            if steps.len() == MOST_STEPS {
                return Ok(steps.swap_remove(MOST_STEPS - 1));
            }
            changed = now.relabel(self.space, next);
        }
    }
}
