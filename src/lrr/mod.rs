//! Low-rank representation (Liu, Lin and Yu, 2010): each sample as a mix of a dictionary's rows.
//!
//! With the samples as the rows of X, and a dictionary A that is X itself unless one is given:
//!
//! ```text
//! minimise  ‖Z‖_* + λ Σᵢ ‖Eᵢ‖   subject to  X = ZA + E
//! ```
//!
//! ‖Z‖_* is the sum of the singular values. Samples from one subspace represent one another, and
//! what fits no subspace goes to its row of E. The paper has samples as columns, so its Z and E
//! are the transposes of these.
//!
//! One decomposition of A turns this into an [`LrrProblem`] whose size is the rank of A times the
//! number of samples. The solver never sees the genes, and Z stays factored until it is asked for.
//!
//! ```
//! use simlearn::{faer::Mat, lrr::Lrr};
//!
//! // Five samples on each of two lines, and an eleventh on neither.
//! let x = Mat::from_fn(11, 3, |i, gene| if i / 5 == gene { 1.0 } else { 0.0 });
//! let found = Lrr::default().lambda(0.5).solve(x.as_ref())?;
//!
//! assert!(found.convergence().relative_gap() <= 1e-6);
//! let affinity = found.affinity()?;
//! assert!(affinity[(0, 1)] > 0.3 && affinity[(0, 5)] < 1e-6);
//! assert!(found.outlier_scores()[10] > 0.99 && found.outlier_scores()[0] < 0.01);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod admm;
mod basis;
mod extension;
mod iterate;
mod problem;
mod proximal;
mod representation;
mod settings;

use std::fmt::Debug;

use faer::{Mat, MatRef};

pub use admm::LrrAdmm;
pub use extension::{Extension, Placement};
pub use problem::LrrProblem;
pub use representation::Representation;
pub use settings::Lrr;

use crate::convergence::Convergence;
use crate::{Context, Result};

/// Solves an [`LrrProblem`].
pub trait LrrSolver: Debug + Send + Sync {
    /// Finds W.
    fn solve(&self, problem: &LrrProblem, cx: &Context) -> Result<LrrSolution>;
}

impl LrrProblem {
    /// Solves the problem with the default [`LrrAdmm`].
    ///
    /// # Errors
    ///
    /// If a decomposition fails.
    pub fn solve(&self) -> Result<LrrSolution> {
        self.solve_with(&LrrAdmm::default())
    }

    /// Solves the problem with `solver`, and no observer.
    ///
    /// # Errors
    ///
    /// If the solver's settings are out of range, or it fails.
    pub fn solve_with(&self, solver: &dyn LrrSolver) -> Result<LrrSolution> {
        solver.solve(self, &Context::default())
    }
}

/// The W of an [`LrrProblem`], and its certificate.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LrrSolution {
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    matrix: Mat<f64>,
    convergence: Convergence,
}

impl LrrSolution {
    /// The result of a caller's own solver.
    pub fn new(matrix: Mat<f64>, convergence: Convergence) -> Self {
        Self { matrix, convergence }
    }

    /// Returns the solution W.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.matrix.as_ref()
    }

    /// Returns the objective, its lower bound, and why the solver stopped.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}
