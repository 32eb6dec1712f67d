//! The constants of the objective.

use faer::{Mat, MatRef};

use crate::Result;
use crate::error::check_positive;
use crate::hull_admm::check_penalties;

/// The constants of Step 2's objective: C, c, L and ρ.
///
/// The paper has c = 0.1, ρ = 0.2, and L = 10⁻⁴ times the
/// [neighbour penalty](crate::kernel::neighbor_penalty).
#[derive(Clone, Debug)]
pub struct Penalties {
    clusters: usize,
    ridge: f64,
    sparsity: Mat<f64>,
    entropy: f64,
}

impl Penalties {
    /// Takes C, c, L and ρ.
    ///
    /// # Errors
    ///
    /// Unless L is symmetric, C is from 1 to its size, c and L are at least 0, ρ is above 0, and
    /// all are finite.
    pub fn new(clusters: usize, ridge: f64, sparsity: Mat<f64>, entropy: f64) -> Result<Self> {
        check_penalties(clusters, ridge, sparsity.as_ref())?;
        check_positive("the entropy penalty ρ", entropy)?;
        Ok(Self { clusters, ridge, sparsity, entropy })
    }

    /// C, the trace of P.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// c, the weight of ‖P‖².
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// L, the weight of each |Pᵢⱼ|.
    pub fn sparsity(&self) -> MatRef<'_, f64> {
        self.sparsity.as_ref()
    }

    /// ρ, the weight of Σ wₗ log wₗ. The larger it is, the more even the kernel weights.
    pub fn entropy(&self) -> f64 {
        self.entropy
    }
}
