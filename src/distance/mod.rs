//! Distances between samples.
//!
//! | distance | formula | ignores |
//! |---|---|---|
//! | [`Euclidean`] | ‖a − b‖ | a shift of both |
//! | [`Minkowski`] | (Σ \|aᵢ − bᵢ\|^ξ)^(1/ξ) | a shift of both |
//! | [`Cosine`] | 1 − ⟨a, b⟩/‖a‖‖b‖ | the scale of each |
//! | [`Pearson`] | 1 − the correlation of a and b | the scale and offset of each |
//! | [`RankMagnitude`] | 1 − (r(a, b) + r(b, a))/2 | the scale and offset of each |
//!
//! The first two are metrics. The others lie in [0, 2] and need not obey the triangle inequality;
//! a sample with no direction (zero for the cosine, constant for the other two) is at 1 from all.
//!
//! ```
//! use simlearn::distance::{Distance, Minkowski, Pearson};
//!
//! let (a, b) = ([1.0, 2.0, 3.0], [6.0, 4.0, 2.0]);
//! assert_eq!(Minkowski::new(1.0)?.distance(&a, &b)?, 8.0);
//! assert!((Pearson.distance(&a, &b)? - 2.0).abs() < 1e-12);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod single;

use std::borrow::Cow;
use std::fmt::Debug;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::error::{check_finite, check_memory, check_parameter, check_shape};
use crate::linalg::simd::{self, dot, sum_pairs, vectorised};
use crate::linalg::{columns_mut, unit_factor};

pub(crate) use single::{SingleColumns, SinglePower};

/// A measure of how unlike two samples are.
pub trait Distance: Debug + Send + Sync {
    /// The distance from each row of `a` (down) to each row of `b` (across).
    ///
    /// # Errors
    ///
    /// If the numbers of columns differ, a value is not finite, or the table would not fit in
    /// memory.
    #[doc(alias = "cdist", alias = "table")]
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>>;

    /// The distance between two samples.
    fn distance(&self, a: &[f64], b: &[f64]) -> Result<f64> {
        let row = |values| MatRef::from_row_major_slice(values, 1, <[f64]>::len(values));
        Ok(self.pairwise(row(a), row(b))?.sum())
    }
}

/// The length of the difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Euclidean;

impl Distance for Euclidean {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Minkowski { order: 2.0 }.pairwise(a, b)
    }
}

/// The ξ-norm of the difference. A higher order ξ listens more to the largest differences.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Minkowski {
    order: f64,
}

impl Minkowski {
    /// The order is at least 1. Infinity gives the largest difference.
    pub fn new(order: f64) -> Result<Self> {
        check_parameter("the Minkowski order", order, order >= 1.0, "at least 1")?;
        Ok(Self { order })
    }

    /// Returns the order ξ.
    pub fn order(self) -> f64 {
        self.order
    }

    fn between(self, a: &[f64], b: &[f64]) -> f64 {
        let plain = self.power_sum(a, b, 1.0);
        if self.order.is_finite() && (1e-200..1e200).contains(&plain) {
            return if self.order == 2.0 { plain.sqrt() } else { plain.powf(self.order.recip()) };
        }
        // The powers left the range of `f64`. Relative to the largest difference they cannot.
        let largest = a.iter().zip(b).fold(0.0, |largest, (a, b)| (a - b).abs().max(largest));
        if self.order.is_infinite() || !largest.is_normal() {
            return largest;
        }
        largest * self.power_sum(a, b, largest.recip()).max(1.0).powf(self.order.recip())
    }

    /// Σ |factor·(aᵢ − bᵢ)|^ξ.
    fn power_sum(self, a: &[f64], b: &[f64], factor: f64) -> f64 {
        let size = |a: f64, b: f64| (factor * (a - b)).abs();
        let square = |x: f64| x * x;
        vectorised!(match self.order {
            1.0 => sum_pairs(a, b, size),
            2.0 => sum_pairs(a, b, |a, b| square(size(a, b))),
            4.0 => sum_pairs(a, b, |a, b| square(square(size(a, b)))),
            8.0 => sum_pairs(a, b, |a, b| square(square(square(size(a, b))))),
            order => sum_pairs(
                a,
                b,
                #[inline(always)]
                |a, b| simd::exp((order * simd::ln(size(a, b).max(f64::MIN_POSITIVE))).min(700.0)),
            ),
        })
    }
}

impl Distance for Minkowski {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
        tabulate(a, b, |row| row, |a, b| self.between(a, b))
    }
}

/// One minus the cosine of the angle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cosine;

