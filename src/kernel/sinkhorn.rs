//! Scaling a symmetric kernel so that its rows and columns sum to 1.

use crate::context::{Context, Notice};

/// The row sums must come this close to 1.
const TOLERANCE: f64 = 1e-6;
/// A kernel with a positive diagonal gains a binary digit in nearly every iteration.
const MAX_ITERATIONS: usize = 500;
/// Where no scaling exists u drifts without end. Within this range uᵢuⱼ stays a normal number.
const RANGE: std::ops::RangeInclusive<f64> = 1e-150..=1e150;

/// Finds the u that makes diag(u) K diag(u) doubly stochastic, by repeating u ← √(u / Ku).
///
/// `scale` holds a positive first guess, and `multiply(u, out)` writes Ku into a zeroed `out`. An
/// empty row keeps its guess. If the sums do not settle, u stays finite and a notice says so.
pub(crate) fn sinkhorn(
    scale: &mut [f64],
    mut multiply: impl FnMut(&[f64], &mut [f64]),
    cx: &Context,
) {
    let mut product = vec![0.0; scale.len()];
    for iteration in 1.. {
        product.fill(0.0);
        multiply(scale, &mut product);
        let sums = scale.iter().zip(&product).map(|(u, ku)| u * ku).filter(|&sum| sum > 0.0);
        let error = sums.fold(0.0, |error: f64, sum| error.max((sum - 1.0).abs()));
        if error <= TOLERANCE {
            return;
        }
        if iteration == MAX_ITERATIONS || !scale.iter().all(|u| RANGE.contains(u)) {
            return cx.notify(Notice::UnsettledScaling { error });
        }
        for (u, ku) in scale.iter_mut().zip(&product).filter(|(_, ku)| **ku > 0.0) {
            *u = u.sqrt() / ku.sqrt();
        }
    }
}
