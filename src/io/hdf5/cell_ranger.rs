//! Cell Ranger's `.h5`: one group `matrix` from version 3 on, and one for each genome before.

use super::matrix::{self, Runs};
use super::store::Store;
use crate::error::check_shape;
use crate::io::features::{Features, choose_genome};
use crate::io::{Dataset, Fault, Format, Reader, SamplesIn};

pub(super) fn read(store: &Store, options: &Reader) -> Result<Dataset, Fault> {
    let strings = |name: &str| store.array(name)?.strings();
    let optional = |name: &str| if store.has(name) { strings(name) } else { Ok(Vec::new()) };
    let (group, features);
    if store.is_group("matrix/features") {
        group = "matrix".to_owned();
        features = Features {
            names: strings("matrix/features/id")?,
            symbols: optional("matrix/features/name")?,
            kinds: optional("matrix/features/feature_type")?,
            genomes: optional("matrix/features/genome")?,
        };
    } else {
        let mut genomes = store.members("")?;
        genomes.retain(|genome| store.has(&format!("{genome}/barcodes")));
        group = choose_genome(genomes, options)?.ok_or_else(|| {
            Fault::Unsupported("this HDF5 file is neither AnnData's nor Cell Ranger's".into())
        })?;
        let symbols = optional(&format!("{group}/gene_names"))?;
        let names = strings(&format!("{group}/genes"))?;
        features = Features {
            genomes: vec![group.clone(); names.len()],
            names,
            symbols,
            kinds: Vec::new(),
        };
    }
    options.require(SamplesIn::Columns, Format::TenxH5)?;
    let (barcodes, genes) = (strings(&format!("{group}/barcodes"))?, features.names.len());
    for facts in [&features.kinds, &features.genomes].into_iter().filter(|f| !f.is_empty()) {
        check_shape("types and genomes, one for each feature", genes, facts.len())?;
    }
    // Compressed columns of features by barcodes are compressed rows of barcodes by features.
    let matrix = matrix::sparse(store, &group, Runs::Samples, barcodes.len(), genes)?;
    features.select(Format::TenxH5, matrix, barcodes, options)
}
