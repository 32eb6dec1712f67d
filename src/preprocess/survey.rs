//! One pass over the data, for what the choice of samples and of genes rests on.

use std::collections::HashMap;

use rayon::prelude::*;

use super::scale::{FEWEST_GENES, positive_sum};
use crate::data::Data;
use crate::linalg::simd::vectorised;
use crate::linalg::{pieces, scramble};
use crate::matrix::Row;
use crate::{Error, Result};

/// This many genes that the same this many samples lack are no accident.
const BLOCK_SIDE: usize = 5;

/// One sample, over the genes in use.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleFacts {
    /// It holds only zeros and missing values, in the other genes too.
    pub(super) blank: bool,
    pub(super) detected: usize,
    pub(super) missing: usize,
    pub(super) negative: usize,
    /// The sum of its positive values.
    pub(super) total: f64,
    /// A hash of the values, which orders samples without regard to their place in the input.
    pub(super) fingerprint: u64,
}

/// The samples in which one gene is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Gaps {
    count: usize,
    fingerprint: u64,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) samples: Vec<SampleFacts>,
    /// Whether each gene is in use, and is not zero in some sample.
    pub(super) seen: Vec<bool>,
    /// For each gene, or empty if no value is missing.
    gaps: Vec<Gaps>,
}

impl Survey {
    /// Looks at the `used` genes. Fails on an infinite value.
    pub(super) fn of(data: &Data<'_>, used: &[bool]) -> Result<Self> {
        let empty = || Self { seen: vec![false; data.ncols()], ..Self::default() };
        let uses_all = !used.contains(&false);
        let parts: Vec<Result<Self>> = pieces(data.nrows(), data.nrows().div_ceil(32).max(8))
            .map(|samples| {
                let (mut part, mut row) = (empty(), Row::default());
                for sample in samples {
                    data.read_row(sample, &mut row);
                    let blank = is_blank(&row);
                    if !uses_all {
                        row.retain(|gene, _| used[gene]);
                    }
                    part.add(sample, &row, blank)?;
                }
                Ok(part)
            })
            .collect();
        parts.into_iter().try_fold(empty(), |all, part| Ok(all.join(part?)))
    }

    /// The genes that a block of samples lacks, as an outer join of data sets leaves them: those
    /// that are missing in the very same samples as several others, or in a third of all.
    pub(super) fn unmeasured_genes(&self) -> Vec<usize> {
        let mut genes_with: HashMap<Gaps, usize> = HashMap::new();
        self.gaps.iter().for_each(|&gaps| *genes_with.entry(gaps).or_default() += 1);
        let is_block = |gaps: &Gaps| {
            let shared = genes_with[gaps] >= BLOCK_SIDE || 3 * gaps.count >= self.samples.len();
            gaps.count >= BLOCK_SIDE && shared
        };
        (0..self.gaps.len()).filter(|&gene| is_block(&self.gaps[gene])).collect()
    }

    fn add(&mut self, sample: usize, row: &Row, blank: bool) -> Result<()> {
        let (seen, values) = (&mut self.seen[..], &row.values[..]);
        row.columns.iter().for_each(|&gene| seen[gene as usize] = true);
        let (mut missing, mut negative, mut infinite, mut hash) = (0, 0, false, 0_u64);
        let total = vectorised!({
            for &value in values {
                missing += usize::from(value.is_nan());
                negative += usize::from(value < 0.0);
                infinite |= value.is_infinite();
                hash =
                    hash.wrapping_add(scramble(if value.is_nan() { 0 } else { value.to_bits() }));
            }
            positive_sum(values)
        });
        if infinite {
            refuse(sample, row, f64::is_infinite, "finite or missing (NaN)")?;
        }
        if missing > 0 && !blank {
            self.gaps.resize(self.seen.len(), Gaps::default());
            let gap = Gaps { count: 1, fingerprint: scramble(sample as u64 + 1) };
            row.iter()
                .filter(|entry| entry.1.is_nan())
                .for_each(|(gene, _)| self.gaps[gene].add(gap));
        }
        let (detected, fingerprint) = (values.len() - missing, scramble(hash));
        self.samples.push(SampleFacts { blank, detected, missing, negative, total, fingerprint });
        Ok(())
    }

    fn join(mut self, later: Self) -> Self {
        self.samples.extend(later.samples);
        self.seen.iter_mut().zip(later.seen).for_each(|(all, part)| *all |= part);
        self.gaps.resize(self.gaps.len().max(later.gaps.len()), Gaps::default());
        self.gaps.iter_mut().zip(later.gaps).for_each(|(all, part)| all.add(part));
        self
    }
}

impl Gaps {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
    }
}

fn is_blank(row: &Row) -> bool {
    row.values.iter().all(|value| value.is_nan())
}

/// Fails on the first of a sample's values that is `wrong`.
pub(super) fn refuse(
    sample: usize,
    row: &Row,
    wrong: impl Fn(f64) -> bool,
    allowed: &'static str,
) -> Result<()> {
    row.iter().find(|entry| wrong(entry.1)).map_or(Ok(()), |(column, value)| {
        Err(Error::Entry { what: "the data", row: sample, column, value, allowed })
    })
}

/// Whether each gene is other than one finite value, not zero, in every sample that is not empty.
/// The candidates usually run out within a few samples.
pub(super) fn unsteady_genes(data: &Data<'_>) -> Vec<bool> {
    let (mut steady, mut row, mut dense) = (None::<Row>, Row::default(), vec![0.0; data.ncols()]);
    for sample in 0..data.nrows() {
        data.read_row(sample, &mut row);
        if data.ncols() >= FEWEST_GENES && is_blank(&row) {
            continue;
        }
        let steady = steady.get_or_insert_with(|| row.clone());
        row.iter().for_each(|(gene, value)| dense[gene] = value);
        steady.retain(|gene, value| value.is_finite() && dense[gene] == value);
        row.iter().for_each(|(gene, _)| dense[gene] = 0.0);
        if steady.values.is_empty() {
            break;
        }
    }
    let mut unsteady = vec![true; data.ncols()];
    steady.iter().flat_map(Row::iter).for_each(|(gene, _)| unsteady[gene] = false);
    unsteady
}
