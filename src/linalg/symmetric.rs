//! Symmetric matrices, stored or factored, and single passes over their lower triangles.
//!
//! A factored matrix is formed a few columns at a time, which stay in the cache.

use std::array::from_fn;
use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::simd::{self, vectorised};
use super::transpose::copy;
use super::{gram, multiply_into, pieces, product};

/// The columns that are formed at once.
const PANEL: usize = 32;
/// A task with fewer entries than this is not worth handing to another thread.
const SMALL_WORK: usize = 1 << 16;
/// The partial sums kept side by side, which lets the compiler vectorise any term.
const LANES: usize = 128;

/// A symmetric matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Symmetric<'a> {
    /// All its entries.
    Dense(MatRef<'a, f64>),
    /// FFᵀ, given by F.
    Gram(MatRef<'a, f64>),
}

impl Symmetric<'_> {
    pub(crate) fn size(self) -> usize {
        let (Self::Dense(matrix) | Self::Gram(matrix)) = self;
        matrix.nrows()
    }

    pub(super) fn trace(self) -> f64 {
        match self {
            Self::Dense(matrix) => matrix.diagonal().column_vector().sum(),
            Self::Gram(factor) => factor.squared_norm_l2(),
        }
    }

    pub(super) fn times(self, block: MatRef<'_, f64>) -> Mat<f64> {
        match self {
            Self::Dense(matrix) => product(matrix, block),
            Self::Gram(factor) => product(factor, product(factor.transpose(), block).as_ref()),
        }
    }

    /// Calls `job` with the entries, which are formed if need be.
    pub(super) fn with_entries<T>(self, job: impl FnOnce(MatRef<'_, f64>) -> T) -> T {
        match self {
            Self::Dense(matrix) => job(matrix),
            Self::Gram(factor) => job(gram(factor).as_ref()),
        }
    }

    /// These columns from the first one's diagonal entry down, each contiguous.
    fn panel<'b>(&'b self, columns: Range<usize>, scratch: &'b mut Mat<f64>) -> MatRef<'b, f64> {
        let (n, first) = (self.size(), columns.start);
        if let Self::Dense(matrix) = self
            && matrix.row_stride() == 1
        {
            return matrix.get(first.., columns);
        }
        scratch.resize_with(n, PANEL, |_, _| 0.0);
        let panel = scratch.get_mut(..n - first, ..columns.len());
        match self {
            Self::Dense(matrix) => copy(panel, matrix.get(first.., columns.clone())),
            Self::Gram(f) => {
                multiply_into(panel, f.get(first.., ..), f.get(columns.clone(), ..).transpose());
            }
        }
        scratch.get(..n - first, ..columns.len())
    }
}

/// Sets each entry of the lower triangle of `out` to `entry` of the matrices' entries there.
pub(crate) fn fill_lower<const M: usize>(
    out: MatMut<'_, f64>,
    matrices: [Symmetric<'_>; M],
    entry: impl Fn([f64; M]) -> f64 + Sync,
) {
    let least = panels_per_task(out.nrows());
    let parts = out.par_col_chunks_mut(PANEL).enumerate().with_min_len(least);
    parts.for_each_init(scratch, |scratch, (index, out)| {
        let first = index * PANEL;
        let panels = panels(&matrices, first..first + out.ncols(), scratch);
        vectorised!(for (j, out) in out.col_iter_mut().enumerate() {
            let out = out.try_as_col_major_mut().expect("owned columns are contiguous");
            let out = &mut out.as_slice_mut()[first + j..];
            let tails: [&[f64]; M] = from_fn(|m| &column(panels[m], j)[j..][..out.len()]);
            for i in 0..out.len() {
                out[i] = entry(from_fn(|m| tails[m][i]));
            }
        });
    });
}

/// The sums of `terms` over all entries of the matrices, of which the lower triangles are read.
pub(crate) fn sum_entries<const M: usize, const K: usize>(
    matrices: [Symmetric<'_>; M],
    terms: impl Fn([f64; M]) -> [f64; K] + Sync,
) -> [f64; K] {
    let n = matrices[0].size();
    let parts = pieces(n, PANEL).with_min_len(panels_per_task(n));
    let parts = parts.map_init(scratch, |scratch, columns| {
        let panels = panels(&matrices, columns.clone(), scratch);
        let (mut diagonal, mut below) = ([0.0; K], [[0.0; LANES]; K]);
        vectorised!(for j in 0..columns.len() {
            let whole: [&[f64]; M] = from_fn(|m| column(panels[m], j));
            simd::add_scaled(&mut diagonal, 1.0, &terms(from_fn(|m| whole[m][j])));
            for start in (j + 1..whole[0].len()).step_by(LANES) {
                let len = LANES.min(whole[0].len() - start);
                let runs: [&[f64]; M] = from_fn(|m| &whole[m][start..][..len]);
                for i in 0..len {
                    let terms = terms(from_fn(|m| runs[m][i]));
                    below.iter_mut().zip(terms).for_each(|(sums, term)| sums[i] += term);
                }
            }
        });
        from_fn(|k| diagonal[k] + 2.0 * simd::sum(&below[k]))
    });
    let parts: Vec<[f64; K]> = parts.collect();
    from_fn(|k| parts.iter().map(|part| part[k]).sum())
}

fn panels_per_task(size: usize) -> usize {
    SMALL_WORK.div_ceil(PANEL * size.max(1))
}

fn scratch<const M: usize>() -> [Mat<f64>; M] {
    from_fn(|_| Mat::new())
}

fn panels<'a, const M: usize>(
    matrices: &'a [Symmetric<'_>; M],
    columns: Range<usize>,
    scratch: &'a mut [Mat<f64>; M],
) -> [MatRef<'a, f64>; M] {
    let mut matrices = matrices.iter();
    scratch
        .each_mut()
        .map(|scratch| matrices.next().expect("M of each").panel(columns.clone(), scratch))
}

#[inline(always)]
fn column<'a>(panel: MatRef<'a, f64>, j: usize) -> &'a [f64] {
    panel.col(j).try_as_col_major().expect("a panel's columns are contiguous").as_slice()
}
