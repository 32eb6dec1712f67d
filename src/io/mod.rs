//! Expression matrices and labels from files, and result tables to files.
//!
//! ```no_run
//! let data = simlearn::io::read("pbmc.h5ad")?;
//! let types = data.labels("cell_type")?;
//! println!("{} cells of {} types", data.samples.len(), types.classes().len());
//! # Ok::<(), simlearn::Error>(())
//! ```

mod dataset;
mod error;
mod hdf5;
mod labels;
mod note;
mod reader;

use std::path::Path;

pub use dataset::{Dataset, Format};
pub use error::{Fault, FileError};
pub use labels::Labels;
pub use note::Note;
pub use reader::Reader;

/// Reads a matrix with the default choices of [`Reader`]. The format is told from the contents.
pub fn read(path: impl AsRef<Path>) -> Result<Dataset, FileError> {
    Reader::default().read(path)
}
