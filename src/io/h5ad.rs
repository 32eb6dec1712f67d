//! A study with its results, as an `.h5ad` file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use faer::MatRef;

use super::annotations::Column;
use super::hdf5::{Draft, Precision};
use super::names::count_distinct;
use super::{Dataset, Fault, FileError, Format, Output, SampleTable, Study};
use crate::Notice;
use crate::data::Data;
use crate::error::check_shape;
use crate::matrix::Matrix;

/// A study and its results, to be written as AnnData.
///
/// One `.h5ad` input of anndata 0.8 or later is copied whole, and gains the results. Of any other
/// study the file holds the matrix as it was read, the names, the columns that describe samples and
/// genes, and the embeddings. An input's column or embedding that has a result's name gains `_input`.
///
/// ```
/// use simlearn::io::{self, H5ad, Output, SampleTable};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = |name| folder.path().join(name);
/// std::fs::write(path("counts.csv"), "gene,a,b,c\nCD3E,7,0,9\nMS4A1,0,4,0\n")?;
/// let study = io::read_all([path("counts.csv")])?;
/// let table = SampleTable::new(study.samples()).clusters("cluster", &[Some(0), Some(1), Some(0)]);
/// H5ad::new(&study).write(&table, &Output::new(path("out.h5ad"))?)?;
/// assert_eq!(io::read(path("out.h5ad"))?.labels("cluster")?.classes(), ["0", "1"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
#[doc(alias = "write_h5ad", alias = "AnnData")]
pub struct H5ad<'a> {
    study: &'a Study,
    embeddings: Vec<(&'a str, MatRef<'a, f64>)>,
}

impl<'a> H5ad<'a> {
    /// Starts with what the inputs hold.
    pub fn new(study: &'a Study) -> Self {
        Self { study, embeddings: Vec::new() }
    }

    /// Adds to `obsm` a matrix with a row for each sample, such as `X_umap`.
    pub fn embedding(mut self, name: &'a str, values: MatRef<'a, f64>) -> Self {
        self.embeddings.push((name, values));
        self
    }

    /// Writes the file with the columns of `table` in `obs`, and tells what it renamed or could not
    /// carry over from the inputs.
    ///
    /// # Errors
    ///
    /// If a result has not a row for each sample, an input cannot be read again, or the output is
    /// no ordinary file or cannot be written.
    pub fn write(
        &self,
        table: &SampleTable<'_>,
        output: &Output,
    ) -> Result<Vec<Notice>, FileError> {
        let mut notices = Vec::new();
        output.replace(|path| self.draft(path, table.to_columns()?, &mut notices))?;
        Ok(notices)
    }

