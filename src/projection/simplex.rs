//! The capped simplex.

use faer::MatRef;

use crate::Result;
use crate::error::{check_finite, check_parameter};
use crate::linalg::simd::{sum_pairs, vectorised};

/// The nearest x to `values` with 0 ≤ xᵢ ≤ 1 and Σxᵢ = `total`, in O(n log n) time.
///
/// # Errors
///
/// If a value is not finite, or `total` lies outside [0, n].
pub fn capped_simplex(values: &[f64], total: f64) -> Result<Vec<f64>> {
    let n = values.len();
    check_finite("the vector to project", MatRef::from_column_major_slice(values, n, 1))?;
    check_total("the total", total, n)?;
    if total == 0.0 {
        return Ok(vec![0.0; n]);
    }
    let capped = Capped::new(values, total);
    Ok(values.iter().map(|&value| capped.value(value)).collect())
}

/// The map u ↦ clip(u − τ, 0, 1) that gives some values a total.
///
/// τ lies within 1 below the ⌈C⌉-th largest value, the pivot. Measured from there, every number
/// that matters is in [−1, 1], so no digits are lost however large the values are.
pub(super) struct Capped {
    pivot: f64,
    shift: f64,
}

impl Capped {
    /// For a total above 0 and at most the number of values.
    pub(super) fn new(values: &[f64], total: f64) -> Self {
        let place = values.len() - total.ceil() as usize;
        let pivot = *values.to_vec().select_nth_unstable_by(place, f64::total_cmp).1;
        let centered: Vec<f64> =
            values.iter().map(|value| (value - pivot).clamp(-1.0, 1.0)).collect();
        Self { pivot, shift: shift(&centered, total) }
    }

    /// τ, or the largest τ where several serve.
    pub(super) fn threshold(&self) -> f64 {
        self.pivot + self.shift
    }

    pub(super) fn value(&self, value: f64) -> f64 {
        (value - self.pivot - self.shift).clamp(0.0, 1.0)
    }
}

pub(super) fn check_total(name: &'static str, total: f64, size: usize) -> Result<()> {
    let holds = (0.0..=size as f64).contains(&total);
    check_parameter(name, total, holds, format_args!("from 0 to {size}"))
}

/// The τ in [−1, 0] at which the capped values sum to `total`.
fn shift(centered: &[f64], total: f64) -> f64 {
    let sum =
        |shift: f64| vectorised!(sum_pairs(centered, centered, |u, _| (u - shift).clamp(0.0, 1.0)));
    // The sum falls as τ grows, linearly between the knots where a value leaves 1 or reaches 0.
    let mut knots: Vec<f64> = centered.iter().map(|&u| if u > 0.0 { u - 1.0 } else { u }).collect();
    knots.push(-1.0);
    knots.sort_unstable_by(f64::total_cmp);
    // The sum is at least ⌈C⌉ at the first knot, −1, and below C at the last, 0.
    let next = knots.partition_point(|&knot| sum(knot) >= total);
    let (low, high) = (knots[next - 1], knots[next]);
    low + (high - low) * (sum(low) - total) / (sum(low) - sum(high))
}
