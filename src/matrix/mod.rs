//! Expression matrices, dense or sparse, with samples as rows.
//!
//! Every method takes `impl Into<MatrixRef>`: a faer matrix or view of `f64` or `f32`, a
//! [`DenseMatrix`], a [`SparseMatrix`], a [`SparseRef`] over the caller's own arrays, or a
//! [`Matrix`] from a reader. Nothing is copied or widened. NaN marks a missing value.
//!
//! ```
//! use simlearn::matrix::{MatrixRef, SparseMatrix};
//!
//! let entries = [(0, 2, 5.0_f32), (1, 0, 1.0), (0, 1, 3.0)];
//! let counts = SparseMatrix::from_triplets(2, 3, &entries)?;
//! assert_eq!(MatrixRef::from(&counts).to_dense()?[(0, 2)], 5.0);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod dense;
mod groups;
mod sparse;

use faer::{Mat, MatRef};

use crate::Result;
use crate::error::check_memory;
use crate::linalg::simd::vectorised;

pub use dense::DenseMatrix;
pub use groups::Groups;
pub use sparse::{SparseMatrix, SparseRef};

/// A matrix that owns its numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Matrix {
    /// Dense, in double precision.
    Dense(DenseMatrix<f64>),
    /// Dense, in single precision.
    Dense32(DenseMatrix<f32>),
    /// Sparse, in double precision.
    Sparse(SparseMatrix<f64>),
    /// Sparse, in single precision, which holds counts exactly up to 2²⁴.
    Sparse32(SparseMatrix<f32>),
}

impl Matrix {
    /// A view of the matrix.
    pub fn as_ref(&self) -> MatrixRef<'_> {
        match self {
            Self::Dense(matrix) => matrix.into(),
            Self::Dense32(matrix) => matrix.into(),
            Self::Sparse(matrix) => matrix.into(),
            Self::Sparse32(matrix) => matrix.into(),
        }
    }

    /// The number of samples.
    pub fn nrows(&self) -> usize {
        self.as_ref().nrows()
    }

    /// The number of genes.
    pub fn ncols(&self) -> usize {
        self.as_ref().ncols()
    }

    /// Keeps the genes for whose column `keep` is true, without copying the matrix.
    pub fn retain_columns(&mut self, keep: impl FnMut(usize) -> bool) {
        let keep: Vec<bool> = (0..self.ncols()).map(keep).collect();
        match self {
            _ if !keep.contains(&false) => {}
            Self::Dense(matrix) => matrix.retain_columns(&keep),
            Self::Dense32(matrix) => matrix.retain_columns(&keep),
            Self::Sparse(matrix) => matrix.retain_columns(&keep),
            Self::Sparse32(matrix) => matrix.retain_columns(&keep),
        }
    }
}

/// A borrowed matrix.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum MatrixRef<'a> {
    /// Dense, in double precision.
    Dense(MatRef<'a, f64>),
    /// Dense, in single precision.
    Dense32(MatRef<'a, f32>),
    /// Sparse, in double precision.
    Sparse(SparseRef<'a, f64>),
    /// Sparse, in single precision.
    Sparse32(SparseRef<'a, f32>),
}

impl<'a> From<&'a Matrix> for MatrixRef<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        matrix.as_ref()
    }
}

macro_rules! conversions {
    ($($variant:ident: $owned:ty, $view:ty;)*) => {$(
        impl From<$owned> for Matrix {
            fn from(matrix: $owned) -> Self {
                Self::$variant(matrix)
            }
        }

        impl<'a> From<$view> for MatrixRef<'a> {
            fn from(matrix: $view) -> Self {
                Self::$variant(matrix)
            }
        }

        impl<'a> From<&'a $owned> for MatrixRef<'a> {
            fn from(matrix: &'a $owned) -> Self {
                Self::$variant(matrix.as_ref())
            }
        }
    )*};
}

conversions! {
    Dense: DenseMatrix<f64>, MatRef<'a, f64>;
    Dense32: DenseMatrix<f32>, MatRef<'a, f32>;
    Sparse: SparseMatrix<f64>, SparseRef<'a, f64>;
    Sparse32: SparseMatrix<f32>, SparseRef<'a, f32>;
}

/// Copies the values into row-major order.
impl<T: Copy> From<Mat<T>> for Matrix
where
    DenseMatrix<T>: Into<Self>,
{
    fn from(matrix: Mat<T>) -> Self {
        DenseMatrix::from(matrix.as_ref()).into()
    }
}

