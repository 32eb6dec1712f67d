//! AnnData's `.h5ad`: the matrices, their names, and what is known about the samples.

use super::frame::Frame;
use super::matrix::{self, Runs};
use super::store::Store;
use crate::error::check_shape;
use crate::io::dataset::Annotations;
use crate::io::{Dataset, Fault, Format};
use crate::matrix::Matrix;
use crate::notice::Notice;

/// The columns of `var` in which scanpy, CELLxGENE and Bioconductor keep gene symbols.
const SYMBOL_COLUMNS: [&str; 6] =
    ["gene_symbols", "gene_symbol", "feature_name", "gene_name", "gene_names", "symbol"];

/// The columns in which they keep identifiers, where the index has the symbols.
const ID_COLUMNS: [&str; 8] = [
    "gene_ids",
    "gene_id",
    "feature_id",
    "ensembl_id",
    "ensembl_ids",
    "ensembl_gene_id",
    "ensembl",
    "id",
];

#[derive(Debug)]
pub(in crate::io) struct AnnData {
    store: Store,
}

/// A matrix of samples by genes, and the table that names its genes.
struct Layer {
    name: String,
    matrix: String,
    genes: &'static str,
}

impl AnnData {
    pub(super) fn new(store: Store) -> Self {
        Self { store }
    }

    pub(super) fn read(self, name: &str) -> Result<Dataset, Fault> {
        let layers = self.layers()?;
        let others: Vec<String> =
            layers.iter().map(|layer| layer.name.clone()).filter(|other| other != name).collect();
        let mut data = if let Some(key) = name.strip_prefix("obsm/") {
            let samples = self.frame("obs").index()?;
            let matrix = self.embedding(key, samples.len())?;
            let axes = (1..=matrix.ncols()).map(|axis| format!("{key}_{axis}")).collect();
            Dataset::new(Format::H5ad, matrix, samples, axes)
        } else {
            let Some(layer) = layers.iter().find(|layer| layer.name == name) else {
                return Err(Fault::not_found("layer", name, others));
            };
            let (samples, genes) =
                rayon::join(|| self.frame("obs").index(), || self.frame(layer.genes).index());
            let (samples, genes) = (samples?, genes?);
            let matrix = self.matrix(&layer.matrix, samples.len(), genes.len())?;
            check_shape("rows, one for each name in obs", samples.len(), matrix.nrows())?;
            check_shape("columns, one for each name in var", genes.len(), matrix.ncols())?;
            let mut data = Dataset::new(Format::H5ad, matrix, samples, genes);
            data.prefer_symbols(self.gene_column(layer, &SYMBOL_COLUMNS)?.unwrap_or_default());
            let ids = self.gene_column(layer, &ID_COLUMNS)?;
            let is_new = |ids: &Vec<String>| ids.len() == data.genes.len() && *ids != data.genes;
            data.gene_ids = ids.filter(is_new).or(data.gene_ids);
            data
        };
        data.notes.extend((!others.is_empty()).then_some(Notice::OtherLayers(others)));
        data.annotations = Annotations::AnnData(Box::new(self));
        Ok(data)
    }

    pub(in crate::io) fn label_columns(&self) -> Result<Vec<String>, Fault> {
        self.frame("obs").columns()
    }

    pub(in crate::io) fn column(&self, name: &str, samples: usize) -> Result<Vec<String>, Fault> {
        let column = self.frame("obs").column(name)?;
        check_shape("labels, one for each sample", samples, column.len())?;
        Ok(column)
    }

    pub(in crate::io) fn embeddings(&self) -> Result<Vec<String>, Fault> {
        let mut names = self.frame("obsm").members()?;
        names.retain(|name| !self.store.is_group(&format!("obsm/{name}")));
        Ok(names)
    }

    pub(in crate::io) fn embedding(&self, name: &str, samples: usize) -> Result<Matrix, Fault> {
        let available = self.embeddings()?;
        if !available.iter().any(|embedding| embedding == name) {
            return Err(Fault::not_found("embedding", name, available));
        }
        let matrix = if self.store.is_group("obsm") {
            matrix::dense(&self.store, &format!("obsm/{name}"))?
        } else {
            self.frame("obsm").field_matrix(name)?.into()
        };
        check_shape("rows of an embedding, one for each sample", samples, matrix.nrows())?;
        Ok(matrix)
    }

    fn frame<'a>(&'a self, name: &'a str) -> Frame<'a> {
        Frame { store: &self.store, name }
    }

    fn layers(&self) -> Result<Vec<Layer>, Fault> {
        let fixed = [("X", "X", "var"), ("raw", "raw/X", "raw/var"), ("raw", "raw.X", "raw.var")];
        let fixed = (fixed.into_iter().filter(|(_, matrix, _)| self.store.has(matrix)))
            .map(|(name, matrix, genes)| Layer { name: name.into(), matrix: matrix.into(), genes });
        let named = self.store.members("layers")?.into_iter().map(|name| {
            let matrix = format!("layers/{name}");
            let taken = name == "X" || name == "raw";
            Layer { name: if taken { matrix.clone() } else { name }, matrix, genes: "var" }
        });
        Ok(fixed.chain(named).collect())
    }

    /// The first of these columns that a layer's table of genes has, in any letter case.
    fn gene_column(&self, layer: &Layer, known: &[&str]) -> Result<Option<Vec<String>>, Fault> {
        let table = self.frame(layer.genes);
        let columns = table.columns()?;
        let find = |known: &&str| columns.iter().find(|column| column.eq_ignore_ascii_case(known));
        known.iter().find_map(find).map(|column| table.column(column)).transpose()
    }

    fn matrix(&self, name: &str, samples: usize, genes: usize) -> Result<Matrix, Fault> {
        if !self.store.is_group(name) {
            return matrix::dense(&self.store, name);
        }
        let encoding = self.store.attribute(name, &["encoding-type", "h5sparse_format"])?;
        let runs = match encoding.as_ref().and_then(|encoding| encoding.as_str()) {
            Some("csr_matrix" | "csr") => Runs::Samples,
            Some("csc_matrix" | "csc") => Runs::Genes,
            _ => return Err(Fault::Unsupported(format!("{name} is not dense, CSR or CSC"))),
        };
        matrix::sparse(&self.store, name, runs, samples, genes)
    }
}
