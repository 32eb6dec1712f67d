//! Matrices taken entry by entry.

use faer::linalg::matmul::dot::inner_prod;
use faer::{Conj, Mat, MatRef};
use rayon::prelude::*;

use super::{Symmetric, fill_lower, mirror_lower, sum_entries};

/// ⟨A, B⟩ = Σ AᵢⱼBᵢⱼ.
pub(crate) fn inner(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> f64 {
    let columns = a.col_iter().zip(b.col_iter());
    columns.map(|(a, b)| inner_prod(a.transpose(), Conj::No, b, Conj::No)).sum()
}

/// (A + Aᵀ)/2.
pub(crate) fn symmetric_part(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), a.ncols());
    let both = [a, a.transpose()].map(Symmetric::Dense);
    fill_lower(out.as_mut(), both, |[a, mirrored]| 0.5 * a + 0.5 * mirrored);
    mirror_lower(&mut out);
    out
}

/// Σ |Aᵢⱼ − Aⱼᵢ|, which is zero only if A is exactly symmetric.
pub(crate) fn asymmetry(a: MatRef<'_, f64>) -> f64 {
    sum_entries([a, a.transpose()].map(Symmetric::Dense), |[a, mirrored]| [(a - mirrored).abs()])[0]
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
