//! Learning kernel weights and a similarity together (MPSSC's Step 2).
//!
//! Over P in the [Fantope](crate::projection) of trace C and w on the simplex, [`learn`] solves
//!
//! ```text
//! minimise  c‖P‖² − ⟨Σ wₗGₗ, P⟩ + Σ Lᵢⱼ|Pᵢⱼ| + ρ Σ wₗ log wₗ
//! ```
//!
//! by turns: P is a [`HullProblem`], and w = softmax(⟨Gₗ, P⟩/ρ). The objective is convex in each
//! but not in both, so the guarantee is descent: a round lowers it by at least (ρ/4)‖Δw‖², less the
//! solver's duality gap.
//!
//! ```
//! use simlearn::hull_admm::ConvexHullAdmm;
//! use simlearn::kernel::DenseKernels;
//! use simlearn::kernel_fusion::{self, EntropyWeights, Penalties};
//! use simlearn::{Context, faer::Mat};
//!
//! // One kernel sees two blocks, and the other sees nothing.
//! let blocks = Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 1.0 / 3.0 } else { 0.0 });
//! let kernels = DenseKernels::new(vec![blocks, Mat::full(6, 6, 1.0 / 6.0)])?;
//! let penalties = Penalties::new(2, 0.1, Mat::full(6, 6, 1e-4), 0.2)?;
//! let (solver, cx) = (ConvexHullAdmm::default(), Context::default());
//!
//! let learned = kernel_fusion::learn(&kernels, &penalties, &EntropyWeights, &solver, 20, &cx)?;
//! assert!(learned.weights()[0] > 0.99);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod fused;
mod penalties;
mod weighting;

pub use fused::Fused;
pub use penalties::Penalties;
pub use weighting::{EntropyWeights, EqualWeights, Weighting};

use crate::context::{Event, Stage};
use crate::convergence::Status;
use crate::error::{check_at_least, check_enough, check_shape};
use crate::hull_admm::{HullProblem, HullSolver};
use crate::kernel::KernelSet;
use crate::linalg::simd::dot;
use crate::{Context, Result};

/// The weights have settled once ‖Δw‖₁ is below this.
const SETTLED: f64 = 1e-3;
/// While ‖Δw‖₁ is above this, the next round would undo the last digits of P.
const MOVING: f64 = 0.05;

/// Alternates between P and w, from equal weights, until ‖Δw‖₁ < 10⁻³ or for `max_rounds` rounds.
///
/// While the weights move much, P comes from the solver's [rough](HullSolver::rough) form. The last
/// round always has the solver's full accuracy.
///
/// # Errors
///
/// If there is no kernel or no round, if the kernels and the penalties differ in size, if the
/// weighting leaves the simplex, or if the solver fails or the observer cancels.
pub fn learn(
    kernels: &dyn KernelSet,
    penalties: &Penalties,
    weighting: &dyn Weighting,
    solver: &dyn HullSolver,
    max_rounds: usize,
    cx: &Context,
) -> Result<Fused> {
    check_enough("kernels", kernels.count(), 1)?;
    check_at_least("the round limit", max_rounds, 1)?;
    let stage = Stage::KernelFusion;
    cx.begin(stage)?;
    let (clusters, rho) = (penalties.clusters(), penalties.entropy());
    let mut weights = weighting::equal(kernels.count());
    let mut objectives = Vec::new();
    let (mut previous, mut rough) = (None, solver.rough());
    loop {
        let last_round = objectives.len() + 1 == max_rounds;
        rough.take_if(|_| last_round);
        let mixed = kernels.mix(&weights)?;
        let problem =
            HullProblem::new(mixed.as_ref(), clusters, penalties.ridge(), penalties.sparsity())?;
        let solution = rough.as_deref().unwrap_or(solver).solve(&problem, previous, cx)?;
        let at_old_weights = problem.objective(solution.matrix())?;

        let alignments = kernels.inner_products(solution.matrix())?;
        check_shape("inner products, one for each kernel", weights.len(), alignments.len())?;
        let next = weighting.weights(&alignments, rho)?;
        weighting::check_simplex(&next, weights.len())?;
        let step: Vec<f64> = next.iter().zip(&weights).map(|(new, old)| new - old).collect();
        weights = next;

        let entropy_term = rho * weighting::negative_entropy(&weights);
        objectives.push(at_old_weights - dot(&step, &alignments) + entropy_term);
        cx.report(Event::Iteration { stage, iteration: objectives.len(), relative_gap: None })?;
        let moved: f64 = step.iter().map(|change| change.abs()).sum();
        let settled = moved < SETTLED && rough.is_none();
        if settled || last_round {
            let status = if settled { Status::SmallChange } else { Status::IterationLimit };
            return Fused::new(weights, solution, clusters, objectives, status);
        }
        rough.take_if(|_| moved < MOVING);
        previous = Some(solution);
    }
}
