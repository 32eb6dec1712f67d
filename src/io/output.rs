//! A file that is checked before the work and replaced in one step after it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::error::InFile;
use super::{Fault, FileError};

const STREAMS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/fd"];

/// A place for a result. What was there stays whole until the new file is complete.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    /// The path with its links resolved, or `None` for a device or a pipe, which is written to.
    file: Option<PathBuf>,
}

impl Output {
    /// Checks that the file could be written now, and leaves nothing behind.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let file = resolve(path).in_file(path)?;
        file.as_deref().map(draft).transpose().in_file(path)?;
        Ok(Self { path: path.to_owned(), file })
    }

    /// Refuses to be one of `others`, under any spelling of its path.
    pub fn keep_off<P: AsRef<Path>>(&self, others: &[P]) -> Result<(), FileError> {
        let is_same =
            |other: &P| self.file.is_some() && real_path(other.as_ref()).ok() == self.file;
        if others.iter().any(is_same) { Err(Fault::InUse).in_file(&self.path) } else { Ok(()) }
    }

    /// Writes a draft beside the file, which then takes the file's place.
    pub fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let fill = |file: &File| {
            let mut writer = BufWriter::new(file);
            contents(&mut writer)?;
            writer.flush()
        };
        match &self.file {
            None => File::options()
                .append(true)
                .open(&self.path)
                .and_then(|device| fill(&device))
                .in_file(&self.path),
            Some(_) => self.replace(|draft| Ok(fill(&File::create(draft)?)?)),
        }
    }

    /// As [`write`](Self::write), for contents that need the draft's path.
    pub(super) fn replace(
        &self,
        fill: impl FnOnce(&Path) -> Result<(), Fault>,
    ) -> Result<(), FileError> {
        let replace = |file: &PathBuf| {
            let draft = draft(file)?.into_temp_path();
            fill(&draft)?;
            if let Ok(old) = fs::metadata(file) {
                fs::set_permissions(&draft, old.permissions())?;
            }
            Ok(draft.persist(file).map_err(|failure| failure.error)?)
        };
        let stream = || Fault::Unsupported("this format cannot be written to a stream".into());
        self.file.as_ref().ok_or_else(stream).and_then(replace).in_file(&self.path)
    }

    /// The path that was given.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        // These lead to wherever the shell has sent a stream, which is not ours to replace.
        Ok(_) if STREAMS.iter().any(|stream| path.starts_with(stream)) => return Ok(None),
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        _ if path.to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        _ => {}
    }
    real_path(path).map(Some)
}

/// As `canonicalize`, for a file that need not exist yet.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// A new hidden file beside `file`, with the permissions that any new file gets.
fn draft(file: &Path) -> io::Result<NamedTempFile> {
    Builder::new().make_in(file.parent().unwrap_or(file), |path| File::create_new(path))
}
