//! Sets of kernels: several measures of how alike the samples are (MPSSC's Step 1).
//!
//! A [`KernelSet`] is a list of symmetric n × n matrices Gₗ. Those built here are doubly stochastic:
//! an affinity K becomes G = diag(u) K diag(u), for the u that makes every row sum to 1.
//!
//! | kernels | from | memory |
//! |---|---|---|
//! | [`NeighborKernels`], the default | features | linear in n |
//! | [`GaussianKernels`], as published | features | n² |
//! | [`SparseKernels`] | a caller's own graphs | linear in the edges |
//! | [`DenseKernels`] | a caller's own matrices | n² for each |
//!
//! A new kind of kernel is a [`KernelBuilder`] that returns one of the last two.
//!
//! ```
//! use simlearn::faer::{Mat, MatRef};
//! use simlearn::kernel::{DenseKernels, KernelBuilder, KernelSet};
//! use simlearn::{Context, Result};
//!
//! /// Kᵢⱼ = 1/(1 + ‖xᵢ − xⱼ‖).
//! #[derive(Debug)]
//! struct InverseDistance;
//!
//! impl KernelBuilder for InverseDistance {
//!     fn build(&self, x: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>> {
//!         let n = x.nrows();
//!         let k = Mat::from_fn(n, n, |i, j| 1.0 / (1.0 + (x.row(i) - x.row(j)).norm_l2()));
//!         Ok(Box::new(DenseKernels::from_affinities(&[k.as_ref()], cx)?))
//!     }
//! }
//!
//! let x = Mat::from_fn(6, 2, |i, j| (i * j) as f64);
//! let kernels = InverseDistance.build(x.as_ref(), &Context::default())?;
//! assert!((kernels.mean()?.row(0).sum() - 1.0).abs() < 1e-5);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod dense;
mod gaussian;
mod gaussian_set;
mod local;
mod neighbor_penalty;
mod sinkhorn;
mod sparse;

use std::fmt::Debug;

use faer::{Mat, MatRef};

pub use dense::DenseKernels;
pub use gaussian::GaussianKernels;
pub use local::NeighborKernels;
pub use neighbor_penalty::neighbor_penalty;
pub use sparse::SparseKernels;

use crate::error::check_shape;
use crate::matrix::Groups;
use crate::{Context, Result, linalg};
use sinkhorn::sinkhorn;

/// Builds kernels from features, with samples as rows.
pub trait KernelBuilder: Debug + Send + Sync {
    /// The kernels among the rows of `features`.
    fn build(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>>;

    /// Refuses a number of samples that the kernels cannot take, before features are made of them.
    fn admit(&self, _samples: usize) -> Result<()> {
        Ok(())
    }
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

    /// The mean kernel S.
    fn mean(&self) -> Result<Mat<f64>> {
        self.mix(&vec![1.0 / self.count() as f64; self.count()])
    }

    /// The diagonal of S. A large set should give it without forming S.
    fn mean_diagonal(&self) -> Result<Vec<f64>> {
        Ok(self.mean()?.diagonal().column_vector().iter().copied().collect())
    }

    /// Replaces each sample's row by a mean over the samples like it, `steps` times: by default,
    /// multiplies by S. A large set should do so without forming S.
    fn smooth(&self, points: MatRef<'_, f64>, steps: usize) -> Result<Mat<f64>> {
        check_shape("rows to smooth", self.size(), points.nrows())?;
        let mean = self.mean()?;
        Ok((0..steps).fold(points.to_owned(), |x, _| linalg::product(mean.as_ref(), x.as_ref())))
    }
}
