//! Cell types and cancer classes from gene-expression matrices, by similarity learning.

// Edges.
#[cfg(feature = "io")]
pub mod io;

// Methods.
pub mod markers;
pub mod simulate;

// Steps.
pub mod kernel;
pub mod preprocess;

// Foundations.
pub mod context;
pub mod convergence;
pub mod error;
pub mod matrix;
pub mod metrics;

mod linalg;

pub use context::Context;
pub use error::{Error, Result};
pub use faer;
