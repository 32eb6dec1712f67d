//! The iteration, its starting points and its step size.

use std::sync::Arc;

use faer::{Mat, unzip, zip};

use super::{HullProblem, HullSolution, HullSolver};
use crate::context::Stage;
use crate::convergence::{Convergence, Limits, Status};
use crate::error::{check_positive, check_shape};
use crate::projection::{ExactProjection, Projection, project_checked};
use crate::{Context, Result};

/// η moves once one residual is this many times the other.
const IMBALANCE: f64 = 10.0;
/// Iterations between two spectral bounds, for c = 0.
const SPECTRAL_BOUND_PERIOD: usize = 4;

/// The convex-hull ADMM. An iteration costs one projection.
///
/// The default starts near the solution, adapts the step η, and stops at a relative duality gap
/// of 10⁻⁶ or after 1,000 iterations.
#[derive(Clone, Debug)]
pub struct ConvexHullAdmm {
    schedule: Schedule,
    limits: Limits,
    small_change: Option<f64>,
    projection: Arc<dyn Projection>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Schedule {
    /// A warm start and a balanced η.
    Adaptive,
    /// Q = Γ = 0 and η = 1.
    Published,
}

impl Default for ConvexHullAdmm {
    fn default() -> Self {
        Self {
            schedule: Schedule::Adaptive,
            limits: Limits { tolerance: 1e-6, max_iterations: 1000 },
            small_change: None,
            projection: Arc::new(ExactProjection),
        }
    }
}

impl ConvexHullAdmm {
    /// The iteration of Park and Zhao (2018): it starts from Q = Γ = 0, keeps η = 1, and stops at
    /// a [small change](Self::small_change) of 0.005, which is well short of the solution.
    pub fn published() -> Self {
        Self { schedule: Schedule::Published, ..Self::default() }.small_change(0.005)
    }

    /// Stops at this relative duality gap, and not at a small change.
    #[must_use]
    pub fn tolerance(mut self, relative_gap: f64) -> Self {
        self.limits.tolerance = relative_gap;
        self.small_change = None;
        self
    }

    /// Also stops once ‖ΔP‖² + ‖ΔQ‖² + ‖ΔΓ‖² falls below `threshold`, whatever the gap.
    #[must_use]
    pub fn small_change(mut self, threshold: f64) -> Self {
        self.small_change = Some(threshold);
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
        self.projection = Arc::new(projection);
        self
    }

    fn start(&self, problem: &HullProblem<'_>, previous: Option<HullSolution>) -> Result<Iterate> {
        let (s, l, c) = (problem.similarity(), problem.sparsity(), problem.ridge());
        let zeros = || Mat::zeros(s.nrows(), s.ncols());
        if self.schedule == Schedule::Published {
            return Ok(Iterate { p: zeros(), q: zeros(), gamma: zeros(), eta: 1.0 });
        }
        if let Some(HullSolution { point, warm_start: Some(warm), .. }) = previous {
            check_shape("rows of the previous solution", s.nrows(), point.matrix().nrows())?;
            let (q, gamma) = (point.into_matrix(), s - warm.gradient);
            return Ok(Iterate { p: q.clone(), q, gamma, eta: warm.eta });
        }
        // Solve the problem without L, and let Γ carry the signs of that solution.
        let curvature = (2.0 * c).max(1e-9 * s.norm_max()).max(f64::MIN_POSITIVE);
        let eta = curvature.max(l.norm_l2());
        let q = project_checked(&*self.projection, (s / curvature).as_ref(), problem.clusters())?;
        let q = q.into_matrix();
        let gamma = zip!(s, &q, l).map(|unzip!(s, q, l)| s - 2.0 * c * q - clip(eta * q, *l));
        Ok(Iterate { p: q.clone(), q, gamma, eta })
    }
}

impl HullSolver for ConvexHullAdmm {
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<HullSolution>,
        cx: &Context,
    ) -> Result<HullSolution> {
        self.limits.check()?;
        self.small_change.map_or(Ok(()), |change| check_positive("the small change", change))?;
        cx.begin(Stage::HullAdmm)?;
        let (s, l, c) = (problem.similarity(), problem.sparsity(), problem.ridge());
        let Iterate { mut p, mut q, mut gamma, mut eta } = self.start(problem, previous)?;
        let mut bound = f64::NEG_INFINITY;
        let mut iteration = 0;
        loop {
            iteration += 1;
            let next_p = zip!(s, &gamma, &q, l).map(|unzip!(s, gamma, q, l)| {
                soft_threshold(s - gamma + eta * q, *l) / (2.0 * c + eta)
            });
            let p_change = (&next_p - p).norm_l2();
            p = next_p;
            let shifted = &p + &gamma / eta;
            let point = project_checked(&*self.projection, shifted.as_ref(), problem.clusters())?;
            let q_change = (point.matrix() - &q).norm_l2();
            q.copy_from(point.matrix());
            gamma = eta * (shifted - &q);
            let residual = (&p - &q).norm_l2();

            bound = bound.max(problem.normal_bound(gamma.as_ref(), q.as_ref()));
            if c == 0.0 && iteration % SPECTRAL_BOUND_PERIOD == 0 {
                bound = bound.max(problem.spectral_bound(gamma.as_ref())?);
            }
            let objective = problem.objective(q.as_ref())?;
            let change = p_change.powi(2) + q_change.powi(2) + (eta * residual).powi(2);
            let settled = self.small_change.filter(|&threshold| change < threshold);
            let verdict = self.limits.verdict(Stage::HullAdmm, iteration, objective, bound, cx)?;
            if let Some(convergence) = verdict
                .or(settled
                    .map(|_| Convergence::new(Status::SmallChange, iteration, objective, bound)))
            {
                let warm_start = Some(WarmStart { gradient: s - gamma, eta });
                return Ok(HullSolution { point, convergence, warm_start });
            }
            if self.schedule == Schedule::Adaptive {
                if residual > IMBALANCE * q_change {
                    eta *= 2.0;
                } else if q_change > IMBALANCE * residual {
                    eta /= 2.0;
                }
            }
        }
    }
}

struct Iterate {
    p: Mat<f64>,
    q: Mat<f64>,
    gamma: Mat<f64>,
    eta: f64,
}

/// What a later solve needs besides Q.
#[derive(Clone, Debug)]
pub(super) struct WarmStart {
    /// S − Γ, the gradient of the penalties, which changes much less with S than Γ does.
    gradient: Mat<f64>,
    eta: f64,
}

fn clip(value: f64, limit: f64) -> f64 {
    value.max(-limit).min(limit)
}

fn soft_threshold(value: f64, threshold: f64) -> f64 {
    value - clip(value, threshold)
}
