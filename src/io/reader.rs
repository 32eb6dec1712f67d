//! The choices that a file may leave open.

use super::{Fault, Format, SamplesIn};

/// Reads a matrix, with the choices that a file may leave open. A choice that the file cannot
/// honour is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader {
    pub(super) layer: Option<String>,
    pub(super) genome: Option<String>,
    pub(super) feature_type: Option<String>,
    pub(super) samples_in: Option<SamplesIn>,
    pub(super) decimal: Option<Decimal>,
    pub(super) known_samples: Vec<String>,
}

impl Reader {
    /// Takes another matrix of an `.h5ad` file than `X`: `raw`, the name of a layer, or
    /// `obsm/KEY` for an embedding.
    #[must_use]
    pub fn layer(mut self, name: impl Into<String>) -> Self {
        self.layer = Some(name.into());
        self
    }

    /// Takes one genome of 10x data that have several.
    #[must_use]
    pub fn genome(mut self, name: impl Into<String>) -> Self {
        self.genome = Some(name.into());
        self
    }

    /// Takes other features of 10x data than `Gene Expression`, such as `Antibody Capture`.
    #[must_use]
    pub fn feature_type(mut self, name: impl Into<String>) -> Self {
        self.feature_type = Some(name.into());
        self
    }

    /// Says where a table or a Matrix Market file has its samples, in place of any evidence.
    #[must_use]
    pub fn samples_in(mut self, side: SamplesIn) -> Self {
        self.samples_in = Some(side);
        self
    }

    /// Says which decimal mark a table has, where its numbers could be read either way.
    #[must_use]
    pub fn decimal(mut self, mark: Decimal) -> Self {
        self.decimal = Some(mark);
        self
    }

    /// Refuses another orientation than the one that a format lays down.
    pub(super) fn require(&self, side: SamplesIn, format: Format) -> Result<(), Fault> {
        if self.samples_in.is_none_or(|chosen| chosen == side) {
            return Ok(());
        }
        Err(Fault::Unsupported(format!("in the {format} format, samples are always in {side}")))
    }
}

/// The mark between a number's whole part and its fraction. The other may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}
