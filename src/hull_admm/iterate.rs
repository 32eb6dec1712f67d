//! The ADMM's variables: where they start, and how the step η adapts.

use faer::{Mat, unzip, zip};

use super::HullProblem;
use crate::Result;
use crate::convergence::Convergence;
use crate::error::check_shape;
use crate::projection::{FantopePoint, FantopeSolution, Projection, WarmStart, project_checked};

/// The first η, in units of ‖L‖/√C: the size of the penalty's gradient over the size of P.
const FIRST_STEP: f64 = 8.0;
/// The curvature, relative to S, that stands in for 2c where c is smaller.
const LEAST_CURVATURE: f64 = 1e-9;
/// η stays as it is while the ratio of the two parts of the duality gap is in this range.
const BALANCED: std::ops::Range<f64> = 0.1..3.0;

pub(super) struct Iterate {
    pub(super) p: Mat<f64>,
    pub(super) q: FantopePoint,
    pub(super) gamma: Mat<f64>,
    pub(super) eta: f64,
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
        let curvature = curvature(problem);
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
    ) -> FantopeSolution {
        let warm_start = WarmStart { gradient: problem.similarity() - self.gamma, eta: self.eta };
        FantopeSolution { point: self.q, convergence, warm_start: Some(warm_start) }
    }

    /// ‖ΔP‖² + ‖ΔQ‖² + ‖ΔΓ‖².
    pub(super) fn squared_change(&self, last: &Self) -> f64 {
        (&self.p - &last.p).squared_norm_l2()
            + (self.q.matrix() - last.q.matrix()).squared_norm_l2()
            + (&self.gamma - &last.gamma).squared_norm_l2()
    }

    /// Balances the two parts of the duality `gap`. The first is what Q pays for entries that P
    /// has set to zero, or to the other sign: a larger η ties Q to P. The rest comes from Q still
    /// moving, and a smaller η lets it move faster.
    pub(super) fn balance(&mut self, last: &Self, problem: &HullProblem<'_>, gap: f64) {
        let (s, l) = (problem.similarity(), problem.sparsity());
        let mut apart = 0.0;
        zip!(s, l, &last.gamma, last.q.matrix(), self.q.matrix()).for_each(
            |unzip!(s, l, gamma, last_q, q)| {
                apart += l * q.abs() - q * clip(s - gamma + last.eta * last_q, *l);
            },
        );
        if apart > BALANCED.end * (gap - apart) {
            self.eta *= 2.0;
        } else if apart < BALANCED.start * (gap - apart) {
            self.eta = (self.eta / 2.0).max(curvature(problem));
        }
    }
}

/// 2c, below which η only slows the iteration.
fn curvature(problem: &HullProblem<'_>) -> f64 {
    let least = LEAST_CURVATURE * problem.similarity().norm_max();
    (2.0 * problem.ridge()).max(least).max(f64::MIN_POSITIVE)
}

/// The nearest number to `value` from −`limit` to `limit`.
pub(super) fn clip(value: f64, limit: f64) -> f64 {
    value.max(-limit).min(limit)
}
