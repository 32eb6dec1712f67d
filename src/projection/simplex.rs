//! The capped simplex.

use faer::MatRef;

use crate::Result;
use crate::error::{check_finite, check_parameter};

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
    // τ lies within 1 below the ⌈C⌉-th largest value. Measured from there, every number that
    // matters is in [−1, 1], so no digits are lost however large the values are.
    let place = n - total.ceil() as usize;
    let pivot = *values.to_vec().select_nth_unstable_by(place, f64::total_cmp).1;
    let centered: Vec<f64> = values.iter().map(|value| (value - pivot).clamp(-1.0, 1.0)).collect();
    let shift = shift(&centered, total);
    Ok(capped(&centered, shift).collect())
}

pub(super) fn check_total(name: &'static str, total: f64, size: usize) -> Result<()> {
    let holds = (0.0..=size as f64).contains(&total);
    check_parameter(name, total, holds, format_args!("from 0 to {size}"))
}

/// clip(u − τ, 0, 1).
fn capped(values: &[f64], shift: f64) -> impl Iterator<Item = f64> {
    values.iter().map(move |value| (value - shift).clamp(0.0, 1.0))
}

/// The τ in [−1, 0] at which the capped values sum to `total`.
fn shift(centered: &[f64], total: f64) -> f64 {
    let sum = |shift| capped(centered, shift).sum::<f64>();
    // The sum falls as τ grows, linearly between the knots where a value leaves 1 or reaches 0.
    let mut knots: Vec<f64> = centered.iter().map(|&u| if u > 0.0 { u - 1.0 } else { u }).collect();
    knots.push(-1.0);
    knots.sort_unstable_by(f64::total_cmp);
    // The sum is at least ⌈C⌉ at the first knot, −1, and below C at the last, 0.
    let next = knots.partition_point(|&knot| sum(knot) >= total);
    let (low, high) = (knots[next - 1], knots[next]);
    low + (high - low) * (sum(low) - total) / (sum(low) - sum(high))
}
