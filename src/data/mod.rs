//! What is known about the samples and genes of a matrix.

mod genes;
mod labels;
mod view;

pub use genes::Genes;
#[cfg(feature = "io")]
pub(crate) use labels::is_missing;
pub use labels::{AsLabels, Labels};
pub use view::Data;
