//! Nearest points in the capped simplex and in the Fantope.
//!
//! The *capped simplex* is {x : 0 ≤ xᵢ ≤ 1, Σxᵢ = C}. Its nearest point to u is clip(u − τ, 0, 1)
//! for the τ that gives the right sum.
//!
//! The *Fantope* is {P symmetric : 0 ⪯ P ⪯ I, trace P = C}, the convex hull of the orthogonal
//! projectors of rank C. Its nearest point to A has the eigenvectors of (A + Aᵀ)/2, with the
//! eigenvalues projected on the capped simplex.
//!
//! ```
//! use simlearn::{faer::mat, projection};
//!
//! assert_eq!(projection::capped_simplex(&[3.0, 0.5, 0.0], 2.0)?, [1.0, 0.75, 0.25]);
//!
//! let p = projection::fantope(mat![[2.0, 1.0], [1.0, 2.0]].as_ref(), 1.0)?;
//! assert!((p - mat![[0.5, 0.5], [0.5, 0.5]]).norm_max() < 1e-12);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod fantope;
mod point;
mod simplex;
mod solution;

pub use fantope::{ExactProjection, Projection, fantope};
pub(crate) use fantope::{Projected, Projections, check_size};
pub use point::FantopePoint;
pub use simplex::capped_simplex;
pub use solution::FantopeSolution;
pub(crate) use solution::WarmStart;
