//! The projections, the dense kernels, kernel fusion and the ADMMs, through the public API.

mod fusion_admm;
mod hull_admm;
mod inputs;
mod kernel_fusion;
mod kernels;
mod large;
mod projection;
mod reference;
mod refusals;
#[cfg(feature = "serde")]
mod stored;
mod support;
