//! Classes from a file of their own: a table of `sample,class`, or a `.cls`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::error::InFile;
use super::headings::{is_class_heading, is_name_heading};
use super::names::{count_distinct, dotted};
use super::tables::unguarded;
use super::text::{Block, Line, Text, commonest, delimiter, is_comment};
use super::{Fault, FileError, Labels};
use crate::data::is_missing;
use crate::notice::Notice;

type Row = Vec<String>;

/// A file of classes, not yet matched with a matrix's samples.
#[derive(Clone, Debug)]
pub struct LabelFile {
    path: PathBuf,
    pub(super) content: Content,
    column: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// Rows of equal length, of which the first may be a header.
    Table(Vec<Row>),
    /// The class of each sample, in the matrix's order: by number, and by appearance.
    InOrder([Vec<String>; 2]),
}

impl LabelFile {
    /// Reads a table with a column of sample names, or a categorical `.cls` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let block = Text::open(path).and_then(Text::into_block).in_file(path)?;
        let content = cls(&block).transpose().unwrap_or_else(|| table(&block)).in_file(path)?;
        Ok(Self { path: path.to_owned(), content, column: None })
    }

    /// Takes the classes from the column with this heading, where a table has several. For a
    /// `.cls` file that can be read in two ways, it is `by-number` or `by-appearance`.
    #[must_use]
    pub fn column(mut self, heading: impl Into<String>) -> Self {
        self.column = Some(heading.into());
        self
    }

    /// The class of each of `samples`. A table is matched by name, and a `.cls` by position.
    pub fn labels(&self, samples: &[String]) -> Result<Labels, FileError> {
        let classes = match (&self.content, self.column.as_deref()) {
            (Content::Table(rows), _) => return self.matched(rows, samples).in_file(&self.path),
            (Content::InOrder([classes, _]), _) if classes.len() != samples.len() => {
                let (found, due) = (classes.len(), samples.len());
                Err(Fault::Unsupported(format!("it has {found} labels, but the matrix has {due}")))
            }
            (Content::InOrder([classes, _]), Some("by-number")) => Ok(classes),
            (Content::InOrder([_, classes]), Some("by-appearance")) => Ok(classes),
            (Content::InOrder([classes, others]), _) if classes == others => Ok(classes),
            (Content::InOrder([_, classes]), _) => Err(Fault::AmbiguousClasses(classes[0].clone())),
        };
        Ok(Labels::from_names(classes.in_file(&self.path)?.iter().map(String::as_str)))
    }

    /// The fields that may be sample names.
    pub(super) fn possible_samples(&self) -> Vec<String> {
        let Content::Table(rows) = &self.content else { return Vec::new() };
        let columns = (rows[0].len() - 1).min(2);
        rows.iter().flat_map(|row| &row[..columns]).cloned().collect()
    }

    fn matched(&self, rows: &[Row], samples: &[String]) -> Result<Labels, Fault> {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, sample) in samples.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let spellings = HashSet::from([plain(sample.trim()), dotted(sample)]);
            spellings.into_iter().for_each(|name| places.entry(name).or_default().push(place));
        }
        // R may have dotted the names on either side, but `CD4+` must not pass for `CD4-`.
        let find_dotted = |name: String| places.get(&name).filter(|at| samples[at[0]] == name);
        let find = |name: &str| places.get(name).or_else(|| find_dotted(dotted(name)));
        let matches = |c: usize| count_distinct(rows.iter().filter_map(|row| find(&row[c])));
        // Row numbers may match numbered samples too, so a heading counts for more than matches.
        let merit = |c: usize| (is_name_heading(&rows[0][c]) && matches(c) > 0, matches(c));
        let names = (0..rows[0].len()).rev().max_by_key(|&column| merit(column)).unwrap_or(0);
        if matches(names) == 0 {
            let sample = samples.first().cloned().unwrap_or_default();
            return Err(Fault::NoMatch { listed: rows[rows.len() - 1][names].clone(), sample });
        }
        let header = rows.first().filter(|row| find(&row[names]).is_none());
        let classes = self.class_column(rows, header, names)?;
        // A first row whose class comes again below is no header, but a sample that the matrix lacks.
        let header = header.filter(|top| rows[1..].iter().all(|row| row[classes] != top[classes]));
        let (mut found, mut strangers) = (vec![None; samples.len()], Vec::new());
        for row in &rows[usize::from(header.is_some())..] {
            let (name, class) = (&row[names], row[classes].as_str());
            match find(name).map(Vec::as_slice) {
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
        rows: &[Row],
        header: Option<&Row>,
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

fn plain(name: &str) -> String {
    name.replace('\u{a0}', " ")
}

fn not_a_table() -> Fault {
    Fault::Unsupported("expected two columns, sample and class, or a header that names them".into())
}

/// The rows from the header on, padded to one length.
fn table(block: &Block) -> Result<Content, Fault> {
    let lines = block.lines(delimiter(block.records()));
    let lines = Vec::from_iter(lines.filter(|line| !line.record.starts_with("# ")));
    let widths = lines.iter().map(|line| line.cells.len());
    let width = commonest(widths.filter(|&width| width > 1)).ok_or_else(not_a_table)?;
    let is_header = |line: &Line<'_>| {
        let first = line.cells.iter().find(|cell| !cell.is_empty());
        first.is_some_and(|cell| is_class_heading(cell) || is_name_heading(cell))
            && line.cells.len() + 1 >= width
    };
    let is_full = |line: &Line<'_>| line.filled() > 1 && line.width() <= width;
    let is_title = |l: &&Line<'_>| !is_full(l) && !is_header(l) && l.record.contains(' ');
    // cBioPortal describes the columns in comments, above their headings.
    let headers = (0..lines.len().min(20)).filter(|&i| is_header(&lines[i]) && is_full(&lines[i]));
    let top = headers.min_by_key(|&i| is_comment(lines[i].record));
    let top = top.unwrap_or_else(|| lines.iter().take_while(is_title).count());
    let (mut rows, widest) = (Vec::new(), lines[top..].iter().map(Line::width).max());
    for line in &lines[top..] {
        if line.width() > width {
            let problem = format_args!("expected {width} fields, found {}", line.width());
            return Err(block.fault(line.record, problem));
        }
        // R leaves out the heading above the row names.
        let is_short =
            rows.is_empty() && line.cells.len() + 1 == width && Some(line.width()) < widest;
        let cells = std::iter::repeat_n("", is_short.into()).chain((0..).map(|c| line.cell(c)));
        rows.push(cells.take(width).map(|cell| plain(unguarded(cell))).collect());
    }
    if rows.is_empty() { Err(not_a_table()) } else { Ok(Content::Table(rows)) }
}

/// GenePattern's class file: `SAMPLES CLASSES 1`, then `# NAME…`, then a label for each sample.
fn cls<'a>(block: &'a Block) -> Result<Option<Content>, Fault> {
    let words = |record: &'a str| record.split([' ', '\t', '"']).filter(|word| !word.is_empty());
    let mut records = block.records().filter(|record| words(record).next().is_some());
    let first = records.find(|record| record.trim() == "#numeric" || !is_comment(record));
    let first = first.unwrap_or_default();
    if is_comment(first) {
        return Err(block.fault(first, "this .cls file holds measurements, not classes"));
    }
    let sizes: Option<Vec<usize>> = words(first).map(|word| word.parse().ok()).collect();
    let names = records.next().and_then(|record| record.trim_start().strip_prefix('#'));
    let (Some(&[samples, classes, 1]), Some(names)) = (sizes.as_deref(), names) else {
        return Ok(None);
    };
    let (names, labels) = (Vec::from_iter(words(names)), Vec::from_iter(records.flat_map(words)));
    let mut seen = HashSet::new();
    let used: Vec<&str> = labels.iter().copied().filter(|&label| seen.insert(label)).collect();
    if labels.len() != samples || names.len() != classes || used.len() > classes {
        let problem = format!("it promises {samples} labels of {classes} classes, but has others");
        return Err(block.fault(first, problem));
    }
    // Labels are the names, or number them from 0, or else stand for them in order of appearance.
    let are_names = used.iter().all(|label| names.contains(label));
    let meaning: HashMap<_, _> = used.iter().zip(if are_names { &used } else { &names }).collect();
    let by_appearance: Vec<String> = labels.iter().map(|l| meaning[l].to_string()).collect();
    let numbered = |label: &&str| Some(names.get(label.parse::<usize>().ok()?)?.to_string());
    let by_number = labels.iter().map(numbered).collect::<Option<_>>().filter(|_| !are_names);
    Ok(Some(Content::InOrder([by_number.unwrap_or(by_appearance.clone()), by_appearance])))
}
