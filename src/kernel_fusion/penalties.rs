//! The constants of the objective.

use faer::{Mat, MatRef};

use crate::Result;
use crate::error::check_positive;
use crate::hull_admm::check_penalties;
use crate::kernel::{KernelSet, neighbor_penalty};

/// The constants of Step 2's objective: C, c, L and ρ.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Penalties {
    clusters: usize,
    ridge: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    sparsity: Mat<f64>,
    entropy: f64,
}

impl Penalties {
    /// The paper's c, λ and ρ.
    pub(crate) const RIDGE: f64 = 0.1;
    pub(crate) const SPARSITY: f64 = 1e-4;
    pub(crate) const ENTROPY: f64 = 0.2;

    /// The paper's number of neighbours that the sparsity penalty spares.
    pub(crate) fn spared_neighbors(samples: usize) -> usize {
        if samples < 1000 { 10 } else { 30 }
    }

    /// The penalties of Park and Zhao (2018) for doubly stochastic kernels: c = 0.1, ρ = 0.2, and
    /// L = 10⁻⁴ times the [neighbour penalty](neighbor_penalty) of the mean kernel.
    ///
    /// # Errors
    ///
    /// Unless `clusters` is from 1 to the kernels' size, and their mean fits in memory.
    pub fn published(kernels: &dyn KernelSet, clusters: usize) -> Result<Self> {
        let pattern =
            neighbor_penalty(kernels.mean()?.as_ref(), Self::spared_neighbors(kernels.size()))?;
        Self::new(clusters, Self::RIDGE, Self::SPARSITY * pattern, Self::ENTROPY)
    }

    /// Takes C, c, L and ρ.
    ///
    /// # Errors
    ///
    /// Unless L is symmetric, C is from 1 to its size, c and L are at least 0, ρ is above 0, and
    /// all are finite.
    pub fn new(clusters: usize, ridge: f64, sparsity: Mat<f64>, entropy: f64) -> Result<Self> {
        let penalties = Self { clusters, ridge, sparsity, entropy };
        penalties.check()?;
        Ok(penalties)
    }

    /// Sets c, the weight of ‖P‖².
    pub fn with_ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Sets L, the weight of each |Pᵢⱼ|.
    pub fn with_sparsity(self, sparsity: Mat<f64>) -> Self {
        Self { sparsity, ..self }
    }

    /// Sets ρ, the weight of Σ wₗ log wₗ.
    pub fn with_entropy(self, entropy: f64) -> Self {
        Self { entropy, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_penalties(self.clusters, self.ridge, self.sparsity())?;
        check_positive("the entropy penalty ρ", self.entropy)
    }

    /// Returns C, the trace of P.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// Returns c, the weight of ‖P‖².
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// Returns L, the weight of each |Pᵢⱼ|.
    pub fn sparsity(&self) -> MatRef<'_, f64> {
        self.sparsity.as_ref()
    }

    /// Returns ρ, the weight of Σ wₗ log wₗ. The larger it is, the more even the kernel weights.
    pub fn entropy(&self) -> f64 {
        self.entropy
    }
}
