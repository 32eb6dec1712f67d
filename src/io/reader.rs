//! The choices that a file may leave open, and the way from a path to its format's reader.

use std::path::Path;

use super::error::InFile;
use super::{Dataset, Decimal, Fault, FileError, Format, LabelFile, SamplesIn, hdf5, tenx, text};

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

    /// Lets the names in a file of labels show which side of a table has the samples.
    #[must_use]
    pub fn samples_like(mut self, labels: &LabelFile) -> Self {
        self.known_samples = labels.possible_samples();
        self
    }

    /// Reads a file or a 10x folder. The format is told from the contents.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, FileError> {
        let path = path.as_ref();
        let kind = std::fs::metadata(path).in_file(path)?;
        let mut data = if kind.is_dir() {
            tenx::read_folder(path, self)?
        } else if kind.is_file() && hdf5_pure::is_hdf5(path).in_file(path)? {
            hdf5::read(path, self).in_file(path)?
        } else {
            text::read(path, self)?
        };
        self.refuse_unused(data.format).in_file(path)?;
        data.files.insert(0, path.to_owned());
        Ok(data)
    }

    /// Refuses another orientation than the one that a format lays down.
    pub(super) fn require(&self, side: SamplesIn, format: Format) -> Result<(), Fault> {
        if self.samples_in.is_none_or(|chosen| chosen == side) {
            return Ok(());
        }
        Err(Fault::Unsupported(format!("in the {format} format, samples are always in {side}")))
    }

    fn refuse_unused(&self, format: Format) -> Result<(), Fault> {
        let is_tenx = matches!(format, Format::TenxFolder | Format::TenxH5 | Format::MatrixMarket);
        let choices = [
            ("layer", &self.layer, format == Format::H5ad),
            ("genome", &self.genome, is_tenx),
            ("feature type", &self.feature_type, is_tenx),
        ];
        choices.into_iter().try_for_each(|choice| match choice {
            (what, Some(name), false) => Err(Fault::not_found(what, name, Vec::new())),
            _ => Ok(()),
        })
    }
}
