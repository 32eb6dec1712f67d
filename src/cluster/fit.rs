//! The pipeline.

use rand::seq::SliceRandom;

use super::level::{Level, Levels};
use super::model;
use super::populations::Search;
use super::result::Clustering;
use super::settings::{Merge, Mpssc};
use super::stability::Stability;
use crate::context::Stage;
use crate::data::Data;
use crate::error::{check_count, check_enough, check_positive};
use crate::grouping::GroupGraph;
use crate::kernel::KernelSet;
use crate::linalg::{hash_order, inverse_permutation};
use crate::matrix::Groups;
use crate::preprocess::{Features, Logged, OwnComponents, Preparation, Prepared};
use crate::{Context, Error, Notice, Result};

/// Pieces that are less distinct than this are no populations, and do not answer a given count.
const FAINT: f64 = 0.5;

impl Mpssc {
    /// Clusters the rows of an expression matrix, dense or sparse.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a value is infinite, there are fewer than two distinct samples
    /// or fewer than the clusters asked for, the steps would not fit in memory, or the observer
    /// cancels.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Clustering> {
        self.fit_through(&self.preparation, data.into())
    }

    /// Clusters the rows of a caller's own embedding, such as a batch-corrected one. Its first 50
    /// principal components take the place of the preprocessing.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn fit_embedding<'a>(&self, embedding: impl Into<Data<'a>>) -> Result<Clustering> {
        self.fit_through(&self.preparation.for_embedding(), embedding.into())
    }

    /// Clusters by a caller's own affinities, given as
    /// [`DenseKernels`](crate::kernel::DenseKernels) or
    /// [`SparseKernels`](crate::kernel::SparseKernels). With no features there is no polish, merge
    /// or model.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn fit_kernels(&self, kernels: &dyn KernelSet) -> Result<Clustering> {
        self.check(kernels.size())?;
        self.cluster(None, None, kernels, &self.context.clone())
    }

    fn check(&self, samples: usize) -> Result<()> {
        check_enough("samples", samples, 2)?;
        check_positive("the resolution", self.resolution)?;
        check_count("the number of clusters", self.clusters.unwrap_or(1), samples)
    }

    fn fit_through(&self, preparation: &Preparation, data: Data<'_>) -> Result<Clustering> {
        self.check(data.nrows())?;
        let cx = &self.context.clone();
        let logged = preparation.read(data, &|_| false, cx)?;
        self.kernels.admit(logged.samples.len())?;
        let Prepared { features, transform } = preparation.reduce(&logged, &|_| false, cx)?;
        let mut found = self.cluster_features(preparation, &logged, &features, cx)?;
        let labels: Vec<usize> =
            features.samples().iter().filter_map(|&i| found.labels()[i]).collect();
        found.model = Some(model::fit(transform, &features, &labels, found.cluster_count())?);
        if self.stability {
            let refits = self.refit(preparation, &logged, &features, cx)?;
            let stability = Stability::of(found.labels(), found.cluster_count(), &refits);
            found.stability = (!refits.is_empty()).then_some(stability);
        }
        Ok(found)
    }

    /// The labels of fits that each leave out one fold, for two divisions into four folds.
    fn refit(
        &self,
        preparation: &Preparation,
        logged: &Logged<'_>,
        features: &Features,
        cx: &Context,
    ) -> Result<Vec<Vec<Option<usize>>>> {
        const DIVISIONS: usize = 2;
        const FOLDS: usize = 4;
        cx.begin(Stage::Stability)?;
        let (mut order, mut part, mut refits) =
            (hash_order(features.values()), logged.clone(), Vec::new());
        for division in 0..DIVISIONS {
            order.shuffle(&mut cx.rng(Stage::Stability, division));
            let places = inverse_permutation(&order);
            for fold in 0..FOLDS {
                let stays =
                    |&i: &usize| features.rows()[i].is_some_and(|row| places[row] % FOLDS != fold);
                part.samples = logged.samples.iter().copied().filter(stays).collect();
                let quiet = &cx.unobserved();
                let refit = preparation.reduce(&part, &|_| true, quiet).and_then(|prepared| {
                    self.cluster_features(preparation, &part, &prepared.features, quiet)
                });
                match refit {
                    Err(Error::TooFew { .. }) => {}
                    refit => refits.push(refit?.labels().to_vec()),
                }
                cx.progress(Stage::Stability, refits.len(), DIVISIONS * FOLDS)?;
            }
        }
        Ok(refits)
    }

    fn cluster_features(
        &self,
        preparation: &Preparation,
        logged: &Logged<'_>,
        features: &Features,
        cx: &Context,
    ) -> Result<Clustering> {
        check_enough("distinct samples", features.values().nrows(), self.clusters.unwrap_or(2))?;
        let kernels = self.kernels.build(features.values(), cx)?;
        self.cluster(Some(features), preparation.own_components(logged, features), &*kernels, cx)
    }

    fn cluster(
        &self,
        features: Option<&Features>,
        own: Option<OwnComponents<'_>>,
        kernels: &dyn KernelSet,
        cx: &Context,
    ) -> Result<Clustering> {
        let first = self.first_cut(features, kernels, self.clusters, cx)?;
        let levels = match features {
            Some(features) if matches!(self.merge, Merge::Populations) => {
                self.levels(&first.clusters, &Search { features, kernels, own, cx })?
            }
            Some(features) => Levels::all(Level::new(&first.clusters, features.rows())),
            None => Levels::all(Level::new(
                &first.clusters,
                &Vec::from_iter((0..kernels.size()).map(Some)),
            )),
        };
        let (pieces, clusters) = (first.graph.links().pieces(), levels.usual.cluster_count());
        if pieces > clusters {
            cx.notify(Notice::Disconnected { pieces });
        }
        if self.clusters.is_none() && first.count.is_limited(clusters, first.graph.groups()) {
            cx.notify(Notice::CountLimited(clusters));
        }
        Ok(Clustering {
            levels,
            stability: None,
            features: features.cloned(),
            groups: first.graph.into_groups(),
            count: first.count,
            similarity: first.similarity,
            model: None,
            notices: cx.notices(),
        })
    }

    /// Three cuts of the tree of populations.
    fn levels(&self, first: &Groups, search: &Search<'_>) -> Result<Levels> {
        let Search { features, kernels, cx, .. } = *search;
        let Some(count) = self.clusters else {
            let (tree, bar) = (
                search.tree(first, false)?,
                (GroupGraph::DEFAULT_RESOLUTION / self.resolution).sqrt(),
            );
            return Ok(Levels::around(&tree.cut(bar), &tree, bar, features.rows()));
        };
        // To reach a count, spectral clustering halves large clusters before it parts rare ones.
        // The most distinct populations may be the better answer.
        if !self.chose_assigner {
            let free = self.first_cut(Some(features), kernels, None, cx)?;
            let tree = search.tree(&free.clusters, false)?;
            let (distinct, bar) = tree.cut_into(count);
            if distinct.count() == count
                && bar >= FAINT
                && search.modularity(&distinct)? > search.modularity(first)?
            {
                return Ok(Levels::around(&distinct, &tree, bar, features.rows()));
            }
        }
        Ok(Levels::around(first, &search.tree(first, true)?, 1.0, features.rows()))
    }
}
