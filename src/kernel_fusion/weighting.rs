//! Kernel weights from each kernel's alignment with P.

use std::fmt::Debug;

use faer::MatRef;

use crate::Result;
use crate::error::{
    check_finite, check_non_negative, check_parameter, check_positive, check_shape,
};

/// Chooses the kernel weights for a given P.
pub trait Weighting: Debug + Send + Sync {
    /// One weight for each alignment ⟨Gₗ, P⟩, none negative and with sum 1. `entropy` is ρ.
    fn weights(&self, alignments: &[f64], entropy: f64) -> Result<Vec<f64>>;
}

/// w = softmax(⟨Gₗ, P⟩/ρ), which minimises the objective over w.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EntropyWeights;

impl Weighting for EntropyWeights {
    fn weights(&self, alignments: &[f64], entropy: f64) -> Result<Vec<f64>> {
        check_positive("the entropy penalty ρ", entropy)?;
        let column = MatRef::from_column_major_slice(alignments, alignments.len(), 1);
        check_finite("the list of alignments", column)?;
        // Measured from the largest, no term overflows and their sum is at least 1.
        let largest = alignments.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let terms: Vec<f64> = alignments.iter().map(|a| ((a - largest) / entropy).exp()).collect();
        let sum: f64 = terms.iter().sum();
        Ok(terms.iter().map(|term| term / sum).collect())
    }
}

/// The same weight for every kernel (PSSC).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EqualWeights;

impl Weighting for EqualWeights {
    fn weights(&self, alignments: &[f64], _entropy: f64) -> Result<Vec<f64>> {
        Ok(equal(alignments.len()))
    }
}

pub(super) fn equal(count: usize) -> Vec<f64> {
    vec![1.0 / count as f64; count]
}

/// Σ wₗ log wₗ, with 0 log 0 = 0.
pub(super) fn negative_entropy(weights: &[f64]) -> f64 {
    weights.iter().filter(|&&w| w > 0.0).map(|w| w * w.ln()).sum()
}

pub(super) fn check_simplex(weights: &[f64], count: usize) -> Result<()> {
    check_shape("weights, one for each kernel", count, weights.len())?;
    weights.iter().try_for_each(|&weight| check_non_negative("a kernel weight", weight))?;
    let sum: f64 = weights.iter().sum();
    check_parameter("the sum of the kernel weights", sum, (sum - 1.0).abs() < 1e-6, "1")
}
