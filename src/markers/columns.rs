//! Turning rows into columns, a batch of genes at a time.

use std::ops::Range;

use rayon::prelude::*;

use crate::matrix::Row;
use crate::preprocess::Logged;

/// An [`Entry`] keeps its group in the bits below this.
pub(super) const MOST_GROUPS: usize = 1 << 16;
/// The samples are cut into this many pieces, which are transposed in parallel.
const PIECES: usize = 32;
/// Each batch costs a pass over the matrix, so it holds at least this share of the entries.
const PASSES: usize = 8;

/// A value and its sample's group in one word, which sorts as the value does.
///
/// The group takes the place of the value's last 16 bits. That also makes ties of equal
/// proportions, such as 1/700 and 3/2100, which rounding would set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u64);

impl Entry {
    const GROUP: u64 = MOST_GROUPS as u64 - 1;
    const SIGN: u64 = 1 << 63;

    fn new(value: f64, group: usize) -> Self {
        let magnitude = (value.abs().to_bits() + Self::GROUP / 2) & !Self::GROUP;
        let ordered = if value < 0.0 { Self::SIGN - magnitude } else { Self::SIGN + magnitude };
        Self(ordered | group as u64)
    }

    pub(super) fn value(self) -> f64 {
        let magnitude = f64::from_bits((self.0 & !Self::GROUP).abs_diff(Self::SIGN));
        if self.0 < Self::SIGN { -magnitude } else { magnitude }
    }

    pub(super) fn group(self) -> usize {
        (self.0 & Self::GROUP) as usize
    }

    pub(super) fn ties(self, other: Self) -> bool {
        self.0 ^ other.0 <= Self::GROUP
    }
}

/// The labelled samples of a matrix, by gene and on the log scale.
pub(super) struct Columns<'a> {
    logged: &'a Logged<'a>,
    labels: &'a [Option<usize>],
    pieces: Vec<Piece>,
}

/// Consecutive samples, and the entries that they store of each gene.
struct Piece {
    samples: Range<usize>,
    stored: Vec<u32>,
}

/// A piece's entries for a batch of genes.
struct Transposed {
    entries: Vec<Entry>,
    spans: Vec<Range<usize>>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(logged: &'a Logged<'a>, labels: &'a [Option<usize>]) -> Self {
        let data = &logged.data;
        let pieces = crate::linalg::pieces(labels.len(), labels.len().div_ceil(PIECES).max(16))
            .map(|samples| {
                let (mut stored, mut row) = (vec![0; data.ncols()], Row::default());
                for sample in samples.clone().filter(|&sample| labels[sample].is_some()) {
                    data.read_row(sample, &mut row);
                    row.columns.iter().for_each(|&gene| stored[gene as usize] += 1);
                }
                Piece { samples, stored }
            })
            .collect();
        Self { logged, labels, pieces }
    }

    /// Consecutive ranges of genes that cover them all, each small enough to hold.
    pub(super) fn batches(&self, affordable: usize) -> Vec<Range<usize>> {
        let stored = |gene| self.pieces.iter().map(move |piece| piece.stored[gene] as usize).sum();
        let stored: Vec<usize> = (0..self.logged.data.ncols()).map(stored).collect();
        let budget = stored.iter().sum::<usize>().div_ceil(PASSES).max(affordable);
        let (mut batches, mut start, mut held) = (Vec::new(), 0, 0);
        for (gene, entries) in stored.iter().enumerate() {
            held += entries;
            if held >= budget || gene + 1 == stored.len() {
                batches.push(start..gene + 1);
                (start, held) = (gene + 1, 0);
            }
        }
        batches
    }

    /// Applies `summarize` to each gene and its entries other than zero, in rising order.
    pub(super) fn map<T: Send>(
        &self,
        genes: Range<usize>,
        summarize: impl Fn(usize, &[Entry]) -> T + Sync,
    ) -> Vec<T> {
        let parts: Vec<Transposed> =
            self.pieces.par_iter().map(|piece| self.transpose(piece, &genes)).collect();
        (genes.into_par_iter().enumerate().with_max_len(16))
            .map_init(Vec::new, |column, (place, gene)| {
                column.clear();
                for part in &parts {
                    column.extend_from_slice(&part.entries[part.spans[place].clone()]);
                }
                column.sort_unstable();
                summarize(gene, column)
            })
            .collect()
    }

    /// A counting sort by gene. Scaling may drop entries, so a span can end short of the next.
    fn transpose(&self, piece: &Piece, genes: &Range<usize>) -> Transposed {
        let mut room = 0;
        let mut spans = Vec::with_capacity(genes.len());
        for &stored in &piece.stored[genes.clone()] {
            spans.push(room..room);
            room += stored as usize;
        }
        let (mut entries, mut row) = (vec![Entry(0); room], Row::default());
        for sample in piece.samples.clone() {
            let Some(group) = self.labels[sample] else { continue };
            self.logged.read_row(sample, &mut row);
            row.retain(|gene, _| genes.contains(&gene));
            for (gene, value) in row.iter() {
                let span = &mut spans[gene - genes.start];
                entries[span.end] = Entry::new(value, group);
                span.end += usize::from(value.is_normal());
            }
        }
        Transposed { entries, spans }
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;
    use crate::Context;
    use crate::preprocess::Scaling;

    #[test]
    fn batches_give_every_column_in_order() {
        let x = Mat::from_fn(70, 30, |i, j| ((i * 7 + j * j) % 11) as f64 / 2.0 - 2.0);
        let labels: Vec<_> = (0..70).map(|i| (i % 4 > 0).then_some(i % 3)).collect();
        let logged =
            Logged::fit((&x).into(), Scaling::default(), &|_| true, &Context::default()).unwrap();
        let columns = Columns::new(&logged, &labels);
        let batches = columns.batches(1);
        assert!((PASSES - 1..=PASSES).contains(&batches.len()));
        let decode = |_, entries: &[Entry]| -> Vec<_> {
            entries.iter().map(|entry| (entry.value(), entry.group())).collect()
        };
        let found: Vec<_> =
            batches.into_iter().flat_map(|genes| columns.map(genes, decode)).collect();
        assert_eq!(found.len(), 30);
        for (gene, found) in found.iter().enumerate() {
            let mut expected: Vec<_> =
                (0..70).filter_map(|i| Some((x[(i, gene)], labels[i]?))).collect();
            expected.retain(|entry| entry.0 != 0.0);
            expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(*found, expected);
        }
    }
}
