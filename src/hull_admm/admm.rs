//! The solver's settings and its loop.

use faer::Mat;

use super::iterate::{Iterate, balanced};
use super::{HullProblem, HullSolver, bound};
use crate::context::Stage;
use crate::convergence::{Bracket, Limits, Monitor, Status};
use crate::error::check_positive;
use crate::linalg::Accuracy;
use crate::part::Part;
use crate::projection::{ExactProjection, FantopeSolution, Projection, Projections, WarmStart};
use crate::{Context, Result};

/// At least C eigenvalues stay, so with fewer rows than this for each, estimates save nothing.
const ROWS_PER_RANK: usize = 16;
/// The most that P is over-relaxed. ADMM converges for any factor below 2.
const RELAXATION: f64 = 1.7;
/// A [rough](HullSolver::rough) solve narrows the gap to this share of its first iteration's.
const ROUGH_PROGRESS: f64 = 0.3;
/// A solver that stops at this relative gap or above is rough enough as it is.
const ROUGH_GAP: f64 = 1e-3;
/// Every so many iterations η is balanced and, for c = 0, the dearer bound is computed.
const REVIEW_PERIOD: usize = 4;
/// η is left alone while the gap shrinks to this share from one review to the next.
const GOOD_PROGRESS: f64 = 0.25;
/// η is left alone after this iteration, since convergence is proven for a fixed η only.
const LAST_BALANCE: usize = 100;

/// The convex-hull ADMM. An iteration costs one projection.
///
/// Where few eigenvalues stay, or few are clipped, iterations only follow those, and may tell the
/// observer no gap. The answer and its gap always come from an exact step.
///
/// The default starts from the solution without L, or from the previous solution; adapts η to
/// the duality gap; and over-relaxes P. It stops at a relative duality gap of 10⁻⁶ or after
/// 1,000 iterations.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct ConvexHullAdmm {
    schedule: Schedule,
    limits: Limits,
    small_change: Option<f64>,
    projection: Part<ExactProjection, dyn Projection>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Schedule {
    /// A warm start, a balanced η and over-relaxation.
    Adaptive,
    /// The same, for a problem that is about to change: it only narrows the gap, and proves none.
    Rough,
    /// Q = Γ = 0 and η = 1.
    Published,
}

impl Default for ConvexHullAdmm {
    fn default() -> Self {
        Self {
            schedule: Schedule::Adaptive,
            limits: Limits { tolerance: 1e-6, max_iterations: 1000 },
            small_change: None,
            projection: Part::default(),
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
        self.projection = Part::new(projection, |shared| shared);
        self
    }

    fn start(
        &self,
        problem: &HullProblem<'_>,
        previous: Option<FantopeSolution>,
        projections: &mut Projections<'_>,
    ) -> Result<Iterate> {
        match (self.schedule, previous) {
            (Schedule::Published, _) => Iterate::zero(problem),
            (_, Some(FantopeSolution { point, warm_start: Some(start), .. })) => {
                let resumed = Iterate::resumed(problem, point, &start);
                projections.eigen = start.eigen;
                resumed
            }
            _ => Iterate::without_sparsity(problem, projections, self.accuracy(problem)),
        }
    }

    /// How well an iteration projects. The published one, and a rule on its changes, need it exact.
    fn accuracy(&self, problem: &HullProblem<'_>) -> Accuracy {
        let adaptive = self.schedule != Schedule::Published && self.small_change.is_none();
        let low_rank = ROWS_PER_RANK * problem.clusters() <= problem.size();
        if adaptive && low_rank { Accuracy::Estimate } else { Accuracy::EXACT }
    }

    /// Replaces an estimated gap by a true one.
    fn prove(
        &self,
        problem: &HullProblem<'_>,
        now: &mut Iterate,
        projections: &mut Projections<'_>,
        scratch: &mut Mat<f64>,
    ) -> Result<Bracket> {
        let spectral = problem.ridge() == 0.0;
        if !(spectral && now.q.is_feasible()) {
            now.q = projections.next(now.shifted.as_ref(), Accuracy::EXACT)?;
        }
        if !spectral {
            return Ok(bound::normal(problem, now));
        }
        let accuracy = Accuracy::for_gap(self.limits.tolerance);
        bound::spectral(problem, now, projections.eigen.clone(), accuracy, scratch)
    }

    /// α. A step with η = 2c matches the curvature of c‖P‖², and relaxing it would overshoot.
    fn relaxation(&self, ridge: f64, eta: f64) -> f64 {
        match self.schedule {
            Schedule::Adaptive | Schedule::Rough => (0.5 + eta / (4.0 * ridge)).min(RELAXATION),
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
        let mut projections = Projections::new(self.projection.custom(), problem.clusters());
        let mut now = self.start(problem, previous, &mut projections)?;
        let mut small_change =
            self.small_change.map(|small| (small, now.q.point.matrix().to_owned()));
        let adaptive = self.schedule != Schedule::Published;
        let accuracy = self.accuracy(problem);
        let (mut eta, mut reviewed_gap, mut first_gap) = (now.eta, f64::INFINITY, None);
        let mut spare = Mat::zeros(problem.size(), problem.size());
        let convergence = loop {
            let alpha = self.relaxation(problem.ridge(), eta);
            now.write_next(problem, eta, alpha, &mut spare);
            let q = projections.next(spare.as_ref(), accuracy)?;
            let last = std::mem::replace(&mut now, Iterate { shifted: spare, q, eta });
            let changed_little = (small_change.as_mut())
                .is_some_and(|(small, p)| now.squared_change(&last, alpha, p) < *small);
            let review = monitor.iterations().is_multiple_of(REVIEW_PERIOD);
            let balance = review && adaptive && monitor.iterations() < LAST_BALANCE;
            let apart = balance.then(|| now.apart(&last, problem));
            spare = last.shifted;

            let mut bracket = if review && problem.ridge() == 0.0 {
                bound::spectral(problem, &now, projections.eigen.clone(), accuracy, &mut spare)?
            } else {
                bound::normal(problem, &now)
            };
            let first_gap = *first_gap.get_or_insert(bracket.relative_gap());
            let enough = self.schedule == Schedule::Rough
                && bracket.relative_gap() <= self.limits.tolerance.max(ROUGH_PROGRESS * first_gap);
            if !enough && monitor.needs_proof(bracket) {
                bracket = self.prove(problem, &mut now, &mut projections, &mut spare)?;
            }
            if let Some(end) = monitor.record(bracket)? {
                break end;
            }
            if changed_little || enough {
                break monitor.stop(Status::SmallChange);
            }
            if let Some(apart) = apart {
                let gap = bracket.objective - bracket.bound;
                if gap > GOOD_PROGRESS * reviewed_gap {
                    eta = balanced(eta, apart, gap, problem);
                }
                reviewed_gap = gap;
            }
        };
        now.write_gradient(problem, &mut spare);
        let warm_start = Some(WarmStart { gradient: spare, eta, eigen: projections.eigen });
        Ok(FantopeSolution { point: now.q.point, convergence, warm_start })
    }

    fn rough(&self) -> Option<Box<dyn HullSolver>> {
        let gains = self.schedule == Schedule::Adaptive && self.limits.tolerance < ROUGH_GAP;
        gains.then(|| Box::new(Self { schedule: Schedule::Rough, ..self.clone() }) as _)
    }
}
