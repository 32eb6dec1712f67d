//! The block Davidson iteration, with thick restarts.

use std::iter::repeat_n;
use std::ops::Range;

use faer::Mat;

use super::budget::Budget;
use super::spectrum::{Ends, Spectrum};
use super::subspace::{RitzVectors, Subspace};
use crate::linalg::{Eigen, Symmetric, orthonormal, select_columns};

/// The least residual asked for, relative to the matrix's norm: about that of a full decomposition.
const PRECISION: f64 = 1e-13;
/// The random vectors that a first search starts from.
pub(super) const FIRST_WIDTH: usize = 3;
/// The steps before a first search may end, and before a first estimate does.
const FIRST_STEPS: usize = 2;
const FIRST_ESTIMATE_STEPS: usize = 5;
/// The steps of an estimate that starts from the last matrix's vectors.
const ESTIMATE_STEPS: usize = 2;
/// The subspace restarts when it would exceed this many times the vectors tracked.
const MOST_BLOCKS: usize = 5;

/// How well the eigenpairs must be known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Accuracy {
    /// A few steps from the last matrix's vectors, with no proof. This serves an iteration whose
    /// matrices converge, since the vectors then converge with them.
    Estimate,
    /// Residuals of at most this share of the matrix's norm, and a proof that no pair is missing.
    Proven(f64),
}

impl Accuracy {
    /// As accurate as the full decomposition.
    pub(crate) const EXACT: Self = Self::Proven(PRECISION);

    /// Accurate enough to add about a hundredth to a relative duality gap of this size.
    pub(crate) fn for_gap(relative_gap: f64) -> Self {
        Self::Proven(1e-3 * relative_gap.min(1e-3))
    }
}

/// The pairs outside the bulk, or `None` if the full decomposition has to take over.
pub(super) fn iterate(
    matrix: Symmetric<'_>,
    start: Option<&Mat<f64>>,
    bulk: &dyn Fn(&[f64]) -> Range<f64>,
    accuracy: Accuracy,
) -> Option<Spectrum> {
    let (n, trace) = (matrix.size(), matrix.trace());
    let (mut space, mut budget) = (Subspace::empty(matrix), Budget::new(matrix));
    let (tolerance, least_steps) = match (accuracy, start) {
        (Accuracy::Proven(tolerance), None) => (tolerance.max(PRECISION), FIRST_STEPS),
        (Accuracy::Proven(tolerance), Some(_)) => (tolerance.max(PRECISION), 0),
        (Accuracy::Estimate, None) => (PRECISION, FIRST_ESTIMATE_STEPS),
        (Accuracy::Estimate, Some(_)) => (PRECISION, ESTIMATE_STEPS),
    };
    let mut width = start.map_or(FIRST_WIDTH, Mat::ncols);
    let expected_steps = if accuracy == Accuracy::Estimate { 3.0 } else { 8.0 };
    Budget::new(matrix)
        .affords(
            expected_steps,
            width,
            if accuracy == Accuracy::Estimate { 2 * width } else { 3 * width },
        )
        .then_some(())?;
    match start {
        Some(start) => space.append(orthonormal(start.clone()).ok()?.as_ref()),
        None => space.expand(Mat::zeros(n, width)).ok()?,
    }
    for step in 0.. {
        let ritz = space.ritz().ok()?;
        let values = with_unseen(&ritz.values, n, trace);
        let norm = values[0].abs().max(values[n - 1].abs());
        // Further from 1, squares leave the range of `f64`.
        (1e-100..1e100).contains(&norm).then_some(())?;
        let bulk = bulk(&values);
        let outside = Ends::outside(&values, &bulk);
        let tracked = outside.guarded(&bulk);
        let pairs = tracked.of(&ritz);
        let RitzVectors { vectors, residuals } = space.vectors(&pairs);

        let slack = tolerance * norm;
        let lengths: Vec<f64> = residuals.col_iter().map(|residual| residual.norm_l2()).collect();
        let excess = excess(&pairs, &lengths, &bulk, slack);
        let worst = excess.iter().copied().fold(0.0, f64::max);
        let mut spectrum = Spectrum { values, vectors, bulk, outside, error: None };
        // While the subspace is too small to hold the answer, the mean of the unseen lies outside.
        let exploring = step < least_steps || outside.count() > space.dimension();
        if !exploring {
            if accuracy == Accuracy::Estimate && (outside.count() < width || worst <= 1.0) {
                return Some(spectrum);
            }
            if worst <= 1.0 {
                // Residuals are at most `slack` each, and so is the room that the proof is given.
                spectrum.error = Some(slack * (1.0 + (outside.count() as f64).sqrt()));
                return spectrum.is_complete(matrix, slack).then_some(spectrum);
            }
        }

        let active: Vec<usize> =
            (0..excess.len()).filter(|&j| exploring || excess[j] > 1.0).collect();
        if space.dimension() + active.len() > MOST_BLOCKS * tracked.count().max(FIRST_WIDTH) {
            space.restart(&Ends { top: 2 * tracked.top, bottom: 2 * tracked.bottom }.of(&ritz));
        }
        let steps = match accuracy {
            Accuracy::Estimate if outside.count() > space.dimension() => {
                budget.steps_for(-PRECISION.log10())
            }
            Accuracy::Estimate => least_steps.saturating_sub(step).max(1) as f64,
            Accuracy::Proven(_) => budget.steps_for(worst.log10()),
        };
        width = excess.len();
        budget.affords(steps, active.len(), space.dimension() + active.len()).then_some(())?;
        space.expand(select_columns(&residuals, &active)).ok()?;
    }
    None
}

/// All n eigenvalues in descending order, with those not `seen` at their mean.
fn with_unseen(seen: &[f64], n: usize, trace: f64) -> Vec<f64> {
    let unseen = n - seen.len();
    let mean = (trace - seen.iter().sum::<f64>()) / unseen as f64;
    let (larger, smaller) = seen.split_at(seen.partition_point(|&value| value > mean));
    larger.iter().copied().chain(repeat_n(mean, unseen)).chain(smaller.iter().copied()).collect()
}

/// Each pair's residual over what it may be. A guard need only be clearly inside the bulk.
fn excess(pairs: &Eigen, residuals: &[f64], bulk: &Range<f64>, slack: f64) -> Vec<f64> {
    let allowed = |value: f64| (0.5 * (value - bulk.start).min(bulk.end - value)).max(slack);
    pairs.values.iter().zip(residuals).map(|(&value, length)| length / allowed(value)).collect()
}
