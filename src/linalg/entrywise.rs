//! Matrices taken entry by entry.

use faer::linalg::matmul::dot::inner_prod;
use faer::{Conj, Mat, MatRef};
use rayon::prelude::*;

/// ⟨A, B⟩ = Σ AᵢⱼBᵢⱼ.
pub(crate) fn inner(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> f64 {
    let columns = a.col_iter().zip(b.col_iter());
    columns.map(|(a, b)| inner_prod(a.transpose(), Conj::No, b, Conj::No)).sum()
}

/// (A + Aᵀ)/2.
pub(crate) fn symmetric_part(a: MatRef<'_, f64>) -> Mat<f64> {
    Mat::from_fn(a.nrows(), a.ncols(), |i, j| 0.5 * a[(i, j)] + 0.5 * a[(j, i)])
}

/// Copies the lower triangle onto the upper one.
pub(crate) fn mirror_lower(matrix: &mut Mat<f64>) {
    for j in 1..matrix.ncols() {
        for i in 0..j {
            matrix[(i, j)] = matrix[(j, i)];
        }
    }
}

/// Each column as a slice, for threads.
pub(crate) fn columns_mut(
    matrix: &mut Mat<f64>,
) -> impl IndexedParallelIterator<Item = &mut [f64]> {
    let columns: Vec<&mut [f64]> = matrix
        .col_iter_mut()
        .map(|column| column.try_as_col_major_mut().expect("owned columns are contiguous"))
        .map(|column| column.as_slice_mut())
        .collect();
    columns.into_par_iter().with_min_len(8)
}