impl Distance for Cosine {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
        tabulate(a, b, |row| unit(rescaled(&row)), |a, b| from_similarity(vectorised!(dot(a, b))))
    }
}

/// One minus Pearson's correlation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pearson;

impl Distance for Pearson {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
        tabulate(a, b, |row| unit(centered(&row)), |a, b| from_similarity(vectorised!(dot(a, b))))
    }
}

/// One minus the rank-magnitude correlation of Campello and Hruschka (2009), made symmetric.
///
/// r(a, b) is Σ rank(aᵢ)·bᵢ, rescaled so that b in rising order against the ranks 1, 2, … gives 1
/// and in falling order −1. Equal values share their mean rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RankMagnitude;

impl Distance for RankMagnitude {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
        let compare = |a: &Ranked, b: &Ranked| {
            let both = vectorised!(dot(&a.ranks, &b.magnitudes) + dot(&b.ranks, &a.magnitudes));
            from_similarity(both / 2.0)
        };
        tabulate(a, b, |row| Ranked::new(&row), compare)
    }
}

/// With ranks and values centred, the two extreme sums are opposite, so rescaling is a division.
struct Ranked {
    ranks: Vec<f64>,
    magnitudes: Vec<f64>,
}

impl Ranked {
    fn new(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_unstable_by(|&i, &j| values[i].total_cmp(&values[j]));
        let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
        for ties in order.chunk_by(|&i, &j| values[i] == values[j]) {
            let rank = ((2 * below + ties.len()) as f64 - values.len() as f64) / 2.0;
            ties.iter().for_each(|&i| ranks[i] = rank);
            below += ties.len();
        }
        let magnitudes = centered(values);
        let greatest = dot(&ranks, &magnitudes);
        Self { ranks, magnitudes: divided(magnitudes, greatest) }
    }
}

fn from_similarity(similarity: f64) -> f64 {
    (1.0 - similarity).clamp(0.0, 2.0)
}

/// The values brought near 1, where their squares neither overflow nor vanish.
fn rescaled(values: &[f64]) -> Vec<f64> {
    let factor = unit_factor(values.iter().fold(0.0, |largest, x| x.abs().max(largest)));
    values.iter().map(|x| factor * x).collect()
}

/// Taking off the first value before the mean makes a constant sample exactly zero.
fn centered(values: &[f64]) -> Vec<f64> {
    let mut values = rescaled(values);
    let first = values.first().copied().unwrap_or(0.0);
    values.iter_mut().for_each(|x| *x -= first);
    let mean = simd::sum(&values) / values.len() as f64;
    values.iter_mut().for_each(|x| *x -= mean);
    values
}

fn unit(values: Vec<f64>) -> Vec<f64> {
    let length = dot(&values, &values).sqrt();
    divided(values, length)
}

fn divided(mut values: Vec<f64>, divisor: f64) -> Vec<f64> {
    if divisor > 0.0 {
        values.iter_mut().for_each(|x| *x /= divisor);
    }
    values
}

/// Prepares each row once, and compares all pairs.
fn tabulate<'a, T: Send + Sync>(
    a: MatRef<'a, f64>,
    b: MatRef<'a, f64>,
    prepare: impl Fn(Cow<'a, [f64]>) -> T + Sync,
    compare: impl Fn(&T, &T) -> f64 + Sync,
) -> Result<Mat<f64>> {
    check_shape("columns of the second set of samples", a.ncols(), b.ncols())?;
    let numbers = a.nrows() as f64 * b.nrows() as f64;
    check_memory("a table of distances", numbers, "compare fewer samples at a time")?;
    let prepared = |what, samples: MatRef<'a, f64>| -> Result<Vec<T>> {
        let rows = (0..samples.nrows()).into_par_iter().with_min_len(8).map(|i| {
            let row = samples.row(i);
            let row = match row.try_as_row_major() {
                Some(row) => Cow::Borrowed(row.as_slice()),
                None => Cow::Owned(row.iter().copied().collect()),
            };
            if !vectorised!(simd::sum(&row)).is_finite() {
                check_finite(what, samples)?;
            }
            Ok(prepare(row))
        });
        rows.collect()
    };
    let (a, b) = (prepared("the first set of samples", a)?, prepared("the second", b)?);
    let mut table = Mat::zeros(b.len(), a.len());
    columns_mut(&mut table).zip(&a).for_each(|(distances, a)| {
        distances.iter_mut().zip(&b).for_each(|(distance, b)| *distance = compare(a, b));
    });
    Ok(table.transpose().to_owned())
}
