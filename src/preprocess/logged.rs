//! The data as every later step reads them: screened, on log scale, and with no value missing.

use rayon::prelude::*;

use super::scale::{FEWEST_GENES, LogScale, Scale};
use super::screen::{Labelled, screen};
use super::settings::Scaling;
use super::shape::{self, Shape};
use super::survey::{SampleFacts, Survey, refuse, unsteady_genes};
use crate::data::Data;
use crate::error::{check_enough, check_memory};
use crate::linalg::{pieces, quantile};
use crate::matrix::Row;
use crate::{Context, Notice, Result};

/// A view of data on log scale, a row at a time.
#[derive(Clone, Debug)]
pub(crate) struct Logged<'a> {
    pub(crate) data: Data<'a>,
    /// The samples that were kept, in input order.
    pub(crate) samples: Vec<usize>,
    /// Whether each gene varies and was measured throughout. Rows hold no others.
    pub(crate) used: Vec<bool>,
    pub(super) facts: Vec<SampleFacts>,
    /// Whether the caller's scale is another than the values suggest.
    pub(super) overruled: bool,
    /// One for each part of the data.
    scales: Vec<LogScale>,
    /// Whether the data hold entries of genes that are not used.
    drops_genes: bool,
    /// What stands in for each gene's missing values, if any are.
    fill: Vec<f64>,
    /// The entries of the fitted genes that new data lack.
    absent: Row,
}

impl<'a> Logged<'a> {
    /// Finds the scale, the samples and the genes, and gives notice of what is left out or filled.
    pub(crate) fn fit(
        data: Data<'a>,
        scaling: Scaling,
        labelled: Labelled<'_>,
        cx: &Context,
    ) -> Result<Self> {
        check_enough("samples", data.nrows(), 1)?;
        check_enough("genes", data.ncols(), 1)?;
        let numbers = 8.0 * (data.nrows() as f64 + data.ncols() as f64);
        check_memory("a survey of the data", numbers, "check the shape of the matrix")?;
        let mut used = unsteady_genes(&data);
        let mut survey = Survey::of(&data, &used)?;
        let unmeasured = survey.unmeasured_genes();
        let seen = survey.seen.iter().filter(|&&seen| seen).count();
        if !unmeasured.is_empty() && seen >= unmeasured.len() + FEWEST_GENES {
            cx.notify(Notice::UnmeasuredGenes(unmeasured.len()));
            unmeasured.into_iter().for_each(|gene| used[gene] = false);
            survey = Survey::of(&data, &used)?;
        }
        let mut logged = Self::of(data, used, survey.samples, scaling, None, labelled, cx)?;
        logged.used = survey.seen;
        if logged.has_missing(cx) {
            logged.fill = logged.means_of_present();
        }
        Ok(logged)
    }

    /// New data over the fitted genes, of which those in `absent` are lacking. `means` stand in
    /// for those and for missing values.
    pub(super) fn like_fitted(
        data: Data<'a>,
        fitted: Fitted<'_>,
        absent: &[usize],
        cx: &Context,
    ) -> Result<Self> {
        let Fitted { scaling, scale, used, means } = fitted;
        let facts = Survey::of(&data, used)?.samples;
        let mut logged =
            Self::of(data, used.to_vec(), facts, scaling, Some(scale), &|_| false, cx)?;
        if logged.has_missing(cx) {
            logged.fill = means.to_vec();
        }
        logged.absent.columns = absent.iter().map(|&gene| gene as u32).collect();
        logged.absent.values = absent.iter().map(|&gene| means[gene]).collect();
        Ok(logged)
    }

