//! The ADMM's variables: where they start, how they move, and how the step η adapts.

use faer::{Mat, unzip, zip};

use super::HullProblem;
use crate::Result;
use crate::error::check_shape;
use crate::linalg::{Accuracy, Symmetric, fill_lower, mirror_lower, sum_entries};
use crate::projection::{FantopePoint, Projected, Projections, WarmStart};

/// The first η, in units of ‖L‖/√C: the size of the penalty's gradient over the size of P.
const FIRST_STEP: f64 = 8.0;
/// The curvature, relative to S, that stands in for 2c where c is smaller.
const LEAST_CURVATURE: f64 = 1e-9;
/// η stays as it is while the ratio of the two parts of the duality gap is in this range.
const BALANCED: std::ops::Range<f64> = 0.1..3.0;

/// Q and Γ. The multiplier is kept as A = Q + Γ/η, the matrix whose projection Q is.
pub(super) struct Iterate {
    pub(super) shifted: Mat<f64>,
    pub(super) q: Projected,
    /// The η that links A to Γ.
    pub(super) eta: f64,
}

impl Iterate {
    /// Takes Q, η, and Γ as a function of the entries of S, `other` and Q.
    fn at(
        problem: &HullProblem<'_>,
        point: FantopePoint,
        eta: f64,
        other: Symmetric<'_>,
        gamma: impl Fn([f64; 3]) -> f64 + Sync,
    ) -> Self {
        let mut shifted = Mat::zeros(problem.size(), problem.size());
        let parts = [Symmetric::Dense(problem.similarity()), other, point.entries()];
        fill_lower(shifted.as_mut(), parts, |[s, other, q]| q + gamma([s, other, q]) / eta);
        Self { shifted, q: Projected { point, exact: false }, eta }
    }

    /// The published start: Q = Γ = 0 and η = 1.
    pub(super) fn zero(problem: &HullProblem<'_>) -> Result<Self> {
        let shifted = Mat::zeros(problem.size(), problem.size());
        let q = Projected { point: FantopePoint::new(shifted.clone())?, exact: false };
        Ok(Self { shifted, q, eta: 1.0 })
    }

    /// Q = fantope(S/2c) solves the problem for L = 0, and Γ takes L's signs from it.
    pub(super) fn without_sparsity(
        problem: &HullProblem<'_>,
        projections: &mut Projections<'_>,
        accuracy: Accuracy,
    ) -> Result<Self> {
        let (l, c) = (Symmetric::Dense(problem.sparsity()), problem.ridge());
        let curvature = curvature(problem);
        let penalty = problem.sparsity().norm_l2() / (problem.clusters() as f64).sqrt();
        let eta = curvature.max(FIRST_STEP * penalty);
        let mut scaled = Mat::zeros(problem.size(), problem.size());
        fill_lower(scaled.as_mut(), [Symmetric::Dense(problem.similarity())], |[s]| s / curvature);
        mirror_lower(&mut scaled);
        let q = projections.next(scaled.as_ref(), accuracy)?.point;
        Ok(Self::at(problem, q, eta, l, |[s, l, q]| s - 2.0 * c * q - clip(eta * q, l)))
    }

    /// Goes on from the solution of a nearby problem.
    pub(super) fn resumed(
        problem: &HullProblem<'_>,
        q: FantopePoint,
        start: &WarmStart,
    ) -> Result<Self> {
        check_shape("rows of the previous solution", problem.size(), start.gradient.nrows())?;
        let gradient = Symmetric::Dense(start.gradient.as_ref());
        Ok(Self::at(problem, q, start.eta, gradient, |[s, gradient, _]| s - gradient))
    }

    /// S, L, A and Q.
    pub(super) fn parts<'a>(&'a self, problem: &HullProblem<'a>) -> [Symmetric<'a>; 4] {
        let [s, l, a] =
            [problem.similarity(), problem.sparsity(), self.shifted.as_ref()].map(Symmetric::Dense);
        [s, l, a, self.q.point.entries()]
    }

    /// Writes the lower triangle of S − Γ, the gradient of the penalties.
    pub(super) fn write_gradient(&self, problem: &HullProblem<'_>, out: &mut Mat<f64>) {
        let eta = self.eta;
        fill_lower(out.as_mut(), self.parts(problem), move |[s, _, a, q]| s - eta * (a - q));
    }

    /// Writes the next A for the step size `eta`, with αP + (1 − α)Q in place of P.
    pub(super) fn write_next(
        &self,
        problem: &HullProblem<'_>,
        eta: f64,
        alpha: f64,
        out: &mut Mat<f64>,
    ) {
        let (last_eta, share) = (self.eta, (2.0 * problem.ridge() + eta).recip());
        let inverse = eta.recip();
        fill_lower(out.as_mut(), self.parts(problem), move |[s, l, a, q]| {
            let gamma = last_eta * (a - q);
            let pull = s - gamma + eta * q;
            let p = (pull - clip(pull, l)) * share;
            q + alpha * (p - q) + gamma * inverse
        });
        mirror_lower(out);
    }

    /// ‖ΔP‖² + ‖ΔQ‖² + ‖ΔΓ‖² over the step from `last`, which also brings `p` up to date.
    pub(super) fn squared_change(&self, last: &Self, alpha: f64, p: &mut Mat<f64>) -> f64 {
        let (mut sum, mut last_shifted) = (0.0, last.shifted.clone());
        mirror_lower(&mut last_shifted);
        zip!(p, &self.shifted, self.q.point.matrix(), &last_shifted, last.q.point.matrix())
            .for_each(|unzip!(p, a, q, last_a, last_q)| {
                let (gamma, last_gamma) = (self.eta * (a - q), last.eta * (last_a - last_q));
                let next_p = last_q + (a - last_q - last_gamma / self.eta) / alpha;
                sum += (next_p - *p).powi(2) + (q - last_q).powi(2) + (gamma - last_gamma).powi(2);
                *p = next_p;
            });
        sum
    }

    /// What Q pays for the entries that P, in the step from `last`, set to zero or the other sign.
    pub(super) fn apart(&self, last: &Self, problem: &HullProblem<'_>) -> f64 {
        let ([s, l, last_a, last_q], eta, last_eta) = (last.parts(problem), self.eta, last.eta);
        let parts = [s, l, last_a, last_q, self.q.point.entries()];
        let [apart] = sum_entries(parts, move |[s, l, last_a, last_q, q]| {
            [l * q.abs() - q * clip(s - last_eta * (last_a - last_q) + eta * last_q, l)]
        });
        apart
    }
}

/// The η that balances the two parts of the duality `gap`. One is [`Iterate::apart`], and a larger
/// η ties Q to P. The rest comes from Q still moving, and a smaller η lets it move faster.
pub(super) fn balanced(eta: f64, apart: f64, gap: f64, problem: &HullProblem<'_>) -> f64 {
    if apart > BALANCED.end * (gap - apart) {
        2.0 * eta
    } else if apart < BALANCED.start * (gap - apart) {
        (eta / 2.0).max(curvature(problem))
    } else {
        eta
    }
}

/// 2c, below which η only slows the iteration.
fn curvature(problem: &HullProblem<'_>) -> f64 {
    let least = LEAST_CURVATURE * problem.similarity().norm_max();
    (2.0 * problem.ridge()).max(least).max(f64::MIN_POSITIVE)
}

/// The nearest number to `value` from −`limit` to `limit`.
#[inline(always)]
pub(super) fn clip(value: f64, limit: f64) -> f64 {
    value.max(-limit).min(limit)
}
