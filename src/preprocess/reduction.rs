//! From rows on log scale to dense features: the chosen genes, or their principal components.

use std::collections::HashMap;

use faer::Mat;
use rayon::prelude::*;

use super::axes::{Axes, Entries, RowBlock};
use super::batches::Batches;
use super::genes::{Selection, discount_batches, gene_moments};
use super::logged::Logged;
use super::settings::PrincipalComponents;
use crate::context::Stage;
use crate::error::check_memory;
use crate::linalg::{columns_mut, pieces};
use crate::matrix::{Groups, Row};
use crate::{Context, Result};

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

/// The samples of a fit.
#[derive(Clone, Copy)]
pub(super) struct Samples<'a> {
    /// Those that choose the genes and the axes, by their variance within `batches`.
    pub(super) fitted: &'a [usize],
    /// Those whose features are wanted.
    pub(super) mapped: &'a [usize],
    pub(super) batches: Option<&'a Groups>,
}

impl Reduction {
    /// Keeps every gene. Also gives the features of the mapped samples, as columns.
    pub(super) fn to_genes(
        logged: &Logged<'_>,
        samples: Samples<'_>,
        normalizes: bool,
        cx: &Context,
    ) -> Result<(Self, Mat<f64>)> {
        let means = gene_moments(logged, samples.fitted).iter().map(|gene| gene.mean).collect();
        let mut reduction = Self { means, selection: Selection::all(&logged.used), axes: None };
        if normalizes {
            reduction.selection.normalize(logged, samples.fitted);
        }
        reduction.map(logged, samples.mapped, cx).map(|columns| (reduction, columns))
    }

    /// Chooses genes and fits axes. Also gives the features of the mapped samples, as columns.
    pub(super) fn to_components(
        logged: &Logged<'_>,
        Samples { fitted: samples, mapped, batches }: Samples<'_>,
        PrincipalComponents { genes, components, .. }: PrincipalComponents,
        cx: &Context,
    ) -> Result<(Self, Mat<f64>)> {
        let mut moments = gene_moments(logged, samples);
        let means = moments.iter().map(|gene| gene.mean).collect();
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
        let reduction = Self { means, selection, axes: Some(axes) };
        let encoded = samples.iter().copied().zip(blocks.iter().flat_map(RowBlock::rows)).collect();
        reduction.map_encoded(logged, mapped, &encoded, cx).map(|columns| (reduction, columns))
    }

    /// The features of `samples`, as columns.
    pub(super) fn map(
        &self,
        logged: &Logged<'_>,
        samples: &[usize],
        cx: &Context,
    ) -> Result<Mat<f64>> {
        self.map_encoded(logged, samples, &HashMap::new(), cx)
    }

    /// The same, where some samples need not be read again.
    fn map_encoded(
        &self,
        logged: &Logged<'_>,
        samples: &[usize],
        encoded: &HashMap<usize, Entries<'_>>,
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
                    if let Some((scorer, entries)) = scorer.as_ref().zip(encoded.get(&sample)) {
                        scorer.score(entries.iter(), out);
                        continue;
                    }
                    logged.read_row(sample, row);
                    self.selection.encode(row);
                    match &scorer {
                        Some(scorer) => {
                            scorer.score(row.iter().map(|(place, x)| (place, x as f32)), out)
                        }
                        None => row.iter().for_each(|(place, value)| out[place] = value),
                    }
                }
                tally.count()
            },
        )?;
        Ok(columns)
    }
}
