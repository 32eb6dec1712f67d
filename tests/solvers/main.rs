//! The projections, the dense kernels, kernel fusion and the ADMMs, through the public API.

mod fusion_admm;
mod hull_admm;
mod kernel_fusion;
mod kernels;
mod projection;
mod reference;
mod refusals;
mod support;
