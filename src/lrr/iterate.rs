//! The ADMM's variables, and its work on each sample.

use faer::Mat;
use rayon::prelude::*;

use super::LrrProblem;
use super::proximal::{LowRank, noise_length};
use crate::convergence::Bracket;
use crate::linalg::columns_mut;
use crate::linalg::simd::{dot, squared_distance, sum_pairs, vectorised};

/// Each W is overshot by this factor, which must stay below 2.
const RELAXATION: f64 = 1.5;
/// η moves once one residual is this many times the other.
const IMBALANCE: f64 = 3.0;

pub(super) struct Iterate<'a> {
    problem: &'a LrrProblem,
    r: Mat<f64>,
    y: Mat<f64>,
    /// Each sample's last noise length, from which the next is found.
    lengths: Vec<f64>,
    /// B − R + Y/η, whose singular values are shrunk next.
    pub(super) shifted: Mat<f64>,
    pub(super) eta: f64,
}

impl<'a> Iterate<'a> {
    /// R = Y = 0, with 1/η just above the typical singular value of B. Where the data are their own
    /// dictionary all those are equal, and none is then tied with the threshold.
    pub(super) fn zero(problem: &'a LrrProblem) -> Self {
        let b = problem.target();
        let eta = 0.999 * (b.nrows() as f64).sqrt() / b.norm_l2().max(1e-100);
        let zeros = || Mat::zeros(b.nrows(), b.ncols());
        Self {
            problem,
            r: zeros(),
            y: zeros(),
            lengths: vec![1.0; b.ncols()],
            shifted: b.to_owned(),
            eta,
        }
    }

    /// Updates R and Y for this W, and gives the η that balances the two residuals.
    ///
    /// From the point v that it is to stay near, R becomes vᵢa/(a + tσᵢ²) with t = λ/η. Y is η times
    /// the rest of v, written so that nothing cancels.
    pub(super) fn split_off_noise(&mut self, w: &Mat<f64>) -> f64 {
        let (problem, eta, sigma) = (self.problem, self.eta, self.problem.singular_values());
        let poles: Vec<f64> = sigma.iter().map(|s| problem.lambda() / eta * s * s).collect();
        let samples = columns_mut(&mut self.r).zip(columns_mut(&mut self.y));
        let samples = samples.zip(&mut self.lengths).enumerate();
        let scratch = || [(); 2].map(|()| vec![0.0; sigma.len()]);
        let squares = samples.map_init(scratch, |[v, rest], (j, ((r, y), length))| {
            let (b, w, inverse) = (problem.sample(j), w.col_as_slice(j), eta.recip());
            vectorised!({
                rest.iter_mut().zip(b).zip(w).for_each(|((rest, b), w)| *rest = b - w);
                for (((v, rest), r), y) in v.iter_mut().zip(&*rest).zip(&*r).zip(&*y) {
                    *v = RELAXATION * rest + (1.0 - RELAXATION) * r + y * inverse;
                }
                y.iter_mut().zip(&*v).zip(sigma).for_each(|((y, v), sigma)| *y = sigma * v);
                let a = noise_length(y, &poles, problem.outside()[j], *length);
                *length = a;
                for ((v, y), pole) in v.iter_mut().zip(&mut *y).zip(&poles) {
                    let share = *v / (a + pole);
                    (*v, *y) = (a * share, eta * pole * share);
                }
                let squares =
                    [squared_distance(rest, v), dot(b, b), squared_distance(v, r), dot(y, y)];
                r.copy_from_slice(v);
                squares
            })
        });
        let squares: Vec<[f64; 4]> = squares.collect();
        let norm = |k: usize| squares.iter().map(|squares| squares[k]).sum::<f64>().sqrt();
        let (primal, dual) = (norm(0) / norm(1), eta * norm(2) / norm(3));
        if primal > IMBALANCE * dual {
            2.0 * eta
        } else if dual > IMBALANCE * primal {
            eta / 2.0
        } else {
            eta
        }
    }

    /// Sets η, and `shifted` for the next iteration.
    pub(super) fn shift(&mut self, eta: f64) {
        self.eta = eta;
        columns_mut(&mut self.shifted).enumerate().for_each(|(j, out)| {
            let (r, y, inverse) = (self.r.col_as_slice(j), self.y.col_as_slice(j), eta.recip());
            let parts = self.problem.sample(j).iter().zip(r).zip(y);
            vectorised!(for (out, ((b, r), y)) in out.iter_mut().zip(parts) {
                *out = b - r + y * inverse;
            });
        });
    }

    /// The objective at W, and a bound without a decomposition. What the shrinking has taken off,
    /// times η, is a multiplier of known spectral norm, and its distance from Y limits that of Y.
    pub(super) fn bracket(&self, low_rank: &LowRank) -> Bracket {
        let (problem, w) = (self.problem, &low_rank.w);
        let samples =
            (0..w.ncols()).into_par_iter().with_min_len(64).map_init(Vec::new, |taken, j| {
                let (y, kept) = (self.y.col_as_slice(j), w.col_as_slice(j));
                taken.clear();
                vectorised!({
                    let shifted = self.shifted.col_as_slice(j).iter();
                    taken.extend(shifted.zip(kept).map(|(shifted, w)| self.eta * (shifted - w)));
                    let apart = sum_pairs(y, taken, |y, taken| (y - taken).powi(2));
                    ((problem.dual(j, taken), problem.dual(j, y)), (apart, dot(y, y)))
                })
            });
        let ((of_taken, of_y), (apart, squares)): ((Vec<_>, Vec<_>), _) = samples.unzip();
        let norm = |squares: Vec<f64>| squares.iter().sum::<f64>().sqrt();
        let taken_norm = low_rank.taken_norm.unwrap_or(1.0);
        let y_norm = (taken_norm + norm(apart)).min(norm(squares).max(1.0));
        Bracket {
            objective: low_rank.nuclear_norm + problem.noise_cost(w),
            bound: problem.bound(&of_taken, taken_norm).max(problem.bound(&of_y, y_norm)),
            proven: low_rank.taken_norm.is_some(),
        }
    }
}
