//! One HDF5 dataset, read in parallel into its final array.
//!
//! `hdf5-pure` finds where the bytes lie. Plain and deflated bytes, which nearly all files hold,
//! are then fetched here a chunk at a time, so that threads share the work and no second copy of
//! the array exists. Any other filter is left to the library.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use flate2::{Decompress, FlushDecompress, Status};
use hdf5_pure::{
    Chunk, Dataset, Datatype, Error, FilterDisposition, FilterId, FormatError, Layout,
};
use rayon::prelude::*;

use super::number::{Element, NumberType};
use crate::io::Fault;

/// Deflate shrinks nothing by more than this, which bounds what a file of a given size can hold.
const BEST_COMPRESSION: u64 = 1032;
/// Unchunked data are read in runs that stay in a core's cache.
const RUN_BYTES: usize = 256 << 10;

/// A dataset of one or two dimensions, whose stored bytes can account for its shape.
pub(super) struct Array<'a> {
    path: &'a Path,
    name: String,
    dataset: Dataset,
    datatype: Datatype,
    rows: usize,
    columns: usize,
    storage: Storage,
}

enum Storage {
    /// One run of plain bytes.
    Run { address: u64 },
    /// Every tile of a grid, in row-major order.
    Tiles { rows: usize, columns: usize, chunks: Vec<Chunk> },
    /// The library decodes it, this many rows at a time.
    Library { rows: usize },
}

/// Why a read ends early.
enum Stop {
    Inexact,
    Failed(Fault),
}

impl<E: Into<Fault>> From<E> for Stop {
    fn from(fault: E) -> Self {
        Self::Failed(fault.into())
    }
}

impl<'a> Array<'a> {
    pub(super) fn new(
        path: &'a Path,
        file_size: u64,
        name: &str,
        dataset: Dataset,
    ) -> Result<Self, Fault> {
        let (rows, columns) = match dataset.shape().map_err(Fault::damaged)?[..] {
            [] => (1, 1),
            [rows] => (rows as usize, 1),
            [rows, columns] => (rows as usize, columns as usize),
            _ => return Err(Fault::Unsupported(format!("{name} has over two dimensions"))),
        };
        let datatype = dataset.datatype().map_err(Fault::damaged)?;
        let (name, storage) = (name.to_owned(), Storage::Library { rows });
        let mut array = Self { path, name, dataset, datatype, rows, columns, storage };
        if rows > 0 && columns > 0 {
            array.storage = array.locate(file_size)?;
        }
        Ok(array)
    }

