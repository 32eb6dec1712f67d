//! Kernels held as dense matrices.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{KernelSet, sinkhorn};
use crate::error::{
    check_enough, check_entries, check_finite, check_memory, check_shape, check_symmetric,
};
use crate::linalg::simd::{self, vectorised};
use crate::matrix::Groups;
use crate::{Context, Result, linalg};

/// Kernels held as dense matrices: a caller's own, or those among groups. Clones share them.
///
/// ```
/// use simlearn::kernel::{DenseKernels, KernelSet};
/// use simlearn::{Context, faer::mat};
///
/// let affinity = mat![[4.0, 2.0, 0.0], [2.0, 4.0, 1.0], [0.0, 1.0, 9.0]];
/// let kernels = DenseKernels::from_affinities(&[affinity.as_ref()], &Context::default())?;
/// assert!((kernels.mix(&[1.0])?.row(2).sum() - 1.0).abs() < 1e-6);
/// # Ok::<(), simlearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DenseKernels {
    kernels: Arc<[Mat<f64>]>,
}

impl DenseKernels {
    /// Takes the kernels as they are.
    ///
    /// # Errors
    ///
    /// Unless there is at least one, and all are finite, symmetric and of one size above 0.
    pub fn new(kernels: Vec<Mat<f64>>) -> Result<Self> {
        check_enough("kernels", kernels.len(), 1)?;
        check_enough("rows in a kernel", kernels[0].nrows(), 1)?;
        for kernel in &kernels {
            check_shape("rows of each kernel", kernels[0].nrows(), kernel.nrows())?;
            check_symmetric("a kernel", kernel.as_ref())?;
        }
        Ok(Self { kernels: kernels.into() })
    }

    /// Scales each affinity matrix A to the doubly stochastic diag(u) A diag(u).
    ///
    /// A sample with no affinity at all becomes similar to itself alone. Some matrices with zeros
    /// on the diagonal, such as a star's, have no such scaling: they get
    /// [a notice](crate::context::Notice::UnsettledScaling).
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), and if an affinity is negative.
    pub fn from_affinities(affinities: &[MatRef<'_, f64>], cx: &Context) -> Result<Self> {
        let numbers = affinities.iter().map(|a| a.nrows() as f64 * a.ncols() as f64).sum();
        check_memory("the dense affinities", numbers, "sparse ones need far less")?;
        for &affinity in affinities {
            check_symmetric("an affinity matrix", affinity)?;
            check_entries("an affinity matrix", affinity, "at least 0", |_, _, a| a >= 0.0)?;
        }
        Self::new(affinities.par_iter().map(|&affinity| doubly_stochastic(affinity, cx)).collect())
    }
}

impl KernelSet for DenseKernels {
    fn size(&self) -> usize {
        self.kernels[0].nrows()
    }

    fn count(&self) -> usize {
        self.kernels.len()
    }

    fn mix(&self, weights: &[f64]) -> Result<Mat<f64>> {
        check_weights(self, weights)?;
        let mut mixed = Mat::zeros(self.size(), self.size());
        linalg::columns_mut(&mut mixed).enumerate().for_each(|(j, sum)| {
            vectorised!(for (kernel, &weight) in self.kernels.iter().zip(weights) {
                simd::add_scaled(sum, weight, kernel.col_as_slice(j));
            });
        });
        Ok(mixed)
    }

    fn inner_products(&self, p: MatRef<'_, f64>) -> Result<Vec<f64>> {
        check_size(self, p)?;
        Ok(self.kernels.par_iter().map(|kernel| linalg::inner(kernel.as_ref(), p)).collect())
    }

    fn restrict(&self, groups: &Groups) -> Result<Box<dyn KernelSet>> {
        restrict(self, groups, |index| self.kernels[index].clone())
    }
}

fn doubly_stochastic(affinity: MatRef<'_, f64>, cx: &Context) -> Mat<f64> {
    let n = affinity.nrows();
    let mut kernel = linalg::symmetric_part(affinity) * linalg::unit_factor(affinity.norm_max());
    for i in 0..n {
        if kernel.col(i).sum() == 0.0 {
            kernel[(i, i)] = 1.0;
        }
    }
    let multiply = |u: &[f64], out: &mut [f64]| {
        vectorised!(for (i, out) in out.iter_mut().enumerate() {
            *out = simd::dot(kernel.col_as_slice(i), u);
        });
    };
    let mut u = vec![1.0; n];
    sinkhorn(&mut u, sinkhorn::DENSE_TOLERANCE, multiply, cx);
    Mat::from_fn(n, n, |i, j| u[i.min(j)] * kernel[(i, j)] * u[i.max(j)])
}

/// HᵀGₗH for every Gₗ = `kernel(l)` of a set. Where H = I, the set itself.
pub(super) fn restrict(
    set: &(impl KernelSet + Clone + 'static),
    groups: &Groups,
    kernel: impl Fn(usize) -> Mat<f64>,
) -> Result<Box<dyn KernelSet>> {
    check_shape("samples in the groups", set.size(), groups.sample_count())?;
    if groups.is_identity() {
        return Ok(Box::new(set.clone()));
    }
    let numbers = set.count() as f64 * (groups.count() as f64).powi(2);
    check_memory("the kernels among groups", numbers, "use fewer groups")?;
    let kernels = (0..set.count()).map(|index| pool(kernel(index).as_ref(), groups)).collect();
    Ok(Box::new(DenseKernels { kernels }))
}

/// HᵀAH, for a symmetric n × n matrix A.
fn pool(matrix: MatRef<'_, f64>, groups: &Groups) -> Mat<f64> {
    let (membership, m) = (groups.membership(), groups.count());
    let mut sums = Mat::<f64>::zeros(m, m);
    for (column, &b) in matrix.col_iter().zip(membership) {
        column.iter().zip(membership).for_each(|(value, &a)| sums[(a, b)] += value);
    }
    let q = groups.root_sizes();
    Mat::from_fn(m, m, |a, b| sums[(a.max(b), a.min(b))] / (q[a] * q[b]))
}

pub(super) fn check_weights(set: &dyn KernelSet, weights: &[f64]) -> Result<()> {
    check_shape("weights, one for each kernel", set.count(), weights.len())?;
    check_finite("the list of weights", MatRef::from_column_major_slice(weights, weights.len(), 1))
}

pub(super) fn check_size(set: &dyn KernelSet, p: MatRef<'_, f64>) -> Result<()> {
    check_shape("rows of P", set.size(), p.nrows())?;
    check_shape("columns of P", set.size(), p.ncols())
}
