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

use super::fields::{LONGEST_QUOTE, record_len};
use crate::io::Fault;

const BLOCK_BYTES: usize = 1 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Whole records of a file.
#[derive(Debug, Default)]
pub(in crate::io) struct Block {
    text: String,
    lines_before: usize,
}

impl Block {
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The records that are not blank, without their line ends.
    pub(in crate::io) fn records(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.text();
        std::iter::from_fn(move || {
            // Some DOS programs end a file with Ctrl-Z, and joined files keep their byte-order marks.
            rest = rest.trim_start_matches(['\n', '\r', '\u{1a}', '\u{feff}']);
            let record;
            (record, rest) = rest.split_at(record_len(rest.as_bytes()));
            (!record.is_empty()).then_some(record)
        })
        .filter(|record| !record.trim_ascii_start().is_empty())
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

/// An open text file, plain or gzipped, whose first records can be looked at.
pub(in crate::io) struct Text {
    head: Block,
    rest: Blocks,
}

impl Text {
    pub(in crate::io) fn open(path: &Path) -> Result<Self, Fault> {
        let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
        let bytes: Box<dyn Read + Send> = if file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            Box::new(MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let source = Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes));
        let mut rest = Blocks { source, unread: Vec::new(), lines: 0 };
        let mut head = Block::default();
        // Enough lines to get past any preamble, but only a few where they are very long.
        while rest.lines < 16 || (rest.lines < 200 && head.text.len() < 4 * BLOCK_BYTES) {
            let Some(block) = rest.read()? else { break };
            head.text += &block.text;
        }
        if head.records().next().is_none() {
            return Err(Fault::Unsupported("the file is empty".into()));
        }
        Ok(Self { head, rest })
    }

    pub(in crate::io) fn head(&self) -> &Block {
        &self.head
    }

    /// The whole file.
    pub(in crate::io) fn into_block(mut self) -> Result<Block, Fault> {
        while let Some(block) = self.rest.read()? {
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
        let failed = AtomicBool::new(false);
        let rest = std::iter::from_fn(|| {
            if failed.load(Ordering::Relaxed) { None } else { self.rest.read().transpose() }
        });
        let blocks = std::iter::once(Ok(self.head)).chain(rest).enumerate();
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
}

struct Blocks {
    source: Box<dyn Read + Send>,
    unread: Vec<u8>,
    lines: usize,
}

impl Blocks {
    fn read(&mut self) -> Result<Option<Block>, Fault> {
        let mut bytes = std::mem::take(&mut self.unread);
        let end = loop {
            let wanted = bytes.len().max(BLOCK_BYTES);
            bytes.reserve(wanted);
            let read = (&mut self.source).take(wanted as u64).read_to_end(&mut bytes);
            let read = read.map_err(unpacking_fault)?;
            if memchr(0, &bytes[bytes.len() - read..]).is_some() {
                return Err(Fault::Binary);
            }
            if read < wanted {
                break bytes.len();
            }
            if let Some(end) = last_record_end(&bytes) {
                break end;
            }
        };
        self.unread = bytes.split_off(end);
        let lines_before = self.lines;
        self.lines += line_ends(&bytes);
        let text = String::from_utf8(bytes).map_err(|error| Fault::Line {
            line: lines_before
                + line_ends(&error.as_bytes()[..error.utf8_error().valid_up_to()])
                + 1,
            problem:
                "the text is not UTF-8, and the file does not say what it is; save it as UTF-8"
                    .into(),
        })?;
        Ok((!text.is_empty()).then_some(Block { text, lines_before }))
    }
}

/// An error that does not come from the operating system comes from gzip.
fn unpacking_fault(error: io::Error) -> Fault {
    if error.raw_os_error().is_some() { error.into() } else { Fault::damaged(error) }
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
    match memchr_iter(b'\n', bytes).count() {
        0 => memchr_iter(b'\r', bytes).count(),
        count => count,
    }
}
