//! Telling the scale from the shape of the values.

use super::scale::{LogScale, Scale};
use crate::data::Data;
use crate::linalg::{quantile, unit_factor};
use crate::matrix::Row;

/// The samples that are read. Quantiles of their values are good to a per cent or two.
pub(super) const SAMPLES: usize = 128;
/// The values that are taken from each.
const VALUES: usize = 256;
/// A share of the values below this is stray entries, and says nothing about the rest.
const STRAY: f64 = 0.01;
/// With a smaller share of zeros, a floor in their place loses nothing.
const SPARSE: f64 = 0.1;
/// No logarithm of an amount reaches this, in any usual base.
const BRIGHT: f64 = 30.0;
/// The 99th percentile of logged data is at most 8 times their median, and that of linear data is
/// mostly over 20 times.
const LONG_TAIL: f64 = 10.0;
/// Bright values are no logarithms, so only a tail this short leaves them as they are.
const SHORT_TAIL: f64 = 3.0;

/// What a few samples' values look like.
#[derive(Debug, Default)]
pub(super) struct Shape {
    positive: Vec<f64>,
    /// The sizes of the negative values.
    negative: Vec<f64>,
    /// Each positive value over the least one of its sample.
    multiples: Vec<f64>,
    /// Each sample's least positive value.
    least: Vec<f64>,
    /// The share of the entries that are zero.
    zeros: f64,
    /// What was taken off each value first.
    pseudocount: f64,
}

impl Shape {
    /// The shape of the values of the `used` genes in some samples.
    pub(super) fn of(data: &Data<'_>, samples: &[usize], used: &[bool]) -> Self {
        let shape = Self::less(0.0, data, samples, used);
        // Where 1 was added to all, it stands in the place of the zeros.
        let ones = share(&shape.positive, |x| x == 1.0) > SPARSE;
        if ones && shape.zeros < STRAY && share(&shape.positive, |x| x < 1.0) < STRAY {
            return Self::less(1.0, data, samples, used);
        }
        shape
    }

    fn less(pseudocount: f64, data: &Data<'_>, samples: &[usize], used: &[bool]) -> Self {
        let (mut shape, mut row) = (Self { pseudocount, ..Self::default() }, Row::default());
        for &sample in samples {
            data.read_row(sample, &mut row);
            row.retain_map(|gene, value| (value != pseudocount, gene as u32, value - pseudocount));
            let zeros = data.ncols() - row.values.len();
            shape.zeros += zeros as f64 / (data.ncols() * samples.len()) as f64;
            row.retain(|gene, value| used[gene] && !value.is_nan());
            let least = row.values.iter().copied().filter(|&x| x > 0.0).reduce(f64::min);
            shape.least.extend(least);
            for &value in row.values.iter().step_by(row.values.len().div_ceil(VALUES).max(1)) {
                match least.filter(|_| value > 0.0) {
                    Some(least) => {
                        shape.positive.push(value);
                        shape.multiples.push(value / least);
                    }
                    None => shape.negative.push(-value),
                }
            }
        }
        shape
    }

    /// Whether there are enough values to tell their scale from that of other data.
    pub(super) fn is_telling(&self) -> bool {
        (self.positive.len() + self.negative.len()) as f64 >= 1.0 / STRAY
    }

    pub(super) fn scale(&mut self) -> Scale {
        let negative = self.negative_share();
        let (median, top) = (self.quantile(0.5), self.quantile(1.0 - STRAY));
        let bright = top > BRIGHT && top > SHORT_TAIL * median;
        if negative > STRAY {
            // Noise takes up to a fifth of old microarrays below zero, and centring about half.
            return if bright && negative < 1.0 / 3.0 {
                Scale::Intensities
            } else {
                Scale::Transformed
            };
        }
        let whole = share(&self.positive, |x| x.fract() == 0.0) >= 1.0 - STRAY;
        let counted = whole || self.are_rescaled_counts();
        if counted && self.zeros > STRAY {
            Scale::Counts
        } else if bright || top > LONG_TAIL * median {
            if self.zeros > SPARSE { Scale::Counts } else { Scale::Intensities }
        } else {
            Scale::Transformed
        }
    }

    /// The constants of a scale. The depth of counts is that of a sample whose total is 1.
    pub(super) fn fit(&mut self, scale: Scale) -> LogScale {
        let median = self.quantile(0.5).max(f64::MIN_POSITIVE);
        match scale {
            Scale::Counts => {
                // The size of one count. In TPM it is 1 by custom, if that lies among the values.
                let unit = match self.are_rescaled_counts() {
                    true => quantile(&mut self.least, 0.5),
                    false => self.quantile(0.05).max(1.0).min(median),
                };
                LogScale::Counts { depth: Some(unit.recip()), pseudocount: self.pseudocount }
            }
            Scale::Intensities => {
                let noisy = self.negative_share() > STRAY;
                let floor = match noisy {
                    true => quantile(&mut self.negative, 0.5),
                    false => self.quantile(0.1).clamp(f64::MIN_POSITIVE, 1.0),
                };
                LogScale::Intensities { floor, median }
            }
            Scale::Transformed => {
                let factor = unit_factor(self.quantile(0.5).max(quantile(&mut self.negative, 0.5)));
                LogScale::Transformed {
                    factor: if (1e-12..1e12).contains(&factor) { 1.0 } else { factor },
                }
            }
        }
    }

    /// Counts times a factor for each sample: the least value is common, as a count of 1 is, and
    /// the others are whole multiples of it. Rounded logarithms are multiples too, of a rare value.
    fn are_rescaled_counts(&self) -> bool {
        let ones = share(&self.multiples, |x| x < 1.0 + STRAY);
        let whole = share(&self.multiples, |x| (x - x.round()).abs() < STRAY);
        ones > 0.1 && whole - ones >= 0.9 * (1.0 - ones)
    }

    fn negative_share(&self) -> f64 {
        // One value alone is never more than stray.
        let count = self.negative.len().saturating_sub(1) as f64;
        count / (self.negative.len() + self.positive.len()).max(1) as f64
    }

    fn quantile(&mut self, share: f64) -> f64 {
        // The largest value alone is never the 99th percentile.
        let most = 1.0 - 1.0 / self.positive.len().max(2) as f64;
        quantile(&mut self.positive, share.min(most))
    }
}

fn share(values: &[f64], holds: impl Fn(f64) -> bool) -> f64 {
    values.iter().filter(|&&value| holds(value)).count() as f64 / values.len().max(1) as f64
}
