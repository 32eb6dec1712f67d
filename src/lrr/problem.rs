//! The reduced problem, its objective and its dual bound.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::error::{check_finite, check_non_negative, check_positive, check_shape};
use crate::linalg::simd::{dot, sum_pairs, vectorised};
use crate::linalg::{eigenvalues, gram};

/// Low-rank representation with the genes taken out. Samples are columns here.
///
/// ```text
/// minimise over W   ‖W‖_* + λ Σⱼ √(‖Σ(Bⱼ − Wⱼ)‖² + eⱼ²)
/// ```
///
/// For a dictionary A = VΣUᵀ, the target is B = Σ⁻¹UᵀXᵀ, eⱼ is the length of the part of sample j
/// that A cannot reach, and Z = WᵀVᵀ. [`Lrr`](super::Lrr) poses it in units in which the largest σ
/// is 1, which changes λ but not the objective.
#[derive(Clone, Debug)]
pub struct LrrProblem {
    lambda: f64,
    sigma: Vec<f64>,
    target: Mat<f64>,
    outside: Vec<f64>,
}

impl LrrProblem {
    /// Takes λ, the diagonal of Σ, B with a row for each σ, and an e for each column of B.
    ///
    /// # Errors
    ///
    /// If the sizes disagree, a value is not finite, λ or a σ is not positive, or an e is negative.
    pub fn new(lambda: f64, sigma: Vec<f64>, target: Mat<f64>, outside: Vec<f64>) -> Result<Self> {
        check_positive("λ times the scale of the data", lambda)?;
        check_shape("singular values, one for each row of B", target.nrows(), sigma.len())?;
        check_shape("lengths, one for each column of B", target.ncols(), outside.len())?;
        sigma.iter().try_for_each(|&sigma| check_positive("a singular value", sigma))?;
        outside.iter().try_for_each(|&length| check_non_negative("a length", length))?;
        check_finite("the target B", target.as_ref())?;
        Ok(Self { lambda, sigma, target, outside })
    }

    /// Returns λ, the price of noise.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// Returns the diagonal of Σ.
    pub fn singular_values(&self) -> &[f64] {
        &self.sigma
    }

    /// Returns the target B.
    pub fn target(&self) -> MatRef<'_, f64> {
        self.target.as_ref()
    }

    /// Returns the lengths eⱼ.
    pub fn outside(&self) -> &[f64] {
        &self.outside
    }

    /// The objective at `w`. Every W is feasible.
    pub fn objective(&self, w: MatRef<'_, f64>) -> Result<f64> {
        self.check_like_target("W", w)?;
        let squares = eigenvalues(gram(w).as_ref())?;
        let nuclear_norm: f64 = squares.iter().map(|square| square.max(0.0).sqrt()).sum();
        Ok(nuclear_norm + self.noise_cost(&w.to_owned()))
    }

    /// A value below every objective, from any multiplier Y of B's shape:
    /// ⟨Y, B⟩ + Σ eⱼ√(λ² − ‖Σ⁻¹Yⱼ‖²), after shrinking Y until ‖Y‖₂ ≤ 1 and each ‖Σ⁻¹Yⱼ‖ ≤ λ.
    pub fn lower_bound(&self, y: MatRef<'_, f64>) -> Result<f64> {
        self.check_like_target("the multiplier", y)?;
        let largest_square = eigenvalues(gram(y).as_ref())?.first().copied().unwrap_or(0.0);
        Ok(self.bound(&self.duals(&y.to_owned()), largest_square.max(1.0).sqrt()))
    }

    pub(super) fn check_like_target(&self, what: &'static str, m: MatRef<'_, f64>) -> Result<()> {
        check_shape("rows, as in the target B", self.target.nrows(), m.nrows())?;
        check_shape("columns, as in the target B", self.target.ncols(), m.ncols())?;
        check_finite(what, m)
    }

    /// λ Σ ‖Eⱼ‖.
    pub(super) fn noise_cost(&self, w: &Mat<f64>) -> f64 {
        self.lambda * self.noise_lengths(w).iter().sum::<f64>()
    }

    /// Column j of B.
    pub(super) fn sample(&self, j: usize) -> &[f64] {
        self.target.col_as_slice(j)
    }

    /// ‖Eⱼ‖ for each sample.
    pub(super) fn noise_lengths(&self, w: &Mat<f64>) -> Vec<f64> {
        let samples = (0..w.ncols()).into_par_iter().with_min_len(64);
        let lengths = samples.map_init(Vec::new, |rest, j| {
            rest.clear();
            let square = vectorised!({
                rest.extend(self.sample(j).iter().zip(w.col_as_slice(j)).map(|(b, w)| b - w));
                sum_pairs(rest, &self.sigma, |rest, sigma| (sigma * rest).powi(2))
            });
            square.sqrt().hypot(self.outside[j])
        });
        lengths.collect()
    }

    /// What the bound needs of `y`, column j of a multiplier.
    #[inline(always)]
    pub(super) fn dual(&self, j: usize, y: &[f64]) -> Dual {
        let relative = |y: f64, sigma: f64| (y / (self.lambda * sigma)).powi(2);
        Dual { load: sum_pairs(y, &self.sigma, relative).sqrt(), gain: dot(y, self.sample(j)) }
    }

    pub(super) fn duals(&self, y: &Mat<f64>) -> Vec<Dual> {
        vectorised!((0..y.ncols()).map(|j| self.dual(j, y.col_as_slice(j))).collect())
    }

    /// [`lower_bound`](Self::lower_bound), given a number that is at least 1 and at least ‖Y‖₂.
    /// Shrinking single columns never raises ‖Y‖₂, so each is shrunk only as far as it needs.
    pub(super) fn bound(&self, duals: &[Dual], spectral_norm: f64) -> f64 {
        let terms = duals.iter().zip(&self.outside).map(|(Dual { load, gain }, outside)| {
            let slack = (1.0 - (load / spectral_norm).powi(2)).max(0.0).sqrt();
            gain / load.max(spectral_norm) + self.lambda * outside * slack
        });
        terms.sum()
    }
}

/// One column of a multiplier Y, as the bound sees it.
pub(super) struct Dual {
    /// ‖Σ⁻¹Yⱼ‖/λ, which must be brought down to 1.
    load: f64,
    /// ⟨Yⱼ, Bⱼ⟩.
    gain: f64,
}
