//! Choosing genes, and reading a sample's values of them in the form that components are fitted on.

use rayon::prelude::*;

use super::batches::{Batches, DISCOUNT};
use super::logged::Logged;
use crate::linalg::simd::{dot, sum, sum_pairs, vectorised};
use crate::linalg::{pieces, quantile};
use crate::matrix::Row;

/// With this many genes or fewer the data are a chosen panel or an embedding, not a transcriptome.
pub(crate) const PANEL_GENES: usize = 100;
/// A gene is divided by its variance to this power. At 0 a few strong genes rule, and at ½ the
/// noisiest count as much as any.
const LEVELING: f64 = 0.125;
/// No platform or base of logarithms gives a sample this many times the usual contrast.
const MOST_CONTRAST: f64 = 5.0;
/// The samples whose median length is the usual one.
const LENGTH_SAMPLES: usize = 101;
/// Batches differ if the variance between them is this many times what chance would give.
const BEYOND_CHANCE: f64 = 2.0;
/// Marks a gene that was not chosen.
const UNUSED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub(super) mean: f64,
    variance: f64,
    /// The share of samples in which the gene is not zero.
    detected: f64,
}

/// Each gene's moments on the log scale, over some samples.
pub(super) fn gene_moments(logged: &Logged<'_>, samples: &[usize]) -> Vec<Moments> {
    /// Sums are taken about the first sample's value, so that a large offset costs no digits.
    #[derive(Clone, Copy, Default)]
    #[repr(align(32))]
    struct Sums {
        origin: f64,
        count: f64,
        first: f64,
        second: f64,
    }
    let data = &logged.data;
    let (mut start, mut row) = (vec![Sums::default(); data.ncols()], Row::default());
    logged.read_row(samples[0], &mut row);
    row.iter().for_each(|(gene, value)| start[gene].origin = value);
    let parts: Vec<Vec<Sums>> =
        pieces(samples.len(), samples.len().div_ceil(8).max(256.min(samples.len().div_ceil(2))))
            .map(|part| {
                let (mut genes, mut row) = (start.clone(), Row::default());
                for &sample in &samples[part] {
                    logged.read_row(sample, &mut row);
                    for (gene, value) in row.iter() {
                        let sums = &mut genes[gene];
                        let shifted = value - sums.origin;
                        sums.count += 1.0;
                        sums.first += shifted;
                        sums.second += shifted * shifted;
                    }
                }
                genes
            })
            .collect();
    let n = samples.len() as f64;
    let moments = |gene: usize| {
        let total = |of: fn(&Sums) -> f64| parts.iter().map(|part| of(&part[gene])).sum::<f64>();
        let (origin, count) = (start[gene].origin, total(|sums| sums.count));
        let first = (total(|sums| sums.first) - (n - count) * origin) / n;
        let second = (total(|sums| sums.second) + (n - count) * origin * origin) / n;
        Moments { mean: origin + first, variance: second - first * first, detected: count / n }
    };
    (0..data.ncols()).map(moments).collect()
}

/// Takes most of the variance between the batches off each gene's `moments` over `samples`, and
/// says whether it did. It does not if the batches differ by little more than chance.
pub(super) fn discount_batches(
    moments: &mut [Moments],
    logged: &Logged<'_>,
    samples: &[usize],
    Batches(batches): &Batches,
) -> bool {
    let between = |batches: &[Vec<usize>]| {
        let (mut squares, mut sums) = (vec![0.0; moments.len()], vec![0.0; moments.len()]);
        let mut row = Row::default();
        for members in batches {
            for &position in members {
                logged.read_row(samples[position], &mut row);
                row.iter().for_each(|(gene, value)| sums[gene] += value);
            }
            let size = members.len() as f64;
            for ((square, sum), gene) in squares.iter_mut().zip(&mut sums).zip(&*moments) {
                *square += size * (std::mem::take(sum) / size - gene.mean).powi(2);
            }
        }
        squares
    };
    let parts: Vec<Vec<f64>> = batches.par_chunks(batches.len().div_ceil(8)).map(between).collect();
    let of_gene = |gene| parts.iter().map(|part| part[gene]).sum::<f64>() / samples.len() as f64;
    let between: Vec<f64> = (0..moments.len()).map(of_gene).collect();
    let total: f64 = moments.iter().map(|gene| gene.variance).sum();
    let by_chance = total * (batches.len() - 1) as f64 / samples.len() as f64;
    let differ = batches.len() > 1 && sum(&between) > BEYOND_CHANCE * by_chance;
    for (gene, between) in moments.iter_mut().zip(between).filter(|_| differ) {
        gene.variance -= DISCOUNT * between.min(gene.variance);
    }
    differ
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Choice {
    /// The gene's place among the chosen.
    place: u32,
    weight: f32,
}

/// The chosen genes, and how a sample's values of them are normalised.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Selection {
    /// The chosen genes, in order.
    pub(super) genes: Vec<usize>,
    /// One for each gene of the input.
    choices: Vec<Choice>,
    /// The mean number of chosen genes that a sample has.
    detected: f64,
    /// Whether each sample is centred and scaled to unit length.
    pub(super) normalizes: bool,
    /// For data with few zeros, a point among the samples. Measured from it, values keep their
    /// digits in single precision however large their offset.
    origin: Option<Vec<f64>>,
    /// The most that a sample is divided by.
    longest: Option<f64>,
}

