//! The convex-hull ADMM: a sparse similarity P close to a kernel S (inside MPSSC's Step 2).
//!
//! Over P in the [Fantope](crate::projection) of trace C, it solves
//!
//! ```text
//! minimise  c‖P‖² − ⟨S, P⟩ + Σ Lᵢⱼ|Pᵢⱼ|
//! ```
//!
//! With c = 0 this is sparse spectral clustering (Lu et al., 2016), or for a covariance S sparse PCA
//! (Vu et al., 2013). With L = 0 as well, P is the projector on the C leading eigenvectors of S.
//!
//! The ADMM gives the penalties to P and the constraint to a copy Q, tied by the multiplier Γ:
//!
//! ```text
//! P ← soft_threshold(S − Γ + ηQ, L) / (2c + η)
//! Q ← fantope(P + Γ/η)
//! Γ ← Γ + η(P − Q)
//! ```
//!
//! Q is feasible, so it is the answer, and Γ gives a lower bound that certifies it.
//!
//! ```
//! use simlearn::hull_admm::HullProblem;
//! use simlearn::faer::Mat;
//!
//! // Two blocks of three samples, faintly linked.
//! let s = Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 0.3 } else { 0.03 });
//! let l = Mat::full(6, 6, 0.05);
//! let problem = HullProblem::new(s.as_ref(), 2, 0.1, l.as_ref())?;
//! let solution = problem.solve()?;
//!
//! assert!(solution.convergence().relative_gap() <= 1e-6);
//! assert!((solution.matrix()[(0, 1)] - 1.0 / 3.0).abs() < 1e-3);
//! assert!(solution.matrix()[(0, 5)].abs() < 1e-3);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod admm;
mod bound;
mod iterate;
mod problem;

use std::fmt::Debug;

pub use admm::ConvexHullAdmm;
pub use problem::HullProblem;
pub(crate) use problem::check_penalties;

use crate::projection::FantopeSolution;
use crate::{Context, Result};

/// Solves a [`HullProblem`].
pub trait HullSolver: Debug + Send + Sync {
    /// Solves `problem`. `previous` is the solution of a nearby problem of the same size, such as
    /// the last round's, from which the solver may start.
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
        cx: &Context,
    ) -> Result<FantopeSolution>;

    /// A quicker and less accurate solver, if there is one, for problems that are about to change.
    /// Its solutions come back to this solver as `previous`. They may be only nearly feasible, and
    /// need have no lower bound.
    fn rough(&self) -> Option<Box<dyn HullSolver>> {
        None
    }
}

impl HullProblem<'_> {
    /// Solves the problem with the default [`ConvexHullAdmm`].
    ///
    /// # Errors
    ///
    /// If a decomposition fails.
    pub fn solve(&self) -> Result<FantopeSolution> {
        self.solve_with(&ConvexHullAdmm::default())
    }

    /// Solves the problem with `solver`, and no observer.
    ///
    /// # Errors
    ///
    /// If the solver's settings are out of range, or it fails.
    pub fn solve_with(&self, solver: &dyn HullSolver) -> Result<FantopeSolution> {
        solver.solve(self, None, &Context::default())
    }
}
