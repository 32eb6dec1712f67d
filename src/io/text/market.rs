//! Matrix Market: a banner, comments, the sizes, then one entry on each line.

use std::path::Path;

use super::blocks::{Block, Text};
use super::entries::{Entries, assemble};
use super::name_files::Names;
use crate::data::is_missing;
use crate::io::error::InFile;
use crate::io::{Dataset, Fault, FileError, Reader, SamplesIn};
use crate::matrix::Matrix;

/// Rows or columns without names may outnumber the entries by this much. Beyond it, only the
/// header's word says that they exist.
const SPARE_LINES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Row, column and value.
    Coordinate,
    /// Row and column of values that are 1.
    Pattern,
    /// Every value, down each column in turn.
    Array,
}

struct Header {
    form: Form,
    /// The factor with which an entry off the diagonal stands for its mirror image too.
    mirror: Option<f64>,
    rows: u32,
    columns: u32,
    entries: usize,
    body: usize,
}

pub(super) fn read(path: &Path, text: Text, options: &Reader) -> Result<Dataset, FileError> {
    let header @ Header { rows, columns, entries, .. } = Header::read(&text.head).in_file(path)?;
    let names = Names::beside(path, [rows as usize, columns as usize], options)?;
    if names.unnamed > entries.saturating_add(SPARE_LINES) {
        let problem = format!("it claims {rows} × {columns} for {entries} entries, with no names");
        return Err(Fault::Unsupported(problem)).in_file(path);
    }
    header.matrix(text, names.samples_in).and_then(|m| names.attach(m, options)).in_file(path)
}

