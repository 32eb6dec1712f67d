//! Compressed sparse rows.

use std::ops::AddAssign;

use rayon::prelude::*;

use super::compressed::{SparseIndex, sort_and_add_up};
use crate::error::{check_count, check_memory, check_shape};
use crate::linalg::simd::vectorised;
use crate::{Error, Result};

/// A matrix in compressed sparse rows (CSR), of `f32` or `f64`.
///
/// Row i holds `values[k]` in column `columns[k]`, for k in `row_starts[i]..row_starts[i + 1]`.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix<T> {
    ncols: usize,
    row_starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
}

/// A [`SparseMatrix`] over borrowed arrays, whose columns are of type `I` and row starts of type `P`.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "CSR")]
pub struct SparseRef<'a, T, I = u32, P = usize> {
    pub(super) ncols: usize,
    pub(super) row_starts: &'a [P],
    pub(super) columns: &'a [I],
    pub(super) values: &'a [T],
}

impl<T: Copy + Default + AddAssign + Send + Sync> SparseMatrix<T> {
    /// Takes CSR arrays. A row's entries may come in any order, and repeated ones are added up.
    pub fn from_csr(
        ncols: usize,
        row_starts: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<T>,
    ) -> Result<Self> {
        let mut matrix = Self { ncols, row_starts, columns, values };
        if matrix.as_ref().first_unsorted_row()?.is_some() {
            matrix.sort_rows();
        }
        Ok(matrix)
    }

    /// Takes `(row, column, value)` entries in any order. Repeated ones are added up.
    pub fn from_triplets(nrows: usize, ncols: usize, entries: &[(u32, u32, T)]) -> Result<Self> {
        if let Some(entry) = entries.iter().find(|entry| entry.0 as usize >= nrows) {
            return Err(Error::Sparse { row: entry.0 as usize, fault: "there is no such row" });
        }
        Self::bucketed(nrows, ncols, entries.len(), entries.iter().copied())
    }

    /// The transpose. It also turns compressed columns, read as rows, into the matrix meant.
    pub fn transpose(&self) -> Result<Self> {
        let view = self.as_ref();
        let entries = (0..view.nrows()).flat_map(|i| {
            let (columns, values) = view.row(i);
            columns.iter().zip(values).map(move |(&j, &value)| (j, i as u32, value))
        });
        Self::bucketed(self.ncols, view.nrows(), self.values.len(), entries)
    }

