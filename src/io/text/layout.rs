//! Finding a table's delimiter, header and columns from its first lines.

use std::cmp::Reverse;

use super::blocks::Block;
use super::fields::{LINES, Line, commonest, delimiter, is_comment};
use super::number::{Notation, is_number};
use super::orientation::Sides;
use crate::data::is_missing;
use crate::io::annotations::Column;
use crate::io::headings::{annotations, is_name_heading};
use crate::io::names::count_distinct;
use crate::io::{Fault, Reader};
use crate::notice::{Notice, SamplesIn};

/// Where others count zeros, even a far deeper sample has counts below this.
const SMALL: u64 = 20;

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
    /// Whether a row may lack its last field, which is then missing.
    pub(super) may_end_early: bool,
    pub(super) notation: Notation,
    pub(super) headings: Vec<String>,
    pub(super) roles: Vec<Role>,
    /// Where in the head the body starts.
    pub(super) body: usize,
    pub(super) notes: Vec<Notice>,
}

/// The first lines of a table.
struct Survey<'a> {
    head: &'a Block,
    lines: Vec<Line<'a>>,
    /// The lines that are surely of the body.
    rows: Vec<usize>,
    /// The column that the table starts in.
    first_column: usize,
    /// The number of fields in those lines, and the number up to the last that any of them fills.
    fields: usize,
    width: usize,
    /// What each column would be by its fields alone: numbers, text or nothing.
    contents: Vec<Role>,
}

impl Layout {
    pub(super) fn detect(head: &Block, options: &Reader) -> Result<Self, Fault> {
        let delimiter = delimiter(head.records());
        let survey = Survey::new(head, delimiter)?;
        let first_row = survey.first_row();
        let header = survey.header(first_row)?;
        let headings = survey.headings(header.map(|place| &survey.lines[place]))?;
        let roles = survey.roles(&headings, header.is_some())?;
        let values = survey.rows().flat_map(|row| row.cells.iter().zip(&roles));
        let values = values.filter(|(_, role)| **role == Role::Value).map(|(cell, _)| &**cell);
        let notation = Notation::new(options.decimal, delimiter, values);
        let top = header.unwrap_or(first_row);
        let mut notes = Vec::from_iter((top > 0).then_some(Notice::Preamble(top)));
        let body = match header {
            Some(header) => survey.body(header, first_row, &mut notes),
            None => head.start_of(survey.lines[top].record),
        };
        let may_end_early = false;
        let mut layout = Self { delimiter, may_end_early, notation, headings, roles, body, notes };
        let names = layout.roles.iter().position(|&role| role == Role::Name);
        let rows = survey.rows().flat_map(|row| names.map(|c| row.cell(c).to_owned())).collect();
        // One gene may well be unlike the others, but a sample is not.
        if (Sides { rows, ..layout.sides() }).orient(options)?.0 == SamplesIn::Columns {
            survey.set_aside_facts(&layout.headings, &mut layout.roles);
        }
        Ok(layout)
    }

    /// The names in the header, with room for those of the rows.
    pub(super) fn sides(&self) -> Sides {
        let headed = |wanted: Role| {
            let columns = self.headings.iter().zip(&self.roles);
            columns.filter(move |(_, role)| **role == wanted).map(|(heading, _)| heading.clone())
        };
        let annotations = headed(Role::Annotation).map(|name| Column::new(name, vec![])).collect();
        let (corner, columns) = (headed(Role::Name).collect(), headed(Role::Value).collect());
        Sides { corner, rows: Vec::new(), columns, annotations }
    }
}

