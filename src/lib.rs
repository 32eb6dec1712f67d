//! Cell types and cancer classes from gene-expression matrices, by similarity learning.

// Edges.
#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "report")]
pub mod report;

// Methods.
pub mod classify;
pub mod cluster;
pub mod markers;
pub mod simulate;

// Steps.
pub mod fusion_admm;
pub mod grouping;
pub mod hull_admm;
pub mod kernel;
pub mod kernel_fusion;
pub mod lrr;
pub mod preprocess;

// Foundations.
pub mod context;
pub mod convergence;
pub mod distance;
pub mod error;
pub mod kmeans;
pub mod matrix;
pub mod metrics;
pub mod neighbors;
pub mod projection;

mod linalg;

pub use context::Context;
pub use error::{Error, Result};
pub use faer;
