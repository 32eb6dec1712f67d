//! The file that holds a [`Model`].
//!
//! | bytes | hold |
//! |---|---|
//! | 16 | `simlearn model\n\0` |
//! | 4 | the version of the format, little-endian |
//! | 4 | the CRC-32 of the rest, little-endian |
//! | the rest | the model as MessagePack, with its fields named |

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::error::{Fault, FileError, InFile};
use super::output::Output;
use crate::model::Model;

const SIGNATURE: &[u8; 16] = b"simlearn model\n\0";
/// Raise this when an older release would misread a new file, and go on reading the older ones.
const VERSION: u32 = 1;

impl Model {
    /// Saves the model. A file that was there stays whole until the new one is complete.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the model holds a caller's own classifier, distance or
    /// stage.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Output::new(path)?.write(|out| self.write(out))
    }

    /// Writes what [`save`](Self::save) puts in a file.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let body = rmp_serde::to_vec_named(self).map_err(io::Error::other)?;
        let (version, checksum) = (VERSION.to_le_bytes(), crc32fast::hash(&body).to_le_bytes());
        [&SIGNATURE[..], &version, &checksum, &body].iter().try_for_each(|part| out.write_all(part))
    }

    /// Loads a model that this release or an earlier one saved.
    ///
    /// # Errors
    ///
    /// If the file is not a model, is cut off or altered, or comes from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        read(File::open(path).in_file(path)?).in_file(path)
    }
}

fn read(mut file: File) -> Result<Model, Fault> {
    let mut bytes = Vec::new();
    Read::by_ref(&mut file).take(SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
    if !SIGNATURE.starts_with(&bytes) {
        return Err(Fault::NotAModel);
    }
    bytes.clear();
    file.read_to_end(&mut bytes)?;
    let cut = || Fault::damaged("it ends in the header");
    let (version, rest) = bytes.split_first_chunk().ok_or_else(cut)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(cut)?;
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err(Fault::damaged("it has no version")),
        found => return Err(Fault::NewerModel { found, known: VERSION }),
    }
    if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(Fault::damaged("its checksum does not match"));
    }
    rmp_serde::from_slice(body)
        .map_err(|error| Fault::Unsupported(format!("this build cannot read the model: {error}")))
}
