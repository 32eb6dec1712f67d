//! The proximal maps of the two terms of the objective.

use faer::{Mat, MatRef};

use crate::Result;
use crate::linalg::simd::{dot, sum_pairs, vectorised};
use crate::linalg::{Eigen, eigen, gram, product, scale_columns};

/// A matrix, and the sum of its singular values.
pub(super) struct LowRank {
    pub(super) w: Mat<f64>,
    pub(super) nuclear_norm: f64,
}

/// Lowers each singular value by `threshold`, stopping at zero.
pub(super) fn shrink_singular_values(m: MatRef<'_, f64>, threshold: f64) -> Result<LowRank> {
    let Eigen { values, vectors } = eigen(gram(m).as_ref())?;
    let kept = values.partition_point(|&square| square > threshold * threshold);
    let sigma: Vec<f64> = values[..kept].iter().map(|square| square.sqrt()).collect();
    Ok(LowRank {
        w: stretch(m, vectors.subcols(0, kept), |k| 1.0 - threshold / sigma[k]),
        nuclear_norm: sigma.iter().map(|sigma| sigma - threshold).sum(),
    })
}

/// U·diag(factors)·UᵀM.
fn stretch(m: MatRef<'_, f64>, u: MatRef<'_, f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    let stretched = scale_columns(u.to_owned(), factor);
    if m.ncols() > 2 * m.nrows() {
        product(product(stretched.as_ref(), u.transpose()).as_ref(), m)
    } else {
        product(stretched.as_ref(), product(u.transpose(), m).as_ref())
    }
}

/// The a ≥ 0 at which Σ (cᵢ/(a + pᵢ))² + (e/a)² falls to 1, for poles pᵢ > 0, or 0 if it starts no
/// higher. That is the length of the noise that a sample is left with.
///
/// The inverse square root of the sum is concave and nearly straight, so Newton's method on it
/// climbs to the root from below in a few steps.
pub(super) fn noise_length(c: &[f64], poles: &[f64], e: f64) -> f64 {
    const MOST_STEPS: usize = 50;
    vectorised!({
        let largest_pole = poles.iter().fold(0.0, |largest: f64, &pole| largest.max(pole));
        let mut a = e.max(dot(c, c).sqrt().hypot(e) - largest_pole);
        for _ in 0..MOST_STEPS {
            let mut sum = sum_pairs(c, poles, |c, pole| (c / (a + pole)).powi(2));
            let mut slope = sum_pairs(c, poles, |c, pole| c * c / (a + pole).powi(3));
            if e > 0.0 {
                sum += (e / a).powi(2);
                slope += (e / a).powi(2) / a;
            }
            if sum <= 1.0 + 1e-13 {
                break;
            }
            a += sum * (sum.sqrt() - 1.0) / slope;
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
        for e in [0.0, 1e-8, 0.7, 40.0] {
            let a = noise_length(&c, &poles, e);
            let inside: f64 = c.iter().zip(poles).map(|(c, pole)| (c / (a + pole)).powi(2)).sum();
            assert!((inside + (e / a).powi(2) - 1.0).abs() < 1e-12, "e = {e}");
        }
        assert_eq!(noise_length(&[0.3, 0.4], &[1.0, 1.0], 0.0), 0.0);
    }
}
