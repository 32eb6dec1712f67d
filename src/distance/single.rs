//! Minkowski distances from many samples to a few centres, in single precision.

use std::array::from_fn;

use faer::Mat;
use rayon::prelude::*;

use crate::linalg::simd::vectorised;
use crate::linalg::unit_factor;

const LANES: usize = 16;
/// The samples and the centres that are compared at once, so that their sums stay in registers.
const SAMPLES: usize = 4;
const CENTRES: usize = 2;
/// The largest value after scaling. Eighth powers of differences then neither overflow, nor
/// underflow before they are far below rounding.
const LARGEST: f64 = 2048.0;

type Block = [f32; LANES];

/// The Minkowski orders that [`SingleColumns`] has a kernel for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SinglePower {
    First,
    Fourth,
    Eighth,
}

impl SinglePower {
    pub(crate) fn of(order: f64) -> Option<Self> {
        match order {
            1.0 => Some(Self::First),
            4.0 => Some(Self::Fourth),
            8.0 => Some(Self::Eighth),
            _ => None,
        }
    }
}

/// Samples as columns, scaled by a power of two and padded with zeros to whole blocks.
pub(crate) struct SingleColumns {
    columns: Mat<f32>,
    factor: f64,
}

impl SingleColumns {
    pub(crate) fn new(samples: &Mat<f64>) -> Self {
        let factor = LARGEST * unit_factor(samples.norm_max());
        let mut columns = Mat::zeros(samples.nrows().next_multiple_of(LANES), samples.ncols());
        for j in 0..samples.ncols() {
            let values = columns.col_as_slice_mut(j).iter_mut().zip(samples.col_as_slice(j));
            vectorised!(values.for_each(|(single, value)| *single = (factor * value) as f32));
        }
        Self { columns, factor }
    }

    /// The padded length of a sample.
    pub(crate) fn height(&self) -> usize {
        self.columns.nrows()
    }

    /// Adds `weight` times a sample, as it is stored, to `sum`.
    pub(crate) fn add_to(&self, sum: &mut [f64], weight: f64, sample: usize) {
        let values = sum.iter_mut().zip(self.columns.col_as_slice(sample));
        vectorised!(values.for_each(|(sum, &value)| *sum += weight * f64::from(value)));
    }

    /// The distance, in the samples' own units, from each of `samples` (down) to each column of
    /// `centres` (across). The centres are means of what [`add_to`](Self::add_to) adds.
    pub(crate) fn distances(
        &self,
        samples: &[usize],
        centres: &Mat<f64>,
        power: SinglePower,
    ) -> Mat<f64> {
        let centres = Mat::from_fn(centres.nrows(), centres.ncols(), |i, k| centres[(i, k)] as f32);
        let count = centres.ncols();
        let mut table = Mat::zeros(samples.len(), count);
        let groups = table.par_row_chunks_mut(SAMPLES).zip(samples.par_chunks(SAMPLES));
        groups.with_min_len(16).for_each(|(mut table, samples)| {
            // A group that falls short repeats its last member.
            let x = from_fn(|i| blocks(&self.columns, samples[i.min(samples.len() - 1)]));
            for first in (0..count).step_by(CENTRES) {
                let c = from_fn(|k| blocks(&centres, (first + k).min(count - 1)));
                let square = |x: f32| x * x;
                let (sums, roots) = match power {
                    SinglePower::First => (tile(x, c, f32::abs), 0),
                    SinglePower::Fourth => (tile(x, c, |d| square(square(d))), 2),
                    SinglePower::Eighth => (tile(x, c, |d| square(square(square(d)))), 3),
                };
                for (i, sums) in sums.iter().enumerate().take(samples.len()) {
                    for (k, lanes) in (first..count).zip(sums) {
                        let sum: f64 = lanes.iter().map(|&lane| f64::from(lane)).sum();
                        table[(i, k)] = (0..roots).fold(sum, |x, _| x.sqrt()) / self.factor;
                    }
                }
            }
        });
        table
    }
}

fn blocks(columns: &Mat<f32>, j: usize) -> &[Block] {
    columns.col_as_slice(j).as_chunks().0
}

/// Σ term(xᵢ − cᵢ) for each sample and centre, lane by lane.
#[inline(never)]
fn tile(
    x: [&[Block]; SAMPLES],
    c: [&[Block]; CENTRES],
    term: impl Fn(f32) -> f32,
) -> [[Block; CENTRES]; SAMPLES] {
    vectorised!({
        let mut sums = [[[0.0; LANES]; CENTRES]; SAMPLES];
        for block in 0..x[0].len() {
            for (sums, x) in sums.iter_mut().zip(x) {
                for (sum, c) in sums.iter_mut().zip(c) {
                    let (x, c) = (x[block], c[block]);
                    *sum = from_fn(|lane| sum[lane] + term(x[lane] - c[lane]));
                }
            }
        }
        sums
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::distance::{Distance, Minkowski};

    #[test]
    fn single_precision_agrees_with_double_at_any_scale() {
        for (order, scale) in [(1.0, 1.0), (4.0, 1e-30), (8.0, 1e30)] {
            let x = Mat::from_fn(37, 9, |i, j| scale * ((i * i + 5 * j * i) as f64).sin());
            let single = SingleColumns::new(&x);
            let mut centres = Mat::zeros(single.height(), 3);
            (0..3).for_each(|k| single.add_to(centres.col_as_slice_mut(k), 1.0, 6 + k));
            let found =
                single.distances(&[0, 1, 2, 3, 4], &centres, SinglePower::of(order).unwrap());
            let (samples, centres) = (x.subcols(0, 5).transpose(), x.subcols(6, 3).transpose());
            let expected = Minkowski::new(order).unwrap().pairwise(samples, centres).unwrap();
            assert!((found - &expected).norm_max() < 1e-6 * expected.norm_max(), "order {order}");
        }
    }
}
