//! Records and their fields, quoted as in RFC 4180.
//!
//! A general CSV parser spends most of its time on a count table's zeros, and cannot start in the
//! middle of a file. This one steps over zeros four at a time, on any block of records.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use memchr::{memchr, memchr3};

/// The delimiters that are tried, likeliest first. A space stands for any run of blanks.
const DELIMITERS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// The most lines, other than comments, by which a table is judged.
pub(super) const LINES: usize = 64;
/// A quote that is not closed within this many bytes is an ordinary character.
pub(super) const LONGEST_QUOTE: usize = 32 << 10;

/// The length of the first record, which ends at a line end outside quotes.
pub(super) fn record_len(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = memchr3(b'\n', b'\r', b'"', &bytes[at..]) {
        at += found;
        if bytes[at] != b'"' {
            return at;
        }
        let parts_fields = |byte: &u8| DELIMITERS.contains(byte) || byte.is_ascii_whitespace();
        let quoted = (bytes[..at].last().is_none_or(parts_fields))
            .then(|| quoted_len(&bytes[at..]))
            .flatten()
            .filter(|len| bytes.get(at + len).is_none_or(parts_fields));
        at += quoted.unwrap_or(1);
    }
    bytes.len()
}

/// The length of the quoted text that `bytes` starts with, both quotes included.
fn quoted_len(bytes: &[u8]) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(LONGEST_QUOTE)];
    let mut at = 1;
    loop {
        at += memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

/// The fields of a record, without their quotes and the blanks around them.
pub(super) struct Fields<'a> {
    rest: Option<&'a str>,
    delimiter: u8,
}

impl<'a> Fields<'a> {
    pub(super) fn new(record: &'a str, delimiter: u8) -> Self {
        let record = if delimiter == b' ' { record.trim_ascii_end() } else { record };
        Self { rest: Some(record), delimiter }
    }

    /// Steps over fields that are `0` or `0.0`, up to `most`, and returns how many there were.
    #[inline]
    pub(super) fn skip_zeros(&mut self, most: usize) -> usize {
        let (Some(rest), d) = (self.rest, self.delimiter) else { return 0 };
        let (zeros, shift) = match rest.as_bytes().get(1) {
            Some(b'.') => ([b'0', b'.', b'0', d, b'0', b'.', b'0', d], 2),
            _ => ([b'0', d, b'0', d, b'0', d, b'0', d], 1),
        };
        let mut same = 0;
        for &word in rest.as_bytes().as_chunks().0 {
            let difference = u64::from_le_bytes(word) ^ u64::from_le_bytes(zeros);
            same += difference.trailing_zeros() as usize / 8;
            if difference != 0 || same >> shift >= most {
                break;
            }
        }
        let count = most.min(same >> shift);
        self.rest = Some(&rest[count << shift..]);
        count
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.delimiter || (byte == b'\t' && self.delimiter == b' ')
    }

    /// A field that is quoted from its start to its end.
    fn quoted(&mut self, text: &'a str) -> Option<Cow<'a, str>> {
        let (field, after) = text.split_at(quoted_len(text.as_bytes())?);
        let after = if self.delimiter == b' ' { after } else { after.trim_start_matches(' ') };
        after.bytes().next().is_none_or(|byte| self.ends_field(byte)).then_some(())?;
        self.rest = after.get(1..);
        let field = field[1..field.len() - 1].trim();
        Some(if field.contains('"') { field.replace("\"\"", "\"").into() } else { field.into() })
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Cow<'a, str>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let is_padding = |byte: &u8| *byte == b' ' || (*byte == b'\t' && self.delimiter != b'\t');
        let rest = &rest[rest.bytes().take_while(is_padding).count()..];
        if rest.starts_with('"')
            && let Some(field) = self.quoted(rest)
        {
            return Some(field);
        }
        let len = rest.bytes().position(|byte| self.ends_field(byte)).unwrap_or(rest.len());
        self.rest = rest.get(len + 1..);
        let field = &rest[..len];
        let is_plain = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_graphic());
        let tidy = is_plain(field.bytes().next()) && is_plain(field.bytes().next_back());
        Some(if tidy { field } else { field.trim() }.into())
    }
}

/// A record with all its fields at hand.
pub(in crate::io) struct Line<'a> {
    pub(in crate::io) record: &'a str,
    pub(in crate::io) cells: Vec<Cow<'a, str>>,
}

impl<'a> Line<'a> {
    pub(in crate::io) fn new(record: &'a str, delimiter: u8) -> Self {
        Self { record, cells: Fields::new(record, delimiter).collect() }
    }

    /// A field, which is empty past the end of the line.
    pub(in crate::io) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The number of fields up to the last that is not empty.
    pub(in crate::io) fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of fields that are not empty.
    pub(in crate::io) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Comments start with `#`, or with `!` in GEO's series matrices.
pub(in crate::io) fn is_comment(record: &str) -> bool {
    record.trim_start_matches([' ', '"']).starts_with(['#', '!'])
}

/// The delimiter that gives the longest run of records the same number of fields, above one. A
/// header may be a field short, as R writes it. Tabs are seldom within a field, and count double.
pub(in crate::io) fn delimiter<'a>(records: impl Iterator<Item = &'a str>) -> u8 {
    let records: Vec<&str> = records.filter(|record| !is_comment(record)).take(LINES).collect();
    let score = |&delimiter: &u8| {
        let widths = Vec::from_iter(records.iter().map(|r| Fields::new(r, delimiter).count()));
        let continues = |&above: &usize, &next: &usize| above > 1 && next.wrapping_sub(above) < 2;
        let longest = widths.chunk_by(continues).filter(|run| run[0] > 1).map(<[_]>::len).max();
        Reverse(longest.unwrap_or(0) * if delimiter == b'\t' { 2 } else { 1 })
    };
    DELIMITERS.into_iter().min_by_key(score).unwrap_or(b'\t')
}

/// The number that occurs most often, and the largest of several such.
pub(in crate::io) fn commonest(numbers: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    numbers.for_each(|number| *counts.entry(number).or_insert(0) += 1);
    counts.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0)
}
