//! Dense decompositions.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::{gram, unit_factor};
use crate::{Error, Result};

/// Up to this size a decomposition runs on one thread, where its last bits are reproducible.
const SEQUENTIAL_SIZE: usize = 640;
/// The right-hand sides that one thread solves together.
const SOLVE_BLOCK: usize = 128;

fn parallelism(size: usize) -> Par {
    if size <= SEQUENTIAL_SIZE { Par::Seq } else { Par::rayon(rayon::current_num_threads()) }
}

/// Eigenvalues in descending order, and their vectors as columns.
#[derive(Clone, Debug)]
pub(crate) struct Eigen {
    pub(crate) values: Vec<f64>,
    pub(crate) vectors: Mat<f64>,
}

/// Decomposes the symmetric matrix whose lower triangle is given.
pub(crate) fn eigen(matrix: MatRef<'_, f64>) -> Result<Eigen> {
    let mut vectors = Mat::zeros(matrix.nrows(), matrix.nrows());
    let values = decompose(matrix, Some(vectors.as_mut()))?;
    Ok(Eigen { values, vectors })
}

/// The eigenvalues alone, in descending order.
pub(crate) fn eigenvalues(matrix: MatRef<'_, f64>) -> Result<Vec<f64>> {
    decompose(matrix, None)
}

fn decompose(matrix: MatRef<'_, f64>, vectors: Option<MatMut<'_, f64>>) -> Result<Vec<f64>> {
    let failure = Error::Numerical { what: "an eigendecomposition" };
    let n = matrix.nrows();
    if n == 0 {
        return Ok(Vec::new());
    }
    if !matrix.is_all_finite() {
        return Err(failure);
    }
    // faer loses accuracy far from unit scale. The sign turns its ascending order around.
    let factor = -unit_factor(matrix.norm_max());
    let scaled = Mat::from_fn(n, n, |i, j| factor * matrix[(i, j)]);
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let par = parallelism(n);
    let mut scratch =
        MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(n, wanted, par, Default::default()));
    let mut values = Diag::zeros(n);
    let stack = MemStack::new(&mut scratch);
    evd::self_adjoint_evd(
        scaled.as_ref(),
        values.as_mut(),
        vectors,
        par,
        stack,
        Default::default(),
    )
    .map_err(|_| failure)?;
    Ok(values.column_vector().iter().map(|value| value / factor).collect())
}

/// Solves AX = B for a positive definite A, of which the lower triangle is read.
pub(crate) fn solve_positive(mut a: Mat<f64>, mut b: Mat<f64>) -> Result<Mat<f64>> {
    cholesky(a.as_mut())?;
    // Columns are independent, so they go to threads in blocks.
    b.par_col_chunks_mut(SOLVE_BLOCK).for_each(|block| {
        llt::solve::solve_in_place(a.as_ref(), block, Par::Seq, MemStack::new(&mut []));
    });
    Ok(b)
}

/// An orthonormal basis BL⁻ᵀ of the columns of B, from BᵀB = LLᵀ. Its error grows as the square of
/// B's condition number, so a second call may be needed.
pub(crate) fn orthonormal(mut block: Mat<f64>) -> Result<Mat<f64>> {
    let mut factor = gram(block.transpose());
    cholesky(factor.as_mut())?;
    block.par_row_chunks_mut(8 * SOLVE_BLOCK).for_each(|rows| {
        solve_lower_triangular_in_place(factor.as_ref(), rows.transpose_mut(), Par::Seq);
    });
    Ok(block)
}

/// Whether the symmetric matrix whose lower triangle is given is positive definite.
pub(crate) fn is_positive_definite(a: MatMut<'_, f64>) -> bool {
    cholesky(a).is_ok()
}

/// Overwrites the lower triangle of A with the L of A = LLᵀ.
fn cholesky(a: MatMut<'_, f64>) -> Result<()> {
    let par = parallelism(a.nrows());
    let needed = llt::factor::cholesky_in_place_scratch::<f64>(a.nrows(), par, Default::default());
    let mut scratch = MemBuffer::new(needed);
    let stack = MemStack::new(&mut scratch);
    llt::factor::cholesky_in_place(a, Default::default(), par, stack, Default::default())
        .map_err(|_| Error::Numerical { what: "a Cholesky factorisation" })?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::product;

    #[test]
    fn eigenpairs_keep_their_accuracy_at_any_scale() {
        for scale in [1e-150, 1e-8, 1.0, 1e8, 1e150] {
            let a = Mat::from_fn(160, 160, |i, j| scale * ((i * j) as f64).sin());
            let Eigen { values, vectors } = eigen(a.as_ref()).unwrap();
            assert!(values.is_sorted_by(|a, b| a >= b));
            let stretched = Mat::from_fn(160, 160, |i, j| vectors[(i, j)] * values[j]);
            let residual = product(a.as_ref(), vectors.as_ref()) - stretched;
            assert!(residual.norm_max() < 1e-11 * scale, "scale {scale}");
        }
    }
}
