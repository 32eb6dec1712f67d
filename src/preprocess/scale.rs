//! Finding what scale the data are on, and bringing them to log scale a row at a time.

use std::f64::consts::LOG2_E;
use std::fmt;

use rayon::prelude::*;

use super::droplets::droplet_depth;
use super::survey::{SampleFacts, Survey, is_blank, refuse_infinity};
use crate::context::{Context, Notice};
use crate::error::{check_enough, check_memory, check_shape};
use crate::linalg::simd::{ln, sum_pairs, vectorised};
use crate::linalg::{pieces, quantile, unit_factor};
use crate::matrix::{MatrixRef, Row};
use crate::{Error, Result};

/// With fewer columns than this the data are coordinates: a row's total is no depth, and a row of
/// zeros is an ordinary point.
pub(super) const FEWEST_GENES: usize = 10;
/// With this many genes or fewer the data are a chosen panel or an embedding, not a transcriptome.
pub(crate) const PANEL_GENES: usize = 100;

/// What the numbers in a matrix are, and so how they reach log scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scale {
    /// Counts or TPM. Each sample is scaled to the median total, then x becomes ln(1 + x).
    ///
    /// Detected in non-negative data of at least ten genes that are whole numbers with some
    /// zeros, or are over a tenth zeros and reach above 50.
    Counts,
    /// Microarray intensities. x becomes log₂(x/floor), and 0 below the floor, which is 1, or 20
    /// where some values are negative.
    ///
    /// Detected in any other data of over 100 genes whose upper quartile is above 25, unless they
    /// are centred, with over 45% below zero.
    Intensities,
    /// Anything else, such as logs, z-scores or principal components. It is left as it is.
    Transformed,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Counts => "counts",
            Self::Intensities => "intensities",
            Self::Transformed => "already transformed",
        })
    }
}

/// The first step of every method: which scale the data are on, and which samples are empty.
/// By default both are detected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scaling {
    scale: Option<Scale>,
    min_genes: Option<usize>,
}

impl Scaling {
    /// Takes the data to be on this scale.
    #[must_use]
    pub fn scale(mut self, scale: Scale) -> Self {
        self.scale = Some(scale);
        self
    }

    /// Leaves unassigned the samples with fewer genes detected, in place of the automatic test for
    /// empty droplets. With 0, only samples that hold nothing are left out.
    #[must_use]
    pub fn min_genes(mut self, min_genes: usize) -> Self {
        self.min_genes = Some(min_genes);
        self
    }

    /// Reads the data once, refusing infinity, and gives notice of empty samples and missing values.
    pub(crate) fn fit(&self, data: MatrixRef<'_>, cx: &Context) -> Result<Scaled> {
        check_enough("samples", data.nrows(), 1)?;
        check_enough("genes", data.ncols(), 1)?;
        let numbers = 8.0 * (data.nrows() as f64 + data.ncols() as f64);
        check_memory("a survey of the data", numbers, "check the shape of the matrix")?;
        let survey = Survey::of(data)?;
        let scale = self.scale.unwrap_or_else(|| detect(&survey));
        if scale == Scale::Counts && survey.values.negative > 0 {
            refuse_negative(data)?;
        }
        let filter = SampleFilter {
            allows_blank: data.ncols() < FEWEST_GENES && scale != Scale::Counts,
            min_genes: self.min_genes.unwrap_or(0),
            min_total: (self.min_genes.is_none() && scale == Scale::Counts)
                .then(|| droplet_depth(&survey.samples))
                .flatten(),
        };
        let samples = filter.apply(&survey.samples, cx);
        let transform = match scale {
            Scale::Counts => {
                let mut totals: Vec<f64> =
                    samples.iter().map(|&i| survey.samples[i].total).collect();
                totals.retain(|&total| total > 0.0);
                Transform::Counts { depth: quantile(&mut totals, 0.5) }
            }
            Scale::Intensities => Transform::Intensities {
                floor: if survey.values.negative > 0 { 20.0 } else { 1.0 },
            },
            Scale::Transformed => {
                // Only a scale at which squares would leave the range of `f32` is changed.
                let factor = unit_factor(survey.values.magnitude);
                Transform::Linear {
                    factor: if (1e-12..1e12).contains(&factor) { 1.0 } else { factor },
                }
            }
        };
        let genes: Vec<usize> = (0..data.ncols()).filter(|&gene| survey.varies[gene]).collect();
        let mut scaler = Scaler {
            transform,
            filter,
            varies: survey.varies,
            drops_genes: true,
            fill: Vec::new(),
        };
        let mut row = Row::default();
        samples.iter().take(1).for_each(|&sample| data.read_row(sample, &mut row));
        scaler.drops_genes = row.iter().any(|(gene, _)| !scaler.varies[gene]);
        if survey.values.missing > 0 {
            cx.notify(Notice::MissingValues(survey.values.missing));
            scaler.fill = scaler.gene_means(data, &samples);
        }
        let fingerprints = survey.samples.iter().map(|sample| sample.fingerprint).collect();
        Ok(Scaled { scaler, samples, genes, fingerprints })
    }
}

