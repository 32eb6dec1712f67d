//! Scaling a symmetric kernel so that its rows and columns sum to 1.

use crate::context::{Context, Notice};

/// The row sums of a dense kernel come this close to 1.
pub(super) const DENSE_TOLERANCE: f64 = 1e-6;
/// Far more than a kernel with a positive diagonal needs.
const MAX_ITERATIONS: usize = 500;
/// Where no scaling exists u drifts without end. While Ku stays in this range, so does u.
const RANGE: std::ops::RangeInclusive<f64> = 1e-150..=1e150;

/// Finds the u that makes diag(u) K diag(u) doubly stochastic, by turns of u ← √(u / Ku) and
/// u ← 1 / Ku. Along an eigenvalue λ of the result, the first multiplies the error by (1 − λ)/2 and
/// the second by −λ, so together they leave at most an eighth for λ from 0 to 1.
///
/// `scale` holds a positive first guess, and `multiply(u, out)` writes Ku into a zeroed `out`. An
/// empty row keeps its guess. If the sums do not settle, u stays finite and a notice says so.
pub(super) fn sinkhorn(
    scale: &mut [f64],
    tolerance: f64,
    mut multiply: impl FnMut(&[f64], &mut [f64]),
    cx: &Context,
) {
    let mut product = vec![0.0; scale.len()];
    for iteration in 1.. {
        product.fill(0.0);
        multiply(scale, &mut product);
        let sums = scale.iter().zip(&product).map(|(u, ku)| u * ku).filter(|&sum| sum > 0.0);
        let error = sums.fold(0.0, |error: f64, sum| error.max((sum - 1.0).abs()));
        if error <= tolerance {
            return;
        }
        let drifted = || product.iter().any(|ku| *ku > 0.0 && !RANGE.contains(ku));
        if iteration == MAX_ITERATIONS || drifted() {
            return cx.notify(Notice::UnsettledScaling { error });
        }
        for (u, ku) in scale.iter_mut().zip(&product).filter(|(_, ku)| **ku > 0.0) {
            *u = if iteration % 2 == 1 { u.sqrt() / ku.sqrt() } else { 1.0 / ku };
        }
    }
}
