//! Strings of any length within records, which the library reads only as arrays of their own.
//!
//! The layout is that of "Global Heap" in the HDF5 file format specification, with 8-byte sizes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::io::Fault;

/// The strings that `references` point to. Each has a length, a collection's address and an index.
pub(super) fn strings(path: &Path, references: &[&[u8]]) -> Result<Vec<String>, Fault> {
    let (mut file, mut objects) = (File::open(path)?, HashMap::new());
    let string = |reference: &&[u8]| {
        let key = (number(reference, 4, 8)?, number(reference, 12, 4)?);
        if number(reference, 0, 4)? == 0 {
            return Some(String::new());
        }
        if !objects.contains_key(&key) {
            read_collection(&mut file, key.0, &mut objects)?;
        }
        objects.get(&key).cloned()
    };
    let strings = references.iter().map(string).collect::<Option<_>>();
    strings.ok_or_else(|| Fault::damaged("a name is missing from its heap"))
}

/// A collection and each of its objects start with 16 bytes, of which the last 8 are a size.
fn read_collection(
    file: &mut File,
    address: u64,
    objects: &mut HashMap<(u64, u64), String>,
) -> Option<()> {
    let (mut header, mut bytes) = ([0; 16], Vec::new());
    file.seek(SeekFrom::Start(address)).and_then(|_| file.read_exact(&mut header)).ok()?;
    header.starts_with(b"GCOL").then_some(())?;
    file.take(number(&header, 8, 8)?.checked_sub(16)?).read_to_end(&mut bytes).ok()?;
    let mut rest = &bytes[..];
    while let Some(index @ 1..) = number(rest, 0, 2) {
        let len = number(rest, 8, 8)? as usize;
        let text = String::from_utf8_lossy(rest.get(16..)?.get(..len)?);
        objects.insert((address, index), text.into_owned());
        rest = rest.get(16 + len.next_multiple_of(8)..).unwrap_or_default();
    }
    Some(())
}

/// A little-endian number of `len` bytes.
fn number(bytes: &[u8], start: usize, len: usize) -> Option<u64> {
    Some(bytes.get(start..start + len)?.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}
