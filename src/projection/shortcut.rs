//! The projection on the Fantope without a decomposition, where at most one eigenvalue is clipped.
//!
//! That is the usual case for a wide doubly stochastic kernel and for a fused similarity: the
//! constant vector reaches the cap, and the other eigenvalues share the rest of the trace. Then
//! P = A − τI − (λ − τ − 1)vvᵀ needs only the leading pair (λ, v), and two Cholesky factorisations
//! prove that the case holds. All this takes a fifth of the time of a decomposition.

use faer::Mat;

use crate::linalg::{self, Krylov, Ritz};

/// Below this size a decomposition is as quick.
const SMALLEST: usize = 64;
/// The search for v adds this many dimensions at a time, and gives up after so many rounds.
const STEPS: usize = 8;
const ROUNDS: usize = 6;
/// The error allowed in P, about that of a decomposition.
const ACCURACY: f64 = 1e-13;

/// The nearest point to the symmetric `a`, or `None` if more has to be clipped.
pub(super) fn project(a: &Mat<f64>, rank: f64) -> Option<Mat<f64>> {
    let n = a.nrows();
    if n < SMALLEST {
        return None;
    }
    let Ritz { values, leading: v, .. } = leading_pair(a)?;
    let surplus = a.diagonal().column_vector().sum() - rank;
    // The cap takes `excess` off λ, and the shift τ takes the rest of the surplus evenly.
    let capped_shift = (surplus - (values[0] - 1.0)) / (n - 1) as f64;
    let excess = (values[0] - capped_shift - 1.0).max(0.0);
    let shift = (surplus - excess) / n as f64;

    let identity = |i, j| f64::from(i == j);
    let p = Mat::from_fn(n, n, |i, j| a[(i, j)] - shift * identity(i, j) - excess * (v[i] * v[j]));
    let headroom = || Mat::from_fn(n, n, |i, j| identity(i, j) - p[(i, j)] + v[i] * v[j]);
    let (above_zero, below_one) = rayon::join(
        || linalg::is_positive_definite(p.clone()),
        || linalg::is_positive_definite(headroom()),
    );
    (above_zero && below_one).then_some(p)
}

/// The leading eigenpair, unless it is slow to find or the others plainly span more than [0, 1].
fn leading_pair(a: &Mat<f64>) -> Option<Ritz> {
    let mut space = Krylov::new(a);
    for _ in 0..ROUNDS {
        let ritz = space.grow(STEPS).ok()?;
        if matches!(ritz.values[..], [_, second, .., last] if second - last > 1.0) {
            return None;
        }
        if ritz.residual + f64::EPSILON * ritz.values[0].abs() <= ACCURACY {
            return Some(ritz);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_is_taken_up_to_one_clipped_eigenvalue() {
        let n = 80;
        for (scale, taken) in [(0.01, true), (0.04, true), (1.0, false)] {
            // One large eigenvalue, and a tail that falls off quickly.
            let kernel = |i: usize, j| scale * (-(i.abs_diff(j) as f64) / 200.0).exp();
            assert_eq!(project(&Mat::from_fn(n, n, kernel), 4.0).is_some(), taken, "{scale}");
        }
    }
}
