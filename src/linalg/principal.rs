//! The leading principal axes of a sparse matrix, by shifted subspace iteration in single precision.
//!
//! Each round takes V to an orthonormal basis of (AᵀA − σI)V, for the centred matrix A. With σ at
//! half of the smallest eigenvalue in view, the unwanted ones all lie within σ of zero, which
//! about halves the rounds that a flat spectrum needs.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::simd::vectorised;
use super::{Eigen, eigen, gram, product};
use crate::Result;

/// The axes that are iterated together: four vector registers' worth.
pub(crate) const MAX_AXES: usize = 64;
const ROUNDS: usize = 6;
/// Directions whose variance is below this share of the largest are rounding error.
const NEGLIGIBLE: f64 = 1e-7;

/// One number for each axis.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f32; MAX_AXES]);

impl Lanes {
    const ZERO: Self = Self([0.0; MAX_AXES]);

    #[inline(always)]
    fn add_scaled(&mut self, factor: f32, other: &Self) {
        for lane in 0..MAX_AXES {
            self.0[lane] += factor * other.0[lane];
        }
    }
}

/// Some rows of the matrix: one task's share.
#[derive(Debug, Default)]
pub(crate) struct RowBlock {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl RowBlock {
    pub(crate) fn push(&mut self, columns: &[u32], values: &[f64]) {
        self.columns.extend_from_slice(columns);
        self.values.extend(values.iter().map(|&value| value as f32));
        self.ends.push(self.values.len());
    }

    fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (usize, f32)>> {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| {
            let entries = self.columns[start..end].iter().zip(&self.values[start..end]);
            entries.map(|(&column, &value)| (column as usize, value))
        })
    }

    /// This block's share of AᵀT, where `scores` are its rows of T.
    fn spread(&self, scores: &[Lanes], width: usize) -> Vec<Lanes> {
        let mut sums = vec![Lanes::ZERO; width];
        for (row, scores) in self.rows().zip(scores) {
            vectorised!({
                let scores = *scores;
                for (column, value) in row {
                    sums[column].add_scaled(value, &scores);
                }
            });
        }
        sums
    }
}

/// Orthonormal axes, by falling variance, and the mean row's scores on them.
#[derive(Debug)]
pub(crate) struct Axes {
    loadings: Vec<Lanes>,
    minus_mean: Lanes,
    count: usize,
}

impl Axes {
    /// Up to `count` axes of the rows, which have `width` columns. With `zero_sum` each row counts
    /// as centred on its own mean.
    pub(crate) fn fit(
        blocks: &[RowBlock],
        width: usize,
        count: usize,
        zero_sum: bool,
        progress: impl Fn(usize, usize) -> Result<()>,
    ) -> Result<Self> {
        let mean = mean_row(blocks, width);
        let constrain = |mut directions: Mat<f64>| {
            for mut column in directions.col_iter_mut().filter(|_| zero_sum) {
                let level = column.as_ref().sum() / width as f64;
                column.as_mut().iter_mut().for_each(|value| *value -= level);
            }
            directions
        };
        let mut basis = orthonormal(constrain(start(blocks, &mean)).as_ref())?;
        let mut round = 0;
        loop {
            round += 1;
            let axes = Self::new(basis.as_ref(), &mean);
            let image = constrain(axes.scatter_times(blocks));
            let within = eigen(product(basis.transpose(), image.as_ref()).as_ref())?;
            progress(round, ROUNDS)?;
            let rank = significant(&within.values, NEGLIGIBLE);
            if round == ROUNDS || rank < MAX_AXES.min(width) || width <= MAX_AXES {
                let rotation = within.vectors.subcols(0, rank.min(count));
                return Ok(Self::new(product(basis.as_ref(), rotation).as_ref(), &mean));
            }
            // In the eigenvectors' frame and divided by their values, the columns are nearly
            // orthonormal already, so the Gram matrix loses nothing.
            let shift = 0.5 * within.values[rank - 1];
            let turn = scaled_vectors(&within, rank, |value| (value - shift).recip());
            basis = product((image - shift * &basis).as_ref(), turn.as_ref());
            basis = orthonormal(basis.as_ref())?;
        }
    }

