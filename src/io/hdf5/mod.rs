//! Files in HDF5: AnnData's `.h5ad`, and Cell Ranger's `.h5`.

mod anndata;
mod array;
mod carry;
mod cell_ranger;
mod draft;
mod frame;
mod heap;
mod matrix;
mod number;
mod pages;
mod store;

use std::path::Path;

pub(super) use draft::{Draft, Precision};

use super::{Dataset, Fault, Format, Reader, SamplesIn};
use anndata::AnnData;
use store::Store;

pub(super) fn read(path: &Path, options: &Reader) -> Result<Dataset, Fault> {
    let store = Store::open(path)?;
    if !store.has("obs") {
        return cell_ranger::read(&store, options);
    }
    options.require(SamplesIn::Rows, Format::H5ad)?;
    AnnData::new(store).read(options.layer.as_deref().unwrap_or("X"))
}
