//! The options that say how a matrix and its labels are read.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use simlearn::Notice;
use simlearn::io::{
    Dataset, Decimal, Fault, FileError, LabelFile, Labels, Reader, SampleTable, SamplesIn, Study,
};

use crate::console::{Console, preview};
use crate::failure::Failure;
use crate::options::With;
use crate::sink::Sinks;

#[derive(Args, Clone)]
pub(crate) struct Input {
    /// The matrices, or a folder of them: .h5ad, a 10x folder or .h5, .mtx, CSV, TSV or GCT; text
    /// may be gzipped, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    paths: Vec<PathBuf>,
    /// Each sample's batch: a column of the input, or a table of sample,batch [default: its input]
    #[arg(long, value_name = "COLUMN|FILE")]
    batch: Option<String>,
    /// Where a table has its samples [default: columns, unless names or headings show otherwise]
    #[arg(long, value_name = "SIDE", help_heading = HEADING)]
    samples_in: Option<Side>,
    /// The matrix of an .h5ad file to take: raw, or the name of a layer [default: X]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub(crate) layer: Option<String>,
    /// The genome to take from 10x data that have several
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    genome: Option<String>,
    /// The features to take from 10x data [default: "Gene Expression"]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    feature_type: Option<String>,
    /// A table's decimal mark, where its numbers could be read either way
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    decimal: Option<Mark>,
    /// The column of classes, in a file of labels that has several
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    label_column: Option<String>,
}

const HEADING: &str = "Reading the input";

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    Rows,
    Columns,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

/// The inputs, with the labels that were asked for.
pub(crate) struct Loaded {
    pub(crate) study: Study,
    pub(crate) labels: Option<Labels>,
}

impl Input {
    /// Reads the inputs, and the labels and the batches in a file or else in a column of that name.
    pub(crate) fn load(
        &self,
        labels: Option<&str>,
        sinks: &Sinks,
        console: &Console,
    ) -> Result<Loaded, Failure> {
        let batch = self.batch.as_deref();
        let [label_path, batch_path] = [labels, batch]
            .map(|name| name.map(Path::new).filter(|path| path.exists() && !path.is_dir()));
        if self.label_column.is_some() && labels.is_some() && label_path.is_none() {
            return Err(Failure::Unused(
                "--label-column is for a file of labels, and there is none of that name",
            ));
        }
        let paths = self.paths.iter().map(PathBuf::as_path);
        sinks.keep_off(&Vec::from_iter(paths.chain(label_path).chain(batch_path)))?;
        console.doing("reading");
        let file = label_path.map(LabelFile::read).transpose()?;
        let file = file.map(|file| file.with(self.label_column.as_ref(), LabelFile::column));
        let batch_file = batch_path.map(LabelFile::read).transpose()?;
        let reader =
            self.reader().with(file.as_ref().or(batch_file.as_ref()), Reader::samples_like);
        let mut study = reader.read_all(&self.paths)?;
        sinks.keep_off(&study.files())?;
        let labels = match file {
            Some(file) => Some(study.labels_in(&file)?),
            None => labels.map(|column| study.labels(column)).transpose()?,
        };
        let batches = match batch_file {
            Some(file) => Some(batches_in(file, &study)?),
            None => batch.map(|column| batches_by(column, &study)).transpose()?,
        };
        if let Some(batches) = batches {
            study = study.with_batches(batches)?;
        }
        Ok(Loaded { study, labels })
    }

    /// Reads a reference with its labels, and then the inputs, all with the same options. A column
    /// of batches need only be in one of the two.
    pub(crate) fn load_with_reference(
        &self,
        path: &Path,
        labels: Option<&str>,
        sinks: &Sinks,
        console: &Console,
    ) -> Result<[Loaded; 2], Failure> {
        let unbatched = Self { batch: None, ..self.clone() };
        let of_reference = Self { paths: vec![path.to_owned()], ..unbatched.clone() };
        let reference = of_reference.load(labels, sinks, console)?;
        match &self.batch {
            Some(column) if reference.study.label_columns()?.contains(column) => {
                let query = unbatched.load(None, sinks, console)?;
                Ok([reference.batched_if_it_has(column)?, query.batched_if_it_has(column)?])
            }
            _ => Ok([reference, self.load(None, sinks, console)?]),
        }
    }

