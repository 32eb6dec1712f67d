//! Results as CSV, in which every name stays text for a spreadsheet.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, ErrorKind, Write};

use super::annotations::{Column, Kind};
use crate::classify::Classification;
use crate::markers::Markers;
use crate::model::Predictions;

/// The characters with which a spreadsheet's formula may start.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A column's field in a given row.
type Fields<'a> = Box<dyn Fn(usize) -> io::Result<Cow<'a, str>> + 'a>;

/// A table with a row for each sample, to which columns are added in turn.
///
/// ```
/// let (samples, mut out) = (["a".to_owned(), "b".to_owned()], Vec::new());
/// let table = simlearn::io::SampleTable::new(&samples).clusters("cluster", &[Some(1), None]);
/// table.text("input", ["day 1", "day 2"]).write(&mut out)?;
/// assert_eq!(out, b"sample,cluster,input\na,1,day 1\nb,,day 2\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use]
pub struct SampleTable<'a> {
    headings: Vec<&'a str>,
    kinds: Vec<Kind>,
    lengths: Vec<usize>,
    columns: Vec<Fields<'a>>,
}

impl<'a> SampleTable<'a> {
    /// Starts with the column `sample`.
    pub fn new(samples: &'a [String]) -> Self {
        let empty = Self {
            headings: Vec::new(),
            kinds: Vec::new(),
            lengths: Vec::new(),
            columns: Vec::new(),
        };
        empty.text("sample", samples.iter().map(String::as_str))
    }

    /// Adds a column of names.
    pub fn text(self, heading: &'a str, values: impl IntoIterator<Item = &'a str>) -> Self {
        let values: Vec<&str> = values.into_iter().collect();
        self.column(heading, Kind::Category, values.len(), move |row| Ok(guarded(values[row])))
    }

    /// Adds a column of cluster numbers, which is empty for an unassigned sample.
    pub fn clusters(self, heading: &'a str, clusters: &'a [Option<usize>]) -> Self {
        self.column(heading, Kind::Category, clusters.len(), |row| {
            Ok(clusters[row].map(|cluster| cluster.to_string()).unwrap_or_default().into())
        })
    }

    /// Adds a column of numbers with four decimals, which is empty where there is none.
    pub fn numbers(self, heading: &'a str, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let values: Vec<Option<f64>> = values.into_iter().collect();
        self.column(heading, Kind::Real, values.len(), move |row| {
            Ok(values[row].map(|value| format!("{value:.4}")).unwrap_or_default().into())
        })
    }

    /// Adds the columns `class` and `confidence`, where each of `classes` is a position in
    /// `class_names`. Both are empty for an unassigned sample.
    pub fn classes(
        self,
        class_names: &'a [String],
        classes: &'a [Option<usize>],
        confidences: &[f64],
    ) -> Self {
        let class = |row: usize| classes[row].map_or(Ok("".into()), |at| name(class_names, at));
        let shown = |(row, &confidence): (usize, &f64)| classes.get(row)?.map(|_| confidence);
        let confidences = confidences.iter().enumerate().map(shown);
        self.column("class", Kind::Category, classes.len(), class)
            .numbers("confidence", confidences)
    }

    /// Adds a column for each class's probability, and `novelty` for that of none of them. All are
    /// empty for a sample that could not be scored.
    pub fn probabilities(self, found: &'a Predictions) -> Self {
        let (classes, novelty) = (found.probabilities(), found.novelty());
        let scored = Vec::from_iter(
            classes.row_iter().zip(novelty).map(|(row, none)| row.sum() + none > 0.0),
        );
        let shown = |(&chance, scored): (&f64, &bool)| scored.then_some(chance);
        let columns = found.class_names().iter().zip(classes.col_iter());
        columns
            .fold(self, |table, (name, column)| {
                table.numbers(name, column.iter().zip(&scored).map(shown))
            })
            .numbers("novelty", novelty.iter().zip(&scored).map(shown))
    }

    /// Writes the table as CSV.
    ///
    /// # Errors
    ///
    /// If a column has not one value for each sample, a class has no name, or the writer fails.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        check_lengths(self.lengths[0], &self.lengths)?;
        let fields = |row| self.columns.iter().map(|field| field(row)).collect();
        write::<Vec<_>>(out, &self.headings, (0..self.lengths[0]).map(fields))
    }

    /// The columns after `sample`, with the names as they are.
    pub(super) fn to_columns(&self) -> io::Result<Vec<Column>> {
        let column = |at: usize| {
            let field = |row| Ok(unguarded(&self.columns[at](row)?).to_owned());
            let values = (0..self.lengths[at]).map(field).collect::<io::Result<_>>()?;
            Ok(Column { name: self.headings[at].to_owned(), values, kind: self.kinds[at] })
        };
        (1..self.columns.len()).map(column).collect()
    }

    fn column(
        mut self,
        heading: &'a str,
        kind: Kind,
        len: usize,
        fields: impl Fn(usize) -> io::Result<Cow<'a, str>> + 'a,
    ) -> Self {
        self.headings.push(heading);
        self.kinds.push(kind);
        self.lengths.push(len);
        self.columns.push(Box::new(fields));
        self
    }
}

