//! The rounds of alternation between the similarity and the weights.

use super::{Fused, Penalties, Rounds, Weighting, weighting};
use crate::context::{Event, Stage};
use crate::convergence::Status;
use crate::error::{check_at_least, check_enough, check_shape};
use crate::hull_admm::{HullProblem, HullSolver};
use crate::kernel::KernelSet;
use crate::linalg::simd::dot;
use crate::{Context, Result};

/// The weights have settled once ‖Δw‖₁ is below this.
const SETTLED: f64 = 1e-3;

/// The explicit call under [`KernelFusion`](super::KernelFusion), with borrowed parts and a context.
///
/// It alternates between P and w, from equal weights, until ‖Δw‖₁ < 10⁻³ or the `rounds` are over.
/// While the weights move, P comes from the solver's [rough](HullSolver::rough) form. The last
/// round always has the solver's full accuracy.
///
/// # Errors
///
/// If there is no kernel or no round, if a penalty is out of range or differs from the kernels in
/// size, if the weighting leaves the simplex, or if the solver fails or the observer cancels.
pub fn learn(
    kernels: &dyn KernelSet,
    penalties: &Penalties,
    weighting: &dyn Weighting,
    solver: &dyn HullSolver,
    rounds: impl Into<Rounds>,
    cx: &Context,
) -> Result<Fused> {
    let rounds = rounds.into();
    let (Rounds::Limit(max_rounds) | Rounds::Fixed(max_rounds)) = rounds;
    check_enough("kernels", kernels.count(), 1)?;
    check_at_least("the round limit", max_rounds, 1)?;
    penalties.check()?;
    let stage = Stage::KernelFusion;
    cx.begin(stage)?;
    let (clusters, rho) = (penalties.clusters(), penalties.entropy());
    let mut weights = weighting::equal(kernels.count());
    let mut objectives = Vec::new();
    let (mut previous, mut rough, mut last_moved) = (None, solver.rough(), 0.0);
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
            let fused = Fused::new(weights, solution, clusters, objectives, status, rounds)?;
            fused.notices().into_iter().for_each(|notice| cx.notify(notice));
            return Ok(fused);
        }
        // The next round is likely the last if the weights go on slowing down as they have.
        rough.take_if(|_| moved * (moved / last_moved).min(1.0) < SETTLED);
        (previous, last_moved) = (Some(solution), moved);
    }
}
