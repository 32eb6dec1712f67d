//! Matrix Market: a banner, comments, the sizes, then one entry on each line.

use std::path::Path;

use super::blocks::{Block, Text};
use super::entries::{Entries, assemble};
use super::name_files::Names;
use crate::data::is_missing;
use crate::io::error::InFile;
use crate::io::{Dataset, Evidence, Fault, FileError, Format, Reader};
use crate::matrix::Matrix;
use crate::notice::Notice;
use crate::notice::SamplesIn;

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

pub(super) fn is_market(head: &Block) -> bool {
    head.records()
        .next()
        .is_some_and(|banner| banner.to_ascii_lowercase().contains("%matrixmarket"))
}

pub(super) fn read(path: &Path, text: Text, options: &Reader) -> Result<Dataset, FileError> {
    let header = Header::read(text.head()).in_file(path)?;
    let names = Names::beside(path)?;
    let (rows, columns) = (header.rows as usize, header.columns as usize);
    let (samples_in, evidence) = match options.samples_in {
        Some(side) => (side, Evidence::Choice),
        None if names.fit(rows, columns) && !names.fit(columns, rows) => {
            (SamplesIn::Rows, Evidence::Names)
        }
        None => (SamplesIn::Columns, Evidence::Custom),
    };
    let shape = if samples_in == SamplesIn::Rows { (rows, columns) } else { (columns, rows) };
    let unnamed = names.check(shape.0, shape.1)?;
    if unnamed > header.entries.saturating_add(SPARE_LINES) {
        let detail = format_args!("it claims {rows} × {columns} for {} entries", header.entries);
        return Err(Fault::damaged(detail)).in_file(path);
    }
    let names_missing = names.missing();
    let matrix = header.matrix(text, samples_in).in_file(path)?;
    let mut data = names.attach(Format::MatrixMarket, matrix, options).in_file(path)?;
    data.notes.extend(names_missing);
    if unnamed > 0 || samples_in == SamplesIn::Rows {
        data.notes.push(Notice::Orientation { samples_in, evidence });
    }
    Ok(data)
}

impl Header {
    fn read(head: &Block) -> Result<Self, Fault> {
        let mut lines = head.records();
        let banner = lines.next().unwrap_or(head.text());
        let words = banner.to_ascii_lowercase();
        let unsupported =
            || head.fault(banner, "expected a real, integer or pattern matrix in the banner");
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
        let bad_sizes = || head.fault(sizes, "expected the numbers of rows, columns and entries");
        let numbers: Option<Vec<usize>> = sizes.split_whitespace().map(whole).collect();
        let (rows, columns, entries) = match (form, numbers.as_deref()) {
            (Form::Array, Some(&[rows, columns])) => (rows, columns, rows.saturating_mul(columns)),
            (Form::Coordinate | Form::Pattern, Some(&[rows, columns, len])) => (rows, columns, len),
            _ => return Err(bad_sizes()),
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
        let by_column = |part: usize, column: u32, place: u32| {
            if self.form != Form::Array {
                return (column, place);
            }
            let position = starts[part] + place as usize;
            ((position / rows) as u32, (position % rows) as u32)
        };
        Ok(match samples_in {
            SamplesIn::Columns => assemble(columns, rows, &parts, by_column)?,
            SamplesIn::Rows => assemble(rows, columns, &parts, |part, line, place| {
                let (column, row) = by_column(part, line, place);
                (row, column)
            })?,
        })
    }

    /// A block's entries, by column, and the number of its lines that held one. The entries of an
    /// array are numbered from the start of the block.
    fn block(&self, block: &Block) -> Result<(Entries, u32), Fault> {
        let (mut entries, mut count, mut rest) = (Entries::default(), 0, block.text());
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
                    self.entry(line).ok_or_else(|| {
                        let line = format!("{line:.60}");
                        block.fault(start, format_args!("{line:?} is not an entry of this matrix"))
                    })?
                }
            };
            if self.form == Form::Array {
                entries.push(0, count, value);
            } else if (1..=self.rows as usize).contains(&row)
                && (1..=self.columns as usize).contains(&column)
            {
                entries.push(column as u32 - 1, row as u32 - 1, value);
                if let Some(factor) = self.mirror.filter(|_| row != column) {
                    entries.push(row as u32 - 1, column as u32 - 1, factor * value);
                }
            } else {
                let Self { rows, columns, .. } = self;
                let problem = format_args!(
                    "row {row}, column {column} lies outside {rows} × {columns}, which count from 1"
                );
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
        let value = if self.form == Form::Pattern { 1.0 } else { real(words.next()?)? };
        words.next().is_none().then_some((row, column, value))
    }
}

/// A line of three short whole numbers, which is nearly every line of a count matrix, and its length.
#[inline(always)]
fn plain_entry(bytes: &[u8]) -> Option<([u32; 3], usize)> {
    let (mut numbers, mut at) = ([0; 3], 0);
    for (number, end) in numbers.iter_mut().zip([b' ', b' ', b'\n']) {
        let word = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
        // Of the ASCII characters, the blanks and most punctuation lack bit 4, and digits have it.
        let len = (!word & 0x1010_1010_1010_1010).trailing_zeros() as usize / 8;
        if len == 0 || len == 8 || bytes[at + len] != end {
            return None;
        }
        *number = eight_digits((word ^ 0x3030_3030_3030_3030) << (64 - 8 * len))?;
        at += len + 1;
    }
    Some((numbers, at))
}

/// The number whose digits are the bytes of `word`, leading digit first, if all are below ten.
#[inline(always)]
fn eight_digits(word: u64) -> Option<u32> {
    if (word | word.wrapping_add(0x0606_0606_0606_0606)) & 0xf0f0_f0f0_f0f0_f0f0 != 0 {
        return None;
    }
    let pairs = (word * 10 + (word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours * 10_000 + (fours >> 32)) as u32)
}

/// R writes some whole numbers as `1e+05`.
fn whole(word: &str) -> Option<usize> {
    let exact = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
    word.parse().ok().or_else(|| word.parse().ok().filter(exact).map(|number| number as usize))
}

fn real(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| is_missing(word).then_some(f64::NAN))
}
