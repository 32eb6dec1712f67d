//! Matrices put together from the columns of others.

use faer::{Mat, MatRef};

/// Column j times `factor(j)`.
pub(crate) fn scale_columns(mut matrix: Mat<f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    for j in 0..matrix.ncols() {
        let factor = factor(j);
        matrix.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= factor);
    }
    matrix
}

/// A copy of these columns, in this order.
pub(crate) fn select_columns(matrix: &Mat<f64>, columns: &[usize]) -> Mat<f64> {
    let mut out = Mat::zeros(matrix.nrows(), columns.len());
    for (place, &column) in columns.iter().enumerate() {
        out.col_as_slice_mut(place).copy_from_slice(matrix.col_as_slice(column));
    }
    out
}

/// [A B …], for at least one matrix, and all of one height.
pub(crate) fn side_by_side(parts: &[MatRef<'_, f64>]) -> Mat<f64> {
    let mut out = Mat::zeros(parts[0].nrows(), parts.iter().map(MatRef::ncols).sum());
    let mut start = 0;
    for part in parts {
        out.subcols_mut(start, part.ncols()).copy_from(part);
        start += part.ncols();
    }
    out
}
