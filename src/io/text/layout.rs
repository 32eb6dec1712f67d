//! Finding a table's delimiter, header and columns from its first lines.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::blocks::Block;
use super::fields::{DELIMITERS, Fields, Line, commonest, is_comment};
use super::number::{Notation, is_number};
use crate::data::is_missing;
use crate::io::Decimal;
use crate::io::Fault;
use crate::io::headings::{annotations, is_name_heading};
use crate::notice::Notice;

/// The most lines, other than comments, that are looked at.
const LINES: usize = 64;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Annotation,
    Value,
    /// Nothing, not even a heading.
    Blank,
}

/// How the body of a table is to be read.
pub(super) struct Layout {
    pub(super) delimiter: u8,
    pub(super) notation: Notation,
    pub(super) headings: Vec<String>,
    pub(super) roles: Vec<Role>,
    /// Where in the head the body starts.
    pub(super) body: usize,
    pub(super) notes: Vec<Notice>,
}

/// What most fields of a column are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Numbers,
    Text,
    Nothing,
}

/// The first lines of a table.
struct Survey<'a> {
    head: &'a Block,
    lines: Vec<Line<'a>>,
    /// The lines that are surely of the body.
    rows: Vec<usize>,
    /// The number of fields in those lines, and the number up to the last that any of them fills.
    fields: usize,
    width: usize,
    contents: Vec<Content>,
}

impl Layout {
    pub(super) fn detect(head: &Block, decimal: Option<Decimal>) -> Result<Self, Fault> {
        let delimiter = delimiter(head);
        let survey = Survey::new(head, delimiter)?;
        let first_row = survey.first_row();
        let header = survey.header(first_row)?;
        let headings = survey.headings(header.map(|place| &survey.lines[place]))?;
        let roles = survey.roles(&headings, header.is_some())?;
        let values = survey.rows().flat_map(|row| row.cells.iter().zip(&roles));
        let values = values.filter(|(_, role)| **role == Role::Value).map(|(cell, _)| &**cell);
        let notation = Notation::new(decimal, delimiter, values);
        let top = header.unwrap_or(first_row);
        let record = survey.lines[top].record;
        let mut notes = Vec::from_iter((top > 0).then_some(Notice::Preamble(top)));
        notes.extend(header.is_none().then_some(Notice::NoHeader));
        let body = if header.is_some() { head.end_of(record) } else { head.start_of(record) };
        Ok(Self { delimiter, notation, headings, roles, body, notes })
    }
}

/// The delimiter that sets the most numbers apart. Names such as `cell 1` favour the space, so it
/// counts for half.
pub(super) fn delimiter(head: &Block) -> u8 {
    let score = |delimiter: u8| {
        let records = head.records().filter(|record| !is_comment(record)).take(LINES);
        let fields = records.flat_map(|record| Fields::new(record, delimiter).skip(1).take(LINES));
        fields.filter(|field| is_number(field)).count() * if delimiter == b' ' { 1 } else { 2 }
    };
    DELIMITERS.into_iter().min_by_key(|&delimiter| Reverse(score(delimiter))).unwrap_or(b'\t')
}

impl<'a> Survey<'a> {
    fn new(head: &'a Block, delimiter: u8) -> Result<Self, Fault> {
        let mut seen = 0;
        let lines: Vec<Line<'_>> = (head.records().map(|record| Line::new(record, delimiter)))
            .filter(|line| line.width() > 0)
            .take_while(|line| {
                seen += usize::from(!is_comment(line.record));
                seen <= LINES
            })
            .collect();
        let mut rows: Vec<usize> = (0..lines.len()).collect();
        rows.retain(|&row| {
            !is_comment(lines[row].record) && lines[row].cells[1..].iter().any(|c| is_number(c))
        });
        let fields =
            commonest(rows.iter().map(|&row| lines[row].cells.len())).ok_or_else(|| {
                Fault::Unsupported(
                "no table of numbers was found: expected a header, then rows of a name and values \
                 parted by commas, tabs, semicolons or spaces"
                    .into(),
            )
            })?;
        rows.retain(|&row| lines[row].cells.len() == fields);
        let width = rows.iter().map(|&row| lines[row].width()).max().unwrap_or(0);
        // The first may be a header of numbers.
        rows.drain(..usize::from(rows.len() > 1));
        let content = |column: usize| {
            let cells = rows.iter().map(|&row| lines[row].cell(column));
            let present = cells.filter(|cell| !is_missing(cell));
            match (present.clone().filter(|cell| is_number(cell)).count(), present.count()) {
                (_, 0) => Content::Nothing,
                (numbers, all) if 2 * numbers >= all => Content::Numbers,
                _ => Content::Text,
            }
        };
        let contents = (0..fields).map(content).collect();
        Ok(Self { head, lines, rows, fields, width, contents })
    }

