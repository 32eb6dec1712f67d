//! SSC-LRR as published: self-training by the agreement of two clusterings.

use std::sync::Arc;

use faer::Mat;

use super::classifier::admit_dense;
use super::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::context::{Event, Stage};
use crate::convergence::Convergence;
use crate::distance::{Distance, Minkowski};
use crate::linalg::select_columns;
use crate::lrr::{Extension, Lrr, LrrSolver};
use crate::model::rule::{NearestMean, Rule};
use crate::model::{Choice, check_scores};
use crate::{Context, Result};

/// Means minimise only the Euclidean distance, so k-means with another one can cycle.
const MOST_KMEANS_STEPS: usize = 20;

/// The self-training subspace clustering of Xia et al. (2018).
///
/// It clusters the rows of Z, and apart from them the rows of E, by k-means that starts from the
/// class means and keeps labelled samples in their classes. A sample on which the two agree
/// becomes labelled. When none does, the clustering of Z is the answer.
///
/// Z is formed in full, so it takes at most 5,000 samples.
#[derive(Clone, Debug)]
pub struct SubspaceSelfTraining {
    lrr: Lrr,
    lambdas: Vec<f64>,
    distances: Distances,
}

#[derive(Clone, Debug)]
enum Distances {
    Minkowski(Vec<[f64; 2]>),
    Given(Sides<Arc<dyn Distance>>),
}

/// One thing for the representation Z and one for the noise E.
#[derive(Clone, Debug)]
struct Sides<T> {
    z: T,
    e: T,
}

impl Default for SubspaceSelfTraining {
    fn default() -> Self {
        let distances = Distances::Minkowski(vec![[2.0, 2.0], [4.0, 4.0], [8.0, 1.0]]);
        Self { lrr: Lrr::rough(), lambdas: vec![1.0, 0.75], distances }
    }
}

impl SubspaceSelfTraining {
    /// Sets the values of λ to search. The default is 1 and 0.75; much above 1, E vanishes and Z
    /// says nothing of the classes.
    #[must_use]
    pub fn lambdas(mut self, lambdas: impl Into<Vec<f64>>) -> Self {
        self.lambdas = lambdas.into();
        self
    }

    /// Sets the pairs of Minkowski orders, on Z and on E, to search. The default is [2, 2] and the
    /// paper's two choices, [4, 4] and [8, 1].
    #[must_use]
    pub fn orders(mut self, orders: impl Into<Vec<[f64; 2]>>) -> Self {
        self.distances = Distances::Minkowski(orders.into());
        self
    }

    /// Uses these distances on Z and on E, in place of a search over Minkowski orders.
    #[must_use]
    pub fn distances(
        mut self,
        on_z: impl Distance + 'static,
        on_e: impl Distance + 'static,
    ) -> Self {
        self.distances = Distances::Given(Sides { z: Arc::new(on_z), e: Arc::new(on_e) });
        self
    }

    /// Replaces the representation's solver. The default stops at a relative gap of 10⁻³.
    #[must_use]
    pub fn solver(mut self, solver: impl LrrSolver + 'static) -> Self {
        self.lrr = self.lrr.solver(solver);
        self
    }
}

/// A pair of distances to try, and what to call it.
#[derive(Clone)]
struct Setting {
    parameters: Vec<Parameter>,
    distances: Sides<Arc<dyn Distance>>,
    /// The distance on Z again, if it is one that a model can store.
    on_z: Option<Minkowski>,
}

impl Distances {
    fn settings(&self) -> Result<Vec<Setting>> {
        let minkowski = |&[z, e]: &[f64; 2]| {
            Ok(Setting {
                parameters: vec![Parameter::new("ξ on Z", z), Parameter::new("ξ on E", e)],
                on_z: Some(Minkowski::new(z)?),
                distances: Sides {
                    z: Arc::new(Minkowski::new(z)?),
                    e: Arc::new(Minkowski::new(e)?),
                },
            })
        };
        match self {
            Self::Minkowski(orders) => orders.iter().map(minkowski).collect(),
            Self::Given(given) => {
                Ok(vec![Setting { parameters: vec![], distances: given.clone(), on_z: None }])
            }
        }
    }
}

impl Classifier for SubspaceSelfTraining {
    fn admit(&self, samples: usize) -> Result<()> {
        admit_dense("the published classifier", self.lambdas.len() + 3, samples)
    }

