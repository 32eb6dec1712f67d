//! The contingency table of two labellings, in memory that grows with the samples alone.

use std::collections::BTreeMap;

use crate::Result;
use crate::error::{check_enough, check_shape};

/// The counts nᵢⱼ that are not zero, with their margins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table<A, B> {
    pub(super) cells: BTreeMap<(A, B), usize>,
    pub(super) rows: BTreeMap<A, usize>,
    pub(super) columns: BTreeMap<B, usize>,
    pub(super) total: usize,
}

impl<A: Ord + Clone, B: Ord + Clone> Table<A, B> {
    pub(super) fn new(
        truth: impl ExactSizeIterator<Item = A>,
        found: impl ExactSizeIterator<Item = B>,
    ) -> Result<Self> {
        let total = truth.len();
        check_shape("found labels, one for each true label", total, found.len())?;
        check_enough("labels", total, 1)?;
        let mut cells = BTreeMap::new();
        truth.zip(found).for_each(|pair| *cells.entry(pair).or_default() += 1);
        let (mut rows, mut columns) = (BTreeMap::new(), BTreeMap::new());
        for ((row, column), count) in &cells {
            *rows.entry(row.clone()).or_default() += count;
            *columns.entry(column.clone()).or_default() += count;
        }
        Ok(Self { cells, rows, columns, total })
    }

    /// Σ nᵢⱼ·f(nᵢⱼ/eᵢⱼ) / n, where eᵢⱼ = aᵢbⱼ/n is the count that independence would give.
    pub(super) fn mean_over_excess(&self, f: impl Fn(f64) -> f64) -> f64 {
        let n = self.total as f64;
        let terms = self.cells.iter().map(|((row, column), &count)| {
            let margins = self.rows[row] as f64 * self.columns[column] as f64;
            count as f64 * f(count as f64 * n / margins)
        });
        terms.sum::<f64>() / n
    }
}
