//! Cell Ranger's `.h5`: one group `matrix` from version 3 on, and one for each genome before.

use super::matrix::{self, Runs};
use super::store::Store;
use crate::error::check_shape;
use crate::io::features::{self, choose_genome};
use crate::io::{Dataset, Fault, Format, Reader, SamplesIn};

pub(super) fn read(store: &Store, options: &Reader) -> Result<Dataset, Fault> {
    let strings = |name: &str| store.array(name)?.strings();
    let optional = |name: &str| if store.has(name) { strings(name) } else { Ok(Vec::new()) };
    let (group, ids, symbols, kinds, genomes);
    if store.is_group("matrix/features") {
        group = "matrix".to_owned();
        (ids, symbols) = (strings("matrix/features/id")?, optional("matrix/features/name")?);
        kinds = optional("matrix/features/feature_type")?;
        genomes = optional("matrix/features/genome")?;
    } else {
        let mut groups = store.members("")?;
        groups.retain(|genome| store.has(&format!("{genome}/barcodes")));
        group = choose_genome(groups, options)?.ok_or_else(|| {
            Fault::Unsupported("this HDF5 file is neither AnnData's nor Cell Ranger's".into())
        })?;
        ids = strings(&format!("{group}/genes"))?;
        symbols = optional(&format!("{group}/gene_names"))?;
        (kinds, genomes) = (Vec::new(), vec![group.clone(); ids.len()]);
    }
    options.require(SamplesIn::Columns, Format::TenxH5)?;
    let barcodes = strings(&format!("{group}/barcodes"))?;
    for facts in [&kinds, &genomes].into_iter().filter(|facts| !facts.is_empty()) {
        check_shape("types and genomes, one for each feature", ids.len(), facts.len())?;
    }
    // Compressed columns of features by barcodes are compressed rows of barcodes by features.
    let matrix = matrix::sparse(store, &group, Runs::Samples, barcodes.len(), ids.len())?;
    let mut data = Dataset::new(Format::TenxH5, matrix, barcodes, ids);
    data.prefer_symbols(symbols);
    features::select(&mut data, &kinds, &genomes, options)?;
    Ok(data)
}
