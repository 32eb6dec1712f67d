//! What the options of several commands share.

use clap::{Args, ValueEnum};
use simlearn::preprocess::{MutualNeighbors, Scale, Scaling};

use crate::failure::Failure;

pub(crate) const PARAMETERS: &str = "Method parameters";

#[derive(Args)]
pub(crate) struct ScalingOptions {
    /// What the values are [default: detected]
    #[arg(long, help_heading = PARAMETERS)]
    scale: Option<ScaleName>,
    /// Leave out samples with fewer genes detected [default: only empty droplets]
    #[arg(long, value_name = "N", help_heading = PARAMETERS)]
    min_genes: Option<usize>,
    /// Leave the differences between batches, and between a reference and the input, as they are
    #[arg(long)]
    no_correction: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScaleName {
    /// Counts or TPM, which are scaled to one depth and logged
    Counts,
    /// Microarray intensities, which are logged
    Intensities,
    /// Logs, z-scores or components, which are left as they are
    Transformed,
}

impl ScalingOptions {
    /// An embedding has no genes to count, so only the 0 that keeps every sample has a meaning.
    pub(crate) fn check(&self, embedding: &Option<String>) -> Result<(), Failure> {
        match embedding.is_some() && self.min_genes.is_some_and(|genes| genes > 0) {
            true => Err(Failure::Unused("with --embedding, --min-genes can only be 0")),
            false => Ok(()),
        }
    }

    pub(crate) fn correction(&self) -> Option<MutualNeighbors> {
        (!self.no_correction).then(MutualNeighbors::default)
    }

    pub(crate) fn scaling(&self) -> Scaling {
        let scale = self.scale.map(|scale| match scale {
            ScaleName::Counts => Scale::Counts,
            ScaleName::Intensities => Scale::Intensities,
            ScaleName::Transformed => Scale::Transformed,
        });
        Scaling::default().with(scale, Scaling::scale).with(self.min_genes, Scaling::min_genes)
    }
}

/// Lets a chain of setters take optional values.
pub(crate) trait With: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<T> With for T {}

/// The name of a choice on the command line.
pub(crate) fn name_of(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Refuses an option that was given to a method on which it would have no effect.
pub(crate) fn only_for<M: ValueEnum + PartialEq + Copy, T>(
    methods: &[M],
    method: M,
    option: &'static str,
    value: &Option<T>,
) -> Result<(), Failure> {
    if value.is_none() || methods.contains(&method) {
        return Ok(());
    }
    let methods = Vec::from_iter(methods.iter().copied().map(name_of)).join(", ");
    Err(Failure::Inapplicable { option, method: name_of(method), methods })
}