impl Selection {
    fn new(genes: Vec<usize>, gene_count: usize, weight: impl Fn(usize) -> f64) -> Self {
        let mut choices = vec![Choice { place: UNUSED, weight: 0.0 }; gene_count];
        for (&gene, place) in genes.iter().zip(0..) {
            choices[gene] = Choice { place, weight: weight(gene) as f32 };
        }
        Self {
            detected: genes.len() as f64,
            genes,
            choices,
            normalizes: false,
            origin: None,
            longest: None,
        }
    }

    /// Keeps every gene that is `used`, as it is.
    pub(super) fn all(used: &[bool]) -> Self {
        Self::new((0..used.len()).filter(|&gene| used[gene]).collect(), used.len(), |_| 1.0)
    }

    /// Centres each sample and scales it to unit length, unless the genes are a panel. One that is
    /// far longer than most stays long, so that it can be seen for an outlier. Any leading part of
    /// `samples` must be a random sample.
    pub(super) fn normalize(&mut self, logged: &Logged<'_>, samples: &[usize]) {
        if self.genes.len() <= PANEL_GENES {
            return;
        }
        let mut row = Row::default();
        let length = |&sample: &usize| {
            logged.read_row(sample, &mut row);
            self.encode(&mut row);
            centered_squares(&row.values, self.genes.len() as f64).sqrt()
        };
        let mut lengths: Vec<f64> = samples.iter().take(LENGTH_SAMPLES).map(length).collect();
        self.longest = Some(MOST_CONTRAST * quantile(&mut lengths, 0.5)).filter(|&most| most > 0.0);
        (self.normalizes, self.origin) = (true, Some(vec![0.0; self.genes.len()]));
    }

    /// Keeps the `limit` genes of highest variance. With no limit the columns are coordinates.
    /// `anchor` is one of the samples.
    pub(super) fn fit(
        logged: &Logged<'_>,
        moments: &[Moments],
        anchor: usize,
        limit: Option<usize>,
    ) -> Self {
        let mut genes: Vec<usize> = (0..moments.len()).filter(|&gene| logged.used[gene]).collect();
        let limit = limit.filter(|_| genes.len() > PANEL_GENES);
        genes.retain(|&gene| moments[gene].variance > 0.0);
        if let Some(limit) = limit.filter(|&limit| limit < genes.len()) {
            genes.select_nth_unstable_by(limit, |&a, &b| {
                moments[b].variance.total_cmp(&moments[a].variance).then(a.cmp(&b))
            });
            genes.truncate(limit);
            genes.sort_unstable();
        }
        let power = if limit.is_some() { -LEVELING } else { 0.0 };
        let mut selection = Self {
            detected: genes.iter().map(|&gene| moments[gene].detected).sum(),
            normalizes: limit.is_some(),
            ..Self::new(genes.clone(), moments.len(), |gene| moments[gene].variance.powf(power))
        };
        if genes.len() <= PANEL_GENES
            || genes.iter().any(|&gene| {
                let Moments { mean, variance, detected } = moments[gene];
                detected > 0.99 && mean * mean > 1e4 * variance
            })
        {
            selection.origin = Some(vec![0.0; genes.len()]);
            let mut row = Row::default();
            logged.read_row(anchor, &mut row);
            selection.encode(&mut row);
            selection.origin = Some(row.values);
        }
        selection
    }

    /// A little more than the mean number of entries in an encoded row.
    pub(super) fn usual_entries(&self) -> usize {
        if self.origin.is_some() { self.genes.len() } else { (1.1 * self.detected) as usize + 1 }
    }

    /// Turns a row on the log scale into its weighted, normalised values of the chosen genes.
    ///
    /// A sparse row is scaled but not centred. Axes that sum to zero see no difference.
    pub(super) fn encode(&self, row: &mut Row) {
        row.retain_map(|gene, value| {
            let Choice { place, weight } = self.choices[gene];
            (place != UNUSED, place, value * f64::from(weight))
        });
        if self.origin.is_some() {
            let mut full = vec![0.0; self.genes.len()];
            row.iter().for_each(|(place, value)| full[place] = value);
            *row = Row { columns: (0..self.genes.len() as u32).collect(), values: full };
        }
        let (values, genes) = (&mut row.values[..], self.genes.len() as f64);
        vectorised!({
            if self.normalizes {
                let mean = sum(values) / genes;
                let squares = centered_squares(values, genes);
                let flat = squares <= 1e-28 * dot(values, values);
                let factor = if flat {
                    0.0
                } else {
                    squares.sqrt().min(self.longest.unwrap_or(f64::INFINITY)).recip()
                };
                let shift = if self.origin.is_some() { mean } else { 0.0 };
                values.iter_mut().for_each(|value| *value = factor * (*value - shift));
            }
            if let Some(origin) = &self.origin {
                values.iter_mut().zip(origin).for_each(|(value, origin)| *value -= origin);
            }
        });
    }
}

/// Σ(x − mean)² over `genes` values, of which those not given are zero.
#[inline(always)]
fn centered_squares(values: &[f64], genes: f64) -> f64 {
    let mean = sum(values) / genes;
    sum_pairs(values, values, |x, _| (x - mean) * (x - mean))
        + (genes - values.len() as f64) * mean * mean
}
