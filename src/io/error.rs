//! Why a file was refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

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

/// The first names in quotes, for a message.
pub(super) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 20;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown.join(", "),
        all => format!("{} and {} more", shown.join(", "), all - SHOWN),
    }
}
