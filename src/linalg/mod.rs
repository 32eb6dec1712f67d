//! The one door to decompositions, products and SIMD.
//!
//! Work is cut into pieces by size alone and partial sums are added in order, so results do not
//! depend on the number of threads. Large decompositions are the exception.

mod arrange;
mod decompose;
mod entrywise;
pub(crate) mod lanes;
mod linear;
mod pairwise;
mod partial;
mod product;
#[cfg(feature = "serde")]
pub(crate) mod serde_mat;
pub(crate) mod simd;
mod symmetric;
mod transpose;

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

pub(crate) use arrange::{scale_columns, select_columns, side_by_side};
pub(crate) use decompose::{
    Eigen, eigen, eigenvalues, is_positive_definite, orthonormal, solve_positive,
};
pub(crate) use entrywise::{asymmetry, columns_mut, inner, symmetric_part};
pub(crate) use linear::{ClassMeans, best_scores};
pub(crate) use pairwise::column_distances;
pub(crate) use partial::{Accuracy, PartialEigen, Spectrum};
pub(crate) use product::{add_product, gram, multiply_into, product};
pub(crate) use symmetric::{Symmetric, fill_lower, sum_entries};
pub(crate) use transpose::mirror_lower;

/// `0..len` in pieces of `size`, for threads. Collect the results before combining them.
pub(crate) fn pieces(len: usize, size: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..len.div_ceil(size)).into_par_iter().map(move |i| i * size..len.min((i + 1) * size))
}

/// The power of two that brings `magnitude` near 1. Scaling by it is exact.
pub(crate) fn unit_factor(magnitude: f64) -> f64 {
    if magnitude > 0.0 { (-magnitude.log2().round()).clamp(-1000.0, 1000.0).exp2() } else { 1.0 }
}

/// The rows scaled to unit length. Zero rows stay zero.
pub(crate) fn unit_rows(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let factor = unit_factor(matrix.norm_max());
    let mut lengths = vec![0.0; matrix.nrows()];
    for column in matrix.col_iter() {
        lengths.iter_mut().zip(column.iter()).for_each(|(sum, x)| *sum += (factor * x).powi(2));
    }
    lengths.iter_mut().for_each(|sum| *sum = sum.sqrt() / factor);
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
        if lengths[i] > 0.0 { matrix[(i, j)] / lengths[i] } else { 0.0 }
    })
}

/// ‖row − point‖², for a row in any layout.
pub(crate) fn squared_offset(row: faer::RowRef<'_, f64>, point: &[f64]) -> f64 {
    row.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The value that `share` of the values lie below, or 0 if there are none. Reorders them.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

/// Each item's position in `order`, which holds every number below its length once.
pub(crate) fn inverse_permutation(order: &[usize]) -> Vec<usize> {
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &item)| positions[item] = position);
    positions
}

/// Two rounds of xor-shift and multiplication by an odd constant, so that every bit counts.
#[inline(always)]
pub(crate) fn scramble(bits: u64) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (bits ^ bits >> 32).wrapping_mul(GOLDEN);
    (mixed ^ mixed >> 29).wrapping_mul(GOLDEN)
}

/// The rows in a random order that depends on their values alone. A step that works in this order
/// gives the same result however its input was ordered.
pub(crate) fn hash_order(rows: MatRef<'_, f64>) -> Vec<usize> {
    // In single precision, so that the rounding of a sum hardly ever shows.
    let mix = |hash: u64, &value: &f64| scramble(hash ^ value.to_bits() >> 29);
    let key = |i: usize| (rows.row(i).iter().take(4).fold(0, mix), i);
    let mut keys: Vec<(u64, usize)> = (0..rows.nrows()).into_par_iter().map(key).collect();
    let whole = |i: usize| rows.row(i).iter().fold(0, mix);
    keys.par_sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| (whole(a.1), a.1).cmp(&(whole(b.1), b.1)))
    });
    keys.into_iter().map(|(_, i)| i).collect()
}

/// The position of the first largest value, or 0 if there is none.
pub(crate) fn arg_max(values: impl IntoIterator<Item = f64>) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (position, value) in values.into_iter().enumerate() {
        if value > best.1 {
            best = (position, value);
        }
    }
    best.0
}
