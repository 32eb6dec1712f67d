//! From an expression matrix to the features that a method works on.

mod droplets;
mod scale;
mod survey;

pub(crate) use scale::{PANEL_GENES, Scaled, Scaler};
pub use scale::{Scale, Scaling};
