//! Dense products, threaded over tiles that depend on the sizes alone.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::ComplexField;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// A piece with fewer multiplications than this is not worth handing to another thread.
const SMALL_WORK: usize = 1 << 22;
/// Tiles stay at least this wide, so that the product kernel runs at full speed.
const SMALL_SIDE: usize = 384;

fn halve(len: usize) -> usize {
    (len / 2).next_multiple_of(16)
}

/// out ← AB, on the calling thread.
pub(crate) fn multiply_into<T: ComplexField>(
    out: MatMut<'_, T>,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
) {
    matmul(out, Accum::Replace, a, b, T::one_impl(), Par::Seq);
}

/// out ← out + AB, on the calling thread.
pub(crate) fn add_product(out: MatMut<'_, f32>, a: MatRef<'_, f32>, b: MatRef<'_, f32>) {
    matmul(out, Accum::Add, a, b, 1.0, Par::Seq);
}

/// AB.
pub(crate) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    tiled(out.as_mut(), a, b, 128);
    out
}

fn tiled(out: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>, side: usize) {
    let (rows, columns) = out.shape();
    if rows * columns * a.ncols() <= SMALL_WORK || rows.max(columns) < side {
        multiply_into(out, a, b);
    } else if rows > columns {
        let (top, bottom) = out.split_at_row_mut(halve(rows));
        let (a_top, a_bottom) = a.split_at_row(halve(rows));
        let side = next_side(side);
        rayon::join(|| tiled(top, a_top, b, side), || tiled(bottom, a_bottom, b, side));
    } else {
        let (left, right) = out.split_at_col_mut(halve(columns));
        let (b_left, b_right) = b.split_at_col(halve(columns));
        let side = next_side(side);
        rayon::join(|| tiled(left, a, b_left, side), || tiled(right, a, b_right, side));
    }
}

/// The first cuts gain the most, so each further one asks for a larger tile.
fn next_side(side: usize) -> usize {
    (2 * side).min(2 * SMALL_SIDE)
}

/// AAᵀ, exactly symmetric, in half the work of a product.
pub(crate) fn gram(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = lower_gram_by_depth(a);
    super::mirror_lower(&mut out);
    out
}

/// A wide A is cut along the sum, since its Gram matrix is too small to tile.
fn lower_gram_by_depth(a: MatRef<'_, f64>) -> Mat<f64> {
    let (n, depth) = a.shape();
    if n < SMALL_SIDE && depth >= 2 * SMALL_SIDE && n * n * depth > 8 * SMALL_WORK {
        let (left, right) = a.split_at_col(halve(depth));
        let (left, right) =
            rayon::join(|| lower_gram_by_depth(left), || lower_gram_by_depth(right));
        return left + right;
    }
    let mut out = Mat::zeros(n, n);
    lower_gram(out.as_mut(), a);
    out
}

fn lower_gram(out: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    let n = a.nrows();
    if n < SMALL_SIDE {
        let at = a.transpose();
        return triangular::matmul(
            out,
            TriangularLower,
            Accum::Replace,
            a,
            Rectangular,
            at,
            Rectangular,
            1.0,
            Par::Seq,
        );
    }
    let (top, bottom) = a.split_at_row(halve(n));
    let (first, _, cross, second) = out.split_at_mut(halve(n), halve(n));
    rayon::join(
        || rayon::join(|| lower_gram(first, top), || lower_gram(second, bottom)),
        || tiled(cross, bottom, top.transpose(), SMALL_SIDE),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_add_up_to_the_whole_product() {
        for (n, depth) in [(0, 3), (5, 0), (7, 9), (420, 70), (90, 5000)] {
            let a = Mat::from_fn(n, depth, |i, j| ((3 * i + j * j) as f64).sin());
            let mut whole = Mat::zeros(n, n);
            multiply_into(whole.as_mut(), a.as_ref(), a.transpose());
            assert!((gram(a.as_ref()) - &whole).norm_max() < 1e-9);
            assert!((product(a.as_ref(), a.transpose()) - &whole).norm_max() < 1e-9);
        }
    }
}
