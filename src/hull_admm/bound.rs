//! The objective of an iterate, and the lower bounds that certify it.

use faer::Mat;

use super::HullProblem;
use super::iterate::{Iterate, clip};
use crate::Result;
use crate::convergence::Bracket;
use crate::linalg::{Accuracy, PartialEigen, Symmetric, fill_lower, mirror_lower, sum_entries};

/// The bound from a Γ that is normal to the Fantope at Q, as an exact projection leaves it.
///
/// Every feasible P then has ⟨Γ, P⟩ ≤ ⟨Γ, Q⟩, so its objective is at least
/// c‖P‖² − ⟨E, |P|⟩ − ⟨Γ, Q⟩ with E = max(|S − Γ| − L, 0). That leaves only ‖P‖ ≤ √C to choose.
pub(super) fn normal(problem: &HullProblem<'_>, now: &Iterate) -> Bracket {
    let (c, eta) = (problem.ridge(), now.eta);
    // E is summed relative to η, where its squares stay in range.
    let inverse = eta.recip();
    let [objective, excess, support] = sum_entries(now.parts(problem), move |[s, l, a, q]| {
        let gamma = eta * (a - q);
        let excess = ((s - gamma).abs() - l).max(0.0) * inverse;
        [(c * q - s) * q + l * q.abs(), excess * excess, gamma * q]
    });
    let excess = eta * excess.sqrt();
    let length = (excess / (2.0 * c)).min((problem.clusters() as f64).sqrt());
    Bracket { objective, bound: (c * length - excess) * length - support, proven: now.q.exact }
}

/// The bound from any symmetric Γ, which is tight for c = 0: minus the sum of the C largest
/// eigenvalues of clip(Γ, S − L, S + L). Their vectors are near those of Q, where `eigen` starts.
pub(super) fn spectral(
    problem: &HullProblem<'_>,
    now: &Iterate,
    eigen: PartialEigen,
    accuracy: Accuracy,
    scratch: &mut Mat<f64>,
) -> Result<Bracket> {
    let eta = now.eta;
    fill_lower(scratch.as_mut(), now.parts(problem), move |[s, l, a, q]| {
        s + clip(eta * (a - q) - s, l)
    });
    mirror_lower(scratch);
    let clipped = Symmetric::Dense(scratch.as_ref());
    let (sum, proven) = eigen.leading_sum(clipped, problem.clusters(), accuracy)?;
    Ok(Bracket { bound: -sum, proven: proven && now.q.is_feasible(), ..normal(problem, now) })
}
