//! The ADMM on the reduced problem.

use faer::{Mat, unzip, zip};
use rayon::prelude::*;

use super::proximal::{LowRank, noise_length, shrink_singular_values};
use super::{LrrProblem, LrrSolution, LrrSolver};
use crate::context::Stage;
use crate::convergence::{Limits, Monitor};
use crate::linalg::columns_mut;
use crate::{Context, Result};

/// η moves once one residual is this many times the other.
const IMBALANCE: f64 = 3.0;
/// η stays as it is after this many iterations, since convergence is proven for a fixed η.
const LAST_BALANCE: usize = 200;
/// Each W is overshot by this factor, which must stay below 2.
const RELAXATION: f64 = 1.5;

/// The ADMM that splits B into a low-rank W and a remainder R, tied by the multiplier Y:
///
/// ```text
/// W  ← shrink the singular values of B − R + Y/η by 1/η
/// Rⱼ ← argmin λ√(‖Σr‖² + eⱼ²) + (η/2)‖r − (B − W + Y/η)ⱼ‖²
/// Y  ← Y + η(B − W − R)
/// ```
///
/// An iteration costs one eigendecomposition of the dictionary's rank. The default stops at a
/// relative duality gap of 10⁻⁶ or after 1,000 iterations.
#[derive(Clone, Copy, Debug)]
pub struct LrrAdmm {
    limits: Limits,
}

impl Default for LrrAdmm {
    fn default() -> Self {
        Self { limits: Limits { tolerance: 1e-6, max_iterations: 1000 } }
    }
}

impl LrrAdmm {
    /// Stops at this relative duality gap.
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
}

impl LrrSolver for LrrAdmm {
    fn solve(&self, problem: &LrrProblem, cx: &Context) -> Result<LrrSolution> {
        let mut monitor = Monitor::begin(Stage::Lrr, self.limits, cx)?;
        let b = problem.target();
        if promises_no_noise(problem)
            && let Some(end) = monitor.record(problem.objective(b)?, problem.lower_bound(b)?)?
        {
            return Ok(LrrSolution::new(b.to_owned(), end));
        }
        let zeros = Mat::<f64>::zeros(b.nrows(), b.ncols());
        let (mut r, mut y) = (zeros.clone(), zeros);
        let mut eta = (b.nrows() as f64).sqrt() / b.norm_l2().max(1e-100);
        loop {
            let shifted = zip!(b, &r, &y).map(|unzip!(b, r, y)| b - r + y / eta);
            let LowRank { w, nuclear_norm } = shrink_singular_values(shifted.as_ref(), 1.0 / eta)?;
            let mut next_r = zip!(b, &w, &r, &y)
                .map(|unzip!(b, w, r, y)| RELAXATION * (b - w) + (1.0 - RELAXATION) * r + y / eta);
            split_off_noise(problem, eta, &mut next_r, &mut y);
            let last_r = std::mem::replace(&mut r, next_r);

            let taken = zip!(&shifted, &w).map(|unzip!(shifted, w)| eta * (shifted - w));
            let objective = nuclear_norm + problem.noise_cost(&w);
            if let Some(end) = monitor.record(objective, cheap_bound(problem, &taken, &y))? {
                return Ok(LrrSolution::new(w, end));
            }
            let primal = (b - &w - &r).norm_l2() / b.norm_l2();
            let dual = eta * (&r - last_r).norm_l2() / y.norm_l2();
            if monitor.iterations() <= LAST_BALANCE {
                if primal > IMBALANCE * dual {
                    eta *= 2.0;
                } else if dual > IMBALANCE * primal {
                    eta /= 2.0;
                }
            }
        }
    }
}

/// Whether W = B is worth testing first. For the data as their own dictionary B has orthonormal
/// rows, and Y = B certifies it once λ is large. Iterating would multiply rounding errors by that λ.
fn promises_no_noise(problem: &LrrProblem) -> bool {
    let b = problem.target();
    problem.bound(&b.to_owned(), 1.0) >= (1.0 - 1e-9) * b.nrows() as f64
}

/// A bound without a decomposition. What the shrinking has `taken` off, times η, is a multiplier of
/// spectral norm at most 1, and its distance from Y limits the norm of Y.
fn cheap_bound(problem: &LrrProblem, taken: &Mat<f64>, y: &Mat<f64>) -> f64 {
    let y_norm = (1.0 + (y - taken).norm_l2()).min(y.norm_l2().max(1.0));
    problem.bound(taken, 1.0).max(problem.bound(y, y_norm))
}

/// The updates of R and Y. `r` comes in as the point v to stay near, and leaves as
/// vᵢa/(a + tσᵢ²) with t = λ/η. Y is η times the rest of v, written so that nothing cancels.
fn split_off_noise(problem: &LrrProblem, eta: f64, r: &mut Mat<f64>, y: &mut Mat<f64>) {
    let sigma = problem.singular_values();
    let poles: Vec<f64> = sigma.iter().map(|s| problem.lambda() / eta * s * s).collect();
    let samples = columns_mut(r).zip(columns_mut(y)).zip(problem.outside());
    samples.for_each(|((r, y), &outside)| {
        y.iter_mut().zip(&*r).zip(sigma).for_each(|((y, v), sigma)| *y = sigma * v);
        let a = noise_length(y, &poles, outside);
        for ((r, y), pole) in r.iter_mut().zip(y).zip(&poles) {
            let share = *r / (a + pole);
            (*r, *y) = (a * share, eta * pole * share);
        }
    });
}
