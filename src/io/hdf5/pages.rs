//! A small cache between the HDF5 library and the file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

const PAGE: u64 = 16 << 10;
const SLOTS: usize = 16;

/// The library seeks and reads twice for each name in a file, which makes millions of system
/// calls, and a `BufReader` forgets what it holds at each seek. This keeps the last few pages.
pub(super) struct Pages {
    file: File,
    len: u64,
    position: u64,
    slots: [Option<Page>; SLOTS],
}

struct Page {
    number: u64,
    bytes: Vec<u8>,
}

impl Pages {
    pub(super) fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file, position: 0, slots: Default::default() })
    }
}

impl Read for Pages {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let number = self.position / PAGE;
        let page = match &mut self.slots[number as usize % SLOTS] {
            Some(page) if page.number == number => page,
            slot => {
                let mut bytes = Vec::with_capacity(PAGE as usize);
                self.file.seek(SeekFrom::Start(number * PAGE))?;
                (&self.file).take(PAGE).read_to_end(&mut bytes)?;
                slot.insert(Page { number, bytes })
            }
        };
        let mut rest = page.bytes.get((self.position % PAGE) as usize..).unwrap_or_default();
        let len = rest.read(buffer)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Pages {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = match target {
            SeekFrom::Start(position) => position,
            SeekFrom::End(offset) => self.len.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
