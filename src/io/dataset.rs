//! What a reader returns.

use std::fmt;
use std::path::PathBuf;

use faer::Mat;

use super::annotations::{Annotations, Column};
use super::error::InFile;
use super::{FileError, Labels};
use crate::data::{Data, Genes, is_missing};
use crate::error::check_shape;
use crate::matrix::Matrix;
use crate::notice::Notice;

/// The kind of file that a [`Dataset`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// AnnData's `.h5ad`.
    H5ad,
    /// Cell Ranger's `.h5`.
    TenxH5,
    /// A folder with a Matrix Market file and its names, as Cell Ranger writes it.
    TenxFolder,
    /// A Matrix Market file.
    MatrixMarket,
    /// CSV, TSV or another delimited table.
    Table,
    /// GCT 1.2 or 1.3.
    Gct,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::H5ad => "AnnData",
            Self::TenxH5 => "10x HDF5",
            Self::TenxFolder => "10x folder",
            Self::MatrixMarket => "Matrix Market",
            Self::Table => "text table",
            Self::Gct => "GCT",
        })
    }
}

/// A matrix with its names. Label columns and embeddings are read when they are asked for.
#[derive(Debug)]
pub struct Dataset {
    /// The values, with samples as rows.
    pub matrix: Matrix,
    /// The name of each row.
    pub samples: Vec<String>,
    /// The name of each column: the gene's symbol, where the file has one.
    pub genes: Vec<String>,
    /// The identifier of each column, such as Ensembl's, where the file has them beside symbols.
    pub gene_ids: Option<Vec<String>>,
    pub(super) format: Format,
    /// The path that was given, then any other file that was read.
    pub(super) files: Vec<PathBuf>,
    pub(super) notes: Vec<Notice>,
    pub(super) annotations: Box<dyn Annotations>,
}

/// The matrix with its genes' names, unless those were changed to another number.
impl<'a> From<&'a Dataset> for Data<'a> {
    fn from(file: &'a Dataset) -> Self {
        let bare = Self::from(&file.matrix);
        bare.clone().with_genes(file.gene_names()).unwrap_or(bare)
    }
}

impl Dataset {
    pub(super) fn new(
        format: Format,
        matrix: Matrix,
        samples: Vec<String>,
        genes: Vec<String>,
    ) -> Self {
        let annotations = Box::new(Vec::<Column>::new());
        Self {
            matrix,
            samples,
            genes,
            gene_ids: None,
            format,
            files: Vec::new(),
            notes: Vec::new(),
            annotations,
        }
    }

    /// Names each gene by its symbol, where it has one, and keeps the names so far as identifiers.
    pub(super) fn prefer_symbols(&mut self, symbols: Vec<String>) {
        let ids = self.genes.clone();
        for (gene, symbol) in self.genes.iter_mut().zip(symbols) {
            if !is_missing(&symbol) {
                *gene = symbol;
            }
        }
        self.gene_ids = (ids != self.genes).then_some(ids);
    }

    pub(super) fn gene_names(&self) -> Genes {
        let symbols = Genes::new(&self.genes);
        self.gene_ids.clone().and_then(|ids| symbols.clone().with_ids(ids).ok()).unwrap_or(symbols)
    }

    /// Keeps some of the genes, with their names and identifiers.
    pub(super) fn retain_genes(&mut self, keep: impl Fn(usize) -> bool) {
        self.matrix.retain_columns(&keep);
        for names in [&mut self.genes].into_iter().chain(&mut self.gene_ids) {
            let mut genes = 0..;
            names.retain(|_| genes.next().is_some_and(&keep));
        }
    }

    /// Numbers the samples or the genes from 1, if none of them has a name.
    pub(super) fn number_unnamed(&mut self) {
        let number = |names: &mut Vec<String>, count: usize| {
            let is_unnamed = count > 0 && names.iter().all(String::is_empty);
            if is_unnamed {
                *names = (1..=count).map(|number| number.to_string()).collect();
            }
            is_unnamed
        };
        let samples = number(&mut self.samples, self.matrix.nrows());
        let genes = number(&mut self.genes, self.matrix.ncols());
        self.notes.extend((samples || genes).then_some(Notice::Unnamed { samples, genes }));
    }

    /// The kind of file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The path that was given, then any other file that was read, such as a 10x folder's.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the reader decided or left out.
    pub fn notes(&self) -> &[Notice] {
        &self.notes
    }

    /// The names of the columns that describe the samples: `obs` in an `.h5ad` file, the sample
    /// annotations of GCT 1.3, and the columns of text in a table whose rows are samples.
    pub fn label_columns(&self) -> Result<Vec<String>, FileError> {
        self.annotations.columns().in_file(&self.files[0])
    }

    /// One of the [`label_columns`](Self::label_columns), as classes.
    pub fn labels(&self, column: &str) -> Result<Labels, FileError> {
        Ok(Labels::from_names(self.column(column)?.values.iter().map(String::as_str)))
    }

    pub(super) fn column(&self, name: &str) -> Result<Column, FileError> {
        let column = self.annotations.column(name).in_file(&self.files[0])?;
        check_shape("labels, one for each sample", self.samples.len(), column.values.len())
            .in_file(&self.files[0])?;
        Ok(column)
    }

    /// The names of the embeddings: the `obsm` keys of an `.h5ad` file, such as `X_umap`.
    pub fn embeddings(&self) -> Result<Vec<String>, FileError> {
        self.annotations.embeddings().in_file(&self.files[0])
    }

    /// One of the [`embeddings`](Self::embeddings), with samples as rows.
    pub fn embedding(&self, name: &str) -> Result<Mat<f64>, FileError> {
        let matrix = self.annotations.embedding(name).in_file(&self.files[0])?;
        check_shape(EMBEDDING_ROWS, self.samples.len(), matrix.nrows())
            .and_then(|()| matrix.as_ref().to_dense())
            .in_file(&self.files[0])
    }
}

pub(super) const EMBEDDING_ROWS: &str = "rows of an embedding, one for each sample";
