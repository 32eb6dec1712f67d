//! The choices that a file may leave open, and the way from a path to its format's reader.

use std::path::Path;

use super::error::InFile;
use super::{Dataset, FileError, hdf5};

/// Reads a matrix, with the choices that a file may leave open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader {
    pub(super) layer: Option<String>,
}

impl Reader {
    /// Takes another matrix of an `.h5ad` file than `X`: `raw`, the name of a layer, or
    /// `obsm/KEY` for an embedding.
    #[must_use]
    pub fn layer(mut self, name: impl Into<String>) -> Self {
        self.layer = Some(name.into());
        self
    }

    /// Reads the file. Its format is told from its contents.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, FileError> {
        let path = path.as_ref();
        hdf5::read(path, self).in_file(path)
    }
}
