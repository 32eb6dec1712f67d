//! What a solver over the Fantope returns.

use faer::{Mat, MatRef};

use super::FantopePoint;
use crate::convergence::Convergence;
use crate::linalg::PartialEigen;

/// A point of the Fantope, and the certificate of the solver that found it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "HullSolution", alias = "FusionSolution")]
pub struct FantopeSolution {
    pub(crate) point: FantopePoint,
    pub(crate) convergence: Convergence,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) warm_start: Option<WarmStart>,
}

/// What an ADMM needs, besides the point, to go on with a nearby problem.
#[derive(Clone, Debug)]
pub(crate) struct WarmStart {
    /// The lower triangle of the penalties' gradient, which changes less than the multiplier.
    pub(crate) gradient: Mat<f64>,
    /// The step size η.
    pub(crate) eta: f64,
    /// The eigenvectors that the next projection starts from.
    pub(crate) eigen: PartialEigen,
}

impl FantopeSolution {
    /// Wraps the result of a caller's own solver.
    pub fn new(point: FantopePoint, convergence: Convergence) -> Self {
        Self { point, convergence, warm_start: None }
    }

    /// Returns the solution as a matrix.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.point.matrix()
    }

    /// Returns the solution as a point, which also gives its leading eigenvectors.
    pub fn point(&self) -> &FantopePoint {
        &self.point
    }

    /// Returns the point without a copy.
    pub fn into_point(self) -> FantopePoint {
        self.point
    }

    /// Returns the objective, its lower bound, and why the solver stopped.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}
