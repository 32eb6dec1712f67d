//! Borrowed compressed rows or columns, in any of the usual types of index.

use std::fmt::Debug;
use std::ops::Range;

use rayon::prelude::*;

/// A type of index in a sparse matrix: `u32`, `i32`, `u64`, `i64` or `usize`.
pub trait SparseIndex: Copy + Debug + Ord + Send + Sync + Sealed {}

/// Keeps [`SparseIndex`] to the types that [`Indices`] has.
pub trait Sealed: Sized {
    /// The index as a position. A negative one lies past the end of everything.
    fn position(self) -> usize;

    fn erase(indices: &[Self]) -> Indices<'_>;
}

macro_rules! indices {
    ($($variant:ident: $type:ty),*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Indices<'a> {
            $($variant(&'a [$type])),*
        }

        impl Indices<'_> {
            fn get(self, k: usize) -> usize {
                match self {
                    $(Self::$variant(indices) => indices[k].position()),*
                }
            }

            fn append_to(self, span: Range<usize>, out: &mut Vec<u32>) {
                match self {
                    $(Self::$variant(indices) => {
                        out.extend(indices[span].iter().map(|index| index.position() as u32));
                    }),*
                }
            }

            fn rise(self, span: Range<usize>) -> bool {
                match self {
                    $(Self::$variant(indices) => indices[span].is_sorted_by(|a, b| a < b)),*
                }
            }

            /// Where `position` is among rising indices, counted from the start of `span`.
            fn find(self, span: Range<usize>, position: usize) -> Option<usize> {
                match self {
                    $(Self::$variant(indices) => {
                        indices[span].binary_search_by_key(&position, |index| index.position()).ok()
                    }),*
                }
            }
        }

        $(
            impl SparseIndex for $type {}

            impl Sealed for $type {
                #[inline(always)]
                fn position(self) -> usize {
                    usize::try_from(self).unwrap_or(usize::MAX)
                }

                fn erase(indices: &[Self]) -> Indices<'_> {
                    Indices::$variant(indices)
                }
            }
        )*
    };
}

indices!(U32: u32, I32: i32, U64: u64, I64: i64, Usize: usize);

/// What the lanes of a compressed matrix are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lanes {
    Rows,
    Columns,
}

/// The index arrays of a compressed matrix, which its own library has checked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern<'a> {
    pub(super) shape: (usize, usize),
    pub(super) lanes: Lanes,
    pub(super) starts: Indices<'a>,
    /// Each lane's length, where lanes have room to spare after them.
    pub(super) lengths: Option<Indices<'a>>,
    /// What `starts` has to be lowered by, in a slice of a larger matrix.
    pub(super) offset: usize,
    pub(super) indices: Indices<'a>,
}

impl Pattern<'_> {
    fn span(&self, lane: usize) -> Range<usize> {
        let start = self.starts.get(lane);
        let end =
            self.lengths.map_or(self.starts.get(lane + 1), |lengths| start + lengths.get(lane));
        start - self.offset..end - self.offset
    }
}

/// Compressed rows or columns borrowed from faer, from sprs, or from a
/// [`SparseRef`](super::SparseRef) with other types of index than its usual ones.
#[derive(Clone, Copy, Debug)]
pub struct CompressedRef<'a, T> {
    pattern: Pattern<'a>,
    values: &'a [T],
    /// Whether the indices rise within each lane. faer allows any order, and repeats.
    rising: bool,
}

impl<'a, T: Copy + Into<f64>> CompressedRef<'a, T> {
    pub(super) fn new(pattern: Pattern<'a>, values: &'a [T]) -> Self {
        let lanes = if pattern.lanes == Lanes::Rows { pattern.shape.0 } else { pattern.shape.1 };
        let lanes = (0..lanes).into_par_iter().with_min_len(256);
        Self { pattern, values, rising: lanes.all(|lane| pattern.indices.rise(pattern.span(lane))) }
    }

    pub(super) fn shape(&self) -> (usize, usize) {
        self.pattern.shape
    }

    /// Writes a row's entries in column order, with repeated ones added up.
    pub(super) fn read_row(&self, row: usize, columns: &mut Vec<u32>, values: &mut Vec<f64>) {
        let Pattern { shape, lanes, indices, .. } = self.pattern;
        assert!(row < shape.0, "row {row} of a matrix with {} rows", shape.0);
        columns.clear();
        values.clear();
        let value = |k: usize| self.values[k].into();
        if lanes == Lanes::Columns {
            for column in 0..shape.1 {
                let span = self.pattern.span(column);
                let found = match self.rising {
                    true => indices.find(span.clone(), row).map(|k| value(span.start + k)),
                    false => {
                        span.filter(|&k| indices.get(k) == row).map(value).reduce(|a, b| a + b)
                    }
                };
                columns.extend(found.map(|_| column as u32));
                values.extend(found);
            }
            return;
        }
        let span = self.pattern.span(row);
        indices.append_to(span.clone(), columns);
        values.extend(self.values[span].iter().map(|&value| value.into()));
        if !self.rising {
            let mut entries: Vec<(u32, f64)> = columns.drain(..).zip(values.drain(..)).collect();
            sort_and_add_up(&mut entries);
            (*columns, *values) = entries.into_iter().unzip();
        }
    }
}

/// Puts a row's entries in column order, and adds up those of one column.
pub(super) fn sort_and_add_up<T: Copy + std::ops::AddAssign>(entries: &mut Vec<(u32, T)>) {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
}
