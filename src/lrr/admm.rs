//! The ADMM on the reduced problem.

use super::iterate::Iterate;
use super::proximal::shrink_singular_values;
use super::{LrrProblem, LrrSolution, LrrSolver};
use crate::context::Stage;
use crate::convergence::{Bracket, Limits, Monitor};
use crate::linalg::{Accuracy, PartialEigen};
use crate::{Context, Result};

/// η stays as it is after this many iterations, since convergence is proven for a fixed η.
const LAST_BALANCE: usize = 200;

/// The ADMM that splits B into a low-rank W and a remainder R, tied by the multiplier Y:
///
/// ```text
/// W  ← shrink the singular values of B − R + Y/η by 1/η
/// Rⱼ ← argmin λ√(‖Σr‖² + eⱼ²) + (η/2)‖r − (B − W + Y/η)ⱼ‖²
/// Y  ← Y + η(B − W − R)
/// ```
///
/// An iteration finds only the singular values that stay, from the last one's vectors, and costs
/// at most one eigendecomposition of the dictionary's rank. The default stops at a
/// relative duality gap of 10⁻⁶ or after 1,000 iterations.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LrrAdmm {
    limits: Limits,
}

impl Default for LrrAdmm {
    fn default() -> Self {
        Self { limits: Limits { tolerance: 1e-6, max_iterations: 1000 } }
    }
}

impl LrrAdmm {
    /// Stops at this relative duality gap.
    #[must_use]
    pub fn tolerance(mut self, relative_gap: f64) -> Self {
        self.limits.tolerance = relative_gap;
        self
    }

    /// Sets the iteration limit.
    #[must_use]
    pub fn max_iterations(mut self, limit: usize) -> Self {
        self.limits.max_iterations = limit;
        self
    }
}

impl LrrSolver for LrrAdmm {
    fn solve(&self, problem: &LrrProblem, cx: &Context) -> Result<LrrSolution> {
        let mut monitor = Monitor::begin(Stage::Lrr, self.limits, cx)?;
        let b = problem.target();
        if promises_no_noise(problem)
            && let Some(end) =
                monitor.record(Bracket::proven(problem.objective(b)?, problem.lower_bound(b)?))?
        {
            return Ok(LrrSolution::new(b.to_owned(), end));
        }
        let (mut now, mut eigen) = (Iterate::zero(problem), PartialEigen::default());
        loop {
            let mut shrink = |now: &Iterate<'_>, accuracy| {
                shrink_singular_values(now.shifted.as_ref(), now.eta.recip(), &mut eigen, accuracy)
            };
            let mut low_rank = shrink(&now, Accuracy::Estimate)?;
            let balanced = now.split_off_noise(&low_rank.w);
            let mut bracket = now.bracket(&low_rank);
            if monitor.needs_proof(bracket) {
                low_rank = shrink(&now, Accuracy::for_gap(self.limits.tolerance))?;
                bracket = now.bracket(&low_rank);
            }
            if let Some(end) = monitor.record(bracket)? {
                return Ok(LrrSolution::new(low_rank.w, end));
            }
            now.shift(if monitor.iterations() <= LAST_BALANCE { balanced } else { now.eta });
        }
    }
}

/// Whether W = B is worth testing first. For the data as their own dictionary B has orthonormal
/// rows, and Y = B certifies it once λ is large. Iterating would multiply rounding errors by that λ.
fn promises_no_noise(problem: &LrrProblem) -> bool {
    let b = problem.target();
    problem.bound(&problem.duals(&b.to_owned()), 1.0) >= (1.0 - 1e-9) * b.nrows() as f64
}
