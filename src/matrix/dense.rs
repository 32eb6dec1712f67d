//! Dense storage, one sample after another.

use faer::MatRef;

use crate::Result;
use crate::error::check_shape;

/// A dense matrix in row-major order, so that a sample's values lie side by side.
#[derive(Clone, Debug, PartialEq)]
pub struct DenseMatrix<T> {
    nrows: usize,
    ncols: usize,
    values: Vec<T>,
}

impl<T> DenseMatrix<T> {
    /// Takes the values of the first row, then those of the second, and so on.
    pub fn from_rows(nrows: usize, ncols: usize, values: Vec<T>) -> Result<Self> {
        check_shape("values of a dense matrix", nrows.saturating_mul(ncols), values.len())?;
        Ok(Self { nrows, ncols, values })
    }

    /// A view of the matrix.
    pub fn as_ref(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(&self.values, self.nrows, self.ncols)
    }

    /// Keeps the columns for which `keep` is true, in place.
    pub(super) fn retain_columns(&mut self, keep: &[bool]) {
        let mut flags = keep.iter().cycle();
        self.values.retain(|_| flags.next() == Some(&true));
        self.ncols = keep.iter().filter(|&&keep| keep).count();
    }
}

/// Copies the values into row-major order.
impl<T: Copy> From<MatRef<'_, T>> for DenseMatrix<T> {
    fn from(matrix: MatRef<'_, T>) -> Self {
        let (nrows, ncols) = matrix.shape();
        let mut values = Vec::with_capacity(nrows * ncols);
        matrix.row_iter().for_each(|row| values.extend(row.iter().copied()));
        Self { nrows, ncols, values }
    }
}
