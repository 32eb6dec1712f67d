//! Expression matrices and labels from files, and result tables to files.
//!
//! [`read`] takes `.h5ad`, 10x folders and `.h5`, Matrix Market, delimited tables and GCT, and
//! tells the format from the contents. Text may be gzipped. The matrix has samples as rows, is
//! sparse where the file is, and is in single precision where that changes no value. What a reader
//! had to decide comes back as a [`Notice`](crate::Notice), and what it cannot decide is a [`FileError`].
//!
//! ```
//! use simlearn::io::{self, LabelFile, Output};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = |name| folder.path().join(name);
//! std::fs::write(path("counts.csv"), "gene,a,b,c\nCD3E,7,0,9\nMS4A1,0,4,0\n")?;
//! std::fs::write(path("known.csv"), "sample,class\nb,B cell\na,T cell\n")?;
//!
//! let data = io::read(path("counts.csv"))?;
//! assert_eq!((data.matrix.nrows(), data.matrix.ncols()), (3, 2));
//! let known = LabelFile::read(path("known.csv"))?.labels(&data.samples)?;
//! assert_eq!(known.codes(), [Some(1), Some(0), None]);
//!
//! let output = Output::new(path("groups.csv"))?;
//! output.write(|file| io::write_clusters(file, &data.samples, known.codes()))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotations;
mod counts;
mod dataset;
mod error;
mod features;
mod folder;
mod h5ad;
mod hdf5;
mod headings;
mod inputs;
mod label_file;
mod model_file;
mod names;
mod open;
mod output;
mod reader;
mod study;
mod tables;
mod text;

use std::path::Path;

pub use dataset::{Dataset, Format};
pub use error::{Fault, FileError};
pub use h5ad::H5ad;
pub use label_file::LabelFile;
pub use output::Output;
pub use reader::{Decimal, Reader};
pub use study::Study;
pub use tables::{SampleTable, write_classes, write_clusters, write_key_genes, write_markers};

pub use crate::data::Labels;
pub use crate::notice::{Evidence, SamplesIn};

/// Reads a file or a 10x folder with the default choices of [`Reader`].
pub fn read(path: impl AsRef<Path>) -> Result<Dataset, FileError> {
    Reader::default().read(path)
}

/// Reads several inputs, or a folder of them, as one [`Study`] with the default choices of [`Reader`].
pub fn read_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Study, FileError> {
    Reader::default().read_all(paths)
}
