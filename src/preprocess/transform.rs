//! The fitted way from samples to features.

use std::sync::Arc;

use faer::MatRef;

use super::correct::Reference;
use super::distinct::Distinct;
use super::features::{Features, Places};
use super::logged::{Fitted, Logged};
use super::reduction::Reduction;
use super::scale::{LogScale, Scale};
use super::settings::Scaling;
use super::stage::FeatureStage;
use crate::data::{Data, Genes};
use crate::error::check_shape;
use crate::{Context, Error, Notice, Result};

/// New data must have this share of the chosen genes. With fewer, the means that stand in for the
/// others outweigh what was measured.
const FEWEST_FOUND: f64 = 0.25;

/// What a [`Preparation`](super::Preparation) learned: the scale, the genes, the axes, and the
/// features of up to 2,500 samples, toward which new ones are corrected.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "projector")]
pub struct Transform {
    names: Option<Arc<Genes>>,
    scaling: Scaling,
    scale: LogScale,
    /// Whether each gene of the fitted data counts toward a sample's depth.
    used: Vec<bool>,
    reduction: Reduction,
    profile_width: Option<usize>,
    pub(super) reference: Option<Reference>,
    #[cfg_attr(
        feature = "serde",
        serde(
            skip_deserializing,
            skip_serializing_if = "Vec::is_empty",
            serialize_with = "refuse_stages"
        )
    )]
    pub(super) stages: Vec<Arc<dyn FeatureStage>>,
}

impl Transform {
    pub(super) fn new(
        logged: &Logged<'_>,
        scaling: Scaling,
        reduction: Reduction,
        profile_width: Option<usize>,
    ) -> Self {
        let (names, scale) = (logged.data.genes().cloned(), logged.log_scale());
        // New data have a scale of their own, unless detection has just failed on data like them.
        let scaling = Scaling { scale: scaling.scale.filter(|_| logged.overruled), ..scaling };
        Self {
            names,
            scaling,
            scale,
            used: logged.used.clone(),
            reduction,
            profile_width,
            reference: None,
            stages: Vec::new(),
        }
    }

    /// The scale that the fitted data were on.
    pub fn scale(&self) -> Scale {
        self.scale.scale()
    }

    /// The number of genes in the fitted data.
    pub fn gene_count(&self) -> usize {
        self.used.len()
    }

    /// The names of all those genes, if the data had any.
    pub fn gene_names(&self) -> Option<&Genes> {
        self.names.as_deref()
    }

    /// The genes that the features are made of, as columns of the fitted data.
    pub fn genes(&self) -> &[usize] {
        &self.reduction.selection.genes
    }

    /// The principal axes as columns, with a row for each of the [`genes`](Self::genes). There are
    /// none if those genes are the features.
    pub fn loadings(&self) -> Option<MatRef<'_, f32>> {
        self.reduction.axes.as_ref().map(|axes| axes.loadings.as_ref())
    }

    /// Sets the scale or the screening of new data. By default their scale is detected, unless the
    /// fit was given another than it would have detected, and they are screened as the fit's were.
    #[must_use]
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { scaling: scaling.or(self.scaling), ..self }
    }

    /// Leaves new samples uncorrected, so that each one's features depend on it alone.
    #[must_use]
    pub fn without_correction(self) -> Self {
        Self { reference: None, ..self }
    }

    /// The features of new samples, which may be on another scale. Where both they and the fitted
    /// data have gene names, the genes are found by name, and a lacking one is given its fitted
    /// mean. Otherwise they must be the same genes in the same order.
    ///
    /// Each batch of the new samples is [corrected](super::MutualNeighbors) toward the fitted ones,
    /// unless the preparation had no correction. A sample's features then depend on the others in
    /// its batch, but never on an earlier call.
    ///
    /// # Errors
    ///
    /// If unnamed genes differ in number, under a quarter of the chosen genes are found, a value is
    /// infinite, a stage fails, or the observer cancels.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>, cx: &Context) -> Result<Features> {
        let data = data.into();
        let positions = self.find_genes(&data)?;
        let absent: Vec<usize> =
            self.genes().iter().copied().filter(|&j| positions[j].is_none()).collect();
        self.check_found(absent.len(), &data, cx)?;
        let Self { scaling, scale, .. } = *self;
        let fitted = Fitted { scaling, scale, used: &self.used, means: &self.reduction.means };
        let logged = Logged::like_fitted(data.select_genes(&positions), fitted, &absent, cx)?;
        let mut originals = vec![None; data.nrows()];
        logged.samples.iter().for_each(|&sample| originals[sample] = Some(sample));
        let columns = self.reduction.map(&logged, &logged.samples, cx)?;
        let mut features =
            Features::of(columns, Places::new(&originals, Some(&data)), self.profile_width);
        if let Some(reference) = &self.reference {
            let order = features.rows_of(&Distinct::of(&logged, &cx.unobserved()).shuffled);
            reference.correct(&mut features, &order, cx)?;
        }
        self.stages.iter().try_fold(features, |features, stage| {
            features.with_values(stage.transform(&features, cx)?.as_ref())
        })
    }

    /// Each fitted gene's column in new data.
    fn find_genes(&self, data: &Data<'_>) -> Result<Vec<Option<usize>>> {
        match self.names.as_ref().zip(data.genes()) {
            Some((own, new)) if !(own.are_numbered() && new.are_numbered()) => {
                Ok(own.positions_in(new))
            }
            _ => {
                check_shape("genes, as in the fitted data", self.gene_count(), data.ncols())?;
                Ok((0..data.ncols()).map(Some).collect())
            }
        }
    }

    fn check_found(&self, absent: usize, data: &Data<'_>, cx: &Context) -> Result<()> {
        let wanted = self.genes().len();
        let (found, minimum) = (wanted - absent, (FEWEST_FOUND * wanted as f64).ceil() as usize);
        if found < minimum {
            let first =
                |genes: Option<&Genes>| genes.and_then(|genes| genes.symbols().first().cloned());
            let names = [self.gene_names(), data.genes().map(Arc::as_ref)];
            let examples = names.map(|genes| first(genes).unwrap_or_default());
            return Err(Error::SharedGenes { found, minimum, examples });
        }
        if absent > 0 {
            cx.notify(Notice::AbsentGenes { absent, wanted });
        }
        Ok(())
    }
}

#[cfg(feature = "serde")]
fn refuse_stages<S: serde::Serializer>(
    _: &[Arc<dyn FeatureStage>],
    _: S,
) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom("a transform that holds a caller's own stage cannot be saved"))
}