impl Header {
    fn read(head: &Block) -> Result<Self, Fault> {
        let mut lines = head.records();
        let banner = lines.next().unwrap_or(&head.text);
        let words = banner.to_ascii_lowercase();
        let unsupported = || head.fault(banner, "expected a real, integer or pattern matrix");
        let [_, "matrix", form, field, symmetry] = words.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(unsupported());
        };
        let form = match (form, field) {
            ("coordinate", "pattern") => Form::Pattern,
            ("coordinate", "real" | "double" | "integer" | "unsigned-integer") => Form::Coordinate,
            ("array", "real" | "double" | "integer" | "unsigned-integer") => Form::Array,
            _ => return Err(unsupported()),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" if form != Form::Array => Some(1.0),
            "skew-symmetric" if form != Form::Array => Some(-1.0),
            _ => return Err(head.fault(banner, "save the matrix with the symmetry \"general\"")),
        };
        let sizes = lines.find(|line| !line.trim_start().starts_with('%'));
        let sizes = sizes.ok_or_else(|| Fault::damaged("it ends before its sizes"))?;
        let numbers: Option<Vec<usize>> = sizes.split_whitespace().map(whole).collect();
        let (rows, columns, entries) = match (form, numbers.as_deref()) {
            (Form::Array, Some(&[rows, columns])) => (rows, columns, rows.saturating_mul(columns)),
            (Form::Coordinate | Form::Pattern, Some(&[rows, columns, len])) => (rows, columns, len),
            _ => return Err(head.fault(sizes, "expected the numbers of rows, columns and entries")),
        };
        let (Ok(rows), Ok(columns)) = (u32::try_from(rows), u32::try_from(columns)) else {
            return Err(head.fault(sizes, "a matrix may have at most 2³² − 1 rows and columns"));
        };
        if mirror.is_some() && rows != columns {
            return Err(head.fault(sizes, "a symmetric matrix must be square"));
        }
        Ok(Self { form, mirror, rows, columns, entries, body: head.end_of(sizes) })
    }

    fn matrix(&self, text: Text, samples_in: SamplesIn) -> Result<Matrix, Fault> {
        let (mut parts, mut starts, mut found) = (Vec::new(), Vec::new(), 0);
        for (entries, count) in text.parse(self.body, |block| self.block(block))? {
            parts.push(entries);
            starts.push(found);
            found += count as usize;
        }
        if found != self.entries {
            let detail = format_args!("it promises {} entries, but has {found}", self.entries);
            return Err(Fault::damaged(detail));
        }
        let (rows, columns) = (self.rows as usize, self.columns as usize);
        let is_turned = samples_in == SamplesIn::Rows;
        let (samples, genes) = if is_turned { (rows, columns) } else { (columns, rows) };
        Ok(assemble(samples, genes, &parts, |part, mut column, mut row| {
            if self.form == Form::Array {
                let position = starts[part] + row as usize;
                (column, row) = ((position / rows) as u32, (position % rows) as u32);
            }
            if is_turned { (row, column) } else { (column, row) }
        })?)
    }

    /// A block's entries, by column, and the number of its lines that held one. The entries of an
    /// array are numbered from the start of the block.
    fn block(&self, block: &Block) -> Result<(Entries, u32), Fault> {
        let (mut entries, mut count, mut rest) = (Entries::default(), 0, block.text.as_str());
        let (rows, columns) = (self.rows as usize, self.columns as usize);
        while !rest.is_empty() {
            let start = rest;
            let (row, column, value) = match plain_entry(rest.as_bytes()) {
                Some(([row, column, value], len)) if self.form == Form::Coordinate => {
                    rest = &rest[len..];
                    (row as usize, column as usize, f64::from(value))
                }
                _ => {
                    let line;
                    (line, rest) = rest.split_once(['\n', '\r']).unwrap_or((rest, ""));
                    let line = line.trim_matches([' ', '\t', '\u{1a}']);
                    if line.is_empty() || line.starts_with('%') {
                        continue;
                    }
                    let problem =
                        || format!("{:?} is not an entry of this matrix", format!("{line:.60}"));
                    self.entry(line).ok_or_else(|| block.fault(start, problem()))?
                }
            };
            if self.form == Form::Array {
                entries.push(0, count, value);
            } else if (1..=rows).contains(&row) && (1..=columns).contains(&column) {
                entries.push(column as u32 - 1, row as u32 - 1, value);
                if let Some(factor) = self.mirror.filter(|_| row != column) {
                    entries.push(row as u32 - 1, column as u32 - 1, factor * value);
                }
            } else {
                let problem =
                    format!("row {row}, column {column} lies outside {rows} × {columns}, from 1");
                return Err(block.fault(start, problem));
            }
            count += 1;
        }
        Ok((entries, count))
    }

    fn entry(&self, line: &str) -> Option<(usize, usize, f64)> {
        let mut words = line.split_ascii_whitespace();
        let mut index = || if self.form == Form::Array { Some(1) } else { whole(words.next()?) };
        let (row, column) = (index()?, index()?);
        let real = |word: &str| word.parse().ok().or_else(|| is_missing(word).then_some(f64::NAN));
        let value = if self.form == Form::Pattern { 1.0 } else { real(words.next()?)? };
        words.next().is_none().then_some((row, column, value))
    }
}

/// A line of three short whole numbers, which is nearly every line of a count matrix, and its length.
#[inline(always)]
fn plain_entry(bytes: &[u8]) -> Option<([u32; 3], usize)> {
    let (mut numbers, mut at) = ([0; 3], 0);
    for (number, end) in numbers.iter_mut().zip([b' ', b' ', b'\n']) {
        let start = at;
        while let digit @ b'0'..=b'9' = *bytes.get(at)? {
            *number = u32::checked_mul(*number, 10)?.checked_add(u32::from(digit - b'0'))?;
            at += 1;
        }
        (at > start && bytes[at] == end).then(|| at += 1)?;
    }
    Some((numbers, at))
}

/// R writes some whole numbers as `1e+05`.
fn whole(word: &str) -> Option<usize> {
    let exact = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
    word.parse().ok().or_else(|| word.parse().ok().filter(exact).map(|number| number as usize))
}
