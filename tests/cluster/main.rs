//! Clustering and its steps, through the public API.

mod awkward_inputs;
mod own_inputs;
mod parts;
mod populations;
mod preprocess;
#[cfg(feature = "io")]
mod real_data;
mod screening;
mod structure;
mod support;
mod swapped_steps;
mod transform;