fn detect(survey: &Survey) -> Scale {
    let genes = survey.varies.iter().filter(|&&varies| varies).count();
    let used = || survey.samples.iter().filter(|sample| !sample.blank);
    let values = survey.values;
    let entries = used().count() * genes;
    let zeros = entries
        .saturating_sub(used().map(|sample| sample.detected).sum::<usize>() + values.missing);
    let whole = values.fractional == 0 && zeros > 0;
    let sparse = 10 * zeros > entries && values.magnitude > 50.0;
    let centered = 20 * values.negative > 9 * entries;
    if genes >= FEWEST_GENES && values.negative == 0 && (whole || sparse) {
        Scale::Counts
    } else if genes > PANEL_GENES && 4 * values.bright > entries && !centered {
        Scale::Intensities
    } else {
        Scale::Transformed
    }
}

fn refuse_negative(data: MatrixRef<'_>) -> Result<()> {
    let mut entries = Row::default();
    for row in 0..data.nrows() {
        data.read_row(row, &mut entries);
        if let Some((column, value)) = entries.iter().find(|entry| entry.1 < 0.0) {
            return Err(Error::Entry {
                what: "the count matrix",
                row,
                column,
                value,
                allowed: "at least 0",
            });
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug)]
struct SampleFilter {
    allows_blank: bool,
    min_genes: usize,
    min_total: Option<f64>,
}

impl SampleFilter {
    fn keeps(&self, blank: bool, detected: usize, total: f64) -> bool {
        (self.allows_blank || !blank)
            && detected >= self.min_genes
            && self.min_total.is_none_or(|min| total >= min)
    }

    fn apply(&self, samples: &[SampleFacts], cx: &Context) -> Vec<usize> {
        let keeps = |sample: &SampleFacts| self.keeps(sample.blank, sample.detected, sample.total);
        let kept: Vec<usize> = (0..samples.len()).filter(|&i| keeps(&samples[i])).collect();
        let blank = samples.iter().filter(|sample| sample.blank && !keeps(sample)).count();
        if blank > 0 {
            cx.notify(Notice::EmptySamples(blank));
        }
        if kept.len() + blank < samples.len() {
            let min_genes =
                kept.iter().map(|&i| samples[i].detected).min().unwrap_or(self.min_genes);
            cx.notify(Notice::EmptyDroplets {
                samples: samples.len() - kept.len() - blank,
                min_genes,
            });
        }
        kept
    }
}

/// Every transform takes zero to zero, so sparse rows stay sparse.
#[derive(Clone, Copy, Debug)]
enum Transform {
    Counts { depth: f64 },
    Intensities { floor: f64 },
    Linear { factor: f64 },
}

/// What [`Scaling`] found in a matrix.
#[derive(Debug)]
pub(crate) struct Scaled {
    pub(crate) scaler: Scaler,
    /// The samples that are not empty, in input order.
    pub(crate) samples: Vec<usize>,
    /// The genes that are not constant, in input order.
    pub(crate) genes: Vec<usize>,
    /// A hash of each input row's values.
    pub(crate) fingerprints: Vec<u64>,
}

/// A fitted [`Scaling`], which serves the fitted samples and new ones alike.
#[derive(Clone, Debug)]
pub(crate) struct Scaler {
    transform: Transform,
    filter: SampleFilter,
    varies: Vec<bool>,
    /// Whether the fitted samples hold entries of constant genes.
    drops_genes: bool,
    /// Each gene's mean on the log scale, if the fitted samples had missing values.
    fill: Vec<f64>,
}

impl Scaler {
    pub(crate) fn scale(&self) -> Scale {
        match self.transform {
            Transform::Counts { .. } => Scale::Counts,
            Transform::Intensities { .. } => Scale::Intensities,
            Transform::Linear { .. } => Scale::Transformed,
        }
    }

    pub(crate) fn gene_count(&self) -> usize {
        self.varies.len()
    }

    /// Reads a fitted sample on the log scale, without constant genes or missing values.
    pub(crate) fn read_row(&self, data: MatrixRef<'_>, sample: usize, row: &mut Row) {
        data.read_row(sample, row);
        if self.drops_genes {
            row.retain(|gene, _| self.varies[gene]);
        }
        self.transform(row);
        if !self.fill.is_empty() {
            fill_missing(row, |gene| self.fill[gene]);
        }
    }

    /// As [`read_row`](Self::read_row) for a sample of new data, whose missing values become
    /// `mean(gene)`. It checks the sample, and returns whether it holds enough to be labelled.
    pub(crate) fn read_new_row(
        &self,
        data: MatrixRef<'_>,
        sample: usize,
        row: &mut Row,
        mean: impl Fn(usize) -> f64,
    ) -> Result<bool> {
        check_shape("genes, as in the fitted data", self.varies.len(), data.ncols())?;
        data.read_row(sample, row);
        refuse_infinity(sample, row)?;
        if self.scale() == Scale::Counts && row.values.iter().any(|&value| value < 0.0) {
            refuse_negative(data)?;
        }
        let blank = is_blank(row);
        row.retain(|gene, _| self.varies[gene]);
        let present = || row.values.iter().filter(|value| !value.is_nan());
        let kept = self.filter.keeps(blank, present().count(), present().sum());
        self.transform(row);
        fill_missing(row, mean);
        Ok(kept)
    }

    /// Missing values stay NaN.
    fn transform(&self, row: &mut Row) {
        #[inline(always)]
        fn apply(values: &mut [f64], f: impl Fn(f64) -> f64) {
            values.iter_mut().for_each(|x| *x = if x.is_nan() { *x } else { f(*x) });
        }
        let values = &mut row.values[..];
        vectorised!(match self.transform {
            Transform::Counts { depth } => {
                let factor =
                    depth / sum_pairs(values, values, |x, _| if x.is_nan() { 0.0 } else { x });
                apply(
                    values,
                    #[inline(always)]
                    |x| ln(1.0 + factor * x),
                );
            }
            Transform::Intensities { floor } => {
                apply(
                    values,
                    #[inline(always)]
                    |x| LOG2_E * ln(x.max(floor) / floor),
                );
            }
            Transform::Linear { factor } => apply(values, |x| factor * x),
        });
    }

    fn gene_means(&self, data: MatrixRef<'_>, samples: &[usize]) -> Vec<f64> {
        let parts: Vec<Vec<(f64, usize)>> =
            pieces(samples.len(), samples.len().div_ceil(16).max(1))
                .map(|part| {
                    let (mut genes, mut row) = (vec![(0.0, 0); data.ncols()], Row::default());
                    for &sample in &samples[part] {
                        self.read_row(data, sample, &mut row);
                        for (gene, value) in row.iter() {
                            let (sum, missing) = &mut genes[gene];
                            if value.is_nan() { *missing += 1 } else { *sum += value }
                        }
                    }
                    genes
                })
                .collect();
        let mean = |gene: usize| {
            let missing: usize = parts.iter().map(|part| part[gene].1).sum();
            parts.iter().map(|part| part[gene].0).sum::<f64>()
                / (samples.len() - missing).max(1) as f64
        };
        (0..data.ncols()).map(mean).collect()
    }
}

fn fill_missing(row: &mut Row, mean: impl Fn(usize) -> f64) {
    for (&gene, value) in row.columns.iter().zip(&mut row.values) {
        if value.is_nan() {
            *value = mean(gene as usize);
        }
    }
}
