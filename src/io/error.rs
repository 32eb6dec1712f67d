//! Why a file was refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::notice::listed;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    path: PathBuf,
    fault: Fault,
}

impl FileError {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong.
    pub fn fault(&self) -> &Fault {
        &self.fault
    }
}

impl From<FileError> for crate::Error {
    fn from(error: FileError) -> Self {
        Self::File(Box::new(error))
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The bytes contradict the file's own format.
    #[error("the file is damaged or cut off ({0})")]
    Damaged(String),
    /// The file is whole, but does not hold what is needed in a form that can be read.
    #[error("{0}")]
    Unsupported(String),
    /// The file is in no format that can be read.
    #[error(
        "it holds NUL bytes, so it is not text, nor is it HDF5; save a workbook or an R object as \
         CSV or .h5ad, unpack an archive or a gzipped HDF5 file, and save UTF-16 without a byte-order mark as UTF-8"
    )]
    Binary,
    /// A line of a text file cannot be read.
    #[error("line {line}: {problem}")]
    Line {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// Nothing in the table shows its decimal mark. [`Reader::decimal`](super::Reader::decimal) gives it.
    #[error("line {line}: the mark in {field:?} could be a decimal mark or could group thousands")]
    AmbiguousNumber {
        /// The line, from 1.
        line: usize,
        /// The number.
        field: String,
    },
    /// [`Reader::samples_in`](super::Reader::samples_in) must say where the samples are.
    #[error("the first heading says that the rows are genes, but the columns are named like genes")]
    AmbiguousSides,
    /// The numbers of a `.cls` file can be read in two ways.
    /// [`LabelFile::column`](super::LabelFile::column) chooses `by-number` or `by-appearance`.
    #[error(
        "{0:?} could be the class of label 0 (by-number, as in GenePattern) or of the first sample \
         (by-appearance, as in GSEA)"
    )]
    AmbiguousClasses(String),
    /// [`Reader::genome`](super::Reader::genome) must choose one of these.
    #[error("there are several genomes: {}", listed(.0))]
    SeveralGenomes(Vec<String>),
    /// [`LabelFile::column`](super::LabelFile::column) must choose one of these.
    #[error("several columns could hold the classes: {}", listed(.0))]
    SeveralColumns(Vec<String>),
    /// A file of labels names none of the samples.
    #[error(
        "no name matches a sample: it has names like {listed:?}, and the matrix like {sample:?}"
    )]
    NoMatch {
        /// A name in the file of labels.
        listed: String,
        /// The name of a sample.
        sample: String,
    },
    /// A file of labels gives this sample two classes.
    #[error("sample {0:?} is listed with two different classes")]
    TwoClasses(String),
    /// A file of labels uses this name, which several samples have.
    #[error("several samples are called {0:?}, so labels cannot be matched by name; rename them")]
    RepeatedSample(String),
    /// The file does not start as a saved model does.
    #[error("this is not a saved simlearn model")]
    NotAModel,
    /// The model was saved by a newer release.
    #[error(
        "the model has format version {found}, and this release reads up to {known}; upgrade simlearn"
    )]
    NewerModel {
        /// The file's version.
        found: u32,
        /// The newest that can be read.
        known: u32,
    },
    /// An output would replace a file that the job needs.
    #[error("this file is also an input or another output; choose another name")]
    InUse,
    /// The file has no layer, column or other part of the name asked for.
    #[error("there is no {what} {name:?}; the file has {}", listed(available))]
    NotFound {
        /// The kind of part.
        what: &'static str,
        /// The name asked for.
        name: String,
        /// The parts of that kind that there are.
        available: Vec<String>,
    },
    /// The numbers do not make a matrix.
    #[error(transparent)]
    Matrix(#[from] crate::Error),
}

/// A fault in writing HDF5. One in reading it is [`Fault::Damaged`].
impl From<hdf5_pure::Error> for Fault {
    fn from(error: hdf5_pure::Error) -> Self {
        Self::Io(std::io::Error::other(error))
    }
}

/// A fault in an input, met while another file is written.
impl From<FileError> for Fault {
    fn from(error: FileError) -> Self {
        Self::Matrix(error.into())
    }
}

impl Fault {
    pub(super) fn damaged(detail: impl Display) -> Self {
        Self::Damaged(detail.to_string())
    }

    pub(super) fn not_found(what: &'static str, name: &str, available: Vec<String>) -> Self {
        Self::NotFound { what, name: name.to_owned(), available }
    }
}

/// Attaches the name of the file to a fault.
pub(super) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<Fault>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|fault| FileError { path: path.to_owned(), fault: fault.into() })
    }
}