    fn of(
        data: Data<'a>,
        used: Vec<bool>,
        facts: Vec<SampleFacts>,
        scaling: Scaling,
        fitted: Option<LogScale>,
        labelled: Labelled<'_>,
        cx: &Context,
    ) -> Result<Self> {
        let shape_of = |samples: &mut dyn Iterator<Item = usize>| {
            let mut samples: Vec<usize> = samples.filter(|&i| facts[i].detected > 0).collect();
            if samples.len() > shape::SAMPLES {
                samples.select_nth_unstable_by_key(shape::SAMPLES, |&i| facts[i].fingerprint);
            }
            Shape::of(&data, &samples[..samples.len().min(shape::SAMPLES)], &used)
        };
        let mut shapes: Vec<Shape> = data.parts().map(|mut part| shape_of(&mut part)).collect();
        let scale_of = |shape: &mut Shape| {
            let untold = fitted.filter(|_| !shape.is_telling()).map(LogScale::scale);
            untold.unwrap_or_else(|| shape.scale())
        };
        let detected: Vec<Scale> = shapes.iter_mut().map(scale_of).collect();
        let kinds = Vec::from_iter(detected.iter().map(|&kind| scaling.scale.unwrap_or(kind)));
        let overruled = kinds != detected;
        check_counts(&data, &facts, &kinds, scaling, cx)?;
        let samples = screen(&data, &facts, &kinds, scaling.min_genes, labelled, cx);

        // All counts go to one depth: the median sample's, in counts of its own part's unit.
        let mut scales: Vec<LogScale> =
            shapes.iter_mut().zip(kinds).map(|(shape, kind)| shape.fit(kind)).collect();
        let depth_of = |&i: &usize| match scales[data.part_of(i)] {
            LogScale::Counts { depth, pseudocount } if facts[i].total > 0.0 => {
                Some(depth? * (facts[i].total - pseudocount * facts[i].detected as f64))
            }
            _ => None,
        };
        let mut depths: Vec<f64> = samples.iter().filter_map(depth_of).collect();
        let median = (data.ncols() >= FEWEST_GENES).then(|| quantile(&mut depths, 0.5));
        for scale in &mut scales {
            if let LogScale::Counts { depth, .. } = scale {
                *depth = median;
            }
            *scale = fitted.map_or(*scale, |fitted| fitted.for_new(*scale));
        }
        let (drops_genes, fill, absent) = (used.contains(&false), Vec::new(), Row::default());
        Ok(Self { data, samples, used, facts, overruled, scales, drops_genes, fill, absent })
    }

    /// The scale of the largest part of the data.
    pub(crate) fn scale(&self) -> Scale {
        self.log_scale().scale()
    }

    pub(super) fn log_scale(&self) -> LogScale {
        let largest = self.data.parts().zip(&self.scales).max_by_key(|(part, _)| part.len());
        *largest.expect("data have a part").1
    }

    /// Fills `row` with a sample's entries that are not zero in the data.
    pub(crate) fn read_row(&self, sample: usize, row: &mut Row) {
        self.data.read_row(sample, row);
        if self.drops_genes {
            row.retain(|gene, _| self.used[gene]);
        }
        self.scales[self.data.part_of(sample)].apply(&mut row.values);
        if !self.fill.is_empty() {
            let entries = row.columns.iter().zip(&mut row.values).filter(|(_, x)| x.is_nan());
            entries.for_each(|(&gene, value)| *value = self.fill[gene as usize]);
        }
        row.columns.extend(&self.absent.columns);
        row.values.extend(&self.absent.values);
    }

    fn has_missing(&self, cx: &Context) -> bool {
        let missing = self.samples.iter().map(|&i| self.facts[i].missing).sum();
        if missing > 0 {
            cx.notify(Notice::MissingValues(missing));
        }
        missing > 0
    }

    /// Each gene's mean over the samples in which it is not missing.
    fn means_of_present(&self) -> Vec<f64> {
        let (samples, genes) = (&self.samples, self.data.ncols());
        let parts: Vec<Vec<(f64, usize)>> = pieces(samples.len(), samples.len().div_ceil(16))
            .map(|part| {
                let (mut sums, mut row) = (vec![(0.0, 0); genes], Row::default());
                for &sample in &samples[part] {
                    self.read_row(sample, &mut row);
                    for (gene, value) in row.iter() {
                        let (sum, missing) = &mut sums[gene];
                        if value.is_nan() { *missing += 1 } else { *sum += value }
                    }
                }
                sums
            })
            .collect();
        let mean = |gene: usize| {
            let missing: usize = parts.iter().map(|part| part[gene].1).sum();
            parts.iter().map(|part| part[gene].0).sum::<f64>()
                / (samples.len() - missing).max(1) as f64
        };
        (0..genes).map(mean).collect()
    }
}

/// What a fit found, for reading new data the same way.
pub(super) struct Fitted<'a> {
    pub(super) scaling: Scaling,
    pub(super) scale: LogScale,
    pub(super) used: &'a [bool],
    pub(super) means: &'a [f64],
}

/// Negative counts are refused if the caller called the data counts, and else taken for zero.
fn check_counts(
    data: &Data<'_>,
    facts: &[SampleFacts],
    scales: &[Scale],
    scaling: Scaling,
    cx: &Context,
) -> Result<()> {
    let wrong = |&i: &usize| facts[i].negative > 0 && scales[data.part_of(i)] == Scale::Counts;
    let samples: Vec<usize> = (0..facts.len()).filter(wrong).collect();
    let Some(&first) = samples.first() else { return Ok(()) };
    if scaling.scale.is_some() {
        let mut row = Row::default();
        data.read_row(first, &mut row);
        refuse(first, &row, |value| value < 0.0, "at least 0, being counts")?;
    }
    cx.notify(Notice::NegativeCounts(samples.iter().map(|&i| facts[i].negative).sum()));
    Ok(())
}