impl<'a, T> From<&'a Mat<T>> for MatrixRef<'a>
where
    MatRef<'a, T>: Into<Self>,
{
    fn from(matrix: &'a Mat<T>) -> Self {
        matrix.as_ref().into()
    }
}

impl MatrixRef<'_> {
    /// The numbers of samples and of genes.
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Dense(matrix) => matrix.shape(),
            Self::Dense32(matrix) => matrix.shape(),
            Self::Sparse(matrix) => (matrix.nrows(), matrix.ncols()),
            Self::Sparse32(matrix) => (matrix.nrows(), matrix.ncols()),
        }
    }

    /// The number of samples.
    pub fn nrows(self) -> usize {
        self.shape().0
    }

    /// The number of genes.
    pub fn ncols(self) -> usize {
        self.shape().1
    }

    /// Fills `row` with the entries of one sample that are not zero. Dense and sparse storage of
    /// one matrix give the same rows.
    ///
    /// # Panics
    ///
    /// If `sample` is not below [`nrows`](Self::nrows).
    pub fn read_row(self, sample: usize, row: &mut Row) {
        match self {
            Self::Dense(matrix) => row.fill_dense(matrix, sample),
            Self::Dense32(matrix) => row.fill_dense(matrix, sample),
            Self::Sparse(matrix) => row.fill_sparse(matrix, sample),
            Self::Sparse32(matrix) => row.fill_sparse(matrix, sample),
        }
    }

    /// A dense copy, or [`Error::TooLarge`](crate::Error::TooLarge).
    pub fn to_dense(self) -> Result<Mat<f64>> {
        let (samples, genes) = self.shape();
        check_memory("a dense copy", samples as f64 * genes as f64, "keep the matrix sparse")?;
        let (mut dense, mut row) = (Mat::zeros(samples, genes), Row::default());
        for sample in 0..samples {
            self.read_row(sample, &mut row);
            row.iter().for_each(|(gene, value)| dense[(sample, gene)] = value);
        }
        Ok(dense)
    }
}

/// A reusable buffer for the entries of one sample that are not zero, in column order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl Row {
    /// Each entry's column and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f64)> + '_ {
        self.columns.iter().zip(&self.values).map(|(&column, &value)| (column as usize, value))
    }

    /// Drops the entries for which `keep(column, value)` is false, without a branch on each.
    #[inline(always)]
    pub(crate) fn retain(&mut self, keep: impl Fn(usize, f64) -> bool) {
        self.retain_map(|column, value| (keep(column, value), column as u32, value));
    }

    /// As [`retain`](Self::retain), where `map` also gives each entry's new column and value.
    #[inline(always)]
    pub(crate) fn retain_map(&mut self, map: impl Fn(usize, f64) -> (bool, u32, f64)) {
        let len = self.values.len();
        let (columns, values) = (&mut self.columns[..len], &mut self.values[..len]);
        let mut kept = 0;
        for i in 0..len {
            let (keep, column, value) = map(columns[i] as usize, values[i]);
            (columns[kept], values[kept]) = (column, value);
            kept += usize::from(keep);
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    fn fill_dense<T: Copy + Into<f64>>(&mut self, matrix: MatRef<'_, T>, sample: usize) {
        self.columns.clear();
        self.columns.extend(0..matrix.ncols() as u32);
        self.values.clear();
        let row = matrix.row(sample);
        match row.try_as_row_major() {
            Some(row) => self.values.extend(row.as_slice().iter().map(|&value| value.into())),
            None => self.values.extend(row.iter().map(|&value| value.into())),
        }
        self.drop_zeros();
    }

    fn fill_sparse<T: Copy + Into<f64>>(&mut self, matrix: SparseRef<'_, T>, sample: usize) {
        let (columns, values) = matrix.row(sample);
        self.columns.clear();
        self.columns.extend_from_slice(columns);
        self.values.resize(values.len(), 0.0);
        let wide = &mut self.values[..];
        vectorised!(wide.iter_mut().zip(values).for_each(|(wide, &value)| *wide = value.into()));
        self.drop_zeros();
    }

    fn drop_zeros(&mut self) {
        if vectorised!(self.values.iter().fold(false, |any, &value| any | (value == 0.0))) {
            self.retain(|_, value| value != 0.0);
        }
    }
}
