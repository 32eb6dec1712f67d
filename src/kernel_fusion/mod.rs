//! Learning kernel weights and a similarity together (MPSSC's Step 2).
//!
//! Over P in the [Fantope](crate::projection) of trace C and w on the simplex, [`KernelFusion`] solves
//!
//! ```text
//! minimise  c‖P‖² − ⟨Σ wₗGₗ, P⟩ + Σ Lᵢⱼ|Pᵢⱼ| + ρ Σ wₗ log wₗ
//! ```
//!
//! by turns: P is a [`HullProblem`](crate::hull_admm::HullProblem),
//! and w = softmax(⟨Gₗ, P⟩/ρ). The objective is convex in each
//! but not in both, so the guarantee is descent: a round lowers it by at least (ρ/4)‖Δw‖², less the
//! solver's duality gap.
//!
//! ```
//! use simlearn::faer::Mat;
//! use simlearn::kernel::DenseKernels;
//! use simlearn::kernel_fusion::{KernelFusion, Penalties};
//!
//! // One kernel sees two blocks, and the other sees nothing.
//! let blocks = Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 1.0 / 3.0 } else { 0.0 });
//! let kernels = DenseKernels::new(vec![blocks, Mat::full(6, 6, 1.0 / 6.0)])?;
//! let penalties = Penalties::published(&kernels, 2)?.with_entropy(0.1);
//!
//! let fused = KernelFusion::default().solve(&kernels, &penalties)?;
//! assert!(fused.weights()[0] > 0.99);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod alternation;
mod fused;
mod penalties;
mod rounds;
mod settings;
mod weighting;

pub use alternation::learn;
pub use fused::Fused;
pub use penalties::Penalties;
pub use rounds::Rounds;
pub use settings::KernelFusion;
pub use weighting::{EntropyWeights, EqualWeights, Weighting};
