//! Several inputs as one data set.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use faer::Mat;
use rayon::prelude::*;

use super::annotations::{Column, Kind};
use super::error::InFile;
use super::inputs::{expand, short_names};
use super::label_file::Content;
use super::{Dataset, Fault, FileError, LabelFile, Labels, Reader};
use crate::Error;
use crate::data::{Data, Genes};
use crate::error::{check_enough, check_shape};

/// The inputs must share this part of the smallest one's genes. Names of different kinds, such as
/// symbols and identifiers, match by accident far less often.
const FEWEST_SHARED: f64 = 0.1;

impl Reader {
    /// Reads and [joins](Study::join) several inputs of any formats. A folder that is not itself
    /// one sample's stands for the inputs in it: its matrix files, its 10x folders, and the filtered
    /// matrices of its Cell Ranger runs.
    pub fn read_all(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Study, FileError> {
        let mut inputs = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let has_genome = self.genome.as_ref().is_some_and(|genome| path.join(genome).is_dir());
            inputs.extend(if has_genome { vec![path.to_owned()] } else { expand(path)? });
        }
        let read: Vec<_> = inputs.par_iter().map(|path| self.read(path)).collect();
        Study::join(read.into_iter().collect::<Result<_, _>>()?)
    }
}

/// The samples of several inputs, one input after another, over the genes that all of them have.
///
/// Each of several inputs is a batch, and keeps its own matrix and its own scale. A reference to a
/// study is what a job takes as its [`Data`].
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name| folder.path().join(name);
/// std::fs::write(path("monday.csv"), "gene,a,b\nCD3E,7,0\nMS4A1,0,4\nLYZ,1,1\n")?;
/// std::fs::write(path("friday.csv"), "gene,a,c\nMs4a1,5,0\nCd3e,0,9\n")?;
///
/// let study = simlearn::io::read_all([path("monday.csv"), path("friday.csv")])?;
/// assert_eq!(study.genes().symbols(), ["CD3E", "MS4A1"]);
/// assert_eq!(study.samples(), ["a", "b", "a", "c"]);
/// assert_eq!(study.sources().last(), Some("friday.csv"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[doc(alias = "concat", alias = "merge")]
pub struct Study {
    inputs: Vec<Dataset>,
    names: Vec<String>,
    samples: Vec<String>,
    genes: Arc<Genes>,
    /// For each input, the column of each shared gene.
    columns: Vec<Vec<Option<usize>>>,
    batches: Option<Labels>,
}

impl Study {
    /// Joins the inputs by gene identifier, or else by symbol, as [`Genes::positions_in`] does.
    /// Inputs whose genes are only numbered are joined by position.
    ///
    /// # Errors
    ///
    /// If there are none, one comes twice, or they share under a tenth of the smallest one's genes.
    pub fn join(inputs: Vec<Dataset>) -> Result<Self, FileError> {
        check_enough("inputs", inputs.len(), 1).in_file(Path::new(""))?;
        let paths: Vec<&Path> = inputs.iter().map(|input| input.files[0].as_path()).collect();
        let mut seen = HashSet::new();
        let place = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
        if let Some(path) = paths.iter().find(|path| !seen.insert(place(path))) {
            return Err(Fault::Unsupported("this input is given twice".into())).in_file(path);
        }
        let names = short_names(&paths);
        let SharedGenes { genes, columns } = SharedGenes::of(&inputs)?;
        let samples = inputs.iter().flat_map(|input| input.samples.iter().cloned()).collect();
        let mut study =
            Self { inputs, names, samples, genes: genes.into(), columns, batches: None };
        study.batches = (study.inputs.len() > 1).then(|| Labels::from_names(study.sources()));
        Ok(study)
    }

    /// Takes these [`labels`](Self::labels) as the batches, in place of the inputs. The samples
    /// that have no label make one more batch.
    ///
    /// # Errors
    ///
    /// Unless there is a label for each sample.
    pub fn with_batches(self, batches: Labels) -> crate::Result<Self> {
        check_shape("batches, one for each sample", self.samples.len(), batches.codes().len())?;
        Ok(Self { batches: Some(batches), ..self })
    }

