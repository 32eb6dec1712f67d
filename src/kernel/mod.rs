//! Sets of kernels: several measures of how alike the samples are (MPSSC's Step 1).

mod dense;
mod gaussian;
mod gaussian_set;
mod neighbor_penalty;
mod sinkhorn;

use std::fmt::Debug;

use faer::{Mat, MatRef};

pub use dense::DenseKernels;
pub use gaussian::GaussianKernels;
pub use neighbor_penalty::neighbor_penalty;
pub(crate) use sinkhorn::sinkhorn;

use crate::Result;
use crate::context::Context;
use crate::matrix::{Groups, SparseRef};

/// Builds kernels from features, with samples as rows.
pub trait KernelBuilder: Debug + Send + Sync {
    /// The kernels among the rows of `features`.
    fn build(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>>;
}

/// Symmetric n × n kernels G₁, G₂, …, which need not be stored.
pub trait KernelSet: Debug + Send + Sync {
    /// The number of rows of each kernel, n.
    fn size(&self) -> usize;

    /// The number of kernels.
    fn count(&self) -> usize;

    /// Σ wₗGₗ, for one weight per kernel.
    fn mix(&self, weights: &[f64]) -> Result<Mat<f64>>;

    /// ⟨Gₗ, P⟩ for each kernel, for a symmetric P.
    fn inner_products(&self, p: MatRef<'_, f64>) -> Result<Vec<f64>>;

    /// The kernels HᵀGₗH among the groups.
    fn restrict(&self, groups: &Groups) -> Result<Box<dyn KernelSet>>;

    /// The mean kernel as a sparse graph, where the kernels are sparse.
    fn graph(&self) -> Option<SparseRef<'_, f32>> {
        None
    }
}
