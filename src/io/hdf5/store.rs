//! An open HDF5 file, and its parts by path.

use std::fmt;
use std::path::{Path, PathBuf};

use hdf5_pure::{AttrValue, File, Group, ReadSeekSource};

use super::array::Array;
use super::pages::Pages;
use crate::io::Fault;

pub(super) struct Store {
    path: PathBuf,
    pub(super) file: File,
}

/// A part of a table or a dictionary: what AnnData calls it, and where it lies.
pub(super) struct Item {
    pub(super) name: String,
    pub(super) path: String,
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

    /// The parts of one of AnnData's tables or dictionaries, in order. From anndata 0.14 on, they
    /// may be numbered, with their names in an array.
    pub(super) fn items(&self, group: &str) -> Result<Vec<Item>, Fault> {
        let (names, numbered) =
            match (self.text(group, "encoding-type")?, self.text(group, "encoding-version")?) {
                (kind, version) if kind == "dict" && version == "0.2.0" => ("keys", "item"),
                (kind, version) if kind == "dataframe" && version == "0.3.0" => {
                    ("columns", "column")
                }
                _ => {
                    let order = self.attribute(group, &["column-order"])?;
                    let order = order.as_ref().and_then(AttrValue::as_strings).map(<[_]>::to_vec);
                    let names = order.map_or_else(|| self.members(group), Ok)?;
                    let item = |name| Item { path: format!("{group}/{name}"), name };
                    return Ok(names.into_iter().map(item).collect());
                }
            };
        let names = self.array(&format!("{group}/{names}"))?.strings()?.into_iter().enumerate();
        Ok(names.map(|(i, name)| Item { name, path: format!("{group}/{numbered}_{i}") }).collect())
    }

    /// A group's attribute as text, which is empty if it has none.
    pub(super) fn text(&self, name: &str, key: &str) -> Result<String, Fault> {
        let value = self.attribute(name, &[key])?;
        Ok(value.as_ref().and_then(AttrValue::as_str).unwrap_or_default().to_owned())
    }

    /// A group's attribute, under the first of `keys` that it has.
    pub(super) fn attribute(&self, name: &str, keys: &[&str]) -> Result<Option<AttrValue>, Fault> {
        let Some(group) = self.group(name) else { return Ok(None) };
        let mut attributes = group.attrs().map_err(Fault::damaged)?;
        Ok(keys.iter().find_map(|&key| attributes.remove(key)))
    }

    pub(super) fn array(&self, name: &str) -> Result<Array<'_>, Fault> {
        let dataset = self.file.dataset(name);
        let dataset =
            dataset.map_err(|cause| Fault::Unsupported(format!("no array {name}: {cause}")))?;
        Array::new(&self.path, self.file.file_size(), name, dataset)
    }

    fn group(&self, name: &str) -> Option<Group> {
        if name.is_empty() { Some(self.file.root()) } else { self.file.group(name).ok() }
    }
}
