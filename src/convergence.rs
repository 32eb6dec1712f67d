//! How far a solver got, and why it stopped.
//!
//! ```
//! use simlearn::convergence::{Convergence, Status};
//!
//! let report = Convergence::new(Status::Converged, 12, 4.0, 3.0);
//! assert_eq!(report.relative_gap(), 0.25);
//! ```

use crate::context::{Context, Event, Stage};
use crate::error::{check_at_least, check_non_negative};
use crate::{Error, Result};

/// A solver that iterates on estimates proves every so many, which costs about five of them.
const PROOF_PERIOD: usize = 64;

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Status {
    /// The duality gap met the tolerance.
    Converged,
    /// The iterates changed by less than a threshold. The gap may still be wide.
    SmallChange,
    /// The iteration limit came first.
    IterationLimit,
}

/// A solver's certificate: the optimum lies between the lower bound and the objective.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Convergence {
    status: Status,
    iterations: usize,
    objective: f64,
    lower_bound: f64,
}

impl Convergence {
    /// A solver that has no bound gives `f64::NEG_INFINITY`.
    pub fn new(status: Status, iterations: usize, objective: f64, lower_bound: f64) -> Self {
        Self { status, iterations, objective, lower_bound }
    }

    /// Why the solver stopped.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The iterations that it ran.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// The objective at the feasible point that it returned.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// A value that no feasible point can go below.
    pub fn lower_bound(&self) -> f64 {
        self.lower_bound
    }

    /// (objective − lower bound) / |objective|, and 0 where the bound reaches the objective.
    pub fn relative_gap(&self) -> f64 {
        relative_gap(self.objective, self.lower_bound)
    }
}

pub(crate) fn relative_gap(objective: f64, lower_bound: f64) -> f64 {
    if lower_bound >= objective { 0.0 } else { (objective - lower_bound) / objective.abs() }
}

/// When a solver stops: at a relative duality gap, or else after a number of iterations.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Limits {
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
}

/// An iterate's objective and lower bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bracket {
    pub(crate) objective: f64,
    pub(crate) bound: f64,
    /// Whether the optimum is sure to lie between them. If not, they only say when to seek a proof.
    pub(crate) proven: bool,
}

impl Bracket {
    pub(crate) fn proven(objective: f64, bound: f64) -> Self {
        Self { objective, bound, proven: true }
    }

    pub(crate) fn relative_gap(self) -> f64 {
        relative_gap(self.objective, self.bound)
    }
}

/// Follows one run of a solver: counts its iterations, keeps its best lower bound, tells the
/// observer, and says when to stop.
#[derive(Debug)]
pub(crate) struct Monitor<'a> {
    stage: Stage,
    limits: Limits,
    cx: &'a Context,
    latest: Convergence,
}

impl<'a> Monitor<'a> {
    /// Checks the limits and begins the stage.
    pub(crate) fn begin(stage: Stage, limits: Limits, cx: &'a Context) -> Result<Self> {
        check_non_negative("the tolerance", limits.tolerance)?;
        check_at_least("the iteration limit", limits.max_iterations, 1)?;
        cx.begin(stage)?;
        let latest = Convergence::new(Status::IterationLimit, 0, f64::INFINITY, f64::NEG_INFINITY);
        Ok(Self { stage, limits, cx, latest })
    }

    /// The iterations recorded so far.
    pub(crate) fn iterations(&self) -> usize {
        self.latest.iterations
    }

    /// Whether this iteration's estimate is to be replaced by a proof: because it would be the last,
    /// or because none has been made for long, so that the estimates may have lost an eigenvalue.
    pub(crate) fn needs_proof(&self, estimate: Bracket) -> bool {
        let iteration = self.iterations() + 1;
        let bound = estimate.bound.max(self.latest.lower_bound);
        !estimate.proven
            && (relative_gap(estimate.objective, bound) <= self.limits.tolerance
                || iteration == self.limits.max_iterations
                || iteration.is_multiple_of(PROOF_PERIOD))
    }

    /// Records an iteration, and gives the certificate if it is the last one. An estimate is
    /// counted, but its gap is neither kept nor reported.
    pub(crate) fn record(&mut self, bracket: Bracket) -> Result<Option<Convergence>> {
        let Bracket { objective, bound, proven } = bracket;
        if !objective.is_finite() {
            return Err(Error::Numerical { what: "evaluating the objective" });
        }
        self.latest.iterations += 1;
        self.latest.objective = objective;
        if proven {
            self.latest.lower_bound = self.latest.lower_bound.max(bound);
        }
        let (stage, iteration) = (self.stage, self.iterations());
        let relative_gap = proven.then(|| self.latest.relative_gap());
        self.cx.report(Event::Iteration { stage, iteration, relative_gap })?;
        if relative_gap.is_some_and(|gap| gap <= self.limits.tolerance) {
            return Ok(Some(self.stop(Status::Converged)));
        }
        Ok((iteration == self.limits.max_iterations).then(|| self.stop(Status::IterationLimit)))
    }

    /// The certificate of another feasible point's objective, if the bound so far is near enough.
    pub(crate) fn certificate_for(&self, objective: f64) -> Option<Convergence> {
        let other = Convergence { objective, ..self.stop(Status::Converged) };
        (other.relative_gap() <= self.limits.tolerance).then_some(other)
    }

    /// The certificate of the last iteration recorded.
    pub(crate) fn stop(&self, status: Status) -> Convergence {
        Convergence { status, ..self.latest }
    }
}
