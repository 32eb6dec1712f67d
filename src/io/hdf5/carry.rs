//! A draft that starts as a copy of an `.h5ad` file.

use std::error::Error;
use std::path::Path;

use hdf5_pure::{RepackOptions, repack_to_path};

use super::draft::{Draft, PIECE};
use super::store::Store;

impl Draft {
    /// Copies all of `source` but the parts in `left_out`. It fails unless the file has the
    /// encodings that a draft adds to, which anndata writes from 0.8 on.
    pub(in crate::io) fn copy(
        source: &Path,
        path: &Path,
        left_out: &[String],
    ) -> Result<Self, Box<dyn Error>> {
        let store = Store::open(source)?;
        let version = |group| store.text(group, "encoding-version");
        if version("obs")? != "0.2.0" || version("obsm")? == "0.2.0" {
            return Err("the file has other encodings".into());
        }
        // The library would hold all unchunked arrays at once, so those of sparse matrices wait.
        let layers = store.items("layers")?.into_iter().map(|layer| layer.path);
        let matrices = layers.chain(["X".into(), "raw/X".into()]);
        let large: Vec<String> = matrices
            .flat_map(|matrix| ["data", "indices"].map(|part| format!("{matrix}/{part}")))
            .filter(|name| store.file.dataset(name).is_ok_and(|array| !array.is_chunked()))
            .collect();
        let options =
            left_out.iter().chain(&large).fold(RepackOptions::new(), |o, name| o.drop_path(name));
        repack_to_path(&store.file, path, &options)?;
        let draft = Self::open(path)?;
        for name in &large {
            let (array, len) = (store.file.dataset(name)?, store.array(name)?.rows());
            let mut copy = draft.growing(name, array.datatype()?)?;
            for start in (0..len).step_by(PIECE) {
                copy.append_raw(
                    &array.read_raw_rows(start as u64, PIECE.min(len - start) as u64)?,
                )?;
            }
        }
        Ok(draft)
    }
}
