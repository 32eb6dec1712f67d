//! The paper's dense Gaussian kernels: their settings, and the distances and radii behind them.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::gaussian_set::GaussianSet;
use super::{KernelBuilder, KernelSet};
use crate::context::Stage;
use crate::error::{check_at_least, check_enough, check_finite, check_memory, check_parameter};
use crate::{Context, Result, linalg};

/// The samples whose median serves as the origin.
const ORIGIN_SAMPLES: usize = 5;
/// The radius of a sample whose neighbours all repeat it, for features of unit scale. It makes
/// the repeats a block of their own, and still leaves 1/s finite.
const SMALLEST_RADIUS: f64 = 1e-140;

/// Dense, doubly stochastic Gaussian kernels with a local width, as in Park and Zhao (2018).
///
/// There is one kernel for each neighbourhood size k and width σ. With D the Euclidean distances
/// and mᵢ the mean distance from i to its k − 1 nearest other samples,
///
/// ```text
/// sᵢⱼ = σ(mᵢ + mⱼ)/2,   Kᵢⱼ = exp(−Dᵢⱼ²/2sᵢⱼ²)/sᵢⱼ,   G = diag(u) K diag(u)
/// ```
///
/// where u brings every row sum within 10⁻⁶ of 1. The default is the paper's 55 kernels:
/// k = 10, 12, …, 30 and σ = 1, 1.25, …, 2. Only D is stored, so memory does not grow with their
/// number. More than about 11,000 samples are refused, since the solvers could not follow.
///
/// ```
/// use simlearn::kernel::{GaussianKernels, KernelBuilder};
/// use simlearn::{Context, faer::Mat};
///
/// let x = Mat::from_fn(20, 3, |i, j| ((i * j) as f64).sin());
/// let builder = GaussianKernels::default().neighbors([5]).widths([1.0, 2.0]);
/// let kernels = builder.build(x.as_ref(), &Context::default())?;
/// assert!((kernels.mix(&[0.5, 0.5])?.row(0).sum() - 1.0).abs() < 1e-6);
/// # Ok::<(), simlearn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct GaussianKernels {
    neighbors: Vec<usize>,
    widths: Vec<f64>,
}

impl Default for GaussianKernels {
    fn default() -> Self {
        Self { neighbors: (10..=30).step_by(2).collect(), widths: vec![1.0, 1.25, 1.5, 1.75, 2.0] }
    }
}

impl GaussianKernels {
    /// Sets the neighbourhood sizes k. Each counts the sample itself, so it is at least 2, and
    /// shrinks to the number of samples.
    #[must_use]
    pub fn neighbors(mut self, sizes: impl IntoIterator<Item = usize>) -> Self {
        self.neighbors = sizes.into_iter().collect();
        self
    }

    /// Sets the widths σ, each from 10⁻⁶ to 10⁶. The kernels are ordered by k, then by σ.
    #[must_use]
    pub fn widths(mut self, widths: impl IntoIterator<Item = f64>) -> Self {
        self.widths = widths.into_iter().collect();
        self
    }

    fn check(&self, features: MatRef<'_, f64>) -> Result<()> {
        check_enough("neighbourhood sizes", self.neighbors.len(), 1)?;
        check_enough("kernel widths", self.widths.len(), 1)?;
        for &k in &self.neighbors {
            check_at_least("a neighbourhood size", k, 2)?;
        }
        for &width in &self.widths {
            let holds = (1e-6..=1e6).contains(&width);
            check_parameter("a kernel width", width, holds, "from 1e-6 to 1e6")?;
        }
        check_enough("samples", features.nrows(), 2)?;
        check_enough("features", features.ncols(), 1)?;
        self.admit(features.nrows())?;
        let numbers = features.nrows() as f64 * features.ncols() as f64;
        check_memory("a copy of the features", numbers, "the default method makes none")?;
        check_finite("the feature matrix", features)
    }
}

impl KernelBuilder for GaussianKernels {
    fn admit(&self, samples: usize) -> Result<()> {
        // The distances, the kernels' mix, the penalties, and the solvers' iterates and scratch.
        const MATRICES: f64 = 16.0;
        let advice = "the default method pools the samples in groups, and takes a million";
        check_memory("clustering with dense kernels", MATRICES * (samples as f64).powi(2), advice)
    }

    fn build(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>> {
        self.check(features)?;
        cx.begin(Stage::Kernels)?;
        let distances = linalg::column_distances(&centered_samples(features));
        let radii = radii(&distances, &self.neighbors);
        Ok(Box::new(GaussianSet::new(distances, &radii, &self.widths, cx)?))
    }
}

/// The samples as columns, moved to the origin and brought to unit scale, which changes no kernel.
/// A mean would follow a far outlier and cost the other samples their digits; a median does not.
fn centered_samples(features: MatRef<'_, f64>) -> Mat<f64> {
    let (n, genes) = features.shape();
    let factor = linalg::unit_factor(features.norm_max());
    let median = |gene| {
        let mut values: [f64; ORIGIN_SAMPLES] =
            std::array::from_fn(|i| features[(i * n / ORIGIN_SAMPLES, gene)]);
        factor * linalg::quantile(&mut values, 0.5)
    };
    let origin: Vec<f64> = (0..genes).into_par_iter().map(median).collect();
    let mut samples = Mat::zeros(genes, n);
    linalg::columns_mut(&mut samples).enumerate().for_each(|(i, sample)| {
        for ((out, value), origin) in sample.iter_mut().zip(features.row(i).iter()).zip(&origin) {
            *out = factor * value - origin;
        }
    });
    samples
}

/// For each k, every sample's mean distance to its k − 1 nearest others.
fn radii(distances: &Mat<f64>, sizes: &[usize]) -> Vec<Vec<f64>> {
    let n = distances.nrows();
    let widest = sizes.iter().fold(2, |widest, &k| k.max(widest)).min(n);
    let nearest: Vec<Vec<f64>> = (0..n)
        .into_par_iter()
        .map(|i| {
            let mut column = distances.col_as_slice(i).to_vec();
            column.select_nth_unstable_by(widest - 1, f64::total_cmp);
            column[..widest].sort_unstable_by(f64::total_cmp);
            column[1..widest].to_vec()
        })
        .collect();
    let radius = |nearest: &[f64], others: usize| {
        (nearest[..others].iter().sum::<f64>() / others as f64).max(SMALLEST_RADIUS)
    };
    sizes.iter().map(|&k| nearest.iter().map(|list| radius(list, k.min(n) - 1)).collect()).collect()
}
