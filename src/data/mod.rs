//! What is known about the samples and genes of a matrix.

mod genes;
mod labels;
mod view;

pub use genes::Genes;
pub use labels::Labels;
#[cfg(feature = "io")]
pub(crate) use labels::is_missing;
pub use view::Data;
