//! The options that say how a matrix and its labels are read.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use simlearn::Notice;
use simlearn::io::{Dataset, Decimal, LabelFile, Labels, Reader, SamplesIn};

use crate::console::{Console, preview};
use crate::failure::Failure;
use crate::options::With;
use crate::sink::Sinks;

#[derive(Args, Clone)]
pub(crate) struct Input {
    /// The matrix: .h5ad, a 10x folder or .h5, .mtx, CSV, TSV or GCT; text may be gzipped
    #[arg(value_name = "INPUT")]
    path: PathBuf,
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

/// A matrix, with the labels that were asked for.
pub(crate) struct Loaded {
    pub(crate) data: Dataset,
    pub(crate) labels: Option<Labels>,
}

impl Input {
    /// Reads the matrix, and the labels in a file or else in a column of that name.
    pub(crate) fn load(
        &self,
        labels: Option<&str>,
        sinks: &Sinks,
        console: &Console,
    ) -> Result<Loaded, Failure> {
        let label_path = labels.map(Path::new).filter(|path| path.exists() && !path.is_dir());
        sinks.keep_off(&Vec::from_iter(label_path.into_iter().chain([self.path.as_path()])))?;
        console.doing("reading");
        let file = label_path.map(LabelFile::read).transpose()?;
        let file = file.map(|file| file.with(self.label_column.as_ref(), LabelFile::column));
        let data = self.reader().with(file.as_ref(), Reader::samples_like).read(&self.path)?;
        sinks.keep_off(data.files())?;
        let labels = match file {
            Some(file) => Some(file.labels(&data.samples)?),
            None => labels.map(|column| data.labels(column)).transpose()?,
        };
        Ok(Loaded { data, labels })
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

impl Loaded {
    pub(crate) fn announce(&self, console: &Console) {
        self.summary().into_iter().for_each(|(topic, text)| console.say(topic, text));
        console.notes(self.notices());
    }

    /// What the readers of the matrix and of the labels decided or left out.
    pub(crate) fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.data.notes().iter().chain(self.labels.iter().flat_map(Labels::notes))
    }

    /// What was read, as topics with their text.
    pub(crate) fn summary(&self) -> Vec<(&'static str, String)> {
        let Self { data, labels } = self;
        let names = |names: &[String]| format!("{} ({})", names.len(), preview(names, 3));
        let mut lines = vec![
            ("input", format!("{} ({})", data.files()[0].display(), data.format())),
            ("samples", names(&data.samples)),
            ("genes", names(&data.genes)),
        ];
        if let Some(labels) = labels {
            let known = labels.codes().iter().flatten().count();
            lines.push(("labels", format!("{known} known; classes: {}", names(labels.classes()))));
        }
        lines
    }
}