    pub(super) fn path(&self) -> &Path {
        self.path
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn columns(&self) -> usize {
        self.columns
    }

    pub(super) fn datatype(&self) -> &Datatype {
        &self.datatype
    }

    pub(super) fn strings(&self) -> Result<Vec<String>, Fault> {
        self.dataset.read_string().map_err(|error| self.damaged(error))
    }

    pub(super) fn bytes(&self) -> Result<Vec<u8>, Fault> {
        self.dataset.read_raw().map_err(|error| self.damaged(error))
    }

    /// The numbers in row-major order, all of which must fit in `T`.
    pub(super) fn numbers<T: Element>(&self) -> Result<Vec<T>, Fault> {
        self.exact_numbers()?.ok_or_else(|| self.damaged("a number is out of range"))
    }

    /// The numbers in row-major order, or `None` as soon as one would change as a `T`.
    pub(super) fn exact_numbers<T: Element>(&self) -> Result<Option<Vec<T>>, Fault> {
        let number = NumberType::of(&self.datatype).ok_or_else(|| {
            Fault::Unsupported(format!(
                "{} holds neither whole numbers nor floats of 16, 32 or 64 bits",
                self.name
            ))
        })?;
        let mut numbers = vec![T::default(); self.rows * self.columns];
        let band = match self.storage {
            Storage::Run { .. } => RUN_BYTES / number.size(),
            Storage::Tiles { rows, .. } | Storage::Library { rows } => rows * self.columns,
        };
        let read = numbers.par_chunks_mut(band.max(1)).enumerate().try_for_each_init(
            || Fetcher::new(self.path),
            |fetcher, (index, numbers)| self.read_band(fetcher, number, index, numbers),
        );
        match read {
            Ok(()) => Ok(Some(numbers)),
            Err(Stop::Inexact) => Ok(None),
            Err(Stop::Failed(fault)) => Err(fault),
        }
    }

    fn read_band<T: Element>(
        &self,
        fetcher: &mut Fetcher<'_>,
        number: NumberType,
        index: usize,
        numbers: &mut [T],
    ) -> Result<(), Stop> {
        let decode = |bytes: &mut [u8], numbers: &mut [T]| {
            number.decode(bytes, numbers).then_some(()).ok_or(Stop::Inexact)
        };
        let size = number.size();
        match &self.storage {
            Storage::Run { address } => {
                let start = address + (index * RUN_BYTES) as u64;
                decode(fetcher.plain(start, numbers.len() * size)?, numbers)
            }
            &Storage::Tiles { rows, columns, ref chunks } => {
                let across = self.columns.div_ceil(columns);
                for (tile, chunk) in chunks[index * across..][..across].iter().enumerate() {
                    let bytes = fetcher.chunk(chunk, rows * columns, size)?;
                    if columns == self.columns {
                        return decode(bytes, numbers);
                    }
                    let span = tile * columns..self.columns.min((tile + 1) * columns);
                    (numbers.chunks_mut(self.columns).zip(bytes.chunks_mut(columns * size)))
                        .try_for_each(|(row, bytes)| decode(bytes, &mut row[span.clone()]))?;
                }
                Ok(())
            }
            &Storage::Library { rows } => {
                let (first, count) = (index * rows, numbers.len() / self.columns);
                let bytes = self.dataset.read_raw_rows(first as u64, count as u64);
                decode(&mut bytes.map_err(|error| self.damaged(error))?, numbers)
            }
        }
    }

    /// Finds the bytes, and refuses a shape that they cannot fill.
    fn locate(&self, file_size: u64) -> Result<Storage, Fault> {
        let bytes_of = |rows: u64, columns: u64| {
            rows.saturating_mul(columns).saturating_mul(self.datatype.type_size().max(1).into())
        };
        let needed = bytes_of(self.rows as u64, self.columns as u64);
        let within = |address: u64, size: u64| address.saturating_add(size) <= file_size;
        let overstated = || {
            let name = &self.name;
            Fault::Unsupported(format!(
                "{name} claims more values than are stored; write all of it"
            ))
        };
        let layout = self.dataset.layout().map_err(|error| match error {
            Error::Format(FormatError::InvalidLayoutVersion(5)) => Fault::Unsupported(
                "it uses the chunks of HDF5 2.0; save it without libver=\"latest\"".into(),
            ),
            error => self.damaged(error),
        });
        match layout? {
            Layout::Compact { size } if needed <= size => Ok(Storage::Library { rows: self.rows }),
            Layout::Contiguous { address: Some(address), size }
                if needed <= size && within(address, size) =>
            {
                Ok(Storage::Run { address })
            }
            Layout::Chunked { chunk_shape, .. } => {
                let side = |axis: usize| chunk_shape.get(axis).map_or(1, |&side| side.max(1));
                let (rows, columns) = (side(0) as usize, side(1) as usize);
                let mut chunks = match self.dataset.chunks() {
                    // HDF5 lists the shuffle filter for strings, but neither sets it up nor applies it.
                    Err(Error::Format(FormatError::InvalidFilterParameterCount { .. }))
                        if needed / BEST_COMPRESSION <= file_size =>
                    {
                        return Ok(Storage::Library { rows: self.rows });
                    }
                    chunks => chunks.map_err(|error| self.damaged(error))?,
                };
                chunks.sort_by(|a, b| a.offset.cmp(&b.offset));
                let across = self.columns.div_ceil(columns);
                let sound = |(tile, chunk): (usize, &Chunk)| {
                    let corner = [tile / across * rows, tile % across * columns];
                    chunk.offset.iter().zip(corner).all(|(&found, due)| found == due as u64)
                        && within(chunk.address, chunk.storage_size)
                        && bytes_of(side(0), side(1)) / BEST_COMPRESSION <= chunk.storage_size
                };
                if self.rows.div_ceil(rows).checked_mul(across) != Some(chunks.len())
                    || needed / BEST_COMPRESSION > file_size
                    || !chunks.iter().enumerate().all(sound)
                {
                    return Err(overstated());
                }
                let filters = self.dataset.filters().map_err(|error| self.damaged(error))?;
                Ok(match filters[..] {
                    [] | [FilterId::Deflate] | [FilterId::Shuffle, FilterId::Deflate] => {
                        Storage::Tiles { rows, columns, chunks }
                    }
                    [.., FilterId::Custom(id)] => return Err(self.plug_in(id.get())),
                    // Each call walks the chunk index, so there are few of them.
                    _ => Storage::Library { rows: self.rows.div_ceil(64).next_multiple_of(rows) },
                })
            }
            _ => Err(overstated()),
        }
    }

    fn plug_in(&self, filter: u16) -> Fault {
        Fault::Unsupported(format!(
            "{} is compressed by HDF5 plug-in {filter}; save it with gzip, LZF or no compression",
            self.name
        ))
    }

    fn damaged(&self, detail: impl Display) -> Fault {
        Fault::damaged(format_args!("{}: {detail}", self.name))
    }
}

/// One thread's handle on the file, and its buffers.
struct Fetcher<'a> {
    path: &'a Path,
    file: Option<File>,
    inflater: Option<Decompress>,
    bytes: Vec<u8>,
    spare: Vec<u8>,
}

