//! The way from a path to its format's reader.

use std::path::Path;

use super::error::InFile;
use super::{Dataset, Fault, FileError, Format, LabelFile, Reader, folder, hdf5, text};

impl Reader {
    /// Lets the names in a file of labels show which side of a table has the samples.
    #[must_use]
    pub fn samples_like(mut self, labels: &LabelFile) -> Self {
        self.known_samples = labels.possible_samples();
        self
    }

    /// Reads a file or a 10x folder, or text from standard input if the path is `-`. The format is
    /// told from the contents.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, FileError> {
        let path = path.as_ref();
        let mut data = if path.is_dir() {
            folder::read(path, self)?
        } else if path.is_file() && hdf5_pure::is_hdf5(path).in_file(path)? {
            hdf5::read(path, self).in_file(path)?
        } else {
            text::read(path, self)?
        };
        self.refuse_unused(data.format).in_file(path)?;
        data.number_unnamed();
        data.files.insert(0, path.to_owned());
        Ok(data)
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
