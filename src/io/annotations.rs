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
}

impl Column {
    pub(super) fn new(name: impl Into<String>, values: Vec<String>) -> Self {
        Self { name: name.into(), values }
    }
}
