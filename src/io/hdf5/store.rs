//! An open HDF5 file, and its parts by path.

use std::fmt;
use std::path::{Path, PathBuf};

use hdf5_pure::{AttrValue, File, Group, ReadSeekSource};

use super::array::Array;
use super::pages::Pages;
use crate::io::Fault;

pub(super) struct Store {
    path: PathBuf,
    file: File,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.path).finish()
    }
}

impl Store {
    pub(super) fn open(path: &Path) -> Result<Self, Fault> {
        let pages = Pages::new(std::fs::File::open(path)?)?;
        let source = ReadSeekSource::new(pages).map_err(Fault::damaged)?;
        let file = File::from_source(source).map_err(Fault::damaged)?;
        Ok(Self { path: path.to_owned(), file })
    }

    pub(super) fn is_group(&self, name: &str) -> bool {
        self.group(name).is_some()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.file.dataset(name).is_ok() || self.is_group(name)
    }

    /// The names within a group, in order. There are none if there is no such group.
    pub(super) fn members(&self, name: &str) -> Result<Vec<String>, Fault> {
        let Some(group) = self.group(name) else { return Ok(Vec::new()) };
        let mut names = group.datasets().map_err(Fault::damaged)?;
        names.extend(group.groups().map_err(Fault::damaged)?);
        names.sort();
        Ok(names)
    }

    /// A group's attribute, under the first of `keys` that it has.
    pub(super) fn attribute(&self, name: &str, keys: &[&str]) -> Result<Option<AttrValue>, Fault> {
        let Some(group) = self.group(name) else { return Ok(None) };
        let mut attributes = group.attrs().map_err(Fault::damaged)?;
        Ok(keys.iter().find_map(|&key| attributes.remove(key)))
    }

    pub(super) fn array(&self, name: &str) -> Result<Array<'_>, Fault> {
        let dataset = self.file.dataset(name).map_err(Fault::damaged)?;
        Array::new(&self.path, self.file.file_size(), name, dataset)
    }

    fn group(&self, name: &str) -> Option<Group> {
        if name.is_empty() { Some(self.file.root()) } else { self.file.group(name).ok() }
    }
}
