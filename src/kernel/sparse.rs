//! Kernels held as sparse graphs.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{DenseKernels, KernelSet, dense, sinkhorn};
use crate::error::{check_enough, check_memory, check_shape};
use crate::linalg::lanes::Lanes;
use crate::linalg::{self, inverse_permutation, unit_factor};
use crate::matrix::{Groups, SparseRef};
use crate::{Context, Error, Result};

/// Scaling stops with the row sums this close to 1, and the diagonal takes up the rest.
const ROW_SUM_TOLERANCE: f64 = 1e-2;

/// Sparse, doubly stochastic kernels: those of [`NeighborKernels`](super::NeighborKernels), or a
/// caller's own. Clones share them.
#[derive(Clone, Debug)]
pub struct SparseKernels {
    kernels: Arc<[SparseKernel]>,
    /// The sample that each row of the stored kernels stands for.
    tour: Arc<[usize]>,
}

impl SparseKernels {
    pub(super) fn new(kernels: Vec<SparseKernel>, tour: Vec<usize>) -> Self {
        Self { kernels: kernels.into(), tour: tour.into() }
    }

    /// Scales each affinity matrix A to the doubly stochastic diag(u) A diag(u).
    ///
    /// A sample with no affinity to itself is given its mean affinity to the others, which makes
    /// sure that the scaling exists.
    ///
    /// # Errors
    ///
    /// Unless there is at least one, and all are finite, non-negative, symmetric and of one size.
    pub fn from_affinities(affinities: &[SparseRef<'_, f64>], cx: &Context) -> Result<Self> {
        check_enough("kernels", affinities.len(), 1)?;
        for affinity in affinities {
            check_shape("rows of each kernel", affinities[0].nrows(), affinity.nrows())?;
            check_affinity(*affinity)?;
        }
        let kernels = affinities.par_iter().map(|&a| SparseKernel::from_affinity(a, cx)).collect();
        Ok(Self::new(kernels, (0..affinities[0].nrows()).collect()))
    }

    /// The sample at each place, and the edges of all kernels between places, listed at one end.
    /// Near samples have near places, in an order that does not depend on theirs.
    pub(crate) fn edges(&self) -> (&[usize], impl Iterator<Item = (u32, u32, f32)> + Clone) {
        let of_place = move |place: usize| {
            let edges = self.kernels.iter().flat_map(move |kernel| kernel.row(place));
            edges.map(move |edge| (place as u32, edge.target, edge.weight))
        };
        (&self.tour, (0..self.size()).flat_map(of_place))
    }

    fn check_dense(&self, matrices: usize, size: usize) -> Result<()> {
        let numbers = matrices as f64 * (size as f64).powi(2);
        check_memory("the kernels as dense matrices", numbers, "pool the samples in fewer groups")
    }
}

impl KernelSet for SparseKernels {
    fn size(&self) -> usize {
        self.kernels[0].diagonal.len()
    }

    fn count(&self) -> usize {
        self.kernels.len()
    }

    fn mix(&self, weights: &[f64]) -> Result<Mat<f64>> {
        dense::check_weights(self, weights)?;
        self.restrict(&Groups::singletons(self.size()))?.mix(weights)
    }

    fn inner_products(&self, p: MatRef<'_, f64>) -> Result<Vec<f64>> {
        dense::check_size(self, p)?;
        self.restrict(&Groups::singletons(self.size()))?.inner_products(p)
    }

    fn restrict(&self, groups: &Groups) -> Result<Box<dyn KernelSet>> {
        check_shape("samples in the groups", self.size(), groups.sample_count())?;
        self.check_dense(self.count(), groups.count())?;
        let membership: Vec<usize> = self.tour.iter().map(|&i| groups.membership()[i]).collect();
        let pooled = self
            .kernels
            .par_iter()
            .map(|kernel| kernel.pool(&membership, groups.sizes()))
            .collect();
        Ok(Box::new(DenseKernels::new(pooled)?))
    }

    fn mean_diagonal(&self) -> Result<Vec<f64>> {
        let sum = |i: usize| self.kernels.iter().map(|g| f64::from(g.diagonal[i])).sum::<f64>();
        Ok(inverse_permutation(&self.tour)
            .iter()
            .map(|&row| sum(row) / self.count() as f64)
            .collect())
    }

