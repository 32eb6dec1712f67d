//! The result: Z in factors, and what follows from it.

use std::sync::Arc;

use faer::{Mat, MatRef};

use super::basis::Basis;
use super::{Extension, LrrProblem, LrrSolution, Placement};
use crate::Result;
use crate::convergence::Convergence;
use crate::error::{check_memory, check_shape};
use crate::linalg::{product, scale_columns};

/// X = ZA + E. It borrows the data and the dictionary, and forms Z and E only on request.
#[derive(Clone, Debug)]
pub struct Representation<'a> {
    data: MatRef<'a, f64>,
    atoms: MatRef<'a, f64>,
    basis: Arc<Basis>,
    /// λ in the units of the basis.
    lambda: f64,
    solution: LrrSolution,
    outlier_scores: Vec<f64>,
}

impl<'a> Representation<'a> {
    pub(super) fn new(
        data: MatRef<'a, f64>,
        atoms: MatRef<'a, f64>,
        basis: Arc<Basis>,
        problem: &LrrProblem,
        solution: LrrSolution,
    ) -> Self {
        let lengths = problem.noise_lengths(&solution.matrix);
        let outlier_scores = lengths.iter().map(|length| length * basis.scale).collect();
        Self { data, atoms, basis, lambda: problem.lambda(), solution, outlier_scores }
    }

    /// Returns Z, with a row for each sample and a column for each row of the dictionary.
    ///
    /// # Errors
    ///
    /// If it would not fit in memory.
    pub fn coefficients(&self) -> Result<Mat<f64>> {
        let numbers = 2.0 * self.data.nrows() as f64 * self.atoms.nrows() as f64;
        check_memory("the matrix Z", numbers, "use its two factors")?;
        Ok(product(self.factor(), self.basis().transpose()))
    }

    /// Returns F in Z = FVᵀ. Its rows have the lengths and angles of the rows of Z, in as many columns as
    /// the dictionary has rank.
    pub fn factor(&self) -> MatRef<'_, f64> {
        self.solution.matrix().transpose()
    }

    /// Returns V in Z = FVᵀ. Its columns are orthonormal.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.basis.mixes.as_ref()
    }

    /// Returns E = X − ZA, of the data's shape.
    pub fn noise(&self) -> Mat<f64> {
        self.noise_columns().transpose().to_owned()
    }

    /// Eᵀ.
    pub(crate) fn noise_columns(&self) -> Mat<f64> {
        self.basis.remainders(self.data, self.factor(), self.atoms)
    }

    /// Returns the length of each sample's row of E, in the data's units.
    pub fn outlier_scores(&self) -> &[f64] {
        &self.outlier_scores
    }

    /// Returns |Z| + |Z|ᵀ, whose clusters are the subspaces.
    ///
    /// # Errors
    ///
    /// If Z is not square, or would not fit in memory.
    pub fn affinity(&self) -> Result<Mat<f64>> {
        let n = self.data.nrows();
        check_shape("rows in the dictionary, one for each sample", n, self.atoms.nrows())?;
        let z = self.coefficients()?;
        Ok(Mat::from_fn(n, n, |i, j| z[(i, j)].abs() + z[(j, i)].abs()))
    }

    /// Returns the objective, its lower bound, and why the solver stopped.
    pub fn convergence(&self) -> Convergence {
        self.solution.convergence()
    }

    /// Where the rows of a dictionary that represented itself lie.
    pub(crate) fn placement(&self) -> Placement {
        let Basis { scale, sigma, mixes, .. } = &*self.basis;
        let coordinates = scale_columns(mixes.clone(), |k| scale * sigma[k]);
        Placement { coordinates, factor: self.factor().to_owned() }
    }

    /// Returns the means to place new samples. It costs two decompositions of the dictionary's rank.
    ///
    /// # Errors
    ///
    /// If a decomposition fails.
    pub fn extension(&self) -> Result<Extension> {
        Extension::new(&self.basis, self.atoms, self.solution.matrix(), self.lambda)
    }
}
