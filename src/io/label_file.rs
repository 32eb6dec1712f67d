//! Classes from a file of their own: a table of `sample,class`, or a `.cls`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::error::InFile;
use super::headings::{is_class_heading, is_name_heading};
use super::tables::unguarded;
use super::text::{Block, DELIMITERS, Line, Text, commonest};
use super::{Fault, FileError, Labels};
use crate::data::is_missing;
use crate::notice::Notice;

const NO_BREAK_SPACE: char = '\u{a0}';

/// A file of classes, not yet matched with a matrix's samples.
#[derive(Clone, Debug)]
pub struct LabelFile {
    path: PathBuf,
    content: Content,
    column: Option<String>,
}

#[derive(Clone, Debug)]
enum Content {
    /// Rows of equal length, of which the first may be a header.
    Table(Vec<Vec<String>>),
    /// The class of each sample, in the matrix's order.
    InOrder(Labels),
}

impl LabelFile {
    /// Reads a table with a column of sample names, or a categorical `.cls` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let block = Text::open(path).and_then(Text::into_block).in_file(path)?;
        let content = match cls(&block).in_file(path)? {
            Some(labels) => Content::InOrder(labels),
            None => Content::Table(table(&block).in_file(path)?),
        };
        Ok(Self { path: path.to_owned(), content, column: None })
    }

    /// Takes the classes from the column with this heading, where a table has several.
    #[must_use]
    pub fn column(mut self, heading: impl Into<String>) -> Self {
        self.column = Some(heading.into());
        self
    }

    /// The class of each of `samples`. A table is matched by name, and a `.cls` by position.
    pub fn labels(&self, samples: &[String]) -> Result<Labels, FileError> {
        match &self.content {
            Content::Table(rows) => self.matched(rows, samples),
            Content::InOrder(labels) if labels.codes().len() == samples.len() => Ok(labels.clone()),
            Content::InOrder(labels) => Err(Fault::Unsupported(format!(
                "it has {} labels, but the matrix has {} samples",
                labels.codes().len(),
                samples.len()
            ))),
        }
        .in_file(&self.path)
    }

    /// The fields that may be sample names.
    pub(super) fn possible_samples(&self) -> Vec<String> {
        let Content::Table(rows) = &self.content else { return Vec::new() };
        let columns = (rows[0].len() - 1).min(2);
        rows.iter().flat_map(|row| &row[..columns]).cloned().collect()
    }

    fn matched(&self, rows: &[Vec<String>], samples: &[String]) -> Result<Labels, Fault> {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, sample) in samples.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            places.entry(sample.trim().replace(NO_BREAK_SPACE, " ")).or_default().push(place);
        }
        let matches = |column: usize| {
            let names = rows.iter().map(|row| row[column].as_str());
            names.filter(|&name| places.contains_key(name)).collect::<HashSet<_>>().len()
        };
        let by_heading = |column: usize| is_name_heading(&rows[0][column]);
        // Row numbers may match numbered samples too, so a heading counts for more than matches.
        let columns = (0..rows[0].len()).rev();
        let names =
            columns.max_by_key(|&c| (by_heading(c) && matches(c) > 0, matches(c))).unwrap_or(0);
        if matches(names) == 0 {
            let listed = rows[rows.len() - 1][names].clone();
            return Err(Fault::NoMatch {
                listed,
                sample: samples.first().cloned().unwrap_or_default(),
            });
        }
        let header = Some(&rows[0][..]).filter(|row| !places.contains_key(row[names].as_str()));
        let classes = self.class_column(rows, header, names)?;
        // A first row whose class comes again below is no header, but a sample that the matrix lacks.
        let header = header.filter(|top| rows[1..].iter().all(|row| row[classes] != top[classes]));
        let (mut found, mut strangers) = (vec![None; samples.len()], Vec::new());
        for row in &rows[usize::from(header.is_some())..] {
            let (name, class) = (&row[names], row[classes].as_str());
            match places.get(name.as_str()).map(Vec::as_slice) {
                None => strangers.push(name.clone()),
                Some(&[place]) if is_missing(class) => _ = found[place].get_or_insert(""),
                Some(&[place]) if found[place].is_none_or(|old| old.is_empty() || old == class) => {
                    found[place] = Some(class);
                }
                Some([_]) => return Err(Fault::TwoClasses(name.clone())),
                Some(_) => return Err(Fault::RepeatedSample(name.clone())),
            }
        }
        let mut labels = Labels::from_names(found.iter().map(|class| class.unwrap_or_default()));
        let unlisted = samples.iter().zip(&found).filter(|(_, class)| class.is_none());
        let unlisted: Vec<String> = unlisted.map(|(sample, _)| sample.clone()).collect();
        labels.notes.extend((!strangers.is_empty()).then_some(Notice::UnknownSamples(strangers)));
        labels.notes.extend((!unlisted.is_empty()).then_some(Notice::UnlistedSamples(unlisted)));
        Ok(labels)
    }

    /// The column asked for, or the only one beside the names, or the only one headed like a class.
    fn class_column(
        &self,
        rows: &[Vec<String>],
        header: Option<&[String]>,
        names: usize,
    ) -> Result<usize, Fault> {
        let heading = |column: usize| header.map_or("", |header| &header[column]);
        let mut others: Vec<usize> = (0..rows[0].len()).collect();
        others.retain(|&column| {
            let is_row_number = column < names && header.is_some() && heading(column).is_empty();
            column != names && !is_row_number && rows.iter().any(|row| !row[column].is_empty())
        });
        let headings = || others.iter().map(|&column| heading(column).to_owned()).collect();
        if let Some(wanted) = &self.column {
            let found = others.iter().copied().find(|&column| heading(column) == wanted);
            return found.ok_or_else(|| Fault::not_found("column", wanted, headings()));
        }
        let mut likely =
            others.iter().filter(|&&c| others.len() == 1 || is_class_heading(heading(c)));
        match (likely.next(), likely.next()) {
            (Some(&column), None) => Ok(column),
            _ if header.is_some() && others.len() > 1 => Err(Fault::SeveralColumns(headings())),
            _ => Err(not_a_table()),
        }
    }
}

