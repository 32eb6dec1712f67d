//! The leading principal axes of a sparse matrix, by shifted subspace iteration in single precision.
//!
//! Each round takes V to the left singular vectors of (AᵀA − σI)V, for the centred matrix A. With σ at
//! half of the smallest eigenvalue in view, the unwanted ones all lie within σ of zero, which
//! about halves the rounds that a flat spectrum needs.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::batches::{Batches, DISCOUNT};
use crate::Result;
use crate::linalg::lanes::Lanes;
use crate::linalg::simd::add_scaled;
use crate::linalg::{Eigen, columns_mut, eigen, gram, product};

/// The axes that are iterated together: four vector registers' worth.
const LANES: usize = 64;
/// One register's worth, for few axes.
const FEW_LANES: usize = 16;
/// The axes that are iterated beyond those wanted, since the last ones converge slowly.
const SPARE: usize = 6;
const ROUNDS: usize = 4;
/// Directions whose variance is below this share of the largest are rounding error.
const NEGLIGIBLE: f64 = 1e-6;

/// One row of the matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entries<'a> {
    columns: &'a [u32],
    values: &'a [f32],
}

impl Entries<'_> {
    pub(super) fn iter(self) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }
}

/// Some rows of the matrix: one task's share.
#[derive(Debug)]
pub(super) struct RowBlock {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl RowBlock {
    pub(super) fn with_capacity(entries: usize) -> Self {
        let (columns, values) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        Self { ends: Vec::new(), columns, values }
    }

    pub(super) fn push(&mut self, columns: &[u32], values: &[f64]) {
        self.columns.extend_from_slice(columns);
        self.values.extend(values.iter().map(|&value| value as f32));
        self.ends.push(self.values.len());
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Entries<'_>> {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| Entries {
            columns: &self.columns[start..end],
            values: &self.values[start..end],
        })
    }

    /// This block's share of AᵀT, where `scores` are its rows of T.
    fn spread<const N: usize>(&self, scores: &[Lanes<N>], width: usize) -> Vec<Lanes<N>> {
        let mut sums = vec![Lanes::ZERO; width];
        for (row, scores) in self.rows().zip(scores) {
            scores.scatter(row.iter(), &mut sums);
        }
        sums
    }
}

/// Orthonormal axes, by falling variance, and the mean row's scores on them.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Axes {
    /// A column for each axis.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub(super) loadings: Mat<f32>,
    mean_scores: Vec<f32>,
}

impl Axes {
    /// Up to `count` axes of the rows, which have `width` columns. With `zero_sum` each row counts
    /// as centred on its own mean. Most of the variance between `batches` does not count.
    pub(super) fn fit(
        blocks: &[RowBlock],
        width: usize,
        count: usize,
        zero_sum: bool,
        batches: Option<&Batches>,
        progress: impl Fn(usize, usize) -> Result<()>,
    ) -> Result<Self> {
        let fit = if count + SPARE <= FEW_LANES {
            Self::fit_in::<FEW_LANES>
        } else {
            Self::fit_in::<LANES>
        };
        fit(blocks, width, count, zero_sum, batches, &progress)
    }

    fn fit_in<const N: usize>(
        blocks: &[RowBlock],
        width: usize,
        count: usize,
        zero_sum: bool,
        batches: Option<&Batches>,
        progress: &dyn Fn(usize, usize) -> Result<()>,
    ) -> Result<Self> {
        let mean = mean_row(blocks, width);
        let constrain = |mut directions: Mat<f64>| {
            for mut column in directions.col_iter_mut().filter(|_| zero_sum) {
                let level = column.as_ref().sum() / width as f64;
                column.as_mut().iter_mut().for_each(|value| *value -= level);
            }
            directions
        };
        let iterated = (count + SPARE).next_multiple_of(N);
        let mut basis = Singular::of(constrain(start(blocks, &mean, iterated)))?.vectors;
        let mut shift = 0.0;
        for round in 1..=ROUNDS {
            let image = constrain(
                Self::new(basis.as_ref(), &mean).banks::<N>().scatter_times(blocks, batches),
            );
            let Singular { vectors, smallest } = Singular::of(image - shift * basis)?;
            (basis, shift) = (vectors, 0.5 * (smallest + shift));
            progress(round, ROUNDS)?;
            // With lanes to spare the basis spans all rows, so one round is exact.
            if basis.ncols() < iterated || width == iterated {
                break;
            }
        }
        Ok(Self::new(basis.subcols(0, count.min(basis.ncols())), &mean))
    }

