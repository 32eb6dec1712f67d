//! The steps of a preparation, in order.

use std::sync::Arc;

use super::correct::MutualNeighbors;
use super::distinct::Distinct;
use super::features::{Features, Places, SAMPLES_PER_COMPONENT};
use super::genes::PANEL_GENES;
use super::logged::Logged;
use super::outliers::outliers;
use super::own::OwnComponents;
use super::reduction::{Reduction, Samples};
use super::settings::{PrincipalComponents, Scaling};
use super::stage::FeatureStage;
use super::transform::Transform;
use super::unusual::fitted_samples;
use crate::context::Stage;
use crate::data::Data;
use crate::error::check_enough;
use crate::{Context, Notice, Result};

/// Genes and axes are fitted on about this many samples at most. More hardly move them.
const FIT_SAMPLES: usize = 12_000;
/// The most components in the profiles.
const PROFILE_COMPONENTS: usize = 30;

/// How data become features. The default gives [`PrincipalComponents`].
///
/// One made from a [`Scaling`] gives every gene that varies, on log scale, as the papers have it.
/// It leaves out no sample that holds anything, unless the scaling asks for that.
#[derive(Clone, Debug)]
#[must_use]
pub struct Preparation {
    pub(crate) scaling: Scaling,
    pub(crate) components: Option<PrincipalComponents>,
    /// Whether each sample is centred and scaled to unit length where the features are genes.
    pub(crate) normalizes_genes: bool,
    pub(crate) correction: Option<MutualNeighbors>,
    pub(crate) stages: Vec<Arc<dyn FeatureStage>>,
}

impl Default for Preparation {
    fn default() -> Self {
        PrincipalComponents::default().into()
    }
}

impl From<PrincipalComponents> for Preparation {
    fn from(components: PrincipalComponents) -> Self {
        let scaling = components.scaling;
        Self { scaling, components: Some(components), ..scaling.into() }
    }
}

impl From<Scaling> for Preparation {
    fn from(scaling: Scaling) -> Self {
        let correction = Some(MutualNeighbors::default());
        Self {
            scaling: scaling.unscreened(),
            components: None,
            normalizes_genes: false,
            correction,
            stages: Vec::new(),
        }
    }
}

/// What a [`Preparation`] made of some data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The features of the samples.
    pub features: Features,
    /// The way from new samples to the same features.
    pub transform: Transform,
}

impl Preparation {
    /// Sets how batches are brought together, and new samples to the fitted ones. With `None`
    /// batches are ignored, except by a [`stage`](Self::stage) that takes this one's place.
    pub fn correction(mut self, correction: impl Into<Option<MutualNeighbors>>) -> Self {
        self.correction = correction.into();
        self
    }

    /// Adds a stage at the end.
    pub fn stage(mut self, stage: impl FeatureStage + 'static) -> Self {
        self.stages.push(Arc::new(stage));
        self
    }

    /// Prepares the data. What it leaves out or fills in goes to the notices of `cx`.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a value is infinite, there are fewer than two distinct
    /// samples, the features would not fit in memory, a stage fails, or the observer cancels.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>, cx: &Context) -> Result<Prepared> {
        let logged = self.read(data.into(), &|_| false, cx)?;
        self.reduce(&logged, &|_| false, cx)
    }

    /// The same steps for columns that are coordinates already.
    pub(crate) fn for_embedding(&self) -> Self {
        let components = PrincipalComponents::of_embedding();
        let scaling =
            Scaling { min_genes: self.scaling.min_genes.map(|_| 0), ..components.scaling };
        Self { scaling, components: Some(components), ..self.clone() }
    }

    /// The first half of a fit: the data screened and on log scale. `labelled` samples are kept.
    pub(crate) fn read<'a>(
        &self,
        data: Data<'a>,
        labelled: &(dyn Fn(usize) -> bool + Sync),
        cx: &Context,
    ) -> Result<Logged<'a>> {
        self.components.iter().try_for_each(PrincipalComponents::check)?;
        self.correction.iter().try_for_each(MutualNeighbors::check)?;
        cx.begin(Stage::Preprocess)?;
        Logged::fit(data, self.scaling, labelled, cx)
    }

    /// The second half. The reduction is fitted once more if it shows outliers.
    pub(crate) fn reduce(
        &self,
        logged: &Logged<'_>,
        labelled: &(dyn Fn(usize) -> bool + Sync),
        cx: &Context,
    ) -> Result<Prepared> {
        let mut distinct = Distinct::of(logged, cx);
        check_enough("distinct samples", distinct.shuffled.len(), 2)?;
        let (mut features, mut reduction) = self.attempt(logged, &distinct, cx)?;
        if self.scaling.min_genes.is_none() {
            let far = outliers(&features, &distinct.shuffled);
            let removed = distinct.remove(&far, labelled);
            if removed > 0 {
                cx.notify(Notice::Outliers(removed));
                drop(features);
                (features, reduction) = self.attempt(logged, &distinct, cx)?;
            }
        }
        let mut transform = Transform::new(logged, self.scaling, reduction, features.profile_width);
        if let Some(correction) = self.correction {
            let order = features.rows_of(&distinct.shuffled);
            transform.reference = Some(correction.fit(&mut features, &order, cx)?);
        }
        for stage in &self.stages {
            let fitted = stage.fit(&features, cx)?.unwrap_or_else(|| Arc::clone(stage));
            features = features.with_values(fitted.transform(&features, cx)?.as_ref())?;
            transform.stages.push(fitted);
        }
        Ok(Prepared { features, transform })
    }

    /// A way back to the genes of some samples, unless the columns are few or are no genes, or a
    /// caller's stage would be undone by it.
    pub(crate) fn own_components<'a>(
        &self,
        logged: &'a Logged<'a>,
        features: &'a Features,
    ) -> Option<OwnComponents<'a>> {
        let has_genes = self.components?.genes.is_some() && logged.data.ncols() > PANEL_GENES;
        (has_genes && self.stages.is_empty()).then_some(OwnComponents {
            logged,
            features,
            corrected: self.correction.is_some(),
        })
    }

    fn attempt(
        &self,
        logged: &Logged<'_>,
        distinct: &Distinct,
        cx: &Context,
    ) -> Result<(Features, Reduction)> {
        let batches = self.correction.and(logged.data.batches()).filter(|all| all.count() > 1);
        let places = Places::new(&distinct.originals, Some(&logged.data));
        let fitted = fitted_samples(logged, &distinct.shuffled, FIT_SAMPLES);
        let samples = Samples { fitted: &fitted, mapped: &places.samples, batches };
        let (reduction, columns) = match self.components {
            Some(settings) => Reduction::to_components(logged, samples, settings, cx)?,
            None => Reduction::to_genes(logged, samples, self.normalizes_genes, cx)?,
        };
        let supported = (columns.ncols() / SAMPLES_PER_COMPONENT).clamp(2, PROFILE_COMPONENTS);
        Ok((Features::of(columns, places, self.components.map(|_| supported)), reduction))
    }
}
