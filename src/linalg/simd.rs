//! Vector instructions chosen at run time, and arithmetic written so that it vectorises.
//!
//! Sums run in a fixed number of lanes, so every instruction set gives the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};
use std::ops::Add;

/// Runs a block compiled for the widest vectors of this CPU. Only code that is inlined into the
/// block gains, so what it calls must be small or `#[inline(always)]`.
macro_rules! vectorised {
    ($body:expr) => {
        $crate::linalg::simd::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorised;

/// The `FnOnce` bound matters: any other closure is called through a shim, which is not inlined
/// when the block is large, and so leaves it compiled for the narrowest vectors.
#[inline(always)]
pub(crate) fn dispatch<T>(block: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(block)
}

const LANES: usize = 16;

/// Σ term(aᵢ, bᵢ) over slices of one length.
#[inline(always)]
pub(crate) fn sum_pairs<T: Copy + Default + Add<Output = T>>(
    a: &[T],
    b: &[T],
    term: impl Fn(T, T) -> T,
) -> T {
    debug_assert_eq!(a.len(), b.len());
    let (a_blocks, a_rest) = a.as_chunks::<LANES>();
    let (b_blocks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [T::default(); LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] = lanes[lane] + term(a[lane], b[lane]);
        }
    }
    let mut sum = T::default();
    if !a_blocks.is_empty() {
        sum = add_lanes(&lanes);
    }
    a_rest.iter().zip(b_rest).fold(sum, |sum, (&a, &b)| sum + term(a, b))
}

/// Kept out of line: inlined, it makes the compiler lay out the loop above in narrow vectors.
#[inline(never)]
fn add_lanes<T: Copy + Add<Output = T>>(lanes: &[T; LANES]) -> T {
    let [a, b, c, d] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
    (a + c) + (b + d)
}

#[inline(always)]
pub(crate) fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// y ← y + ax.
#[inline(always)]
pub(crate) fn add_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

/// eˣ within 10⁻¹³, relative, for x up to 700. Below −700 it is 0.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    // Adding 1.5·2⁵² rounds to a whole number k and leaves it in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const TERMS: [f64; 12] = {
        let mut terms = [1.0; 12];
        let mut i = 1;
        while i < 12 {
            terms[i] = terms[i - 1] / i as f64;
            i += 1;
        }
        terms
    };
    let shifted = x * LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * LN_2;
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let series = TERMS.iter().rev().fold(0.0, |sum, term| sum * r + term);
    if x < -700.0 { 0.0 } else { series * power }
}

/// The natural logarithm within 10⁻¹⁵, relative, of a positive normal number.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // x = 2ᵏm with m in [1/√2, √2), and ln m = 2 atanh s with s = (m − 1)/(m + 1).
    const TERMS: [f64; 10] = {
        let mut terms = [0.0; 10];
        let mut i = 0;
        while i < 10 {
            terms[i] = 2.0 / (2 * i + 1) as f64;
            i += 1;
        }
        terms
    };
    let k = x.to_bits().wrapping_sub((0.5 * SQRT_2).to_bits()) as i64 >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub((k << 52) as u64));
    let s = (m - 1.0) / (m + 1.0);
    let series = TERMS.iter().rev().fold(0.0, |sum, term| sum * (s * s) + term);
    f64::from(k as i32) * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        for step in -6999..7000 {
            let x = f64::from(step) / 10.0;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-13, "exp {x}");
            assert!((super::ln(x.exp()) - x.exp().ln()).abs() <= 1e-15 * x.abs(), "ln of exp {x}");
        }
        assert_eq!(super::exp(f64::NEG_INFINITY), 0.0);
    }
}