fn not_a_table() -> Fault {
    Fault::Unsupported("expected two columns, sample and class, or a header that names them".into())
}

/// The rows from the header on, padded to one length.
fn table(block: &Block) -> Result<Vec<Vec<String>>, Fault> {
    let records = || block.records().filter(|record| !record.starts_with("# "));
    let widths = |delimiter| records().take(100).map(move |r| Line::new(r, delimiter).cells.len());
    let splits = |delimiter: u8| 2 * widths(delimiter).filter(|&width| width > 1).count();
    let best = DELIMITERS[..4].iter().rev().copied().max_by_key(|&delimiter| splits(delimiter));
    // Classes often hold spaces, so the space is the delimiter only where no other will do.
    let delimiter = best.filter(|&best| splits(best) * 2 > splits(b' ')).unwrap_or(b' ');
    let width = commonest(widths(delimiter).filter(|&width| width > 1)).ok_or_else(not_a_table)?;
    let mut lines: Vec<Line<'_>> = records().map(|record| Line::new(record, delimiter)).collect();
    lines.retain(|line| line.width() > 0);
    let is_header = |line: &Line<'_>| {
        let first = line.cells.iter().find(|cell| !cell.is_empty());
        first.is_some_and(|cell| is_class_heading(cell) || is_name_heading(cell))
            && line.cells.len() + 1 >= width
    };
    let is_full = |line: &Line<'_>| line.filled() > 1 && line.width() <= width;
    let is_title =
        |line: &&Line<'_>| !is_full(line) && !is_header(line) && line.record.contains(' ');
    let top = lines.iter().take(20).position(|line| is_header(line) && is_full(line));
    let top = top.unwrap_or_else(|| lines.iter().take_while(is_title).count());
    let mut rows = Vec::new();
    for line in &lines[top..] {
        if line.width() > width {
            let problem = format_args!("expected {width} fields, found {}", line.width());
            return Err(block.fault(line.record, problem));
        }
        // R leaves out the heading above the row names.
        let is_short =
            rows.is_empty() && line.cells.len() + 1 == width && !is_name_heading(line.cell(0));
        let cells = std::iter::repeat_n("", is_short.into()).chain((0..).map(|c| line.cell(c)));
        rows.push(
            cells.take(width).map(|cell| unguarded(cell).replace(NO_BREAK_SPACE, " ")).collect(),
        );
    }
    if rows.is_empty() { Err(not_a_table()) } else { Ok(rows) }
}

/// GenePattern's class file: `SAMPLES CLASSES 1`, then `# NAME…`, then a label for each sample.
fn cls(block: &Block) -> Result<Option<Labels>, Fault> {
    fn words(record: &str) -> impl Iterator<Item = &str> {
        record.split([' ', '\t', '"']).filter(|word| !word.is_empty())
    }
    let mut records = block.records().filter(|record| words(record).next().is_some());
    let first = records.next().unwrap_or_default();
    if first.trim() == "#numeric" {
        return Err(block.fault(first, "this .cls file holds measurements, not classes"));
    }
    let sizes: Option<Vec<usize>> = words(first).map(|word| word.parse().ok()).collect();
    let names = records.next().and_then(|record| record.trim_start().strip_prefix('#'));
    let (Some(&[samples, classes, 1]), Some(names)) = (sizes.as_deref(), names) else {
        return Ok(None);
    };
    let (names, labels): (Vec<_>, Vec<_>) =
        (words(names).collect(), records.flat_map(words).collect());
    let mut seen = HashSet::new();
    let used: Vec<&str> = labels.iter().copied().filter(|&label| seen.insert(label)).collect();
    if labels.len() != samples || names.len() != classes || used.len() > classes {
        let problem = format_args!(
            "it promises {samples} labels of {classes} classes, but names {} classes and has {} \
             labels of {} kinds",
            names.len(),
            labels.len(),
            used.len()
        );
        return Err(block.fault(first, problem));
    }
    // Labels are the names, or number them from 0, or else stand for them in order of appearance.
    let numbered = |label: &str| names.get(label.parse::<usize>().ok()?).copied();
    let declared: HashSet<&str> = names.iter().copied().collect();
    let meant: Vec<&str> = if used.iter().all(|label| declared.contains(label)) {
        used.clone()
    } else {
        used.iter().map(|label| numbered(label)).collect::<Option<_>>().unwrap_or(names.clone())
    };
    let is_disputed = meant != used && !names.starts_with(&meant);
    let meaning: HashMap<&str, &str> = used.into_iter().zip(meant).collect();
    let mut labels = Labels::from_names(labels.iter().map(|label| meaning[label]));
    labels.notes.extend(is_disputed.then(|| Notice::NumberedClasses(names[0].to_owned())));
    Ok(Some(labels))
}
