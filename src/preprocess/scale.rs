//! The scales that data come on, and the way from each to log scale.

use std::f64::consts::LOG2_E;
use std::fmt;

use crate::linalg::simd::{ln, sum_pairs, vectorised};

/// With fewer columns than this, a row's total is no depth, and a row of zeros is an ordinary point.
pub(super) const FEWEST_GENES: usize = 10;
/// Values are cut off here, so that sums of their squares stay within `f32`.
const LARGEST: f64 = 1e15;

/// What the numbers in a matrix are, and so how they reach log scale.
///
/// It is detected from quantiles of the values that are not zero, so no single entry decides it.
/// Values are on a linear scale if they have a long right tail, or are counts that each sample
/// has multiplied by a factor of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Scale {
    /// Counts, TPM or shares, with zeros. Each sample is scaled to the median depth, then x becomes
    /// ln(1 + x). A stray negative value counts as zero, and a pseudocount of 1 is taken off.
    Counts,
    /// Linear values with few zeros, such as microarray intensities or bulk TPM. x becomes
    /// log₂(x/floor), and 0 below the floor. The floor is 1, or less where many values are
    /// smaller, or else the size of the negative values, which show the noise.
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

/// A [`Scale`] with its fitted constants. Each takes zero to zero, so sparse rows stay sparse.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum LogScale {
    /// Samples lose any pseudocount that was added to them, and are scaled to a total of `depth`,
    /// unless they have too few genes to have one.
    Counts { depth: Option<f64>, pseudocount: f64 },
    /// `median` is that of the positive values, and shows their unit.
    Intensities { floor: f64, median: f64 },
    /// The factor is 1 unless squares of the values would leave the range of `f32`.
    Transformed { factor: f64 },
}

impl LogScale {
    pub(super) fn scale(self) -> Scale {
        match self {
            Self::Counts { .. } => Scale::Counts,
            Self::Intensities { .. } => Scale::Intensities,
            Self::Transformed { .. } => Scale::Transformed,
        }
    }

    /// The constants for new data whose own are `own`. Data on the fitted scale get the fitted
    /// ones, so that a sample's values do not depend on the samples that come with it.
    pub(super) fn for_new(self, own: Self) -> Self {
        match (self, own) {
            (Self::Intensities { floor, median }, Self::Intensities { median: new, .. }) => {
                let unit = 10_f64.powf((new / median).log10().trunc());
                Self::Intensities { floor: unit * floor, median: unit * median }
            }
            (Self::Counts { depth, .. }, Self::Counts { pseudocount, .. }) => {
                Self::Counts { depth, pseudocount }
            }
            _ if self.scale() == own.scale() => self,
            _ => own,
        }
    }

    /// Takes one sample's values to log scale. Missing values stay NaN.
    pub(super) fn apply(self, values: &mut [f64]) {
        #[inline(always)]
        fn each(values: &mut [f64], f: impl Fn(f64) -> f64) {
            values.iter_mut().for_each(|x| *x = if x.is_nan() { *x } else { f(*x) });
        }
        vectorised!(match self {
            Self::Counts { depth, pseudocount } => {
                if pseudocount > 0.0 {
                    each(values, |x| x - pseudocount);
                }
                let total = positive_sum(values).max(f64::MIN_POSITIVE);
                let factor = depth.map_or(1.0, |depth| (depth / total).min(f64::MAX));
                each(
                    values,
                    #[inline(always)]
                    |x| ln(1.0 + factor * x.max(0.0)),
                );
            }
            Self::Intensities { floor, .. } => each(
                values,
                #[inline(always)]
                |x| LOG2_E * ln(x.max(floor) / floor),
            ),
            Self::Transformed { factor } => each(values, |x| (factor * x).clamp(-LARGEST, LARGEST)),
        });
    }
}

/// The sum of the values that are above zero.
#[inline(always)]
pub(super) fn positive_sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |x, _| if x > 0.0 { x } else { 0.0 })
}
