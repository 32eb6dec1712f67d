//! Batches: their correction toward each other and toward a reference.

mod correction;
mod query;
mod real_data;
mod support;
