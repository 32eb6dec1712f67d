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
//! use simlearn::fusion_admm::{FusionProblem, FusionSolver, ReweightedAdmm};
//! use simlearn::{Context, faer::mat};
//!
//! // Orthonormal columns, in which samples 0 and 1 are alike, and so are 2 and 3.
//! let v = mat![[0.6, 0.0], [0.8, 0.0], [0.0, 0.6], [0.0, 0.8]];
//! let problem = FusionProblem::from_embedding(v.as_ref(), 0.1, &[1; 4])?;
//! let solution = ReweightedAdmm::default().solve(&problem, &Context::default())?;
//!
//! let x = solution.matrix();
//! assert!(solution.convergence().relative_gap() <= 1e-4);
//! assert!((x.row(0) - x.row(1)).norm_l2() < 0.02); // 0.2 in T
//! assert!((x.row(0) - x.row(2)).norm_l2() > 0.5);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod pairwise;
mod problem;
mod reweighted;
mod springs;

use std::fmt::Debug;

use faer::MatRef;

pub use pairwise::PairwiseAdmm;
pub use problem::FusionProblem;
pub use reweighted::ReweightedAdmm;

use crate::convergence::Convergence;
use crate::projection::FantopePoint;
use crate::{Context, Result};

/// Solves a [`FusionProblem`].
pub trait FusionSolver: Debug + Send + Sync {
    /// Solves `problem`.
    fn solve(&self, problem: &FusionProblem, cx: &Context) -> Result<FusionSolution>;
}

/// A feasible X and its certificate.
#[derive(Clone, Debug)]
pub struct FusionSolution {
    point: FantopePoint,
    convergence: Convergence,
}

impl FusionSolution {
    /// The result of a caller's own solver.
    pub fn new(point: FantopePoint, convergence: Convergence) -> Self {
        Self { point, convergence }
    }

    /// X.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.point.matrix()
    }

    /// X, with its leading eigenvectors.
    pub fn point(&self) -> &FantopePoint {
        &self.point
    }

    /// X, without a copy.
    pub fn into_point(self) -> FantopePoint {
        self.point
    }

    /// The objective, its lower bound, and why the solver stopped.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}
