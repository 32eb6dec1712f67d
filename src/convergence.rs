//! How far a solver got, and why it stopped.
//!
//! ```
//! use simlearn::convergence::{Convergence, Status};
//!
//! let report = Convergence::new(Status::Converged, 12, 4.0, 3.0);
//! assert_eq!(report.relative_gap(), 0.25);
//! ```

use crate::Result;
use crate::context::{Context, Event, Stage};
use crate::error::{check_non_negative, check_parameter};

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub(crate) struct Limits {
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
}

impl Limits {
    pub(crate) fn check(self) -> Result<()> {
        check_non_negative("the tolerance", self.tolerance)?;
        let limit = self.max_iterations;
        check_parameter("the iteration limit", limit as f64, limit > 0, "at least 1")
    }

    /// Reports an iteration to the observer, and gives the certificate if it is the last one.
    pub(crate) fn verdict(
        self,
        stage: Stage,
        iteration: usize,
        objective: f64,
        lower_bound: f64,
        cx: &Context,
    ) -> Result<Option<Convergence>> {
        let gap = relative_gap(objective, lower_bound);
        cx.report(Event::Iteration { stage, iteration, relative_gap: Some(gap) })?;
        let status = if gap <= self.tolerance {
            Status::Converged
        } else if iteration >= self.max_iterations {
            Status::IterationLimit
        } else {
            return Ok(None);
        };
        Ok(Some(Convergence::new(status, iteration, objective, lower_bound)))
    }
}
