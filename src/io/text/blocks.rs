//! A text file as blocks of whole records, which threads parse while the next ones are read.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use memchr::{memchr, memchr_iter, memrchr2};
use rayon::prelude::*;

use super::fields::{LONGEST_QUOTE, Line, is_comment, record_len};
use crate::io::Fault;

const BLOCK_BYTES: usize = 1 << 20;
/// The longest line, which has room for the barcodes of five million cells.
const LINE_BYTES: usize = 128 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Whole records of a file.
#[derive(Debug, Default)]
pub(in crate::io) struct Block {
    pub(super) text: String,
    lines_before: usize,
}

impl Block {
    /// The records that are not blank, without their line ends.
    pub(in crate::io) fn records(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            // Some DOS programs end a file with Ctrl-Z, and joined files keep their byte-order marks.
            rest = rest.trim_start_matches(['\n', '\r', '\u{1a}', '\u{feff}']);
            let record;
            (record, rest) = rest.split_at(record_len(rest.as_bytes()));
            (!record.is_empty()).then_some(record)
        })
        .filter(|record| !record.trim_ascii_start().is_empty())
    }

    /// The records that have a field, split at `delimiter`.
    pub(in crate::io) fn lines(&self, delimiter: u8) -> impl Iterator<Item = Line<'_>> {
        self.records().map(move |r| Line::new(r, delimiter)).filter(|line| line.width() > 0)
    }

    /// Where a slice of this block starts.
    pub(super) fn start_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub(super) fn end_of(&self, part: &str) -> usize {
        self.start_of(part) + part.len()
    }

    /// The file's line, from 1, on which a slice of this block starts.
    pub(super) fn line_of(&self, part: &str) -> usize {
        self.lines_before + line_ends(&self.text.as_bytes()[..self.start_of(part)]) + 1
    }

    pub(in crate::io) fn fault(&self, part: &str, problem: impl Display) -> Fault {
        Fault::Line { line: self.line_of(part), problem: problem.to_string() }
    }
}

/// An open text file or standard input (`-`), plain or gzipped, whose first records can be looked at.
pub(in crate::io) struct Text {
    pub(super) head: Block,
    source: Box<dyn Read + Send>,
    unread: Vec<u8>,
    /// The number of lines read so far.
    lines: usize,
}

impl Text {
    pub(in crate::io) fn open(path: &Path) -> Result<Self, Fault> {
        let file: Box<dyn Read + Send> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut file = BufReader::with_capacity(64 << 10, file);
        let bytes: Box<dyn Read + Send> = if file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            Box::new(MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let source = Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes));
        let mut text = Self { head: Block::default(), source, unread: Vec::new(), lines: 0 };
        // Enough lines to get past any preamble, but only a few where they are very long.
        while text.lines < 16 || (text.lines < 200 && text.head.text.len() < 4 * BLOCK_BYTES) {
            let Some(block) = text.read()? else { break };
            text.head.text += &block.text;
        }
        let is_empty = text.head.records().next().is_none();
        if is_empty { Err(Fault::Unsupported("the file is empty".into())) } else { Ok(text) }
    }

    /// The whole file.
    pub(in crate::io) fn into_block(mut self) -> Result<Block, Fault> {
        while let Some(block) = self.read()? {
            self.head.text += &block.text;
        }
        Ok(self.head)
    }

    /// Parses the blocks from byte `start` of the head on. Results come in the file's order, and
    /// the error is that of the first line at fault.
    pub(super) fn parse<T: Send>(
        mut self,
        start: usize,
        parse: impl Fn(&Block) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        self.head.lines_before = line_ends(&self.head.text.as_bytes()[..start]);
        self.head.text.drain(..start);
        let head = std::mem::take(&mut self.head);
        let failed = AtomicBool::new(false);
        let rest = std::iter::from_fn(|| {
            if failed.load(Ordering::Relaxed) { None } else { self.read().transpose() }
        });
        let blocks = std::iter::once(Ok(head)).chain(rest).enumerate();
        let mut parts: Vec<(usize, Result<T, Fault>)> = (blocks.par_bridge())
            .map(|(place, block)| {
                let part = block.and_then(|block| parse(&block));
                failed.fetch_or(part.is_err(), Ordering::Relaxed);
                (place, part)
            })
            .collect();
        parts.sort_by_key(|part| part.0);
        parts.into_iter().map(|part| part.1).collect()
    }

    fn read(&mut self) -> Result<Option<Block>, Fault> {
        let mut bytes = std::mem::take(&mut self.unread);
        let end = loop {
            let wanted = bytes.len().clamp(BLOCK_BYTES, LINE_BYTES / 4);
            bytes.reserve(wanted);
            let read = (&mut self.source).take(wanted as u64).read_to_end(&mut bytes);
            // An error that does not come from the operating system comes from gzip.
            let read = read.map_err(|e| {
                if e.raw_os_error().is_some() { e.into() } else { Fault::damaged(e) }
            })?;
            if memchr(0, &bytes[bytes.len() - read..]).is_some() {
                return Err(Fault::Binary);
            }
            if read < wanted {
                break bytes.len();
            }
            if let Some(end) = last_record_end(&bytes) {
                break end;
            }
            if bytes.len() >= LINE_BYTES {
                let problem = format!("it is longer than {} MiB", LINE_BYTES >> 20);
                return Err(Fault::Line { line: self.lines + 1, problem });
            }
        };
        self.unread = bytes.split_off(end);
        let lines_before = self.lines;
        self.lines += line_ends(&bytes);
        let text = match String::from_utf8(bytes) {
            Ok(text) => return Ok((!text.is_empty()).then_some(Block { text, lines_before })),
            Err(error) => String::from_utf8_lossy(error.as_bytes()).into(),
        };
        let block = Block { text, lines_before };
        // Comments are never used, so they may be in any encoding.
        let garbled = block.records().find(|r| !is_comment(r) && r.contains('\u{fffd}'));
        let fault = garbled.map(|r| block.fault(r, "the text is not UTF-8; save it as UTF-8"));
        fault.map_or(Ok(Some(block)), Err)
    }
}

/// The end of the last record that is certainly whole.
fn last_record_end(bytes: &[u8]) -> Option<usize> {
    if memchr(b'"', bytes).is_none() {
        return memrchr2(b'\n', b'\r', bytes).filter(|&end| end > 0);
    }
    let next = |&end: &usize| Some(end + 1 + record_len(bytes.get(end + 1..)?));
    std::iter::successors(Some(record_len(bytes)), next)
        .take_while(|end| end + LONGEST_QUOTE < bytes.len())
        .last()
        .filter(|&end| end > 0)
}

/// Lines end in LF or CRLF, or in CR throughout.
fn line_ends(bytes: &[u8]) -> usize {
    let mut counts = [b'\n', b'\r'].into_iter().map(|end| memchr_iter(end, bytes).count());
    counts.find(|&count| count > 0).unwrap_or(0)
}
