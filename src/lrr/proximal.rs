//! The proximal maps of the two terms of the objective.

use faer::{Mat, MatRef};

use crate::Result;
use crate::linalg::simd::{sum_pairs, vectorised};
use crate::linalg::{Accuracy, PartialEigen, Symmetric, product, scale_columns};

/// A matrix whose singular values were shrunk.
pub(super) struct LowRank {
    pub(super) w: Mat<f64>,
    pub(super) nuclear_norm: f64,
    /// A bound on the spectral norm of what was taken off, over the threshold. An estimate has none.
    pub(super) taken_norm: Option<f64>,
}

/// Lowers each singular value by `threshold`, stopping at zero.
pub(super) fn shrink_singular_values(
    m: MatRef<'_, f64>,
    threshold: f64,
    eigen: &mut PartialEigen,
    accuracy: Accuracy,
) -> Result<LowRank> {
    let least = threshold * threshold;
    let squares = eigen.solve(Symmetric::Gram(m), |_| f64::NEG_INFINITY..least, accuracy)?;
    let sigma: Vec<f64> = squares.values[..squares.outside.top].iter().map(|x| x.sqrt()).collect();
    Ok(LowRank {
        w: stretch(m, squares.top(), |k| 1.0 - threshold / sigma[k]),
        nuclear_norm: sigma.iter().map(|sigma| sigma - threshold).sum(),
        taken_norm: squares.error.map(|error| (1.0 + error / least).sqrt()),
    })
}

/// U·diag(factors)·UᵀM.
fn stretch(m: MatRef<'_, f64>, u: MatRef<'_, f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    let stretched = scale_columns(u.to_owned(), factor);
    // Going through the square matrix pays where U is wide and M wider still.
    if m.nrows() * (u.ncols() + m.ncols()) < 2 * u.ncols() * m.ncols() {
        product(product(stretched.as_ref(), u.transpose()).as_ref(), m)
    } else {
        product(stretched.as_ref(), product(u.transpose(), m).as_ref())
    }
}

/// The a ≥ 0 at which Σ (cᵢ/(a + pᵢ))² + (e/a)² falls to 1, for poles pᵢ > 0, or 0 if it starts no
/// higher. That is the length of the noise that a sample is left with.
///
/// The inverse square root of the sum is concave and nearly straight, so Newton's method on it
/// lands below the root from any `guess`, and climbs to it in a few steps.
pub(super) fn noise_length(c: &[f64], poles: &[f64], e: f64, guess: f64) -> f64 {
    const MOST_STEPS: usize = 50;
    vectorised!({
        let mut a = guess.max(e);
        for _ in 0..MOST_STEPS {
            let outside = if e > 0.0 { (e / a).powi(2) } else { 0.0 };
            let sum = outside + sum_pairs(c, poles, |c, pole| (c / (a + pole)).powi(2));
            if (sum - 1.0).abs() <= 1e-13 || (sum < 1.0 && a == 0.0) {
                break;
            }
            let slope = sum_pairs(c, poles, |c, pole| c * c / (a + pole).powi(3))
                + if e > 0.0 { outside / a } else { 0.0 };
            // `max` also turns the NaN of c = 0 into e.
            a = (a + sum * (sum.sqrt() - 1.0) / slope).max(e);
        }
        a
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noise_length_solves_its_equation() {
        let (c, poles) = ([0.3, -2.0, 1e-4], [0.5, 1.5, 1e-9]);
        for (e, guess) in [0.0, 1e-8, 0.7, 40.0].into_iter().flat_map(|e| [(e, 0.0), (e, 90.0)]) {
            let a = noise_length(&c, &poles, e, guess);
            let inside: f64 = c.iter().zip(poles).map(|(c, pole)| (c / (a + pole)).powi(2)).sum();
            assert!((inside + (e / a).powi(2) - 1.0).abs() < 1e-12, "e = {e}");
        }
        assert_eq!(noise_length(&[0.3, 0.4], &[1.0, 1.0], 0.0, 2.0), 0.0);
    }
}
