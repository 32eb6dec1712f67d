//! The penalties of Steps 2 and 3.

use std::fmt::Debug;

use faer::Mat;

use crate::Result;
use crate::error::{check_non_negative, check_positive};
use crate::grouping::GroupGraph;
use crate::kernel::neighbor_penalty;
use crate::kernel_fusion::Penalties;

/// Derives the penalties. They belong to the problem, so a change of solver never changes them.
pub trait PenaltyRule: Debug + Send + Sync {
    /// c, L and ρ of Step 2, with L among the groups.
    fn similarity(&self, graph: &GroupGraph<'_>, clusters: usize) -> Result<Penalties>;

    /// μ of Step 3, or `None` to skip that step.
    fn fusion(&self, graph: &GroupGraph<'_>, clusters: usize) -> Option<f64>;
}

/// L = λp̄ for each pair of samples, restricted to the groups.
fn restricted(
    graph: &GroupGraph<'_>,
    lambda: f64,
    pattern: impl Fn(usize, usize) -> f64,
) -> Mat<f64> {
    let q = graph.groups().root_sizes();
    Mat::from_fn(q.len(), q.len(), |a, b| lambda * (q[a] * q[b]) * pattern(a, b))
}

/// The constants of Park and Zhao (2018): c = 0.1, λ = 10⁻⁴, ρ = 0.2 and μ = 10⁻⁴.
///
/// The fusion penalty grows as μn², so Step 3 is skipped above 500 samples, as its authors do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct PublishedPenalties {
    ridge: f64,
    sparsity: f64,
    entropy: f64,
    fusion: f64,
    neighbors: Option<usize>,
}

impl Default for PublishedPenalties {
    fn default() -> Self {
        Self {
            ridge: Penalties::RIDGE,
            sparsity: Penalties::SPARSITY,
            entropy: Penalties::ENTROPY,
            fusion: 1e-4,
            neighbors: None,
        }
    }
}

impl PublishedPenalties {
    /// Sets c, the weight of ‖P‖².
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Sets λ, the weight of Σ p̄ᵢⱼ|Pᵢⱼ|.
    pub fn sparsity(self, sparsity: f64) -> Self {
        Self { sparsity, ..self }
    }

    /// Sets ρ, the weight of Σ wₗ log wₗ.
    pub fn entropy(self, entropy: f64) -> Self {
        Self { entropy, ..self }
    }

    /// Sets μ, the weight of the fusion penalty. At 0 Step 3 is skipped.
    pub fn fusion(self, fusion: f64) -> Self {
        Self { fusion, ..self }
    }

    /// Sets k̃, the neighbours that p̄ spares. The default is 10, or 30 from 1,000 samples.
    pub fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors: Some(neighbors), ..self }
    }
}

impl PenaltyRule for PublishedPenalties {
    fn similarity(&self, graph: &GroupGraph<'_>, clusters: usize) -> Result<Penalties> {
        check_non_negative("the sparsity penalty λ", self.sparsity)?;
        check_non_negative("the fusion penalty μ", self.fusion)?;
        let usual = Penalties::spared_neighbors(graph.groups().count());
        let pattern = neighbor_penalty(graph.mean_kernel(), self.neighbors.unwrap_or(usual))?;
        let sparsity = restricted(graph, self.sparsity, |a, b| pattern[(a, b)]);
        Penalties::new(clusters, self.ridge, sparsity, self.entropy)
    }

    fn fusion(&self, graph: &GroupGraph<'_>, clusters: usize) -> Option<f64> {
        let applies = graph.groups().sample_count() <= 500 && clusters > 1;
        (applies && self.fusion != 0.0).then_some(self.fusion)
    }
}

/// Penalties that keep their effect at any size: c = 0.02g, λ = g/n with p̄ = 1, ρ = 0.2gC and
/// μ = 0.5C/n².
///
/// g is the spread of the eigenvalues that compete for the C places: one minus the mean kernel's
/// eigenvalue number 2C + 1, and at least 10⁻³. The setters replace the four factors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ScaledPenalties {
    ridge: f64,
    sparsity: f64,
    entropy: f64,
    fusion: f64,
}

impl Default for ScaledPenalties {
    fn default() -> Self {
        Self { ridge: 0.02, sparsity: 1.0, entropy: 0.2, fusion: 0.5 }
    }
}

impl ScaledPenalties {
    /// Sets the factor of c.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Sets the factor of λ.
    pub fn sparsity(self, sparsity: f64) -> Self {
        Self { sparsity, ..self }
    }

    /// Sets the factor of ρ.
    pub fn entropy(self, entropy: f64) -> Self {
        Self { entropy, ..self }
    }

    /// Sets the factor of μ. At 0 Step 3 is skipped.
    pub fn fusion(self, fusion: f64) -> Self {
        Self { fusion, ..self }
    }
}

impl PenaltyRule for ScaledPenalties {
    fn similarity(&self, graph: &GroupGraph<'_>, clusters: usize) -> Result<Penalties> {
        check_non_negative("the ridge penalty c", self.ridge)?;
        check_non_negative("the sparsity penalty λ", self.sparsity)?;
        check_non_negative("the fusion penalty μ", self.fusion)?;
        check_positive("the entropy penalty ρ", self.entropy)?;
        let values = graph.eigenvalues()?;
        let g = (1.0 - values[clusters.saturating_mul(2).min(values.len() - 1)]).max(1e-3);
        let n = graph.groups().sample_count() as f64;
        let sparsity = restricted(graph, self.sparsity * g / n, |_, _| 1.0);
        Penalties::new(clusters, self.ridge * g, sparsity, self.entropy * g * clusters as f64)
    }

    fn fusion(&self, graph: &GroupGraph<'_>, clusters: usize) -> Option<f64> {
        let n = graph.groups().sample_count() as f64;
        (clusters > 1 && self.fusion != 0.0).then(|| self.fusion * clusters as f64 / (n * n))
    }
}