impl<'a> Fetcher<'a> {
    fn new(path: &'a Path) -> Self {
        Self { path, file: None, inflater: None, bytes: Vec::new(), spare: Vec::new() }
    }

    fn plain(&mut self, address: u64, len: usize) -> Result<&mut [u8], Fault> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(File::open(self.path)?),
        };
        let bytes = first(&mut self.bytes, len);
        file.seek(SeekFrom::Start(address))?;
        file.read_exact(bytes)?;
        Ok(bytes)
    }

    /// The bytes of a chunk of `count` numbers, each `size` bytes long.
    fn chunk(&mut self, chunk: &Chunk, count: usize, size: usize) -> Result<&mut [u8], Fault> {
        let (mut len, full) = (chunk.storage_size as usize, count * size);
        self.plain(chunk.address, len)?;
        let corrupt = || Fault::damaged(format_args!("the chunk at byte {}", chunk.address));
        for (filter, disposition) in chunk.filters().dispositions().rev() {
            if disposition != FilterDisposition::Applied {
                continue;
            }
            let (input, output) = (&self.bytes[..len], first(&mut self.spare, full));
            if filter.id() == FilterId::Deflate {
                let inflater = self.inflater.get_or_insert_with(|| Decompress::new(true));
                inflater.reset(true);
                let status = inflater.decompress(input, output, FlushDecompress::Finish);
                status.ok().filter(|&status| status == Status::StreamEnd).ok_or_else(corrupt)?;
                len = inflater.total_out() as usize;
            } else {
                unshuffle(input, output, size);
            }
            std::mem::swap(&mut self.bytes, &mut self.spare);
        }
        if len == full { Ok(&mut self.bytes[..full]) } else { Err(corrupt()) }
    }
}

/// The first `len` bytes of a buffer that only ever grows.
fn first(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    buffer.resize(len.max(buffer.len()), 0);
    &mut buffer[..len]
}

/// The shuffle filter stores the first byte of every number, then every second byte, and so on.
fn unshuffle(planes: &[u8], numbers: &mut [u8], size: usize) {
    for (place, plane) in planes.chunks(numbers.len() / size).take(size).enumerate() {
        numbers.chunks_exact_mut(size).zip(plane).for_each(|(number, &byte)| number[place] = byte);
    }
}
