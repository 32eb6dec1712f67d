//! Matrices from HDF5 arrays, in single precision where that loses nothing.

use std::ops::AddAssign;

use super::store::Store;
use crate::error::check_shape;
use crate::io::Fault;
use crate::matrix::{DenseMatrix, Matrix, SparseMatrix};

/// What the runs of a compressed sparse matrix are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Runs {
    Samples,
    Genes,
}

pub(super) fn dense(store: &Store, name: &str) -> Result<Matrix, Fault> {
    let array = store.array(name)?;
    let (rows, columns) = (array.rows(), array.columns());
    Ok(match array.exact_numbers::<f32>()? {
        Some(values) => DenseMatrix::from_rows(rows, columns, values)?.into(),
        None => DenseMatrix::from_rows(rows, columns, array.numbers::<f64>()?)?.into(),
    })
}

/// A group of `data`, `indices` and `indptr`. The shape must be one that names have confirmed.
pub(super) fn sparse(
    store: &Store,
    group: &str,
    runs: Runs,
    samples: usize,
    genes: usize,
) -> Result<Matrix, Fault> {
    let array = |name: &str| store.array(&format!("{group}/{name}"));
    let (count, width) = if runs == Runs::Samples { (samples, genes) } else { (genes, samples) };
    let starts = array("indptr")?.numbers()?;
    check_shape("entries of indptr", count + 1, starts.len())?;
    let (indices, values) = rayon::join(
        || array("indices")?.numbers(),
        || array("data").and_then(|data| Ok((data.exact_numbers::<f32>()?, data))),
    );
    let pattern = Pattern { runs, width, starts, indices: indices? };
    Ok(match values? {
        (Some(values), _) => pattern.fill(values)?.into(),
        (None, data) => pattern.fill(data.numbers::<f64>()?)?.into(),
    })
}

/// Where a sparse matrix has entries.
struct Pattern {
    runs: Runs,
    width: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
}

impl Pattern {
    fn fill<T>(self, values: Vec<T>) -> crate::Result<SparseMatrix<T>>
    where
        T: Copy + Default + AddAssign + Send + Sync,
    {
        let matrix = SparseMatrix::from_csr(self.width, self.starts, self.indices, values)?;
        if self.runs == Runs::Samples { Ok(matrix) } else { matrix.transpose() }
    }
}