    fn new(basis: MatRef<'_, f64>, mean: &[f64]) -> Self {
        let loadings =
            Mat::from_fn(basis.nrows(), basis.ncols(), |j, axis| basis[(j, axis)] as f32);
        let scores =
            basis.col_iter().map(|axis| axis.iter().zip(mean).map(|(a, m)| a * m).sum::<f64>());
        Self { loadings, mean_scores: scores.map(|score| score as f32).collect() }
    }

    pub(super) fn count(&self) -> usize {
        self.loadings.ncols()
    }

    pub(super) fn scorer(&self) -> Scorer {
        if self.count() <= FEW_LANES {
            Scorer::Few(self.banks())
        } else {
            Scorer::Many(self.banks())
        }
    }

    fn banks<const N: usize>(&self) -> Banks<N> {
        let mut banks = Vec::new();
        for (axis, (column, mean)) in self.loadings.col_iter().zip(&self.mean_scores).enumerate() {
            if axis % N == 0 {
                banks.push(Bank {
                    loadings: vec![Lanes::ZERO; column.nrows()],
                    minus_mean: Lanes::ZERO,
                });
            }
            let bank = &mut banks[axis / N];
            bank.loadings
                .iter_mut()
                .zip(column.iter())
                .for_each(|(lanes, &x)| lanes.0[axis % N] = x);
            bank.minus_mean.0[axis % N] = -mean;
        }
        Banks { banks, width: self.loadings.nrows(), count: self.count() }
    }
}

/// Axes laid out for products with sparse rows.
pub(super) enum Scorer {
    Few(Banks<FEW_LANES>),
    Many(Banks<LANES>),
}

impl Scorer {
    /// Writes a row's scores on the first `out.len()` axes.
    pub(super) fn score(&self, row: impl Iterator<Item = (usize, f32)> + Clone, out: &mut [f64]) {
        match self {
            Self::Few(banks) => banks.score(row, out),
            Self::Many(banks) => banks.score(row, out),
        }
    }
}

pub(super) struct Banks<const N: usize> {
    banks: Vec<Bank<N>>,
    width: usize,
    count: usize,
}

/// As many axes as there are lanes.
struct Bank<const N: usize> {
    loadings: Vec<Lanes<N>>,
    minus_mean: Lanes<N>,
}

impl<const N: usize> Bank<N> {
    fn scores(&self, entries: impl Iterator<Item = (usize, f32)>) -> Lanes<N> {
        self.minus_mean.plus_gathered(entries, &self.loadings)
    }
}

impl<const N: usize> Banks<N> {
    fn score(&self, row: impl Iterator<Item = (usize, f32)> + Clone, out: &mut [f64]) {
        for (bank, out) in self.banks.iter().zip(out.chunks_mut(N)) {
            out.iter_mut()
                .zip(bank.scores(row.clone()).0)
                .for_each(|(out, score)| *out = score.into());
        }
    }

