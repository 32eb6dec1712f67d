//! A point of the Fantope, which stays factored where its rank is low.

use std::sync::OnceLock;

use faer::{Mat, MatRef};

use crate::Result;
use crate::error::{check_count, check_symmetric};
use crate::linalg::{self, PartialEigen, Symmetric};

/// A point P of the Fantope, which remembers any leading eigenvectors that its projection found.
///
/// A point of low rank is held as P = FFᵀ, and P is formed when it is first asked for.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FantopePoint {
    form: Form,
    #[cfg_attr(feature = "serde", serde(skip))]
    formed: OnceLock<Mat<f64>>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    leading: Mat<f64>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Form {
    Dense(#[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))] Mat<f64>),
    Factored(#[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))] Mat<f64>),
}

impl FantopePoint {
    /// Wraps the result of a caller's own projection or solver. Its eigenvalues are not checked.
    ///
    /// # Errors
    ///
    /// If `matrix` is not square, finite and symmetric.
    pub fn new(matrix: Mat<f64>) -> Result<Self> {
        check_symmetric("a point of the Fantope", matrix.as_ref())?;
        Ok(Self::dense(matrix, Mat::new()))
    }

    pub(super) fn dense(matrix: Mat<f64>, leading: Mat<f64>) -> Self {
        Self { form: Form::Dense(matrix), formed: OnceLock::new(), leading }
    }

    pub(super) fn factored(factor: Mat<f64>, leading: Mat<f64>) -> Self {
        Self { form: Form::Factored(factor), formed: OnceLock::new(), leading }
    }

    /// Returns P.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        match &self.form {
            Form::Dense(matrix) => matrix.as_ref(),
            Form::Factored(f) => self.formed.get_or_init(|| linalg::gram(f.as_ref())).as_ref(),
        }
    }

    /// Returns P without a copy.
    pub fn into_matrix(self) -> Mat<f64> {
        match self.form {
            Form::Dense(matrix) => matrix,
            Form::Factored(f) => {
                self.formed.into_inner().unwrap_or_else(|| linalg::gram(f.as_ref()))
            }
        }
    }

    /// Returns F in P = FFᵀ, if the point is held so. Its columns are the eigenvectors, largest
    /// first, each times the square root of its eigenvalue.
    pub fn factor(&self) -> Option<MatRef<'_, f64>> {
        match &self.form {
            Form::Dense(_) => None,
            Form::Factored(factor) => Some(factor.as_ref()),
        }
    }

    /// Returns the eigenvectors of the `count` largest eigenvalues, as columns.
    ///
    /// # Errors
    ///
    /// If `count` is not from 1 to n.
    pub fn leading_eigenvectors(&self, count: usize) -> Result<Mat<f64>> {
        check_count("the number of eigenvectors", count, self.entries().size())?;
        if count <= self.leading.ncols() {
            return Ok(self.leading.subcols(0, count).to_owned());
        }
        PartialEigen::leading_vectors(self.entries(), count)
    }

    /// P in the form that is quicker to pass over.
    pub(crate) fn entries(&self) -> Symmetric<'_> {
        /// Up to this rank, computing an entry takes about as long as fetching it from memory.
        const LOW_RANK: usize = 64;
        match self.factor() {
            Some(factor) if factor.ncols() <= LOW_RANK.min(factor.nrows() / 8) => {
                Symmetric::Gram(factor)
            }
            _ => Symmetric::Dense(self.matrix()),
        }
    }
}