    fn smooth(&self, points: MatRef<'_, f64>, steps: usize) -> Result<Mat<f64>> {
        check_shape("rows to smooth", self.size(), points.nrows())?;
        let factor = unit_factor(points.norm_max());
        let mut out = Mat::zeros(points.ncols(), points.nrows());
        let places = inverse_permutation(&self.tour);
        for start in (0..points.ncols()).step_by(SMOOTH_COLUMNS) {
            let part = points.get(.., start..points.ncols().min(start + SMOOTH_COLUMNS));
            let narrow = |i: usize| {
                let mut row = SmoothRow::ZERO;
                let values = row.0.iter_mut().zip(part.row(i).iter());
                values.for_each(|(out, value)| *out = (factor * value) as f32);
                row
            };
            let mut rows: Vec<SmoothRow> = self.tour.par_iter().copied().map(narrow).collect();
            let mut next = Vec::new();
            for _ in 0..steps {
                let means = (0..rows.len()).into_par_iter().map(|i| self.neighbor_mean(i, &rows));
                means.collect_into_vec(&mut next);
                std::mem::swap(&mut rows, &mut next);
            }
            linalg::columns_mut(&mut out).zip(&places).for_each(|(out, &place)| {
                let values = out[start..].iter_mut().zip(&rows[place].0);
                values.for_each(|(out, &value)| *out = f64::from(value) / factor);
            });
        }
        Ok(out.transpose().to_owned())
    }
}

/// The columns smoothed at once: two cache lines.
const SMOOTH_COLUMNS: usize = 32;

type SmoothRow = Lanes<SMOOTH_COLUMNS>;

impl SparseKernels {
    /// Follows only a sample's own edges, so that each row is one task's work.
    fn neighbor_mean(&self, sample: usize, rows: &[SmoothRow]) -> SmoothRow {
        let (mut sum, mut own, mut total) = (SmoothRow::ZERO, 1e-10, 0.0);
        for kernel in &*self.kernels {
            let edges = kernel.row(sample).iter();
            total += edges.clone().map(|edge| edge.weight).sum::<f32>();
            own += 0.5 * kernel.diagonal[sample];
            sum = sum.plus_gathered(edges.map(|edge| (edge.target as usize, edge.weight)), rows);
        }
        let share = (total + own).recip();
        Lanes(std::array::from_fn(|j| share * (sum.0[j] + own * rows[sample].0[j])))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) target: u32,
    pub(super) weight: f32,
}

/// The kernel W + Wᵀ + diag(d). W is kept row by row, so neighbour lists need no transposing.
#[derive(Debug)]
pub(super) struct SparseKernel {
    starts: Vec<usize>,
    edges: Vec<Edge>,
    diagonal: Vec<f32>,
}

impl SparseKernel {
    /// Takes W, whose row i is `edges[starts[i]..starts[i + 1]]`, and a positive d, and scales them.
    pub(super) fn doubly_stochastic(
        starts: Vec<usize>,
        edges: Vec<Edge>,
        diagonal: Vec<f32>,
        cx: &Context,
    ) -> Self {
        let mut kernel = Self { starts, edges, diagonal };
        let mut u: Vec<f64> =
            kernel.diagonal.iter().map(|&d| f64::from(d).sqrt().recip()).collect();
        sinkhorn(&mut u, ROW_SUM_TOLERANCE, |u, out| kernel.multiply(u, out), cx);
        let mut off_diagonal = vec![0.0; u.len()];
        for (i, span) in kernel.starts.windows(2).enumerate() {
            let mut own = 0.0;
            for edge in &mut kernel.edges[span[0]..span[1]] {
                edge.weight = (f64::from(edge.weight) * u[i] * u[edge.target as usize]) as f32;
                off_diagonal[edge.target as usize] += edge.weight;
                own += edge.weight;
            }
            off_diagonal[i] += own;
        }
        kernel.diagonal = off_diagonal.iter().map(|sum| (1.0 - sum).max(0.0)).collect();
        kernel
    }

    fn from_affinity(affinity: SparseRef<'_, f64>, cx: &Context) -> Self {
        let rows = || (0..affinity.nrows()).map(|i| affinity.row(i));
        let factor = unit_factor(rows().flat_map(|row| row.1).copied().fold(0.0, f64::max));
        let (mut starts, mut edges, mut diagonal) = (vec![0], Vec::new(), Vec::new());
        for ((columns, values), i) in rows().zip(0..) {
            let (mut own, mut sum) = (0.0, 0.0);
            for (&target, value) in columns.iter().zip(values) {
                let value = (factor * value) as f32;
                if target == i {
                    own = value;
                } else {
                    sum += value;
                    edges.push(Edge { target, weight: 0.5 * value });
                }
            }
            let mean = sum / columns.len().max(1) as f32;
            diagonal.push(if own > 0.0 { own } else { mean }.max(1e-30));
            starts.push(edges.len());
        }
        Self::doubly_stochastic(starts, edges, diagonal, cx)
    }

    #[inline(always)]
    fn row(&self, sample: usize) -> &[Edge] {
        &self.edges[self.starts[sample]..self.starts[sample + 1]]
    }

    /// out ← out + Ku.
    fn multiply(&self, u: &[f64], out: &mut [f64]) {
        let out = &mut out[..u.len()];
        for (i, (&own, &diagonal)) in u.iter().zip(&self.diagonal).enumerate() {
            let mut sum = f64::from(diagonal) * own;
            for edge in self.row(i) {
                let (j, weight) = (edge.target as usize, f64::from(edge.weight));
                sum += weight * u[j];
                out[j] += weight * own;
            }
            out[i] += sum;
        }
    }

    /// HᵀGH.
    fn pool(&self, membership: &[usize], sizes: &[usize]) -> Mat<f64> {
        let m = sizes.len();
        let mut halves = Mat::<f64>::zeros(m, m);
        for (i, &group) in membership.iter().enumerate() {
            let sums = halves.col_as_slice_mut(group);
            sums[group] += 0.5 * f64::from(self.diagonal[i]);
            for edge in self.row(i) {
                sums[membership[edge.target as usize]] += f64::from(edge.weight);
            }
        }
        let sums = linalg::symmetric_part(halves.as_ref());
        Mat::from_fn(m, m, |a, b| 2.0 * sums[(a, b)] / (sizes[a] as f64 * sizes[b] as f64).sqrt())
    }
}

fn check_affinity(affinity: SparseRef<'_, f64>) -> Result<()> {
    check_shape("columns of a square matrix", affinity.nrows(), affinity.ncols())?;
    for row in 0..affinity.nrows() {
        let (columns, values) = affinity.row(row);
        for (&column, &value) in columns.iter().zip(values) {
            let column = column as usize;
            let (mirror_columns, mirror_values) = affinity.row(column);
            let mirror =
                mirror_columns.binary_search(&(row as u32)).map_or(0.0, |k| mirror_values[k]);
            let allowed = if !(value >= 0.0 && value.is_finite()) {
                "finite and at least 0"
            } else if (value - mirror).abs() > 1e-6 * value {
                "symmetric"
            } else {
                continue;
            };
            return Err(Error::Entry { what: "an affinity matrix", row, column, value, allowed });
        }
    }
    Ok(())
}
