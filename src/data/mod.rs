//! What is known about the samples and genes of a matrix.

mod labels;

pub use labels::Labels;
#[cfg(feature = "io")]
pub(crate) use labels::is_missing;
