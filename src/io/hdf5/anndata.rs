//! AnnData's `.h5ad`: the matrices, their names, and what is known about the samples.

use super::frame::Frame;
use super::matrix::{self, Runs};
use super::store::{Item, Store};
use crate::error::check_shape;
use crate::io::annotations::{Annotations, Column};
use crate::io::dataset::EMBEDDING_ROWS;
use crate::io::headings::is_symbol_heading;
use crate::io::{Dataset, Fault, Format};
use crate::matrix::Matrix;
use crate::notice::Notice;

/// The columns of `var` in which scanpy, CELLxGENE and Bioconductor keep identifiers.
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
pub(super) struct AnnData {
    store: Store,
    /// The layer that was read, unless that was an embedding.
    layer: Option<Layer>,
}

/// A matrix of samples by genes, and the table that names its genes.
#[derive(Debug)]
struct Layer {
    name: String,
    matrix: String,
    genes: &'static str,
}

impl AnnData {
    pub(super) fn new(store: Store) -> Self {
        Self { store, layer: None }
    }

    pub(super) fn read(mut self, name: &str) -> Result<Dataset, Fault> {
        let layers = self.layers()?;
        let others: Vec<String> =
            layers.iter().map(|layer| layer.name.clone()).filter(|other| other != name).collect();
        let mut data = if let Some(key) = name.strip_prefix("obsm/") {
            let samples = self.frame("obs").index()?;
            let matrix = self.embedding(key)?;
            check_shape(EMBEDDING_ROWS, samples.len(), matrix.nrows())?;
            let axes = (1..=matrix.ncols()).map(|axis| format!("{key}_{axis}")).collect();
            Dataset::new(Format::H5ad, matrix, samples, axes)
        } else {
            let Some(layer) = layers.into_iter().find(|layer| layer.name == name) else {
                return Err(Fault::not_found("layer", name, others));
            };
            let (samples, genes) =
                rayon::join(|| self.frame("obs").index(), || self.frame(layer.genes).index());
            let (samples, genes) = (samples?, genes?);
            let matrix = self.matrix(&layer.matrix, samples.len(), genes.len())?;
            check_shape("rows, one for each name in obs", samples.len(), matrix.nrows())?;
            check_shape("columns, one for each name in var", genes.len(), matrix.ncols())?;
            let mut data = Dataset::new(Format::H5ad, matrix, samples, genes);
            self.name_genes(&mut data, self.frame(layer.genes))?;
            self.layer = Some(layer);
            data
        };
        data.notes.extend((!others.is_empty()).then_some(Notice::OtherLayers(others)));
        data.annotations = Box::new(self);
        Ok(data)
    }

    fn frame<'a>(&'a self, name: &'a str) -> Frame<'a> {
        Frame { store: &self.store, name }
    }

    fn layers(&self) -> Result<Vec<Layer>, Fault> {
        let fixed = [("X", "X", "var"), ("raw", "raw/X", "raw/var"), ("raw", "raw.X", "raw.var")];
        let fixed = (fixed.into_iter().filter(|(_, matrix, _)| self.store.has(matrix)))
            .map(|(name, matrix, genes)| Layer { name: name.into(), matrix: matrix.into(), genes });
        let named = self.store.items("layers")?.into_iter().map(|Item { name, path: matrix }| {
            let taken = name == "X" || name == "raw";
            Layer {
                name: if taken { format!("layers/{name}") } else { name },
                matrix,
                genes: "var",
            }
        });
        Ok(fixed.chain(named).collect())
    }

    /// Takes the symbols and identifiers from the table of genes, where its index is not both.
    fn name_genes(&self, data: &mut Dataset, table: Frame<'_>) -> Result<(), Fault> {
        let mut columns = table.columns()?;
        // In Bioconductor's tables, GENENAME is a description and SYMBOL the symbol.
        columns.sort_by_key(|name| !name.to_lowercase().contains("symbol"));
        if let Some(symbols) = columns.iter().find(|name| is_symbol_heading(name)) {
            data.prefer_symbols(table.column(symbols)?.values);
        }
        let find = |known: &&str| columns.iter().find(|name| name.eq_ignore_ascii_case(known));
        if let Some(ids) = ID_COLUMNS.iter().find_map(find) {
            let ids = table.column(ids)?.values;
            if ids.len() == data.genes.len() && ids != data.genes {
                data.gene_ids = Some(ids);
            }
        }
        Ok(())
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

impl Annotations for AnnData {
    fn columns(&self) -> Result<Vec<String>, Fault> {
        self.frame("obs").columns()
    }

    fn column(&self, name: &str) -> Result<Column, Fault> {
        self.frame("obs").column(name)
    }

    fn gene_columns(&self) -> Result<Vec<Column>, Fault> {
        let Some(table) = self.layer.as_ref().map(|layer| self.frame(layer.genes)) else {
            return Ok(Vec::new());
        };
        table.columns()?.iter().map(|name| table.column(name)).collect()
    }

    fn others(&self) -> Result<Vec<String>, Fault> {
        let mut layers = self.layers()?;
        layers.retain(|layer| self.layer.as_ref().is_none_or(|read| read.name != layer.name));
        let mut parts = Vec::from_iter(layers.into_iter().map(|layer| match &layer.name[..] {
            "X" | "raw" => layer.name,
            name => format!("layers/{name}"),
        }));
        for group in ["obsm", "varm", "obsp", "varp", "uns"] {
            parts.extend(
                self.frame(group).items()?.iter().map(|item| format!("{group}/{}", item.name)),
            );
        }
        Ok(parts)
    }

    /// Arrays and tables, but not sparse matrices.
    fn embeddings(&self) -> Result<Vec<String>, Fault> {
        let mut items = self.frame("obsm").items()?;
        items.retain(|item| !self.store.has(&format!("{}/indptr", item.path)));
        Ok(items.into_iter().map(|item| item.name).collect())
    }

    fn embedding(&self, name: &str) -> Result<Matrix, Fault> {
        let obsm = self.frame("obsm");
        match obsm.items()?.into_iter().find(|item| item.name == name) {
            None => Err(Fault::not_found("embedding", name, self.embeddings()?)),
            Some(_) if !self.store.is_group("obsm") => Ok(obsm.field_matrix(name)?.into()),
            Some(item) if self.store.is_group(&item.path) => self.frame(&item.path).matrix(),
            Some(item) => matrix::dense(&self.store, &item.path),
        }
    }
}
