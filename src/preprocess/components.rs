//! Principal components of the most variable genes.

use rayon::prelude::*;

use super::features::RowMap;
use super::genes::Selection;
use super::{Features, Preprocessor, Scale, Scaled, Scaling};
use crate::Result;
use crate::context::{Context, Stage};
use crate::error::{check_at_least, check_count};
use crate::linalg::pieces;
use crate::linalg::principal::{Axes, MAX_AXES, RowBlock};
use crate::matrix::{MatrixRef, Row};

/// Genes and axes are fitted on this many samples at most. More hardly move them.
const FIT_SAMPLES: usize = 20_000;
/// The tasks among which the fitted samples are shared.
const BLOCKS: usize = 8;

/// Log scale, the most variable genes, then principal components.
///
/// Of the 3,000 genes of highest variance, each is divided by the fourth root of its standard
/// deviation. Each sample is centred and scaled to unit length, so that distances follow
/// correlations, and is given its scores on the first 50 principal axes. With 100 genes or fewer
/// the data are a panel or an embedding, and only the axes are found.
///
/// Genes and axes are fitted on at most 20,000 samples, and do not depend on the seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrincipalComponents {
    scaling: Scaling,
    genes: Option<usize>,
    components: usize,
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

    /// Sets the number of components, from 1 to 64. It shrinks to the rank of the data.
    #[must_use]
    pub fn components(mut self, components: usize) -> Self {
        self.components = components;
        self
    }

    fn fit(
        &self,
        data: MatrixRef<'_>,
        scaled: &Scaled,
        samples: &[usize],
        cx: &Context,
    ) -> Result<Components> {
        let samples = &samples[..samples.len().min(FIT_SAMPLES)];
        let selection = Selection::fit(data, scaled, samples, self.genes);
        let encode = |part: std::ops::Range<usize>| {
            let mut block = RowBlock::with_capacity(part.len() * selection.usual_entries());
            let mut row = Row::default();
            for &sample in &samples[part] {
                scaled.scaler.read_row(data, sample, &mut row);
                selection.encode(&mut row);
                block.push(&row.columns, &row.values);
            }
            block
        };
        let block_size = samples.len().div_ceil(BLOCKS).max(samples.len().div_ceil(2).min(512));
        let blocks: Vec<RowBlock> = pieces(samples.len(), block_size).map(encode).collect();
        let progress = |done, total| cx.progress(Stage::Preprocess, done, total);
        let (genes, zero_sum) = (selection.len(), selection.normalizes);
        let axes = Axes::fit(&blocks, genes, self.components, zero_sum, progress)?;
        Ok(Components { selection, axes })
    }
}

impl Preprocessor for PrincipalComponents {
    fn apply(&self, data: MatrixRef<'_>, cx: &Context) -> Result<Features> {
        check_count("the number of components", self.components, MAX_AXES)?;
        if let Some(genes) = self.genes {
            check_at_least("the number of genes", genes, 3)?;
        }
        Features::fit(data, self.scaling, cx, |scaled, samples| self.fit(data, scaled, samples, cx))
    }
}

#[derive(Debug)]
struct Components {
    selection: Selection,
    axes: Axes,
}

impl RowMap for Components {
    fn width(&self) -> usize {
        self.axes.count().max(1)
    }

    fn gives_components(&self) -> bool {
        true
    }

    fn gene_mean(&self, gene: usize) -> f64 {
        self.selection.means[gene]
    }

    fn map(&self, row: &mut Row, out: &mut [f64]) {
        self.selection.encode(row);
        self.axes.score(&row.columns, &row.values, out);
    }
}
