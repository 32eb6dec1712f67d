//! The fusion ADMM as published, with a multiplier for every pair of rows.

use faer::{Mat, MatRef, unzip, zip};
use rayon::prelude::*;

use super::{FusionProblem, FusionSolver};
use crate::context::Stage;
use crate::convergence::{Limits, Monitor};
use crate::error::check_memory;
use crate::linalg;
use crate::linalg::simd::{self, vectorised};
use crate::part::Part;
use crate::projection::{ExactProjection, FantopeSolution, Projection, Projections};
use crate::{Context, Result};

/// ηn.
const STEP: f64 = 10.0;

/// The fusion ADMM of Park and Zhao (2018). It holds n³/2 numbers, so it serves small problems
/// and checks [`ReweightedAdmm`](super::ReweightedAdmm).
///
/// With Δ taking the difference of every pair of rows, it splits Θ = ΔX and repeats, for η = 10/n,
///
/// ```text
/// X ← fantope(X − [2(X − T) + Δᵀ(γ + η(ΔX − Θ))] / (2 + ηn))
/// Θ ← each row of ΔX + γ/η, shortened by ω/η
/// γ ← γ + η(ΔX − Θ)
/// ```
///
/// Θ is never stored: the last two lines cut each row of γ + ηΔX to length ω, and η(ΔX − Θ) is
/// the last change of γ. By default it stops at a relative duality gap of 10⁻⁴ or after 10,000
/// iterations.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct PairwiseAdmm {
    limits: Limits,
    projection: Part<ExactProjection, dyn Projection>,
}

impl Default for PairwiseAdmm {
    fn default() -> Self {
        let limits = Limits { tolerance: 1e-4, max_iterations: 10_000 };
        Self { limits, projection: Part::default() }
    }
}

impl PairwiseAdmm {
    /// Sets the relative duality gap at which to stop.
    #[must_use]
    pub fn tolerance(mut self, relative_gap: f64) -> Self {
        self.limits.tolerance = relative_gap;
        self
    }

    /// Sets the iteration limit.
    #[must_use]
    pub fn max_iterations(mut self, limit: usize) -> Self {
        self.limits.max_iterations = limit;
        self
    }

    /// Replaces the projection on the Fantope.
    #[must_use]
    pub fn projection(mut self, projection: impl Projection + 'static) -> Self {
        self.projection = Part::new(projection, |shared| shared);
        self
    }
}

impl FusionSolver for PairwiseAdmm {
    fn solve(&self, problem: &FusionProblem, cx: &Context) -> Result<FantopeSolution> {
        let mut gamma = Multipliers::zeros(problem)?;
        let mut monitor = Monitor::begin(Stage::FusionAdmm, self.limits, cx)?;
        let mut projections = Projections::new(self.projection.custom(), problem.clusters());
        let (t, m) = (problem.target(), problem.size());
        let (eta, curvature) = (STEP / problem.sample_count(), 2.0 + STEP);
        let mut x = t.to_owned();
        // Δᵀγ, now and one iteration ago.
        let (mut force, mut last_force) = (Mat::<f64>::zeros(m, m), Mat::<f64>::zeros(m, m));
        loop {
            let stepped = zip!(&x, t, &force, &last_force)
                .map(|unzip!(x, t, now, last)| x - (2.0 * (x - t) + 2.0 * now - last) / curvature);
            let point = projections.exact(stepped.as_ref())?;
            x.copy_from(point.matrix());
            gamma.ascend(&x, eta);
            last_force = std::mem::replace(&mut force, gamma.force());

            let normal = curvature * (stepped - &x);
            if let Some(end) =
                problem.certify(x.as_ref(), force.as_ref(), normal.as_ref(), &mut monitor)?
            {
                return Ok(FantopeSolution::new(point, end));
            }
        }
    }
}

/// γ. Among groups, (ΔX)ⱼₖ = qₖXⱼ − qⱼXₖ with weight ωⱼₖ/qⱼqₖ, which keeps ΔᵀΔ = nI − qqᵀ and
/// so the same step. X is symmetric, so its rows are read as columns.
struct Multipliers<'a> {
    /// Column k of matrix j belongs to the pair (j, k), for k < j.
    pairs: Vec<Mat<f64>>,
    weights: MatRef<'a, f64>,
    root_sizes: &'a [f64],
}

impl<'a> Multipliers<'a> {
    fn zeros(problem: &'a FusionProblem) -> Result<Self> {
        let m = problem.size();
        let advice = "the reweighted fusion ADMM solves the same problem in far less";
        check_memory("the pairwise fusion ADMM", 0.5 * (m as f64).powi(3), advice)?;
        let pairs = (0..m).map(|j| Mat::zeros(m, j)).collect();
        Ok(Self { pairs, weights: problem.weights(), root_sizes: problem.root_sizes() })
    }

    /// γ ← γ + ηΔX, with each pair's row cut to the length of its weight.
    fn ascend(&mut self, x: &Mat<f64>, eta: f64) {
        let (q, weights) = (self.root_sizes, self.weights);
        self.pairs.par_iter_mut().enumerate().for_each(|(j, pairs)| {
            vectorised!(for k in 0..j {
                let gamma = pairs.col_as_slice_mut(k);
                simd::add_scaled(gamma, eta * q[k], x.col_as_slice(j));
                simd::add_scaled(gamma, -eta * q[j], x.col_as_slice(k));
                let length = simd::dot(gamma, gamma).sqrt();
                let limit = weights[(j, k)] / (q[j] * q[k]);
                if length > limit {
                    gamma.iter_mut().for_each(|value| *value *= limit / length);
                }
            });
        });
    }

    /// Δᵀγ, transposed, which neither the projection nor the bound can tell apart.
    fn force(&self) -> Mat<f64> {
        let q = self.root_sizes;
        let mut force = Mat::zeros(q.len(), q.len());
        linalg::columns_mut(&mut force).enumerate().for_each(|(j, sum)| {
            vectorised!({
                for (k, &q_k) in q.iter().enumerate().take(j) {
                    simd::add_scaled(sum, q_k, self.pairs[j].col_as_slice(k));
                }
                for (k, &q_k) in q.iter().enumerate().skip(j + 1) {
                    simd::add_scaled(sum, -q_k, self.pairs[k].col_as_slice(j));
                }
            });
        });
        force
    }
}