    /// The inputs, as they were read.
    pub fn inputs(&self) -> &[Dataset] {
        &self.inputs
    }

    /// Each input's path, less the parts that all of them share.
    pub fn input_names(&self) -> &[String] {
        &self.names
    }

    /// Every file that was read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.inputs.iter().flat_map(Dataset::files).cloned().collect()
    }

    /// Each sample's name in its input. Samples of different inputs may have the same one.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// The name of each sample's input.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        let inputs = self.names.iter().zip(&self.inputs);
        inputs.flat_map(|(name, input)| std::iter::repeat_n(name.as_str(), input.samples.len()))
    }

    /// The genes that all inputs have.
    pub fn genes(&self) -> &Genes {
        &self.genes
    }

    /// Each sample's batch, unless there is one input and no batches were given.
    pub fn batches(&self) -> Option<&Labels> {
        self.batches.as_ref()
    }

    /// The [label columns](Dataset::label_columns) that any input has.
    pub fn label_columns(&self) -> Result<Vec<String>, FileError> {
        let (mut columns, mut seen) = (Vec::new(), HashSet::new());
        for input in &self.inputs {
            columns.extend(input.label_columns()?);
        }
        columns.retain(|name| seen.insert(name.clone()));
        Ok(columns)
    }

    /// One of the [`label_columns`](Self::label_columns), as classes. The samples of an input that
    /// lacks it have none.
    pub fn labels(&self, column: &str) -> Result<Labels, FileError> {
        Ok(Labels::from_names(self.column(column)?.values.iter().map(String::as_str)))
    }

    /// The class of each sample in a file of labels. Where that has the columns `sample` and
    /// `input`, as a study's result table does, samples of the same name are told apart by input.
    pub fn labels_in(&self, file: &LabelFile) -> Result<Labels, FileError> {
        let qualified = |sample: &str, input: &str| format!("{sample} in {input}");
        let mut by_input = file.clone();
        if let Content::Table(rows) = &mut by_input.content
            && let Some(input) = rows[0].iter().position(|heading| heading == "input")
            && rows[0][0] == "sample"
            && rows.iter().any(|row| self.names.contains(&row[input]))
        {
            rows[1..].iter_mut().for_each(|row| row[0] = qualified(&row[0], &row[input]));
            let samples = self.samples.iter().zip(self.sources());
            return by_input
                .labels(&Vec::from_iter(samples.map(|(name, input)| qualified(name, input))));
        }
        file.labels(&self.samples)
    }

    pub(super) fn column(&self, name: &str) -> Result<Column, FileError> {
        let has = |columns: &[String]| columns.iter().any(|column| column == name);
        let (is_known, mut values, mut kinds) =
            (has(&self.label_columns()?), Vec::new(), Vec::new());
        for input in &self.inputs {
            if is_known && !has(&input.label_columns()?) {
                values.resize(values.len() + input.samples.len(), String::new());
            } else {
                let column = input.column(name)?;
                values.extend(column.values);
                kinds.push(column.kind);
            }
        }
        let kind = kinds.into_iter().reduce(Kind::join).unwrap_or_default();
        Ok(Column { name: name.to_owned(), values, kind })
    }

    /// The columns about the genes on which all inputs that have them agree, and the paths of the
    /// others.
    pub(super) fn gene_columns(&self) -> Result<(Vec<Column>, Vec<String>), FileError> {
        let (mut agreed, mut disputed) = (Vec::<Column>::new(), HashSet::new());
        for (input, places) in self.inputs.iter().zip(&self.columns) {
            for mut column in input.annotations.gene_columns().in_file(&input.files[0])? {
                let value = |place: &Option<usize>| column.values.get((*place)?).cloned();
                column.values =
                    places.iter().map(|place| value(place).unwrap_or_default()).collect();
                match agreed.iter().find(|first| first.name == column.name) {
                    None => agreed.push(column),
                    Some(first) => {
                        disputed.extend((first.values != column.values).then_some(column.name))
                    }
                }
            }
        }
        let others = agreed.extract_if(.., |column| disputed.contains(&column.name));
        let others = others.map(|column| format!("var/{}", column.name)).collect();
        Ok((agreed, others))
    }

    /// The [embeddings](Dataset::embeddings) that every input has.
    pub fn embeddings(&self) -> Result<Vec<String>, FileError> {
        let mut shared = self.inputs[0].embeddings()?;
        for input in &self.inputs[1..] {
            let own = input.embeddings()?;
            shared.retain(|name| own.contains(name));
        }
        Ok(shared)
    }

    /// One of the [`embeddings`](Self::embeddings), with samples as rows.
    pub fn embedding(&self, name: &str) -> Result<Mat<f64>, FileError> {
        let mut stacked = self.inputs[0].embedding(name)?;
        for input in &self.inputs[1..] {
            let (part, (rows, width)) = (input.embedding(name)?, stacked.shape());
            check_shape("columns of the embedding, as in the first input", width, part.ncols())
                .in_file(&input.files[0])?;
            stacked.resize_with(rows + part.nrows(), width, |i, j| part[(i - rows, j)]);
        }
        Ok(stacked)
    }

    /// Other values of the same samples, such as an embedding, with the study's batches.
    ///
    /// # Errors
    ///
    /// If the study has batches, and there is not a row for each of its samples.
    pub fn batched<'a>(&self, values: impl Into<Data<'a>>) -> crate::Result<Data<'a>> {
        let Some(batches) = &self.batches else { return Ok(values.into()) };
        let numbers = batches.codes().iter().map(|code| code.unwrap_or(batches.classes().len()));
        values.into().with_batches(&numbers.collect::<Vec<_>>())
    }
}

