//! The solver's settings and its loop.

use std::sync::Arc;

use faer::{unzip, zip};

use super::iterate::{Iterate, clip};
use super::{HullProblem, HullSolver};
use crate::context::Stage;
use crate::convergence::{Limits, Monitor, Status};
use crate::error::check_positive;
use crate::projection::{ExactProjection, FantopeSolution, Projection, project_checked};
use crate::{Context, Result};

/// The most that P is over-relaxed. ADMM converges for any factor below 2.
const RELAXATION: f64 = 1.7;
/// The relative gap of a [rough](HullSolver::rough) solve.
const ROUGH_GAP: f64 = 1e-3;
/// Every so many iterations η is balanced and, for c = 0, the dearer bound is computed.
const REVIEW_PERIOD: usize = 4;
/// η is left alone while the gap shrinks to this share from one review to the next.
const GOOD_PROGRESS: f64 = 0.25;
/// η is left alone after this iteration, since convergence is proven for a fixed η only.
const LAST_BALANCE: usize = 100;

/// The convex-hull ADMM. An iteration costs one projection.
///
/// The default starts from the solution without L, or from the previous solution; adapts η to
/// the duality gap; and over-relaxes P. It stops at a relative duality gap of 10⁻⁶ or after
/// 1,000 iterations.
#[derive(Clone, Debug)]
pub struct ConvexHullAdmm {
    schedule: Schedule,
    limits: Limits,
    small_change: Option<f64>,
    projection: Arc<dyn Projection>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Schedule {
    /// A warm start, a balanced η and over-relaxation.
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

    fn start(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
    ) -> Result<Iterate> {
        match (self.schedule, previous) {
            (Schedule::Published, _) => Iterate::zero(problem),
            (_, Some(FantopeSolution { point, warm_start: Some(warm_start), .. })) => {
                Iterate::resumed(problem, point, warm_start)
            }
            _ => Iterate::without_sparsity(problem, &*self.projection),
        }
    }

    /// One iteration. The projection is given αP + (1 − α)Q in place of P.
    fn step(&self, problem: &HullProblem<'_>, last: &Iterate) -> Result<Iterate> {
        let (s, l, c) = (problem.similarity(), problem.sparsity(), problem.ridge());
        let (q, gamma, eta) = (last.q.matrix(), &last.gamma, last.eta);
        let alpha = self.relaxation(c, eta);

        let p = zip!(s, gamma, q, l).map(|unzip!(s, gamma, q, l)| {
            soft_threshold(s - gamma + eta * q, *l) / (2.0 * c + eta)
        });
        let shifted =
            zip!(&p, q, gamma).map(|unzip!(p, q, gamma)| q + alpha * (p - q) + gamma / eta);
        let q = project_checked(&*self.projection, shifted.as_ref(), problem.clusters())?;
        let gamma = zip!(&shifted, q.matrix()).map(|unzip!(shifted, q)| eta * (shifted - q));
        Ok(Iterate { p, q, gamma, eta })
    }

    /// α. A step with η = 2c matches the curvature of c‖P‖², and relaxing it would overshoot.
    fn relaxation(&self, ridge: f64, eta: f64) -> f64 {
        match self.schedule {
            Schedule::Adaptive => (0.5 + eta / (4.0 * ridge)).min(RELAXATION),
            Schedule::Published => 1.0,
        }
    }
}

impl HullSolver for ConvexHullAdmm {
    fn solve(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
        cx: &Context,
    ) -> Result<FantopeSolution> {
        self.small_change.map_or(Ok(()), |change| check_positive("the small change", change))?;
        let mut monitor = Monitor::begin(Stage::HullAdmm, self.limits, cx)?;
        let mut now = self.start(problem, previous)?;
        let mut reviewed_gap = f64::INFINITY;
        let convergence = loop {
            let next = self.step(problem, &now)?;
            let last = std::mem::replace(&mut now, next);

            let review = monitor.iterations().is_multiple_of(REVIEW_PERIOD);
            let objective = problem.objective(now.q.matrix())?;
            let bound = if review && problem.ridge() == 0.0 {
                problem.spectral_bound(now.gamma.as_ref())?
            } else {
                problem.normal_bound(now.gamma.as_ref(), now.q.matrix())
            };
            if let Some(end) = monitor.record(objective, bound)? {
                break end;
            }
            if self.small_change.is_some_and(|small| now.squared_change(&last) < small) {
                break monitor.stop(Status::SmallChange);
            }
            if review && self.schedule == Schedule::Adaptive && monitor.iterations() <= LAST_BALANCE
            {
                let gap = objective - bound;
                if gap > GOOD_PROGRESS * reviewed_gap {
                    now.balance(&last, problem, gap);
                }
                reviewed_gap = gap;
            }
        };
        Ok(now.into_solution(problem, convergence))
    }

    fn rough(&self) -> Option<Box<dyn HullSolver>> {
        let gains = self.schedule == Schedule::Adaptive && self.limits.tolerance < ROUGH_GAP;
        let limits = Limits { tolerance: ROUGH_GAP, ..self.limits };
        gains.then(|| Box::new(Self { limits, ..self.clone() }) as _)
    }
}

fn soft_threshold(value: f64, threshold: f64) -> f64 {
    value - clip(value, threshold)
}
