//! The fusion-penalty ADMMs: pulling similar rows of a similarity together (MPSSC's Step 3).
//!
//! For a target T = VVᵀ, over X in the [Fantope](crate::projection) of trace C, they solve
//!
//! ```text
//! minimise  ‖X − T‖² + Σ_{j<k} ωⱼₖ‖Xⱼ − Xₖ‖,   ωⱼₖ = μ / ‖Tⱼ − Tₖ‖
//! ```
//!
//! where Xⱼ is row j. Rows that are close in T are drawn together hardest.
//!
//! [`ReweightedAdmm`] needs n² numbers and is the one to use. [`PairwiseAdmm`] is the paper's, and
//! needs n³/2. Both certify their answer with a duality gap.
//!
//! ```
//! use simlearn::fusion_admm::FusionProblem;
//! use simlearn::faer::mat;
//!
//! // Orthonormal columns, in which samples 0 and 1 are alike, and so are 2 and 3.
//! let v = mat![[0.6, 0.0], [0.8, 0.0], [0.0, 0.6], [0.0, 0.8]];
//! let problem = FusionProblem::from_embedding(v.as_ref(), 0.1, &[1; 4])?;
//! let solution = problem.solve()?;
//!
//! let x = solution.matrix();
//! assert!(solution.convergence().relative_gap() <= 1e-4);
//! assert!((x.row(0) - x.row(1)).norm_l2() < 0.02); // 0.2 in T
//! assert!((x.row(0) - x.row(2)).norm_l2() > 0.5);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod least_squares;
mod pairwise;
mod problem;
mod reweighted;

use std::fmt::Debug;

pub use pairwise::PairwiseAdmm;
pub use problem::FusionProblem;
pub use reweighted::ReweightedAdmm;

use crate::projection::FantopeSolution;
use crate::{Context, Result};

/// Solves a [`FusionProblem`].
pub trait FusionSolver: Debug + Send + Sync {
    /// Solves `problem`.
    fn solve(&self, problem: &FusionProblem, cx: &Context) -> Result<FantopeSolution>;
}

impl FusionProblem {
    /// Solves the problem with the default [`ReweightedAdmm`].
    ///
    /// # Errors
    ///
    /// If a decomposition fails.
    pub fn solve(&self) -> Result<FantopeSolution> {
        self.solve_with(&ReweightedAdmm::default())
    }

    /// Solves the problem with `solver`, and no observer.
    ///
    /// # Errors
    ///
    /// If the solver's settings are out of range, or it fails.
    pub fn solve_with(&self, solver: &dyn FusionSolver) -> Result<FantopeSolution> {
        solver.solve(self, &Context::default())
    }
}
