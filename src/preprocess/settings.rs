//! What a caller can say about the values, the genes and the components.

use super::scale::Scale;
use crate::Result;
use crate::error::{check_at_least, check_count};

/// Each 64 components cost a pass over the data, and no atlas needs more than this.
const MOST_COMPONENTS: usize = 1024;
/// Components beyond one for each class cost more time than they are worth past this many.
const SPARE_COMPONENTS: usize = 200;

/// Which scale the data are on, and which samples are too empty to keep. By default both are
/// detected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scaling {
    pub(super) scale: Option<Scale>,
    pub(super) min_genes: Option<usize>,
}

impl Scaling {
    /// Takes the data to be on this scale.
    #[must_use]
    pub fn scale(mut self, scale: Scale) -> Self {
        self.scale = Some(scale);
        self
    }

    /// Leaves out the samples with fewer genes detected, in place of the tests for empty droplets
    /// and far outliers. With 0, only samples that hold nothing are left out.
    #[must_use]
    pub fn min_genes(mut self, min_genes: usize) -> Self {
        self.min_genes = Some(min_genes);
        self
    }

    /// These settings, with those of `other` where they leave a choice open.
    pub(crate) fn or(self, other: Self) -> Self {
        Self { scale: self.scale.or(other.scale), min_genes: self.min_genes.or(other.min_genes) }
    }

    /// The same, but with no sample left out that the caller did not ask to have left out.
    pub(crate) fn unscreened(self) -> Self {
        self.min_genes(self.min_genes.unwrap_or(0))
    }
}

/// Log scale, the most variable genes, then principal components.
///
/// Of the 3,000 genes of highest variance, each is divided by the fourth root of its standard
/// deviation. Each sample is centred and scaled to unit length, so that distances follow
/// correlations, and is given its scores on the first 50 principal axes. With 100 genes or fewer
/// the data are a panel or an embedding, and only the axes are found.
///
/// Genes and axes are fitted on 12,000 samples and, of counts, the most unusual ones. They do not depend on the seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "pca", alias = "hvg")]
pub struct PrincipalComponents {
    pub(super) scaling: Scaling,
    /// `None` where the columns are coordinates.
    pub(super) genes: Option<usize>,
    pub(super) components: usize,
}

impl Default for PrincipalComponents {
    fn default() -> Self {
        Self { scaling: Scaling::default(), genes: Some(3000), components: 50 }
    }
}

impl PrincipalComponents {
    /// For columns that are coordinates already, however many: they are only centred and rotated.
    pub fn of_embedding() -> Self {
        let scaling = Scaling::default().scale(Scale::Transformed);
        Self { scaling, genes: None, ..Self::default() }
    }

    /// For distances among all genes on log scale: they are only centred and rotated.
    pub(crate) fn of_all_genes() -> Self {
        Self { scaling: Scaling::default().unscreened(), genes: None, components: 120 }
    }

    /// Sets how the data reach log scale.
    #[must_use]
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.scaling = scaling;
        self
    }

    /// Sets the number of genes to keep, at least 3.
    #[must_use]
    pub fn genes(mut self, genes: usize) -> Self {
        self.genes = Some(genes);
        self
    }

    /// Sets the number of components, from 1 to 1,024. It shrinks to the rank of the data.
    #[must_use]
    pub fn components(mut self, components: usize) -> Self {
        self.components = components;
        self
    }

    /// With more components if need be: the means of C classes span C − 1 dimensions, and those
    /// of rare classes come after many that are noise.
    pub(crate) fn enough_for(self, classes: usize) -> Self {
        self.components(
            self.components.max((2 * classes).min(classes + SPARE_COMPONENTS).min(MOST_COMPONENTS)),
        )
    }

    pub(super) fn check(&self) -> Result<()> {
        check_count("the number of components", self.components, MOST_COMPONENTS)?;
        self.genes.map_or(Ok(()), |genes| check_at_least("the number of genes", genes, 3))
    }
}