    fn candidates(&self, features: &Features, cx: &Context) -> Result<Vec<Candidate>> {
        self.admit(features.sample_count())?;
        let (settings, mut candidates) = (self.distances.settings()?, Vec::new());
        for &lambda in &self.lambdas {
            let parts = Arc::new(Parts::new(features, &self.lrr.clone().lambda(lambda), cx)?);
            candidates.extend(settings.iter().map(|setting| {
                let (parts, setting) = (Arc::clone(&parts), setting.clone());
                let parameters = [&[Parameter::new("λ", lambda)], &setting.parameters[..]].concat();
                let learn = move |known: &Known, cx: &Context| parts.learn(&setting, known, cx);
                Candidate::over(features.sample_count(), parameters, learn)
            }));
        }
        Ok(candidates)
    }
}

/// A solved representation, with samples as columns.
struct Parts {
    samples: Sides<Mat<f64>>,
    /// |E|.
    noise_sizes: Arc<Mat<f64>>,
    extension: Arc<Extension>,
    convergence: Convergence,
}

impl Parts {
    fn new(features: &Features, lrr: &Lrr, cx: &Context) -> Result<Self> {
        let found = lrr.represent(features.values(), None, cx)?;
        let (z, e) = (found.coefficients()?, found.noise());
        // Rounding must not pass for noise, or clusters of it would agree with Z's by chance.
        let noisy = |i: usize| f64::from(found.outlier_scores()[i] > 0.0);
        let e = Mat::from_fn(e.ncols(), e.nrows(), |gene, i| noisy(i) * e[(i, gene)]);
        Ok(Self {
            noise_sizes: Arc::new(Mat::from_fn(e.nrows(), e.ncols(), |j, i| e[(j, i)].abs())),
            samples: Sides { z: z.transpose().to_owned(), e },
            convergence: found.convergence(),
            extension: Arc::new(found.extension()?),
        })
    }

    fn learn(&self, setting: &Setting, known: &Known, cx: &Context) -> Result<Learned> {
        let by = &setting.distances;
        let mut scores = Mat::zeros(known.labels().len(), known.class_count());
        let (mut labelled, mut round) = (known.clone(), 0);
        let means = loop {
            let free = labelled.unlabelled();
            let on_z = Clusters::new(&self.samples.z, &*by.z, &labelled, &free)?;
            let on_e = Clusters::new(&self.samples.e, &*by.e, &labelled, &free)?;
            let rows = free.iter().zip(on_z.scores.row_iter());
            rows.for_each(|(&sample, row)| scores.row_mut(sample).copy_from(row));
            let mut agreed: Vec<_> = free.iter().map(|&i| (i, on_z.labels.labels()[i])).collect();
            agreed.retain(|&(i, class)| class.is_some() && class == on_e.labels.labels()[i]);
            if agreed.is_empty() {
                break on_z.means;
            }
            (labelled, round) = (labelled.with(agreed), round + 1);
            cx.report(Event::Iteration {
                stage: Stage::Train,
                iteration: round,
                relative_gap: None,
            })?;
        };

        let distance = Arc::clone(&by.z);
        let given = known.samples();
        let to_means = distance
            .pairwise(select_columns(&self.samples.z, &given).transpose(), means.transpose())?;
        given
            .iter()
            .zip(to_means.row_iter())
            .for_each(|(&i, row)| scores.row_mut(i).copy_from(-row));
        let nearest = NearestMean { extension: Arc::clone(&self.extension), means };
        let rule = match setting.on_z {
            Some(minkowski) => Rule::Subspace(nearest, minkowski),
            None => Rule::own(move |samples| nearest.score(samples, &*distance)),
        };
        Ok(Learned {
            evidence: (self.noise_sizes.norm_max() > 0.0).then(|| Arc::clone(&self.noise_sizes)),
            convergence: Some(self.convergence),
            ..Learned::with_rule(scores, rule)
        })
    }
}

/// k-means in which only the `free` samples move.
struct Clusters {
    labels: Known,
    means: Mat<f64>,
    /// Minus the distance from each free sample to each mean.
    scores: Mat<f64>,
}

impl Clusters {
    fn new(samples: &Mat<f64>, by: &dyn Distance, fixed: &Known, free: &[usize]) -> Result<Self> {
        let (moving, mut labels) = (select_columns(samples, free), fixed.clone());
        let mut step = 0;
        loop {
            step += 1;
            let means = labels.means(samples);
            let scores = -by.pairwise(moving.transpose(), means.transpose())?;
            check_scores(&scores, free.len(), fixed.class_count())?;
            let nearest = scores.row_iter().map(Choice::class_of);
            let next = fixed.with(free.iter().copied().zip(nearest));
            if next == labels || step == MOST_KMEANS_STEPS {
                return Ok(Self { labels: next, means, scores });
            }
            labels = next;
        }
    }
}
