//! What a reader returns.

use std::fmt;
use std::path::PathBuf;

use faer::Mat;

use super::error::InFile;
use super::hdf5::AnnData;
use super::labels::is_missing;
use super::{FileError, Labels, Note};
use crate::matrix::Matrix;

/// The kind of file that a [`Dataset`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// AnnData's `.h5ad`.
    H5ad,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::H5ad => "AnnData",
        })
    }
}

/// A matrix with its names. Label columns and embeddings are read when they are asked for.
#[derive(Debug)]
pub struct Dataset {
    /// The values, with samples as rows.
    pub matrix: Matrix,
    /// The name of each row.
    pub samples: Vec<String>,
    /// The name of each column: the gene's symbol, where the file has one.
    pub genes: Vec<String>,
    pub(super) path: PathBuf,
    pub(super) format: Format,
    pub(super) notes: Vec<Note>,
    pub(super) annotations: AnnData,
}

impl Dataset {
    /// The kind of file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What the reader decided or left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The names of the columns that describe the samples.
    pub fn label_columns(&self) -> Result<Vec<String>, FileError> {
        self.annotations.label_columns().in_file(&self.path)
    }

    /// One of the [`label_columns`](Self::label_columns), as classes.
    pub fn labels(&self, column: &str) -> Result<Labels, FileError> {
        let names = self.annotations.column(column, self.samples.len()).in_file(&self.path)?;
        Ok(Labels::from_names(names.iter().map(String::as_str)))
    }

    /// The names of the embeddings: the `obsm` keys of an `.h5ad` file, such as `X_umap`.
    pub fn embeddings(&self) -> Result<Vec<String>, FileError> {
        self.annotations.embeddings().in_file(&self.path)
    }

    /// One of the [`embeddings`](Self::embeddings), with samples as rows.
    pub fn embedding(&self, name: &str) -> Result<Mat<f64>, FileError> {
        let matrix = self.annotations.embedding(name, self.samples.len()).in_file(&self.path)?;
        matrix.as_ref().to_dense().in_file(&self.path)
    }
}

/// Replaces each gene's identifier by its symbol, where it has one.
pub(super) fn prefer_symbols(genes: &mut [String], symbols: Vec<String>) {
    for (gene, symbol) in genes.iter_mut().zip(symbols) {
        if !is_missing(&symbol) {
            *gene = symbol;
        }
    }
}
