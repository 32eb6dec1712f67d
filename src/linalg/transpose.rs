//! Copies between row-major and column-major order.

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

/// The side of a block that is transposed within the first-level cache.
const TILE: usize = 32;
/// Below this size a transposition is not worth sharing among threads.
const PARALLEL_SIZE: usize = 512;

/// Copies the lower triangle onto the upper one.
pub(crate) fn mirror_lower(matrix: &mut Mat<f64>) {
    mirror(matrix.as_mut());
}

fn mirror(mut matrix: MatMut<'_, f64>) {
    let n = matrix.nrows();
    if n <= TILE {
        return (0..n).for_each(|j| (0..j).for_each(|i| matrix[(i, j)] = matrix[(j, i)]));
    }
    let half = (n / 2).next_multiple_of(8);
    let (first, mut upper, lower, second) = matrix.split_at_mut(half, half);
    let lower = lower.as_ref().transpose();
    if n < PARALLEL_SIZE {
        copy(upper, lower);
        return [first, second].into_iter().for_each(mirror);
    }
    let strips = upper.as_mut().par_col_chunks_mut(TILE).zip(lower.par_col_chunks(TILE));
    strips.for_each(|(to, from)| copy(to, from));
    rayon::join(|| mirror(first), || mirror(second));
}

/// Copies between any two layouts, by tiles that stay in the cache.
pub(super) fn copy(mut to: MatMut<'_, f64>, from: MatRef<'_, f64>) {
    for start in (0..to.nrows()).step_by(TILE) {
        let rows = TILE.min(to.nrows() - start);
        to.as_mut().subrows_mut(start, rows).copy_from(from.subrows(start, rows));
    }
}
