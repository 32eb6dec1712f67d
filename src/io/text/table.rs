//! The body of a delimited table, which is never held dense unless it mostly is.

use super::blocks::{Block, Text};
use super::entries::{Entries, assemble};
use super::fields::{Fields, Line, is_comment};
use super::layout::{Layout, Role};
use super::number::Unreadable;
use super::orientation::{self, is_ensembl, most};
use crate::io::annotations::Column;
use crate::io::dataset::numbered;
use crate::io::headings::{is_summary, is_symbol_heading};
use crate::io::{Dataset, Fault, Format, Reader};
use crate::notice::Notice;
use crate::notice::SamplesIn;

pub(super) fn read(text: Text, options: &Reader) -> Result<Dataset, Fault> {
    let layout = Layout::detect(text.head(), options.decimal)?;
    let mut table = Table::parse(text, layout)?;
    let (samples_in, evidence) = orientation::decide(&table, options);
    table.notes.push(Notice::Orientation { samples_in, evidence });
    if !table.annotations.is_empty() {
        let names = table.annotations.iter().map(|column| column.name.clone());
        table.notes.push(Notice::AnnotationColumns(names.collect()));
    }
    table.into_dataset(Format::Table, samples_in)
}

/// A table as it lies in its file.
pub(super) struct Table {
    /// The heading above the names of the rows.
    pub(super) corner: String,
    pub(super) rows: Vec<String>,
    pub(super) columns: Vec<String>,
    pub(super) annotations: Vec<Column>,
    notes: Vec<Notice>,
    parts: Vec<Entries>,
}

impl Table {
    pub(super) fn parse(text: Text, layout: Layout) -> Result<Self, Fault> {
        let headed = |wanted: Role| {
            let columns = layout.headings.iter().zip(&layout.roles);
            columns.filter(move |(_, role)| **role == wanted).map(|(heading, _)| heading.clone())
        };
        let mut table = Self {
            corner: headed(Role::Name).next().unwrap_or_default(),
            rows: Vec::new(),
            columns: headed(Role::Value).collect(),
            annotations: headed(Role::Annotation)
                .map(|name| Column::new(name, Vec::new()))
                .collect(),
            notes: layout.notes.clone(),
            parts: Vec::new(),
        };
        let parser = Parser { spans: layout.roles.chunk_by(Role::eq).collect(), layout: &layout };
        let mut skipped = Vec::new();
        for mut part in text.parse(layout.body, |block| parser.block(block))? {
            part.entries.shift(table.rows.len() as u32);
            table.parts.push(part.entries);
            table.rows.extend(part.names);
            skipped.extend(part.skipped);
            for (column, cell) in (0..table.annotations.len()).cycle().zip(part.annotations) {
                table.annotations[column].values.push(cell);
            }
        }
        if table.rows.is_empty() || table.columns.is_empty() {
            return Err(Fault::Unsupported("the table has names, but no values".into()));
        }
        for names in [&mut table.rows, &mut table.columns] {
            if names.iter().all(String::is_empty) {
                *names = numbered(names.len());
            }
        }
        table.notes.extend((!skipped.is_empty()).then_some(Notice::SkippedRows(skipped)));
        Ok(table)
    }

    pub(super) fn into_dataset(self, format: Format, side: SamplesIn) -> Result<Dataset, Fault> {
        let Self { rows, columns, annotations, notes, parts, .. } = self;
        let mut data = if side == SamplesIn::Rows {
            let matrix = assemble(rows.len(), columns.len(), &parts, |_, i, j| (i, j))?;
            let mut data = Dataset::new(format, matrix, rows, columns);
            data.annotations = Box::new(annotations);
            data
        } else {
            // GTEx and CCLE put the symbol of each Ensembl gene under "Description".
            let holds_symbols = |column: &Column| {
                is_symbol_heading(&column.name)
                    || (most(&rows, is_ensembl) && most(&column.values, is_symbol))
                        && column.name.eq_ignore_ascii_case("description")
            };
            let symbols = annotations.into_iter().find(holds_symbols);
            let matrix = assemble(columns.len(), rows.len(), &parts, |_, i, j| (j, i))?;
            let mut data = Dataset::new(format, matrix, columns, rows);
            data.prefer_symbols(symbols.map(|column| column.values).unwrap_or_default());
            data
        };
        data.notes = notes;
        Ok(data)
    }
}

fn is_symbol(text: &str) -> bool {
    !text.contains(' ')
}