    /// Aᵀ(AV), with most of each batch's mean taken off the scores AV. They sum to zero, so the
    /// second product needs no centring.
    fn scatter_times(&self, blocks: &[RowBlock], batches: Option<&Batches>) -> Mat<f64> {
        let mut sums = Mat::zeros(self.count, self.width);
        for (bank, first) in self.banks.iter().zip((0..).step_by(N)) {
            let score =
                |block: &RowBlock| block.rows().map(|row| bank.scores(row.iter())).collect();
            let mut scores: Vec<Vec<Lanes<N>>> = blocks.par_iter().map(score).collect();
            batches.iter().for_each(|batches| center_batches(&mut scores, batches));
            let share = |(block, scores): (&RowBlock, Vec<_>)| block.spread(&scores, self.width);
            let shares: Vec<Vec<Lanes<N>>> = blocks.par_iter().zip(scores).map(share).collect();
            columns_mut(&mut sums).enumerate().for_each(|(column, sum)| {
                for share in &shares {
                    let parts = sum[first..].iter_mut().zip(&share[column].0);
                    parts.for_each(|(sum, &part)| *sum += f64::from(part));
                }
            });
        }
        sums.transpose().to_owned()
    }
}

fn center_batches<const N: usize>(blocks: &mut [Vec<Lanes<N>>], Batches(batches): &Batches) {
    let mut scores: Vec<&mut Lanes<N>> = blocks.iter_mut().flatten().collect();
    for rows in batches {
        let (mut sums, share) = (Lanes::<N>::ZERO, (DISCOUNT / rows.len() as f64) as f32);
        for &row in rows {
            sums.0.iter_mut().zip(scores[row].0).for_each(|(sum, score)| *sum += score);
        }
        for &row in rows {
            scores[row].0.iter_mut().zip(sums.0).for_each(|(score, sum)| *score -= share * sum);
        }
    }
}

fn mean_row(blocks: &[RowBlock], width: usize) -> Vec<f64> {
    let sum = |block: &RowBlock| {
        let mut sums = vec![0.0; width];
        block
            .rows()
            .flat_map(Entries::iter)
            .for_each(|(column, value)| sums[column] += f64::from(value));
        sums
    };
    let sums: Vec<Vec<f64>> = blocks.par_iter().map(sum).collect();
    let rows: usize = blocks.iter().map(|block| block.ends.len()).sum();
    (0..width).map(|j| sums.iter().map(|sums| sums[j]).sum::<f64>() / rows as f64).collect()
}

/// Every column's own direction if there are few. Else sums of centred rows, each row in one sum
/// with an irregular factor, so that no direction is missed for being rare.
fn start(blocks: &[RowBlock], mean: &[f64], count: usize) -> Mat<f64> {
    let width = mean.len();
    if width <= count {
        return Mat::identity(width, width);
    }
    let mut sums = Mat::<f64>::zeros(width, count);
    columns_mut(&mut sums).enumerate().for_each(|(axis, sum)| {
        let rows = blocks.iter().flat_map(RowBlock::rows).enumerate();
        let mut total = 0.0;
        for (i, row) in rows.skip(axis).step_by(count) {
            let factor = ((i * i + 1) as f64).sin();
            row.iter().for_each(|(column, value)| sum[column] += factor * f64::from(value));
            total += factor;
        }
        add_scaled(sum, -total, mean);
    });
    sums
}

/// The left singular vectors of a tall matrix, by falling value, without the negligible ones.
struct Singular {
    vectors: Mat<f64>,
    smallest: f64,
}

impl Singular {
    fn of(matrix: Mat<f64>) -> Result<Self> {
        let Eigen { values, vectors } = eigen(gram(matrix.transpose()).as_ref())?;
        let kept = values.iter().take_while(|&&value| value > NEGLIGIBLE.powi(2) * values[0]);
        let singular: Vec<f64> = kept.map(|value| value.sqrt()).collect();
        let turn = Mat::from_fn(values.len(), singular.len(), |i, j| vectors[(i, j)] / singular[j]);
        let smallest = singular.last().copied().unwrap_or(0.0);
        Ok(Self { vectors: product(matrix.as_ref(), turn.as_ref()), smallest })
    }
}