    /// Keeps the columns for which `keep` is true, in place.
    pub(super) fn retain_columns(&mut self, keep: &[bool]) {
        let mut numbers = Vec::with_capacity(keep.len());
        self.ncols = keep.iter().fold(0, |next, &keep| {
            numbers.push(next as u32);
            next + usize::from(keep)
        });
        let (mut read, mut kept) = (0, 0);
        for end in &mut self.row_starts {
            for k in read..*end {
                let column = self.columns[k] as usize;
                (self.columns[kept], self.values[kept]) = (numbers[column], self.values[k]);
                kept += usize::from(keep[column]);
            }
            (read, *end) = (*end, kept);
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    /// A counting sort by row of `len` entries, whose rows must exist.
    pub(crate) fn bucketed(
        nrows: usize,
        ncols: usize,
        len: usize,
        entries: impl Iterator<Item = (u32, u32, T)> + Clone,
    ) -> Result<Self> {
        check_memory("the row index", 2.0 * nrows as f64, "check the number of rows")?;
        let mut row_starts = vec![0; nrows + 1];
        entries.clone().for_each(|(row, ..)| row_starts[row as usize + 1] += 1);
        (0..nrows).for_each(|row| row_starts[row + 1] += row_starts[row]);
        let mut next = row_starts.clone();
        let (mut columns, mut values) = (vec![0; len], vec![T::default(); len]);
        entries.for_each(|(row, column, value)| {
            let slot = &mut next[row as usize];
            (columns[*slot], values[*slot]) = (column, value);
            *slot += 1;
        });
        Self::from_csr(ncols, row_starts, columns, values)
    }

    fn sort_rows(&mut self) {
        let (mut columns, mut values) = (&mut self.columns[..], &mut self.values[..]);
        let rows: Vec<_> = (self.row_starts.windows(2))
            .filter_map(|span| {
                let len = span[1] - span[0];
                columns.split_off_mut(..len).zip(values.split_off_mut(..len))
            })
            .collect();
        let lengths: Vec<usize> = (rows.into_par_iter())
            .map_init(Vec::new, |entries, (columns, values)| {
                entries.clear();
                entries.extend(columns.iter().copied().zip(values.iter().copied()));
                sort_and_add_up(entries);
                for (k, &entry) in entries.iter().enumerate() {
                    (columns[k], values[k]) = entry;
                }
                entries.len()
            })
            .collect();
        // Close the gaps that repeated entries left.
        let mut end = 0;
        for (start, len) in self.row_starts.iter_mut().zip(lengths.into_iter().chain([0])) {
            if *start != end {
                self.columns.copy_within(*start..*start + len, end);
                self.values.copy_within(*start..*start + len, end);
            }
            (*start, end) = (end, end + len);
        }
        self.columns.truncate(end);
        self.values.truncate(end);
    }
}

impl<T> SparseMatrix<T> {
    /// A view of the matrix.
    pub fn as_ref(&self) -> SparseRef<'_, T> {
        SparseRef {
            ncols: self.ncols,
            row_starts: &self.row_starts,
            columns: &self.columns,
            values: &self.values,
        }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.as_ref().nrows()
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.ncols
    }
}

impl<'a, T, I: SparseIndex, P: SparseIndex> SparseRef<'a, T, I, P> {
    /// Borrows CSR arrays, in which each row's columns must be in rising order.
    pub fn from_csr(
        ncols: usize,
        row_starts: &'a [P],
        columns: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        let view = Self { ncols, row_starts, columns, values };
        match view.first_unsorted_row()? {
            Some(row) => Err(Error::Sparse { row, fault: "its columns are not in rising order" }),
            None => Ok(view),
        }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.ncols
    }

    /// The number of stored entries.
    #[doc(alias = "entry_count")]
    pub fn nnz(&self) -> usize {
        self.values.len()
    }

    /// The columns and the values stored in one row.
    ///
    /// # Panics
    ///
    /// If `row` is not below [`nrows`](Self::nrows).
    #[inline]
    pub fn row(&self, row: usize) -> (&'a [I], &'a [T]) {
        let span = self.row_starts[row].position()..self.row_starts[row + 1].position();
        (&self.columns[span.clone()], &self.values[span])
    }

    /// Checks everything but the order within rows, which it reports.
    fn first_unsorted_row(&self) -> Result<Option<usize>> {
        let &Self { ncols, row_starts, columns, values } = self;
        check_count("the number of columns", ncols.max(1), u32::MAX as usize)?;
        check_shape("values, one for each column index", columns.len(), values.len())?;
        if row_starts.first().map(|start| start.position()) != Some(0) {
            return Err(Error::Sparse { row: 0, fault: "the first row must start at 0" });
        }
        if let Some(row) = row_starts.windows(2).position(|span| span[0] > span[1]) {
            return Err(Error::Sparse { row, fault: "it ends before it starts" });
        }
        check_shape(
            "entries, by the last row's end",
            row_starts[self.nrows()].position(),
            columns.len(),
        )?;
        let columns_of =
            |row: usize| &columns[row_starts[row].position()..row_starts[row + 1].position()];
        let outside = |column: &I| column.position() >= ncols;
        let Some(first) = (0..self.nrows()).into_par_iter().with_min_len(256).find_first(|&row| {
            let columns = columns_of(row);
            let pairs = columns.iter().zip(columns.get(1..).unwrap_or_default());
            vectorised!(pairs.fold(false, |any, (a, b)| any | (a >= b)))
                || columns.first().is_some_and(outside)
                || columns.last().is_some_and(outside)
        }) else {
            return Ok(None);
        };
        match (first..self.nrows())
            .into_par_iter()
            .find_first(|&row| columns_of(row).iter().any(outside))
        {
            Some(row) => Err(Error::Sparse {
                row,
                fault: "a column index is negative or past the last column",
            }),
            None => Ok(Some(first)),
        }
    }
}
