//! The fusion ADMM in n² memory.

use faer::{Mat, unzip, zip};

use super::least_squares::ReweightedSquares;
use super::{FusionProblem, FusionSolver};
use crate::context::Stage;
use crate::convergence::{Limits, Monitor};
use crate::linalg;
use crate::part::Part;
use crate::projection::{ExactProjection, FantopeSolution, Projection, Projections};
use crate::{Context, Result};

/// η is 2, the curvature of ‖X − T‖², plus this many times the penalty at T over ‖T‖² = C.
const STEP_PER_PENALTY: f64 = 6.0;
/// α, the over-relaxation of X. ADMM converges for any factor below 2.
const RELAXATION: f64 = 1.6;

/// The fusion ADMM in n² memory. An iteration costs one projection and one linear solve.
///
/// It gives the constraint to a copy Q of X, and replaces each ω‖Xⱼ − Xₖ‖ by the parabola that
/// touches it at a distance dⱼₖ: least squares with the weight Aⱼₖ = ωⱼₖ/2dⱼₖ. With
/// 𝓛 = diag(A1) − A, it repeats
///
/// ```text
/// X ← solve (𝓛 + (1 + η/2)I) X = T + (η/2)(Q − U)
/// Q ← fantope(X + U)
/// U ← U + X − Q
/// ```
///
/// Two things shorten the run: X is over-relaxed in the last two lines, and d is where the
/// distances of X are heading, not where they are.
///
/// By default it stops at a relative duality gap of 10⁻⁴ or after 1,000 iterations. Rounding
/// keeps the gap from closing much below 10⁻⁸.
#[derive(Clone, Debug)]
#[doc(alias = "IRLS")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct ReweightedAdmm {
    limits: Limits,
    projection: Part<ExactProjection, dyn Projection>,
}

impl Default for ReweightedAdmm {
    fn default() -> Self {
        let limits = Limits { tolerance: 1e-4, max_iterations: 1000 };
        Self { limits, projection: Part::default() }
    }
}

impl ReweightedAdmm {
    /// Sets the relative duality gap at which to stop.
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

    /// Replaces the projection on the Fantope.
    #[must_use]
    pub fn projection(mut self, projection: impl Projection + 'static) -> Self {
        self.projection = Part::new(projection, |shared| shared);
        self
    }
}

impl FusionSolver for ReweightedAdmm {
    fn solve(&self, problem: &FusionProblem, cx: &Context) -> Result<FantopeSolution> {
        let mut monitor = Monitor::begin(Stage::FusionAdmm, self.limits, cx)?;
        let mut projections = Projections::new(self.projection.custom(), problem.clusters());
        let (t, m) = (problem.target(), problem.size());
        let mut squares = ReweightedSquares::new(problem, self.limits.tolerance);
        let eta = 2.0 + STEP_PER_PENALTY * squares.penalty() / problem.clusters() as f64;
        let (mut q, mut u) = (t.to_owned(), Mat::<f64>::zeros(m, m));
        let mut at_target = Some(squares.penalty());
        loop {
            let pulled = zip!(t, &q, &u).map(|unzip!(t, q, u)| t + 0.5 * eta * (q - u));
            let x = linalg::solve_positive(squares.system(1.0 + 0.5 * eta), pulled)?;
            let shifted = zip!(&x, &q, &u).map(|unzip!(x, q, u)| q + RELAXATION * (x - q) + u);
            let (point, subgradient) = rayon::join(
                || projections.exact(shifted.as_ref()),
                || squares.reweight(x.as_ref()),
            );
            let point = point?;
            q.copy_from(point.matrix());
            u = shifted - &q;

            let normal = eta * &u;
            if let Some(end) =
                problem.certify(q.as_ref(), subgradient.as_ref(), normal.as_ref(), &mut monitor)?
            {
                return Ok(FantopeSolution::new(point, end));
            }
            // Where the rows of T are fused already it is all but optimal. The bound shows that at
            // once, while the iterates take hundreds of steps to creep back.
            if at_target.take_if(|penalty| monitor.certificate_for(*penalty).is_some()).is_some() {
                let point = projections.exact(t)?;
                if let Some(end) = monitor.certificate_for(problem.objective(point.matrix())?) {
                    return Ok(FantopeSolution::new(point, end));
                }
            }
        }
    }
}
