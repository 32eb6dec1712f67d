//! The ADMM's variables: where they start, and how the step η adapts.

use faer::{Mat, unzip, zip};

use super::{HullProblem, HullSolution};
use crate::Result;
use crate::convergence::Convergence;
use crate::error::check_shape;
use crate::projection::{FantopePoint, Projection, project_checked};

/// The first η, in units of ‖L‖/√C: the size of the penalty's gradient over the size of P.
const FIRST_STEP: f64 = 8.0;
/// The curvature, relative to S, that stands in for 2c where c is smaller.
const LEAST_CURVATURE: f64 = 1e-9;
/// η stays as it is while the relative primal residual is within this range of the dual one. The
/// range leans to a small η, since the dual residual enters the duality gap only squared.
const BALANCED: std::ops::Range<f64> = 0.06..1.5;
/// Residuals below this are rounding, which would drive η to zero or infinity.
const ROUNDING: f64 = 1e-12;

pub(super) struct Iterate {
    pub(super) p: Mat<f64>,
    pub(super) q: FantopePoint,
    pub(super) gamma: Mat<f64>,
    pub(super) eta: f64,
}

/// What a later solve needs besides Q.
#[derive(Clone, Debug)]
pub(super) struct WarmStart {
    /// S − Γ, the gradient of the penalties, which changes much less with S than Γ does.
    gradient: Mat<f64>,
    eta: f64,
}

impl Iterate {
    fn at(q: FantopePoint, gamma: Mat<f64>, eta: f64) -> Self {
        Self { p: q.matrix().to_owned(), q, gamma, eta }
    }

    /// The published start: P = Q = Γ = 0 and η = 1.
    pub(super) fn zero(problem: &HullProblem<'_>) -> Result<Self> {
        let n = problem.similarity().nrows();
        Ok(Self::at(FantopePoint::new(Mat::zeros(n, n))?, Mat::zeros(n, n), 1.0))
    }

    /// Q = fantope(S/2c) solves the problem for L = 0, and Γ takes L's signs from it.
    pub(super) fn without_sparsity(
        problem: &HullProblem<'_>,
        projection: &dyn Projection,
    ) -> Result<Self> {
        let (s, l, c) = (problem.similarity(), problem.sparsity(), problem.ridge());
        let curvature = (2.0 * c).max(LEAST_CURVATURE * s.norm_max()).max(f64::MIN_POSITIVE);
        let eta = curvature.max(FIRST_STEP * l.norm_l2() / (problem.clusters() as f64).sqrt());
        let q = project_checked(projection, (s / curvature).as_ref(), problem.clusters())?;
        let gamma =
            zip!(s, q.matrix(), l).map(|unzip!(s, q, l)| s - 2.0 * c * q - clip(eta * q, *l));
        Ok(Self::at(q, gamma, eta))
    }

    /// Goes on from the solution of a nearby problem.
    pub(super) fn resumed(
        problem: &HullProblem<'_>,
        q: FantopePoint,
        warm_start: WarmStart,
    ) -> Result<Self> {
        let s = problem.similarity();
        check_shape("rows of the previous solution", s.nrows(), q.matrix().nrows())?;
        Ok(Self::at(q, s - warm_start.gradient, warm_start.eta))
    }

    pub(super) fn into_solution(
        self,
        problem: &HullProblem<'_>,
        convergence: Convergence,
    ) -> HullSolution {
        let warm_start = WarmStart { gradient: problem.similarity() - self.gamma, eta: self.eta };
        HullSolution { point: self.q, convergence, warm_start: Some(warm_start) }
    }

    /// ‖ΔP‖² + ‖ΔQ‖² + ‖ΔΓ‖².
    pub(super) fn squared_change(&self, last: &Self) -> f64 {
        (&self.p - &last.p).squared_norm_l2()
            + (self.q.matrix() - last.q.matrix()).squared_norm_l2()
            + (&self.gamma - &last.gamma).squared_norm_l2()
    }

    /// Doubles η if P and Q lag apart, and halves it if Q moves too slowly to settle. Both
    /// residuals are relative, so the scale of the problem plays no part.
    pub(super) fn balance(&mut self, last: &Self, problem: &HullProblem<'_>) {
        let primal = (&self.p - self.q.matrix()).norm_l2() / (problem.clusters() as f64).sqrt();
        let dual = self.eta * (self.q.matrix() - last.q.matrix()).norm_l2()
            / (problem.similarity() - &self.gamma).norm_l2();
        if primal.max(dual) < ROUNDING {
            return;
        }
        if primal > BALANCED.end * dual {
            self.eta *= 2.0;
        } else if primal < BALANCED.start * dual {
            self.eta /= 2.0;
        }
    }
}

/// The nearest number to `value` from −`limit` to `limit`.
pub(super) fn clip(value: f64, limit: f64) -> f64 {
    value.max(-limit).min(limit)
}
