//! One sample of a matrix, whatever its storage.

use faer::MatRef;

use super::{CompressedRef, SparseRef};
use crate::linalg::simd::vectorised;

/// A reusable buffer for the entries of one sample that are not zero, in column order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl Row {
    /// Each entry's column and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone + '_ {
        self.columns.iter().zip(&self.values).map(|(&column, &value)| (column as usize, value))
    }

    /// Drops the entries for which `keep(column, value)` is false, without a branch on each.
    #[inline(always)]
    pub(crate) fn retain(&mut self, keep: impl Fn(usize, f64) -> bool) {
        self.retain_map(|column, value| (keep(column, value), column as u32, value));
    }

    /// As [`retain`](Self::retain), where `map` also gives each entry's new column and value.
    #[inline(always)]
    pub(crate) fn retain_map(&mut self, map: impl Fn(usize, f64) -> (bool, u32, f64)) {
        let len = self.values.len();
        let (columns, values) = (&mut self.columns[..len], &mut self.values[..len]);
        let mut kept = 0;
        for i in 0..len {
            let (keep, column, value) = map(columns[i] as usize, values[i]);
            (columns[kept], values[kept]) = (column, value);
            kept += usize::from(keep);
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    /// Takes the value of every column.
    pub(super) fn fill<'a, T: Copy + Into<f64> + 'a>(
        &mut self,
        values: impl ExactSizeIterator<Item = &'a T>,
    ) {
        self.columns.clear();
        self.columns.extend(0..values.len() as u32);
        self.values.clear();
        self.values.extend(values.map(|&value| value.into()));
        self.drop_zeros();
    }

    pub(super) fn fill_dense<T: Copy + Into<f64>>(&mut self, matrix: MatRef<'_, T>, sample: usize) {
        let row = matrix.row(sample);
        match row.try_as_row_major() {
            Some(row) => self.fill(row.as_slice().iter()),
            None => self.fill(row.iter()),
        }
    }

    pub(super) fn fill_compressed<T: Copy + Into<f64>>(
        &mut self,
        matrix: &CompressedRef<'_, T>,
        sample: usize,
    ) {
        matrix.read_row(sample, &mut self.columns, &mut self.values);
        self.drop_zeros();
    }

    pub(super) fn fill_sparse<T: Copy + Into<f64>>(
        &mut self,
        matrix: SparseRef<'_, T>,
        sample: usize,
    ) {
        let (columns, values) = matrix.row(sample);
        self.columns.clear();
        self.columns.extend_from_slice(columns);
        self.values.resize(values.len(), 0.0);
        let wide = &mut self.values[..];
        vectorised!(wide.iter_mut().zip(values).for_each(|(wide, &value)| *wide = value.into()));
        self.drop_zeros();
    }

    fn drop_zeros(&mut self) {
        if vectorised!(self.values.iter().fold(false, |any, &value| any | (value == 0.0))) {
            self.retain(|_, value| value != 0.0);
        }
    }
}