    fn new(basis: MatRef<'_, f64>, mean: &[f64]) -> Self {
        let mut loadings = vec![Lanes::ZERO; basis.nrows()];
        let mut minus_mean = Lanes::ZERO;
        for (axis, column) in basis.col_iter().enumerate() {
            let mut score = 0.0;
            for ((lanes, &loading), mean) in loadings.iter_mut().zip(column.iter()).zip(mean) {
                lanes.0[axis] = loading as f32;
                score += loading * mean;
            }
            minus_mean.0[axis] = -score as f32;
        }
        Self { loadings, minus_mean, count: basis.ncols() }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Writes a row's scores on the first `out.len()` axes.
    pub(crate) fn score(&self, columns: &[u32], values: &[f64], out: &mut [f64]) {
        let entries = columns.iter().zip(values);
        let scores = self.scores(entries.map(|(&column, &value)| (column as usize, value as f32)));
        out.iter_mut().zip(scores.0).for_each(|(out, score)| *out = score.into());
    }

    fn scores(&self, entries: impl Iterator<Item = (usize, f32)>) -> Lanes {
        vectorised!({
            let mut scores = self.minus_mean;
            for (column, value) in entries {
                scores.add_scaled(value, &self.loadings[column]);
            }
            scores
        })
    }

    /// AᵀAV. The scores AV sum to zero, so the second product needs no centring.
    fn scatter_times(&self, blocks: &[RowBlock]) -> Mat<f64> {
        let width = self.loadings.len();
        let share = |block: &RowBlock| {
            let scores: Vec<Lanes> = block.rows().map(|row| self.scores(row)).collect();
            block.spread(&scores, width)
        };
        let mut shares: Vec<Vec<Lanes>> = blocks.par_iter().map(share).collect();
        let mut sums = shares.pop().unwrap_or_default();
        for share in &shares {
            vectorised!(for (sum, part) in sums.iter_mut().zip(share) {
                sum.add_scaled(1.0, part);
            });
        }
        Mat::from_fn(width, self.count, |column, axis| sums[column].0[axis].into())
    }
}

fn mean_row(blocks: &[RowBlock], width: usize) -> Vec<f64> {
    let sum = |block: &RowBlock| {
        let mut sums = vec![0.0; width];
        block.rows().flatten().for_each(|(column, value)| sums[column] += f64::from(value));
        sums
    };
    let sums: Vec<Vec<f64>> = blocks.par_iter().map(sum).collect();
    let rows: usize = blocks.iter().map(|block| block.ends.len()).sum();
    (0..width).map(|j| sums.iter().map(|sums| sums[j]).sum::<f64>() / rows as f64).collect()
}

/// Every column's own direction if there are few. Else sums of centred rows, each row in one sum
/// with an irregular factor, so that no direction is missed for being rare.
fn start(blocks: &[RowBlock], mean: &[f64]) -> Mat<f64> {
    let width = mean.len();
    if width <= MAX_AXES {
        return Mat::identity(width, width);
    }
    let mut sums = Mat::<f64>::zeros(width, MAX_AXES);
    let mut totals = [0.0; MAX_AXES];
    for (i, row) in blocks.iter().flat_map(RowBlock::rows).enumerate() {
        let (axis, factor) = (i % MAX_AXES, ((i * i + 1) as f64).sin());
        let sum = sums.col_as_slice_mut(axis);
        row.for_each(|(column, value)| sum[column] += factor * f64::from(value));
        totals[axis] += factor;
    }
    Mat::from_fn(width, MAX_AXES, |j, axis| sums[(j, axis)] - totals[axis] * mean[j])
}

/// An orthonormal basis of the columns' span.
fn orthonormal(columns: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let overlap = eigen(gram(columns.transpose()).as_ref())?;
    let rank = significant(&overlap.values, 1e-12);
    Ok(product(columns, scaled_vectors(&overlap, rank, |value| value.sqrt().recip()).as_ref()))
}

fn significant(values: &[f64], share: f64) -> usize {
    values.iter().take_while(|&&value| value > share * values[0]).count()
}

fn scaled_vectors(eigen: &Eigen, rank: usize, factor: impl Fn(f64) -> f64) -> Mat<f64> {
    Mat::from_fn(eigen.values.len(), rank, |i, j| eigen.vectors[(i, j)] * factor(eigen.values[j]))
}