impl fmt::Debug for SampleTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampleTable").field("headings", &self.headings).finish_non_exhaustive()
    }
}

/// Writes `sample,cluster`. The field of an unassigned sample is empty.
pub fn write_clusters(
    out: impl Write,
    samples: &[String],
    clusters: &[Option<usize>],
) -> io::Result<()> {
    SampleTable::new(samples).clusters("cluster", clusters).write(out)
}

/// Writes `sample,class,confidence`, where each of `classes` is a position in `class_names`. Both
/// fields of an unassigned sample are empty.
pub fn write_classes(
    out: impl Write,
    samples: &[String],
    class_names: &[String],
    classes: &[Option<usize>],
    confidences: &[f64],
) -> io::Result<()> {
    SampleTable::new(samples).classes(class_names, classes, confidences).write(out)
}

/// Writes `class,rank,gene,importance` for each class's [key genes](Classification::key_genes).
pub fn write_key_genes(
    out: impl Write,
    found: &Classification,
    genes: &[String],
) -> io::Result<()> {
    let classes = found.classes().iter().zip(found.model().class_names());
    let rows = classes.flat_map(|(&class, class_name)| {
        (1_usize..).zip(found.key_genes(class)).map(move |(rank, key)| {
            let importance = format!("{:.6}", key.importance).into();
            Ok([guarded(class_name), rank.to_string().into(), name(genes, key.gene)?, importance])
        })
    });
    write(out, &["class", "rank", "gene", "importance"], rows)
}

/// Writes each group's markers, best first, with a column for each field of
/// [`Marker`](crate::markers::Marker).
pub fn write_markers(
    out: impl Write,
    markers: &Markers,
    group_names: &[String],
    genes: &[String],
) -> io::Result<()> {
    let header = [
        "group",
        "rank",
        "gene",
        "auc",
        "effect_size",
        "log_fold_change",
        "mean",
        "share",
        "share_elsewhere",
        "specificity",
    ];
    let number = |value: f64| Cow::from(format!("{value:.4}"));
    let rows = (0..markers.group_count()).flat_map(|group| {
        (1_usize..).zip(markers.of(group)).map(move |(rank, marker)| {
            Ok([
                name(group_names, group)?,
                rank.to_string().into(),
                name(genes, marker.gene)?,
                number(marker.auc),
                number(marker.effect_size),
                number(marker.log_fold_change),
                number(marker.mean),
                number(marker.share),
                number(marker.share_elsewhere),
                number(marker.specificity),
            ])
        })
    });
    write(out, &header, rows)
}

fn write<'a, Row: AsRef<[Cow<'a, str>]>>(
    out: impl Write,
    header: &[&str],
    rows: impl Iterator<Item = io::Result<Row>>,
) -> io::Result<()> {
    // The kind of an error, such as a closed pipe, must reach the caller.
    let unwrap = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(header.iter().map(|heading| guarded(heading).into_owned()))
        .map_err(unwrap)?;
    for row in rows {
        writer.write_record(row?.as_ref().iter().map(|field| field.as_bytes())).map_err(unwrap)?;
    }
    writer.flush()
}

fn check_lengths(samples: usize, others: &[usize]) -> io::Result<()> {
    let check = |&other| crate::error::check_shape("results, one for each sample", samples, other);
    others
        .iter()
        .try_for_each(check)
        .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))
}

fn name(names: &[String], place: usize) -> io::Result<Cow<'_, str>> {
    let missing = || io::Error::new(ErrorKind::InvalidInput, format!("number {place} has no name"));
    names.get(place).map(|name| guarded(name)).ok_or_else(missing)
}

/// An apostrophe in front keeps a spreadsheet from running a name. A number such as -1 needs none.
fn guarded(name: &str) -> Cow<'_, str> {
    let is_formula = name.trim_start_matches(' ').starts_with(FORMULA_STARTS)
        && !name.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{name}").into() } else { name.into() }
}

/// Undoes [`guarded`], so that a table written here can serve as a file of labels.
pub(super) fn unguarded(field: &str) -> &str {
    field.strip_prefix('\'').filter(|name| name.starts_with(FORMULA_STARTS)).unwrap_or(field)
}