    fn rows(&self) -> impl Iterator<Item = &Line<'a>> {
        self.rows.iter().map(|&row| &self.lines[row])
    }

    /// The column that the table starts in.
    fn first_column(&self) -> usize {
        self.contents.iter().position(|&content| content != Content::Nothing).unwrap_or(0)
    }

    /// A line's fields in the columns of numbers, other than the first column.
    fn values<'s>(&'s self, line: &'s Line<'a>) -> impl Iterator<Item = &'s str> {
        let columns = self.first_column() + 1..self.width;
        columns.filter(|&column| self.contents[column] == Content::Numbers).map(|c| line.cell(c))
    }

    /// The first line that is mostly numbers.
    fn first_row(&self) -> usize {
        let is_row = |line: &Line<'a>| {
            let (numbers, all) =
                (self.values(line).filter(|cell| is_number(cell)), self.values(line));
            let short = usize::from(line.cells.len() + 1 == self.fields && is_number(line.cell(0)));
            !is_comment(line.record) && 2 * (numbers.count() + short) > all.count()
        };
        self.lines[..self.rows[0]].iter().position(is_row).unwrap_or(self.rows[0])
    }

    /// The header, which is the widest and fullest line above the numbers. Failing that, it may
    /// be numbers itself, or a comment.
    fn header(&self, first_row: usize) -> Result<Option<usize>, Fault> {
        let fits = |line: &Line<'a>| {
            (self.width - 1..=self.fields).contains(&line.width())
                && 2 * line.filled() >= self.width - self.first_column()
        };
        let above = self.lines[..first_row].iter().enumerate();
        let titles = above.filter(|(_, line)| !is_comment(line.record));
        let best = (titles.clone().filter(|(_, line)| fits(line)))
            .min_by_key(|(_, line)| Reverse((line.width(), line.filled())));
        let row = &self.lines[first_row];
        let corner = row.cell(self.first_column());
        if let Some((place, _)) = best {
            Ok(Some(place))
        } else if corner.is_empty() || is_name_heading(corner) || row.cells.len() + 1 == self.fields
        {
            Ok(Some(first_row))
        } else if first_row > 0 && fits(&self.lines[first_row - 1]) {
            Ok(Some(first_row - 1))
        } else if let Some((_, line)) = titles.rev().find(|(_, line)| line.filled() > 1) {
            Err(self.misfit(line))
        } else if could_be_names(self.values(row)) {
            let problem = "these numbers could be values or the columns' names; add a header, or \
                           start this line with \"id\" if it is one";
            Err(self.head.fault(row.record, problem))
        } else {
            Ok(None)
        }
    }

    /// One heading for each column. R leaves out the one above the row names.
    fn headings(&self, header: Option<&Line<'a>>) -> Result<Vec<String>, Fault> {
        let Some(header) = header else { return Ok(vec![String::new(); self.width]) };
        let mut headings: Vec<String> =
            header.cells[..header.width()].iter().map(|cell| cell.to_string()).collect();
        if headings.len() < self.width {
            let has_corner = header.cell(0).is_empty() || is_name_heading(header.cell(0));
            let is_short = headings.len() + 1 == self.width;
            if !is_short || (has_corner && self.contents[1] != Content::Text) {
                return Err(self.misfit(header));
            }
            headings.insert(0, String::new());
        }
        if headings.len() > self.fields { Err(self.misfit(header)) } else { Ok(headings) }
    }

    fn roles(&self, headings: &[String], has_header: bool) -> Result<Vec<Role>, Fault> {
        let mut has_values = false;
        let mut roles: Vec<Role> = (annotations(headings).into_iter().enumerate())
            .map(|(column, describes)| match self.contents[column] {
                Content::Nothing if headings[column].is_empty() && has_header => Role::Blank,
                Content::Text => Role::Annotation,
                _ if describes => Role::Annotation,
                // Identifiers come before the values, among which may be the gene IDS.
                _ if !has_values && is_name_heading(&headings[column]) => Role::Annotation,
                _ => {
                    has_values |= !headings[column].is_empty();
                    Role::Value
                }
            })
            .collect();
        let first = self.first_column();
        let unnamed = has_header && headings[first].is_empty();
        if self.contents[first] == Content::Text {
            roles[first] = Role::Name;
        } else if unnamed && self.contents.get(first + 1) == Some(&Content::Text) {
            // Row numbers, as pandas and R write them, then the names.
            (roles[first], roles[first + 1]) = (Role::Annotation, Role::Name);
        } else if unnamed || is_name_heading(&headings[first]) {
            roles[first] = Role::Name;
        } else if let Some(names) = (first..roles.len())
            .find(|&c| self.contents[c] == Content::Text && is_name_heading(&headings[c]))
        {
            roles[names] = Role::Name;
        } else if has_header && could_be_names(self.rows().map(|row| row.cell(first))) {
            let problem = format_args!(
                "the numbers under {:?} could be values or the rows' names; add a column of names, \
                 or head this one \"id\"",
                headings[first]
            );
            return Err(self.head.fault(self.lines[self.rows[0]].record, problem));
        }
        Ok(roles)
    }

    fn misfit(&self, header: &Line<'a>) -> Fault {
        let (found, due) = (header.width(), self.width);
        let problem = format_args!("the header has {found} fields, but the rows below have {due}");
        self.head.fault(header.record, problem)
    }
}

/// Numbers that serve as names are whole, and differ.
fn could_be_names<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| cell.parse::<u64>().is_ok() && seen.insert(cell))
}
