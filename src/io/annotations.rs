//! What a file says about its samples, in a form that is the same for every format.

use std::fmt::Debug;

use super::Fault;
use crate::matrix::Matrix;

/// The columns and embeddings of a data set. A format may leave them in its file until asked.
pub(super) trait Annotations: Debug + Send + Sync {
    /// The names of the columns that describe the samples.
    fn columns(&self) -> Result<Vec<String>, Fault>;

    /// One of the [`columns`](Self::columns).
    fn column(&self, name: &str) -> Result<Column, Fault>;

    fn embeddings(&self) -> Result<Vec<String>, Fault> {
        Ok(Vec::new())
    }

    /// The columns that describe the genes.
    fn gene_columns(&self) -> Result<Vec<Column>, Fault> {
        Ok(Vec::new())
    }

    /// The parts of the file other than the matrix that was read and the columns.
    fn others(&self) -> Result<Vec<String>, Fault> {
        Ok(Vec::new())
    }

    /// One of the [`embeddings`](Self::embeddings), with samples as rows.
    fn embedding(&self, name: &str) -> Result<Matrix, Fault> {
        Err(Fault::not_found("embedding", name, Vec::new()))
    }
}

impl Annotations for Vec<Column> {
    fn columns(&self) -> Result<Vec<String>, Fault> {
        Ok(self.iter().map(|column| column.name.clone()).collect())
    }

    fn column(&self, name: &str) -> Result<Column, Fault> {
        let found = self.iter().find(|column| column.name == name).cloned();
        found.ok_or(Fault::not_found("label column", name, self.columns()?))
    }
}

/// A column as text, in which a missing value is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) values: Vec<String>,
    pub(super) kind: Kind,
}

/// The type that a column has in its file. Flags are `True` or `False`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Text,
    Category,
    Flag,
    Integer,
    Real,
}

impl Kind {
    /// The kind that holds the values of both.
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer | Self::Real, Self::Integer | Self::Real) => Self::Real,
            _ => Self::Text,
        }
    }
}

impl Column {
    pub(super) fn new(name: impl Into<String>, values: Vec<String>) -> Self {
        Self { name: name.into(), values, kind: Kind::Text }
    }
}
