//! Files in HDF5: AnnData's `.h5ad`, and Cell Ranger's `.h5`.

mod anndata;
mod array;
mod frame;
mod matrix;
mod number;
mod pages;
mod store;

use std::path::Path;

pub(super) use anndata::AnnData;

use super::{Dataset, Fault, Reader};
use store::Store;

pub(super) fn read(path: &Path, options: &Reader) -> Result<Dataset, Fault> {
    AnnData::new(Store::open(path)?).read(options.layer.as_deref().unwrap_or("X"))
}
