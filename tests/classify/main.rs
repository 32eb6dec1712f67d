//! Metrics, distances, low-rank representation and the classifiers, through the public API.

#[cfg(feature = "baselines")]
mod baselines;
mod distances;
mod inputs;
mod lrr;
mod methods;
mod metrics;
mod novelty;
#[cfg(feature = "io")]
mod saved;
mod search;
mod support;
#[cfg(feature = "io")]
mod tumours;
