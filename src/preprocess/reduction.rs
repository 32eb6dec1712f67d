//! From rows on log scale to dense features: the chosen genes, or their principal components.

use faer::Mat;
use rayon::prelude::*;

use super::axes::{Axes, RowBlock};
use super::batches::Batches;
use super::genes::{Selection, discount_batches, gene_moments};
use super::logged::Logged;
use super::settings::PrincipalComponents;
use crate::context::Stage;
use crate::error::check_memory;
use crate::linalg::{columns_mut, pieces};
use crate::matrix::{Groups, Row};
use crate::{Context, Result};

/// Genes and axes are fitted on this many samples at most. More hardly move them.
const FIT_SAMPLES: usize = 20_000;
/// The tasks among which the fitted samples are shared.
const BLOCKS: usize = 8;
/// The samples that are mapped between two reports of progress.
const PIECE: usize = 256;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Reduction {
    /// Each gene's mean on the log scale.
    pub(super) means: Vec<f64>,
    pub(super) selection: Selection,
    /// `None` where the chosen genes are the features.
    pub(super) axes: Option<Axes>,
}

impl Reduction {
    /// Fits to `samples`, of which any leading part must be a random sample. Genes and axes are
    /// chosen by the variance within `batches`.
    pub(super) fn fit(
        logged: &Logged<'_>,
        samples: &[usize],
        components: Option<PrincipalComponents>,
        batches: Option<&Groups>,
        cx: &Context,
    ) -> Result<Self> {
        let samples = &samples[..samples.len().min(FIT_SAMPLES)];
        let mut moments = gene_moments(logged, samples);
        let means = moments.iter().map(|gene| gene.mean).collect();
        let Some(PrincipalComponents { genes, components, .. }) = components else {
            return Ok(Self { means, selection: Selection::all(&logged.used), axes: None });
        };
        let batches = batches.map(|batches| Batches::of(batches, samples));
        let batches = batches.filter(|all| discount_batches(&mut moments, logged, samples, all));
        let selection = Selection::fit(logged, &moments, samples[0], genes);
        let encode = |part: std::ops::Range<usize>| {
            let mut block = RowBlock::with_capacity(part.len() * selection.usual_entries());
            let mut row = Row::default();
            for &sample in &samples[part] {
                logged.read_row(sample, &mut row);
                selection.encode(&mut row);
                block.push(&row.columns, &row.values);
            }
            block
        };
        let block_size = samples.len().div_ceil(BLOCKS).max(samples.len().div_ceil(2).min(512));
        let blocks: Vec<RowBlock> = pieces(samples.len(), block_size).map(encode).collect();
        let progress = |done, total| cx.progress(Stage::Preprocess, done, total);
        let (genes, zero_sum) = (selection.genes.len(), selection.normalizes);
        let axes = Axes::fit(&blocks, genes, components, zero_sum, batches.as_ref(), progress)?;
        Ok(Self { means, selection, axes: Some(axes) })
    }

    /// The features of `samples`, as columns.
    pub(super) fn map(
        &self,
        logged: &Logged<'_>,
        samples: &[usize],
        cx: &Context,
    ) -> Result<Mat<f64>> {
        let width = self.axes.as_ref().map_or(self.selection.genes.len(), Axes::count).max(1);
        let advice = "the default method keeps 50 numbers for each sample";
        check_memory("the dense features", samples.len() as f64 * width as f64, advice)?;
        let scorer = self.axes.as_ref().map(Axes::scorer);
        let mut columns = Mat::zeros(width, samples.len());
        let piece = PIECE.min(samples.len().div_ceil(8)).max(1);
        let tally = cx.tally(Stage::Preprocess, samples.len().div_ceil(piece));
        columns_mut(&mut columns).zip(samples).chunks(piece).try_for_each_init(
            Row::default,
            |row, part| {
                for (out, &sample) in part {
                    logged.read_row(sample, row);
                    self.selection.encode(row);
                    match &scorer {
                        Some(scorer) => scorer.score(&row.columns, &row.values, out),
                        None => row.iter().for_each(|(place, value)| out[place] = value),
                    }
                }
                tally.count()
            },
        )?;
        Ok(columns)
    }
}