impl<'a> Survey<'a> {
    fn new(head: &'a Block, delimiter: u8) -> Result<Self, Fault> {
        let mut seen = 0;
        let is_early = |line: &Line<'_>| {
            seen += usize::from(!is_comment(line.record));
            seen <= LINES
        };
        let lines = Vec::from_iter(head.lines(delimiter).take_while(is_early));
        let is_row =
            |l: &Line<'_>| !is_comment(l.record) && l.cells[1..].iter().any(|c| is_number(c));
        let mut rows = Vec::from_iter((0..lines.len()).filter(|&row| is_row(&lines[row])));
        let problem = "no table was found: expected a header, then rows of a name and numbers";
        let fields = commonest(rows.iter().map(|&row| lines[row].cells.len()));
        let fields = fields.ok_or_else(|| Fault::Unsupported(problem.into()))?;
        rows.retain(|&row| lines[row].cells.len() == fields);
        let width = rows.iter().map(|&row| lines[row].width()).max().unwrap_or(0);
        // The first may be a header of numbers.
        rows.drain(..usize::from(rows.len() > 1));
        let content = |column: usize| {
            let cells = rows.iter().map(|&row| lines[row].cell(column));
            let present = cells.filter(|cell| !is_missing(cell));
            match (present.clone().filter(|cell| is_number(cell)).count(), present.count()) {
                (_, 0) => Role::Blank,
                (numbers, all) if 2 * numbers >= all => Role::Value,
                _ => Role::Annotation,
            }
        };
        let contents = Vec::from_iter((0..fields).map(content));
        let first_column = contents.iter().position(|&role| role != Role::Blank).unwrap_or(0);
        Ok(Self { head, lines, rows, first_column, fields, width, contents })
    }

    fn rows(&self) -> impl Iterator<Item = &Line<'a>> {
        self.rows.iter().map(|&row| &self.lines[row])
    }

    /// A line's fields in the columns of numbers, other than the first column.
    fn values<'s>(&'s self, line: &'s Line<'a>) -> impl Iterator<Item = &'s str> {
        let columns = self.first_column + 1..self.width;
        columns.filter(|&column| self.contents[column] == Role::Value).map(|c| line.cell(c))
    }

    /// The first line that is mostly numbers.
    fn first_row(&self) -> usize {
        let is_row = |line: &Line<'a>| {
            let numbers = self.values(line).filter(|cell| is_number(cell)).count();
            let short = usize::from(line.cells.len() + 1 == self.fields && is_number(line.cell(0)));
            !is_comment(line.record) && 2 * (numbers + short) > self.values(line).count()
        };
        self.lines[..self.rows[0]].iter().position(is_row).unwrap_or(self.rows[0])
    }

    /// The header, which is the line above the numbers with the most different fields. Failing
    /// that, it may be numbers itself, or a comment.
    fn header(&self, first_row: usize) -> Result<Option<usize>, Fault> {
        let fits = |line: &Line<'a>| {
            (self.width - 1..=self.fields).contains(&line.width())
                && 2 * line.filled() >= self.width - self.first_column
        };
        let variety = |l: &Line<'a>| {
            count_distinct(l.cells[l.width() + 1 - self.width..].iter().filter(|c| is_text(c)))
        };
        let titles = self.lines[..first_row].iter().enumerate().filter(|l| !is_comment(l.1.record));
        let best = titles.clone().filter(|l| fits(l.1)).min_by_key(|l| Reverse(variety(l.1)));
        let row = &self.lines[first_row];
        let (corner, is_short) = (row.cell(self.first_column), row.cells.len() + 1 == self.fields);
        if let Some((place, _)) = best {
            Ok(Some(place))
        } else if corner.is_empty() || is_name_heading(corner) || is_short {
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

    /// Where the body starts: below any further header, such as a row of groups or of units, or the
    /// line on which pandas names its index.
    fn body(&self, header: usize, first_row: usize, notes: &mut Vec<Notice>) -> usize {
        let below = self.lines.iter().take(first_row).skip(header + 1).take_while(|line| {
            self.values(line).any(is_text)
                || (line.filled() == 1 && self.lines[header].cell(0).is_empty())
        });
        let names: Vec<String> = below.map(|line| line.cell(0).to_owned()).collect();
        let last = &self.lines[header + names.len()];
        notes.extend((!names.is_empty()).then_some(Notice::SkippedRows(names)));
        self.head.end_of(last.record)
    }

    /// Takes identifiers and lengths from either end of the samples. They are whole numbers, of
    /// which none is zero and few are small, while a tenth of a sample's are zeros or fractions.
    fn set_aside_facts(&self, headings: &[String], roles: &mut [Role]) {
        let mut columns = Vec::from_iter((0..roles.len()).filter(|&c| roles[c] == Role::Value));
        let cells = |column: usize| self.rows().map(move |row| row.cell(column));
        let below =
            |c, least: u64| cells(c).filter(|x| !x.parse().is_ok_and(|x: u64| x >= least)).count();
        let tenth = self.rows.len() / 10;
        let can_tell =
            tenth > 1 && columns.get(columns.len() / 2).is_some_and(|&c| below(c, 1) > tenth);
        let is_unlike = |c| can_tell && below(c, 1) == 0 && below(c, SMALL) <= tenth;
        for _ in ["front", "back"] {
            let facts =
                columns.iter().take_while(|&&c| is_name_heading(&headings[c]) || is_unlike(c));
            facts.for_each(|&column| roles[column] = Role::Annotation);
            columns.reverse();
        }
    }

    /// One heading for each column. R leaves out the one above the row names.
    fn headings(&self, header: Option<&Line<'a>>) -> Result<Vec<String>, Fault> {
        let Some(header) = header else { return Ok(vec![String::new(); self.width]) };
        let mut headings = Vec::from_iter((0..header.width()).map(|c| header.cell(c).to_owned()));
        if headings.len() < self.width {
            let has_corner = header.cell(0).is_empty() || is_name_heading(header.cell(0));
            let is_short = headings.len() + 1 == self.width;
            if !is_short || (has_corner && self.contents[1] != Role::Annotation) {
                return Err(self.misfit(header));
            }
            headings.insert(0, String::new());
        }
        if headings.len() > self.fields { Err(self.misfit(header)) } else { Ok(headings) }
    }

    fn roles(&self, headings: &[String], has_header: bool) -> Result<Vec<Role>, Fault> {
        let (mut roles, mut has_values) = (Vec::new(), false);
        for ((heading, content), describes) in
            headings.iter().zip(&self.contents).zip(annotations(headings))
        {
            roles.push(match content {
                Role::Blank if heading.is_empty() && has_header => Role::Blank,
                // Identifiers come before the values, among which may be the gene IDS.
                _ if describes || (!has_values && is_name_heading(heading)) => Role::Annotation,
                Role::Blank => Role::Value,
                &content => content,
            });
            has_values |= roles.last() == Some(&Role::Value) && !heading.is_empty();
        }
        let first = self.first_column;
        let unnamed = has_header && headings[first].is_empty();
        if self.contents[first] == Role::Annotation {
            roles[first] = Role::Name;
        } else if unnamed && self.contents.get(first + 1) == Some(&Role::Annotation) {
            // Row numbers, as pandas and R write them, then the names.
            (roles[first], roles[first + 1]) = (Role::Annotation, Role::Name);
        } else if unnamed || is_name_heading(&headings[first]) {
            roles[first] = Role::Name;
        } else if let Some(names) = (first..roles.len())
            .find(|&c| self.contents[c] == Role::Annotation && is_name_heading(&headings[c]))
        {
            roles[names] = Role::Name;
        } else if has_header && could_be_names(self.rows().map(|row| row.cell(first))) {
            let problem = "the first column could be values or the rows' names; add a column of \
                           names, or head this one \"id\"";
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

fn is_text(cell: &str) -> bool {
    !is_missing(cell) && !is_number(cell)
}

/// Numbers that serve as names are whole, and differ.
fn could_be_names<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let cells: Vec<&str> = cells.collect();
    count_distinct(cells.iter().filter_map(|cell| cell.parse::<u64>().ok())) == cells.len()
}
