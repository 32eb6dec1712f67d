//! SSC-LRR as published: self-training by the agreement of two clusterings.

use std::sync::Arc;

use faer::{Mat, unzip, zip};

use super::classifier::admit_dense;
use super::seeded::{Points, SeededKMeans, Space};
use super::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::context::{Event, Stage};
use crate::convergence::Convergence;
use crate::distance::{Distance, Minkowski};
use crate::linalg::{product, scale_columns, select_columns};
use crate::lrr::{Extension, Lrr, LrrSolver, Representation};
use crate::model::rule::{NearestMean, Rule};
use crate::{Context, Result};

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
#[derive(Clone, Copy, Debug)]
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
    /// The same again if they are Minkowski distances, which have quick forms and can be stored.
    minkowski: Option<Sides<Minkowski>>,
}

impl Distances {
    fn settings(&self) -> Result<Vec<Setting>> {
        let minkowski = |&[z, e]: &[f64; 2]| {
            let parameters = vec![Parameter::new("ξ on Z", z), Parameter::new("ξ on E", e)];
            let (z, e) = (Minkowski::new(z)?, Minkowski::new(e)?);
            let distances = Sides::<Arc<dyn Distance>> { z: Arc::new(z), e: Arc::new(e) };
            Ok(Setting { parameters, distances, minkowski: Some(Sides { z, e }) })
        };
        match self {
            Self::Minkowski(orders) => orders.iter().map(minkowski).collect(),
            Self::Given(given) => {
                Ok(vec![Setting { parameters: vec![], distances: given.clone(), minkowski: None }])
            }
        }
    }
}

impl Classifier for SubspaceSelfTraining {
    fn admit(&self, samples: usize) -> Result<()> {
        admit_dense("the published classifier", 4 * self.lambdas.len() + 3, samples)
    }

    fn candidates(&self, features: &Features, cx: &Context) -> Result<Vec<Candidate>> {
        self.admit(features.sample_count())?;
        let (settings, mut candidates) = (self.distances.settings()?, Vec::new());
        let found = self.lrr.represent_each(features.values(), &self.lambdas, cx)?;
        for (found, &lambda) in found.zip(&self.lambdas) {
            let (parts, points) = Parts::new(&found?)?;
            let parts = Arc::new(parts);
            candidates.extend(settings.iter().map(|setting| {
                let (parts, setting) = (Arc::clone(&parts), setting.clone());
                let spaces = Sides {
                    z: points.z.space(&setting.distances.z, setting.minkowski.map(|by| by.z)),
                    e: points.e.space(&setting.distances.e, setting.minkowski.map(|by| by.e)),
                };
                let parameters = [&[Parameter::new("λ", lambda)], &setting.parameters[..]].concat();
                let learn =
                    move |known: &Known, cx: &Context| parts.learn(&setting, &spaces, known, cx);
                Candidate::over(features.sample_count(), parameters, learn)
            }));
        }
        Ok(candidates)
    }
}

/// A solved representation, with samples as columns.
struct Parts {
    z: Arc<Mat<f64>>,
    /// |E|, unless it is zero.
    noise_sizes: Option<Arc<Mat<f64>>>,
    extension: Arc<Extension>,
    convergence: Convergence,
}

impl Parts {
    /// Also gives the rows of Z and of E, to be clustered.
    fn new(found: &Representation<'_>) -> Result<(Self, Sides<Points>)> {
        let z = Arc::new(product(found.basis(), found.factor().transpose()));
        // Rounding must not pass for noise, or clusters of it would agree with Z's by chance.
        let e =
            scale_columns(found.noise_columns(), |i| f64::from(found.outlier_scores()[i] > 0.0));
        let parts = Self {
            z: Arc::clone(&z),
            noise_sizes: (e.norm_max() > 0.0).then(|| Arc::new(zip!(&e).map(|unzip!(e)| e.abs()))),
            convergence: found.convergence(),
            extension: Arc::new(found.extension()?),
        };
        Ok((parts, Sides { z: Points::new(z), e: Points::new(Arc::new(e)) }))
    }

    fn learn(
        &self,
        setting: &Setting,
        spaces: &Sides<Space>,
        known: &Known,
        cx: &Context,
    ) -> Result<Learned> {
        let mut kmeans = Sides {
            z: SeededKMeans::new(&spaces.z, known),
            e: SeededKMeans::new(&spaces.e, known),
        };
        let mut scores = Mat::zeros(known.labels().len(), known.class_count());
        let (mut labelled, mut round) = (known.clone(), 0);
        let means = loop {
            let free = labelled.unlabelled();
            let (on_z, on_e) = (kmeans.z.run(&labelled)?, kmeans.e.run(&labelled)?);
            let rows = free.iter().zip(on_z.scores.row_iter());
            rows.for_each(|(&sample, row)| scores.row_mut(sample).copy_from(row));
            let mut agreed: Vec<_> = free.iter().map(|&i| (i, on_z.labels.labels()[i])).collect();
            agreed.retain(|&(i, class)| class.is_some() && class == on_e.labels.labels()[i]);
            if agreed.is_empty() {
                break on_z.around.means(&self.z);
            }
            (labelled, round) = (labelled.with(agreed), round + 1);
            cx.report(Event::Iteration {
                stage: Stage::Train,
                iteration: round,
                relative_gap: None,
            })?;
        };

        let distance = Arc::clone(&setting.distances.z);
        let given = known.samples();
        let to_means =
            distance.pairwise(select_columns(&self.z, &given).transpose(), means.transpose())?;
        given
            .iter()
            .zip(to_means.row_iter())
            .for_each(|(&i, row)| scores.row_mut(i).copy_from(-row));
        let nearest = NearestMean { extension: Arc::clone(&self.extension), means };
        let rule = match setting.minkowski {
            Some(minkowski) => Rule::Subspace(nearest, minkowski.z),
            None => Rule::own(move |samples| nearest.score(samples, &*distance)),
        };
        Ok(Learned {
            evidence: self.noise_sizes.clone(),
            convergence: Some(self.convergence),
            ..Learned::with_rule(scores, rule)
        })
    }
}
