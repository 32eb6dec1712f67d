//! Expression matrices, dense or sparse, with samples as rows.
//!
//! Every method takes `impl Into<MatrixRef>`, of `f64` or `f32`. Nothing is copied or widened, and
//! NaN marks a missing value.
//!
//! | from | types |
//! |---|---|
//! | this crate | [`Matrix`], [`DenseMatrix`], [`SparseMatrix`] |
//! | CSR arrays with 32- or 64-bit indices | [`SparseRef`] |
//! | faer | `Mat`, `SparseRowMat`, `SparseColMat` and their views |
//! | ndarray, with the feature `ndarray` | `Array2` and its views |
//! | sprs, with the feature `sprs` | `CsMatI` and its views |
//!
//! Methods read one sample at a time. In compressed columns that takes a search of every column,
//! so convert a large matrix to compressed rows first.
//!
//! ```
//! use simlearn::matrix::{MatrixRef, SparseMatrix};
//!
//! let entries = [(0, 2, 5.0_f32), (1, 0, 1.0), (0, 1, 3.0)];
//! let counts = SparseMatrix::from_triplets(2, 3, &entries)?;
//! assert_eq!(MatrixRef::from(&counts).to_dense()?[(0, 2)], 5.0);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod compressed;
mod dense;
mod foreign;
mod groups;
mod row;
mod sparse;

use faer::{Mat, MatRef};

use crate::Result;
use crate::error::check_memory;

pub use compressed::{CompressedRef, SparseIndex};
pub use dense::DenseMatrix;
pub use groups::Groups;
pub use row::Row;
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

/// `ArrayView2` with its element type spelt out. That alias would make [`MatrixRef`] invariant.
#[cfg(feature = "ndarray")]
type ArrayView<'a, T> = ndarray::ArrayBase<ndarray::ViewRepr<&'a T>, ndarray::Ix2, T>;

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
    /// Sparse with other indices, in double precision.
    Compressed(CompressedRef<'a, f64>),
    /// Sparse with other indices, in single precision.
    Compressed32(CompressedRef<'a, f32>),
    /// An ndarray view with gaps, in double precision.
    #[cfg(feature = "ndarray")]
    Strided(ArrayView<'a, f64>),
    /// An ndarray view with gaps, in single precision.
    #[cfg(feature = "ndarray")]
    Strided32(ArrayView<'a, f32>),
}

impl<'a> From<&'a Matrix> for MatrixRef<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        matrix.as_ref()
    }
}

macro_rules! conversions {
    ($($variant:ident: $owned:ty;)*) => {$(
        impl From<$owned> for Matrix {
            fn from(matrix: $owned) -> Self {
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
    Dense: DenseMatrix<f64>;
    Dense32: DenseMatrix<f32>;
    Sparse: SparseMatrix<f64>;
    Sparse32: SparseMatrix<f32>;
}

impl<'a> From<MatRef<'a, f64>> for MatrixRef<'a> {
    fn from(matrix: MatRef<'a, f64>) -> Self {
        Self::Dense(matrix)
    }
}

impl<'a> From<MatRef<'a, f32>> for MatrixRef<'a> {
    fn from(matrix: MatRef<'a, f32>) -> Self {
        Self::Dense32(matrix)
    }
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

impl<'a> MatrixRef<'a> {
    /// Returns the faer view that the building blocks take, if this is a dense matrix of `f64` that
    /// has one. Any other needs [`to_dense`](Self::to_dense).
    pub fn as_dense(self) -> Option<MatRef<'a, f64>> {
        if let Self::Dense(matrix) = self { Some(matrix) } else { None }
    }

    /// The numbers of samples and of genes.
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Dense(matrix) => matrix.shape(),
            Self::Dense32(matrix) => matrix.shape(),
            Self::Sparse(matrix) => (matrix.nrows(), matrix.ncols()),
            Self::Sparse32(matrix) => (matrix.nrows(), matrix.ncols()),
            Self::Compressed(matrix) => matrix.shape(),
            Self::Compressed32(matrix) => matrix.shape(),
            #[cfg(feature = "ndarray")]
            Self::Strided(array) => array.dim(),
            #[cfg(feature = "ndarray")]
            Self::Strided32(array) => array.dim(),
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
            Self::Compressed(matrix) => row.fill_compressed(&matrix, sample),
            Self::Compressed32(matrix) => row.fill_compressed(&matrix, sample),
            #[cfg(feature = "ndarray")]
            Self::Strided(array) => row.fill(array.row(sample).iter()),
            #[cfg(feature = "ndarray")]
            Self::Strided32(array) => row.fill(array.row(sample).iter()),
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