impl<'a> From<&'a Study> for Data<'a> {
    fn from(study: &'a Study) -> Self {
        let inputs = study.inputs.iter().zip(&study.columns);
        Self::stack(inputs.map(|(input, columns)| Self::from(&input.matrix).select_genes(columns)))
            .and_then(|data| study.batched(data.with_genes(Arc::clone(&study.genes))?))
            .expect("the shapes were checked when the inputs were joined")
    }
}

struct SharedGenes {
    genes: Genes,
    columns: Vec<Vec<Option<usize>>>,
}

impl SharedGenes {
    fn of(inputs: &[Dataset]) -> Result<Self, FileError> {
        let names = inputs.iter().map(|input| {
            let Dataset { matrix, samples, genes, .. } = input;
            check_shape("names, one for each sample", matrix.nrows(), samples.len())
                .and(check_shape("names, one for each gene", matrix.ncols(), genes.len()))
                .map(|()| input.gene_names())
                .in_file(&input.files[0])
        });
        let names: Vec<Genes> = names.collect::<Result<_, _>>()?;
        // An input with both kinds of name can meet those that have only one or the other.
        let hub = names.iter().find(|genes| genes.ids().is_some()).unwrap_or(&names[0]);
        let fewest = names.iter().map(|genes| genes.symbols().len()).min().unwrap_or(0);
        let minimum = (FEWEST_SHARED * fewest as f64).ceil() as usize;
        let columns: Vec<_> = names.par_iter().map(|genes| hub.positions_in(genes)).collect();
        let mut shared: Vec<usize> = (0..hub.symbols().len()).collect();
        for ((genes, columns), input) in names.iter().zip(&columns).zip(inputs) {
            let (own, other) = (hub.symbols(), genes.symbols());
            if hub.are_numbered() && genes.are_numbered() {
                check_shape("unnamed genes, as in the first input", own.len(), other.len())
                    .in_file(&input.files[0])?;
            }
            shared.retain(|&gene| columns[gene].is_some());
            if shared.len() < minimum {
                let lacking = columns.iter().position(Option::is_none).unwrap_or(0);
                let extra = (0..other.len()).find(|&at| !columns.contains(&Some(at))).unwrap_or(0);
                let examples = [own[lacking].clone(), other[extra].clone()];
                let error = Error::SharedGenes { found: shared.len(), minimum, examples };
                return Err(error).in_file(&input.files[0]);
            }
        }
        let of_shared = |columns: &Vec<_>| shared.iter().map(|&gene| columns[gene]).collect();
        Ok(Self { genes: hub.select(&shared), columns: columns.iter().map(of_shared).collect() })
    }
}
