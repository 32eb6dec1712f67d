//! The Fantope, and the projection as a part that solvers can swap.

use std::fmt::Debug;

use faer::{Mat, MatRef};

use super::shortcut;
use super::simplex::{capped_simplex, check_total};
use crate::Result;
use crate::error::{check_count, check_finite, check_memory, check_shape, check_symmetric};
use crate::linalg::{self, Eigen};

/// The nearest symmetric P to `matrix` with 0 ⪯ P ⪯ I and trace `rank`.
///
/// It costs one eigendecomposition, and far less where only the largest eigenvalue is clipped.
///
/// # Errors
///
/// If `matrix` is not square and finite or has more than about 11,000 rows, or if `rank` lies
/// outside [0, n].
pub fn fantope(matrix: MatRef<'_, f64>, rank: f64) -> Result<Mat<f64>> {
    Ok(ExactProjection.project(matrix, rank)?.into_matrix())
}

/// The projection step of both ADMMs.
///
/// The solvers' lower bounds rest on the result being the nearest point. With an approximate
/// projection they are approximate too.
pub trait Projection: Debug + Send + Sync {
    /// The nearest point to the square `matrix`, which need not be symmetric, in the Fantope of
    /// trace `rank`.
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint>;
}

/// Projects to full precision, as [`fantope`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExactProjection;

impl Projection for ExactProjection {
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint> {
        let n = matrix.nrows();
        check_shape("columns of a square matrix", n, matrix.ncols())?;
        check_size("projecting on the Fantope", n)?;
        check_finite("the matrix to project", matrix)?;
        check_total("the rank", rank, n)?;

        let symmetric = linalg::symmetric_part(matrix);
        if let Some(matrix) = shortcut::project(&symmetric, rank) {
            return Ok(FantopePoint { matrix, leading: Mat::new() });
        }
        let Eigen { values, vectors } = linalg::eigen(symmetric.as_ref())?;
        let values = capped_simplex(&values, rank)?;
        // P = FFᵀ with F = V√Λ, over the eigenvalues that stay above zero.
        let roots: Vec<f64> = values.iter().take_while(|&&x| x > 0.0).map(|x| x.sqrt()).collect();
        let factor = Mat::from_fn(n, roots.len(), |i, j| vectors[(i, j)] * roots[j]);
        Ok(FantopePoint {
            matrix: linalg::gram(factor.as_ref()),
            leading: vectors.subcols(0, rank.ceil() as usize).to_owned(),
        })
    }
}

/// A point of the Fantope, which remembers any leading eigenvectors that its projection found.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FantopePoint {
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    matrix: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    leading: Mat<f64>,
}

impl FantopePoint {
    /// Wraps the result of a caller's own projection or solver. Its eigenvalues are not checked.
    ///
    /// # Errors
    ///
    /// If `matrix` is not square, finite and symmetric.
    pub fn new(matrix: Mat<f64>) -> Result<Self> {
        check_symmetric("a point of the Fantope", matrix.as_ref())?;
        Ok(Self { leading: Mat::new(), matrix })
    }

    /// The matrix.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.matrix.as_ref()
    }

    /// The matrix, without a copy.
    pub fn into_matrix(self) -> Mat<f64> {
        self.matrix
    }

    /// The eigenvectors of the `count` largest eigenvalues, as columns. They cost a decomposition,
    /// unless the projection made one and `count` is within the rank.
    ///
    /// # Errors
    ///
    /// If `count` is not from 1 to n.
    pub fn leading_eigenvectors(&self, count: usize) -> Result<Mat<f64>> {
        check_count("the number of eigenvectors", count, self.matrix.nrows())?;
        if count <= self.leading.ncols() {
            return Ok(self.leading.subcols(0, count).to_owned());
        }
        Ok(linalg::eigen(self.matrix())?.vectors.subcols(0, count).to_owned())
    }
}

/// Projects for a solver, which must not trust a caller's projection to keep the size.
pub(crate) fn project_checked(
    projection: &dyn Projection,
    matrix: MatRef<'_, f64>,
    clusters: usize,
) -> Result<FantopePoint> {
    let point = projection.project(matrix, clusters as f64)?;
    check_shape("rows of the projected matrix", matrix.nrows(), point.matrix.nrows())?;
    Ok(point)
}

/// Refuses a Fantope on which a solver's matrices would not fit in memory.
pub(crate) fn check_size(what: &'static str, rows: usize) -> Result<()> {
    // The problem, two sets of iterates, and a decomposition with its scratch.
    const MATRICES: f64 = 16.0;
    let advice = "pool the rows in groups, or use fewer";
    check_memory(what, MATRICES * (rows as f64).powi(2), advice)
}