/// The rows of one block.
#[derive(Default)]
struct Part {
    names: Vec<String>,
    /// The annotations of the first row, then those of the second, and so on.
    annotations: Vec<String>,
    entries: Entries,
    /// The first field of each line that is no row.
    skipped: Vec<String>,
}

struct Parser<'a> {
    layout: &'a Layout,
    /// The columns, in runs of one role.
    spans: Vec<&'a [Role]>,
}

/// Why a line is not a row.
enum Flaw {
    Width,
    Value { column: usize, cause: Unreadable },
    Summary,
}

impl Parser<'_> {
    fn block(&self, block: &Block) -> Result<Part, Fault> {
        let mut part = Part::default();
        let is_filler = |byte: u8| byte == self.layout.delimiter || byte == b'"' || byte == b' ';
        for record in block.records().filter(|record| !record.bytes().all(is_filler)) {
            let annotations = part.annotations.len();
            let Err(flaw) = self.row(record, &mut part) else { continue };
            part.entries.retract(part.names.len() as u32);
            part.annotations.truncate(annotations);
            let line = Line::new(record, self.layout.delimiter);
            if !self.is_aside(&line) {
                self.refuse(block, &line, flaw)?;
            }
            part.skipped.extend(line.cells.iter().find(|c| !c.is_empty()).map(|c| c.to_string()));
        }
        Ok(part)
    }

    fn row(&self, record: &str, part: &mut Part) -> Result<(), Flaw> {
        let mut fields = Fields::new(record, self.layout.delimiter);
        let (row, mut name) = (part.names.len() as u32, String::new());
        let (mut column, mut place, mut has_values) = (0, 0, false);
        for span in &self.spans {
            let end = column + span.len();
            while column < end {
                if span[0] == Role::Value {
                    let zeros = fields.skip_zeros(end - column - 1);
                    (column, place, has_values) =
                        (column + zeros, place + zeros, has_values | (zeros > 0));
                }
                let field = fields.next().ok_or(Flaw::Width)?;
                match span[0] {
                    Role::Value => {
                        let value = self.layout.notation.parse(&field);
                        let value = value.map_err(|cause| Flaw::Value { column, cause })?;
                        part.entries.push(row, place as u32, value);
                        (place, has_values) = (place + 1, has_values | !field.is_empty());
                    }
                    Role::Name => name = field.into_owned(),
                    Role::Annotation => part.annotations.push(field.into_owned()),
                    Role::Blank if field.is_empty() => {}
                    Role::Blank => return Err(Flaw::Width),
                }
                column += 1;
            }
        }
        if fields.any(|field| !field.is_empty()) {
            return Err(Flaw::Width);
        }
        if is_summary(&name) || (!has_values && is_remark(record, &name)) {
            return Err(Flaw::Summary);
        }
        part.names.push(name);
        Ok(())
    }

    /// Whether a line is a comment, a footnote, or the header once more.
    fn is_aside(&self, line: &Line<'_>) -> bool {
        let headings = self.layout.headings.iter().filter(|heading| !heading.is_empty());
        line.filled() == 0
            || (is_comment(line.record) && line.cells.len() != self.layout.roles.len())
            || (line.filled() == 1 && is_remark(line.record, line.cell(0)))
            || line.cells.iter().filter(|cell| !cell.is_empty()).eq(headings)
    }

    fn refuse(&self, block: &Block, line: &Line<'_>, flaw: Flaw) -> Result<(), Fault> {
        let (found, due) = (line.cells.len(), self.layout.roles.len());
        Err(match flaw {
            Flaw::Summary => return Ok(()),
            Flaw::Value { column, cause: Unreadable::Ambiguous } => Fault::AmbiguousNumber {
                line: block.line_of(line.record),
                field: line.cell(column).to_owned(),
            },
            Flaw::Value { column, cause: Unreadable::NotANumber } => {
                let (field, place) = (format!("{:.60}", line.cell(column)), column + 1);
                let problem = format_args!(
                    "{field:?} in column {place} is not a number; correct it, or write NA"
                );
                block.fault(line.record, problem)
            }
            Flaw::Width if found == due => {
                block.fault(line.record, "there is a value in a column that has no heading")
            }
            Flaw::Width => {
                block.fault(line.record, format_args!("expected {due} fields, found {found}"))
            }
        })
    }
}

/// Whether a line's only text is a comment or a phrase, and so no name.
fn is_remark(record: &str, text: &str) -> bool {
    is_comment(record) || text.contains(' ')
}
