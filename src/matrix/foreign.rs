//! Other libraries' matrices as a [`MatrixRef`], without a copy.

use faer::sparse::{SparseColMat, SparseColMatRef, SparseRowMat, SparseRowMatRef};

use super::compressed::{Indices, Lanes, Pattern};
use super::{CompressedRef, MatrixRef, SparseIndex, SparseRef};

macro_rules! sparse_conversions {
    ($number:ty, $usual:ident, $compressed:ident) => {
        impl<'a, I: SparseIndex, P: SparseIndex> From<SparseRef<'a, $number, I, P>>
            for MatrixRef<'a>
        {
            fn from(matrix: SparseRef<'a, $number, I, P>) -> Self {
                let SparseRef { ncols, row_starts, columns, values } = matrix;
                match (P::erase(row_starts), I::erase(columns)) {
                    (Indices::Usize(row_starts), Indices::U32(columns)) => {
                        Self::$usual(SparseRef { ncols, row_starts, columns, values })
                    }
                    (starts, indices) => {
                        let (shape, lanes) = ((matrix.nrows(), ncols), Lanes::Rows);
                        let pattern =
                            Pattern { shape, lanes, starts, lengths: None, offset: 0, indices };
                        Self::$compressed(CompressedRef::new(pattern, values))
                    }
                }
            }
        }

        faer_conversions!($number, $compressed, Rows, SparseRowMat, SparseRowMatRef);
        faer_conversions!($number, $compressed, Columns, SparseColMat, SparseColMatRef);

        #[cfg(feature = "sprs")]
        impl<'a, I, P> From<sprs::CsMatViewI<'a, $number, I, P>> for MatrixRef<'a>
        where
            I: SparseIndex + sprs::SpIndex,
            P: SparseIndex + sprs::SpIndex,
        {
            fn from(matrix: sprs::CsMatViewI<'a, $number, I, P>) -> Self {
                let shape = matrix.shape();
                let lanes = if matrix.is_csr() { Lanes::Rows } else { Lanes::Columns };
                let (starts, indices, values) = matrix.into_raw_storage();
                let (offset, starts, indices) =
                    (starts[0].position(), P::erase(starts), I::erase(indices));
                let pattern = Pattern { shape, lanes, starts, lengths: None, offset, indices };
                Self::$compressed(CompressedRef::new(pattern, values))
            }
        }

        #[cfg(feature = "sprs")]
        impl<'a, I, P> From<&'a sprs::CsMatI<$number, I, P>> for MatrixRef<'a>
        where
            I: SparseIndex + sprs::SpIndex,
            P: SparseIndex + sprs::SpIndex,
        {
            fn from(matrix: &'a sprs::CsMatI<$number, I, P>) -> Self {
                matrix.view().into()
            }
        }
    };
}

macro_rules! faer_conversions {
    ($number:ty, $compressed:ident, $lanes:ident, $owned:ident, $view:ident) => {
        impl<'a, I: SparseIndex + faer::Index> From<$view<'a, I, $number>> for MatrixRef<'a> {
            fn from(matrix: $view<'a, I, $number>) -> Self {
                let (symbolic, values) = matrix.parts();
                let (rows, columns, starts, lengths, indices) = symbolic.parts();
                let pattern = Pattern {
                    shape: (rows, columns),
                    lanes: Lanes::$lanes,
                    starts: I::erase(starts),
                    lengths: lengths.map(I::erase),
                    offset: 0,
                    indices: I::erase(indices),
                };
                Self::$compressed(CompressedRef::new(pattern, values))
            }
        }

        impl<'a, I: SparseIndex + faer::Index> From<&'a $owned<I, $number>> for MatrixRef<'a> {
            fn from(matrix: &'a $owned<I, $number>) -> Self {
                matrix.as_ref().into()
            }
        }
    };
}

sparse_conversions!(f64, Sparse, Compressed);
sparse_conversions!(f32, Sparse32, Compressed32);

#[cfg(feature = "ndarray")]
macro_rules! array_conversions {
    ($number:ty, $dense:ident, $strided:ident) => {
        impl<'a> From<ndarray::ArrayView2<'a, $number>> for MatrixRef<'a> {
            fn from(array: ndarray::ArrayView2<'a, $number>) -> Self {
                let (rows, columns) = array.dim();
                // Safe code can make a faer view of contiguous memory only.
                match (array.to_slice(), array.reversed_axes().to_slice()) {
                    (Some(all), _) => {
                        Self::$dense(faer::MatRef::from_row_major_slice(all, rows, columns))
                    }
                    (_, Some(all)) => {
                        Self::$dense(faer::MatRef::from_column_major_slice(all, rows, columns))
                    }
                    _ => Self::$strided(array),
                }
            }
        }

        impl<'a> From<&'a ndarray::Array2<$number>> for MatrixRef<'a> {
            fn from(array: &'a ndarray::Array2<$number>) -> Self {
                array.view().into()
            }
        }
    };
}

#[cfg(feature = "ndarray")]
array_conversions!(f64, Dense, Strided);
#[cfg(feature = "ndarray")]
array_conversions!(f32, Dense32, Strided32);