    fn draft(
        &self,
        path: &Path,
        results: Vec<Column>,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Fault> {
        let study = self.study;
        let lengths = results.iter().map(|column| column.values.len());
        for len in lengths.chain(self.embeddings.iter().map(|embedding| embedding.1.nrows())) {
            check_shape("results, one for each sample", study.samples().len(), len)?;
        }
        // These are the input's, and the `clashing` ones among them have a result's name.
        let (mut columns, mut embeddings) = (study.label_columns()?, study.embeddings()?);
        let is_column = |name: &String| results.iter().any(|column| column.name == *name);
        let is_embedding = |name: &String| self.embeddings.iter().any(|own| own.0 == name);
        let clashing = (columns
            .iter()
            .filter(|name| is_column(name))
            .map(|name| format!("obs/{name}")))
        .chain(
            embeddings.iter().filter(|name| is_embedding(name)).map(|name| format!("obsm/{name}")),
        );
        let clashing = Vec::from_iter(clashing);
        let names: HashSet<String> = columns.iter().chain(&embeddings).cloned().collect();
        let renamed = |name: &String| {
            let mut longer = (1..).map(|times| format!("{name}{}", "_input".repeat(times)));
            longer.find(|name| !names.contains(name)).unwrap_or_default()
        };

        let (mut copied, mut obs) = (Vec::new(), Vec::new());
        let draft = if let [Dataset { format: Format::H5ad, files, .. }] = study.inputs()
            && let Ok(draft) = Draft::copy(&files[0], path, &clashing)
        {
            copied = columns.extract_if(.., |name| !is_column(name)).collect();
            embeddings.retain(is_embedding);
            draft
        } else {
            self.afresh(path, &mut obs, notices)?
        };
        for name in &columns {
            let name_now = if is_column(name) { renamed(name) } else { name.clone() };
            obs.push(Column { name: name_now, ..study.column(name)? });
        }
        obs.extend(results);
        draft.columns("obs", &copied, &storable(obs))?;
        for name in &embeddings {
            let name_now = if is_embedding(name) { renamed(name) } else { name.clone() };
            draft.embedding(&name_now, &Data::from(&study.embedding(name)?), Precision::Double)?;
        }
        for &(name, values) in &self.embeddings {
            draft.embedding(name, &values.into(), Precision::Single)?;
        }
        notices.extend((!clashing.is_empty()).then_some(Notice::Renamed(clashing)));
        Ok(draft.finish()?)
    }

    /// A draft with the matrix, the names and `var`.
    fn afresh(
        &self,
        path: &Path,
        obs: &mut Vec<Column>,
        notices: &mut Vec<Notice>,
    ) -> Result<Draft, Fault> {
        let (study, draft) = (self.study, Draft::create(path)?);
        let all =
            |test: fn(&Matrix) -> bool| study.inputs().iter().all(|input| test(&input.matrix));
        let is_single = all(|matrix| matches!(matrix, Matrix::Dense32(_) | Matrix::Sparse32(_)));
        let precision = if is_single { Precision::Single } else { Precision::Double };
        if all(|matrix| matches!(matrix, Matrix::Dense(_) | Matrix::Dense32(_))) {
            draft.dense("X", &study.into(), precision)?;
        } else {
            draft.sparse("X", &study.into(), precision)?;
        }

        // anndata wants names that differ. Those that had to change are kept in a column.
        let (mut samples, genes) = (study.samples().to_vec(), study.genes());
        if count_distinct(&samples) < samples.len() {
            obs.push(Column::new("original_name", samples.clone()));
            let sources = study.sources().filter(|_| study.inputs().len() > 1);
            samples.iter_mut().zip(sources).for_each(|(name, input)| *name += &format!("-{input}"));
        }
        draft.table("obs", &unique(samples))?;
        let index = unique(genes.symbols().to_vec());
        draft.table("var", &index)?;
        let (mut var, mut lost) = study.gene_columns()?;
        let symbols = Some(genes.symbols()).filter(|symbols| *symbols != index);
        for (name, values) in [("gene_ids", genes.ids()), ("gene_symbols", symbols)] {
            let is_new = var.iter().all(|column| column.name != name);
            var.extend(values.filter(|_| is_new).map(|values| Column::new(name, values.to_vec())));
        }
        draft.columns("var", &[], &storable(var))?;

        let shared = Vec::from_iter(study.embeddings()?.iter().map(|name| format!("obsm/{name}")));
        for input in study.inputs() {
            lost.extend(input.annotations.others()?);
            let has_more = input.genes.len() > index.len();
            lost.extend(has_more.then(|| "the genes that some inputs lack".to_owned()));
        }
        let mut seen: HashSet<String> = HashSet::from_iter(shared);
        lost.retain(|part| seen.insert(part.clone()));
        notices.extend((!lost.is_empty()).then_some(Notice::NotCarried(lost)));
        Ok(draft)
    }
}

/// Gives each column a name of its own that HDF5 can hold.
fn storable(mut columns: Vec<Column>) -> Vec<Column> {
    let name = |column: &Column| match column.name.as_str() {
        "" | "." | "_index" => "unnamed".to_owned(),
        name => name.replace('/', "|"),
    };
    let names = unique(columns.iter().map(name).collect());
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
    columns
}

/// Adds `-1`, `-2` and so on to each repeat of a name, as anndata does.
fn unique(mut names: Vec<String>) -> Vec<String> {
    let (mut taken, mut repeats): (HashSet<String>, _) =
        (names.iter().cloned().collect(), HashMap::new());
    for name in &mut names {
        if let Some(count) = repeats.get_mut(name) {
            let mut numbered = std::iter::repeat_with(|| {
                *count += 1;
                format!("{name}-{count}")
            });
            *name = numbered.find(|numbered| taken.insert(numbered.clone())).unwrap_or_default();
        } else {
            repeats.insert(name.clone(), 0_usize);
        }
    }
    names
}