    fn reader(&self) -> Reader {
        let side = self.samples_in.map(|side| match side {
            Side::Rows => SamplesIn::Rows,
            Side::Columns => SamplesIn::Columns,
        });
        let mark = self.decimal.map(|mark| match mark {
            Mark::Point => Decimal::Point,
            Mark::Comma => Decimal::Comma,
        });
        Reader::default()
            .with(side, Reader::samples_in)
            .with(mark, Reader::decimal)
            .with(self.layer.as_ref(), Reader::layer)
            .with(self.genome.as_ref(), Reader::genome)
            .with(self.feature_type.as_ref(), Reader::feature_type)
    }
}

/// The batches in a table: its column `batch`, or else the one that would serve as labels.
fn batches_in(file: LabelFile, study: &Study) -> Result<Labels, FileError> {
    study.labels_in(&file.clone().column("batch")).or_else(|error| match error.fault() {
        Fault::NotFound { .. } => study.labels_in(&file),
        _ => Err(error),
    })
}

/// The batches in a column, which every input must have.
fn batches_by(column: &str, study: &Study) -> Result<Labels, FileError> {
    if let inputs @ [_, _, ..] = study.inputs() {
        inputs.iter().try_for_each(|input| input.labels(column).map(drop))?;
    }
    study.labels(column)
}

impl Loaded {
    fn batched_if_it_has(mut self, column: &String) -> Result<Self, Failure> {
        if self.study.label_columns()?.contains(column) {
            let batches = batches_by(column, &self.study)?;
            self.study = self.study.with_batches(batches)?;
        }
        Ok(self)
    }

    pub(crate) fn announce(&self, console: &Console) {
        self.summary().into_iter().for_each(|(topic, text)| console.say(topic, text));
        console.notes(self.notices());
    }

    /// What the readers of the inputs and of the labels decided or left out, each once.
    pub(crate) fn notices(&self) -> Vec<&Notice> {
        let of_labels = self.labels.iter().chain(self.study.batches()).flat_map(Labels::notes);
        let mut notices: Vec<&Notice> = Vec::new();
        for notice in self.study.inputs().iter().flat_map(Dataset::notes).chain(of_labels) {
            if !notices.iter().any(|seen| seen.to_string() == notice.to_string()) {
                notices.push(notice);
            }
        }
        notices
    }

    /// What was read, as topics with their text.
    pub(crate) fn summary(&self) -> Vec<(&'static str, String)> {
        let Self { study, labels } = self;
        let names = |names: &[String]| format!("{} ({})", names.len(), preview(names, 3));
        let is_joined = study.inputs().len() > 1;
        let input = |input: &Dataset| {
            let (samples, genes) = (input.samples.len(), input.genes.len());
            let shape = is_joined.then(|| format!(", {samples} samples × {genes} genes"));
            let (path, shape) = (input.files()[0].display(), shape.unwrap_or_default());
            ("input", format!("{path} ({}{shape})", input.format()))
        };
        let mut lines = Vec::from_iter(study.inputs().iter().map(input));
        let genes = study.genes().symbols();
        let shared = if is_joined { " shared" } else { "" };
        lines.push(("samples", names(study.samples())));
        lines.push(("genes", format!("{}{shared} ({})", genes.len(), preview(genes, 3))));
        if let Some(batches) = study.batches() {
            let without = batches.codes().iter().filter(|code| code.is_none()).count();
            let rest = (without > 0).then(|| format!(", and one of {without} samples with none"));
            lines.push(("batches", names(batches.classes()) + &rest.unwrap_or_default()));
        }
        if let Some(labels) = labels {
            let known = labels.codes().iter().flatten().count();
            lines.push(("labels", format!("{known} known; classes: {}", names(labels.classes()))));
        }
        lines
    }

    /// Adds a last column `input` to a table of the samples, if there are several.
    pub(crate) fn with_inputs<'a>(&'a self, table: SampleTable<'a>) -> SampleTable<'a> {
        let sources = (self.study.inputs().len() > 1).then(|| self.study.sources());
        table.with(sources, |table, sources| table.text("input", sources))
    }
}
