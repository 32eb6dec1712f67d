//! The body of a delimited table, which is never held dense unless it mostly is.

use std::borrow::Cow;

use super::blocks::{Block, Text};
use super::entries::{Entries, assemble};
use super::fields::{Fields, Line, is_comment};
use super::layout::{Layout, Role};
use super::number::is_number;
use super::orientation::Sides;
use crate::io::annotations::{Annotations, Column};
use crate::io::headings::{is_summary, is_symbol_heading};
use crate::io::names::{count_distinct, is_symbol, most, mostly_differ};
use crate::io::{Dataset, Fault, Format, Reader, SamplesIn};
use crate::notice::Notice;

pub(super) fn read(text: Text, options: &Reader) -> Result<Dataset, Fault> {
    let layout = Layout::detect(&text.head, options)?;
    let mut table = Table::parse(text, layout)?;
    let Sides { rows, annotations, .. } = &table.sides;
    // In a long table, two columns of names repeat, but no pair of them does.
    let is_key = |names: &[String]| {
        !mostly_differ(names) && count_distinct(rows.iter().zip(names)) == rows.len()
    };
    let key = annotations.iter().find(|column| !mostly_differ(rows) && is_key(&column.values));
    if let Some(Column { name, .. }) = key {
        let problem = format!("this is a long table; pivot it, to one column for each {name:?}");
        return Err(Fault::Unsupported(problem));
    }
    let (samples_in, evidence) = table.sides.orient(options)?;
    let left_out = annotations.columns()?;
    table.notes.push(Notice::Orientation { samples_in, evidence });
    table.notes.extend((!left_out.is_empty()).then_some(Notice::AnnotationColumns(left_out)));
    table.into_dataset(Format::Table, samples_in)
}

/// A table as it lies in its file.
pub(super) struct Table {
    pub(super) sides: Sides,
    /// The first field of each line that is no row.
    pub(super) skipped: Vec<String>,
    notes: Vec<Notice>,
    parts: Vec<Entries>,
}

impl Table {
    pub(super) fn parse(text: Text, layout: Layout) -> Result<Self, Fault> {
        let (mut sides, mut parts, mut skipped) = (layout.sides(), Vec::new(), Vec::new());
        let parser = Parser { spans: layout.roles.chunk_by(Role::eq).collect(), layout: &layout };
        for mut part in text.parse(layout.body, |block| parser.block(block))? {
            part.entries.shift(sides.rows.len() as u32);
            parts.push(part.entries);
            sides.rows.extend(part.names);
            skipped.extend(part.skipped);
            for (column, cell) in (0..sides.annotations.len()).cycle().zip(part.annotations) {
                sides.annotations[column].values.push(cell);
            }
        }
        if sides.rows.is_empty() || sides.columns.is_empty() {
            return Err(Fault::Unsupported("the table has names, but no values".into()));
        }
        Ok(Self { sides, skipped, notes: layout.notes, parts })
    }

    pub(super) fn into_dataset(self, format: Format, side: SamplesIn) -> Result<Dataset, Fault> {
        let Self { sides, skipped, mut notes, parts } = self;
        let Sides { rows, columns, annotations, .. } = sides;
        let has_symbols = most(&rows, is_symbol);
        let is_turned = side == SamplesIn::Columns;
        let (samples, genes) = if is_turned { (columns, rows) } else { (rows, columns) };
        let locate = |_, i, j| if is_turned { (j, i) } else { (i, j) };
        let matrix = assemble(samples.len(), genes.len(), &parts, locate)?;
        let mut data = Dataset::new(format, matrix, samples, genes);
        // GTEx, CCLE and many a GCT file put the symbols under "Description".
        let holds_symbols = |Column { name, values, .. }: &Column| {
            let are_better = !has_symbols && most(values, is_symbol) && mostly_differ(values);
            is_symbol_heading(name) || (name.eq_ignore_ascii_case("description") && are_better)
        };
        if is_turned {
            data.prefer_symbols(
                annotations.into_iter().find(holds_symbols).unwrap_or_default().values,
            );
        } else {
            data.annotations = Box::new(annotations);
        }
        notes.extend((!skipped.is_empty()).then_some(Notice::SkippedRows(skipped)));
        Ok(Dataset { notes, ..data })
    }
}

/// The rows of one block.
#[derive(Default)]
struct Part {
    names: Vec<String>,
    /// The annotations of the first row, then those of the second, and so on.
    annotations: Vec<String>,
    entries: Entries,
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
    Value { column: usize },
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
        let Layout { delimiter, may_end_early, notation, roles, .. } = self.layout;
        let mut fields = Fields::new(record, *delimiter);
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
                let is_spared = *may_end_early && column + 1 == roles.len();
                let field = fields.next().or(is_spared.then(Cow::default)).ok_or(Flaw::Width)?;
                match span[0] {
                    Role::Value => {
                        let value = notation.parse(&field).ok_or(Flaw::Value { column })?;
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
        let problem = match flaw {
            Flaw::Summary => return Ok(()),
            Flaw::Value { column } => {
                let field = format!("{:.60}", line.cell(column));
                if self.layout.notation.decimal.is_none() && is_number(&field) {
                    return Err(Fault::AmbiguousNumber { line: block.line_of(line.record), field });
                }
                format!("{field:?} in column {} is no number; correct it, or write NA", column + 1)
            }
            Flaw::Width if found == due => "there is a value in a column with no heading".into(),
            Flaw::Width => format!("expected {due} fields, found {found}"),
        };
        Err(block.fault(line.record, problem))
    }
}

/// Whether a line's only text is a comment or a phrase, and so no name.
fn is_remark(record: &str, text: &str) -> bool {
    is_comment(record) || text.contains(' ')
}
