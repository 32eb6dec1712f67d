//! One pass over a matrix, for everything that the choice of scale and of samples rests on.

use rayon::prelude::*;

use super::scale::FEWEST_GENES;
use crate::linalg::pieces;
use crate::linalg::simd::{sum_pairs, vectorised};
use crate::matrix::{MatrixRef, Row};
use crate::{Error, Result};

/// Log-scale values seldom pass this, and raw intensities mostly do.
const BRIGHT: f64 = 25.0;

/// One sample, over the genes that vary.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleFacts {
    /// It holds only zeros and missing values, in the constant genes too.
    pub(super) blank: bool,
    pub(super) detected: usize,
    pub(super) total: f64,
    /// A hash of the values, which orders samples without regard to their place in the input.
    pub(super) fingerprint: u64,
}

/// The values of the genes that vary.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValueFacts {
    pub(super) missing: usize,
    pub(super) negative: usize,
    pub(super) fractional: usize,
    pub(super) bright: usize,
    pub(super) magnitude: f64,
}

#[derive(Debug)]
pub(super) struct Survey {
    pub(super) samples: Vec<SampleFacts>,
    pub(super) values: ValueFacts,
    /// Whether each gene takes more than one value.
    pub(super) varies: Vec<bool>,
}

impl Survey {
    /// Fails on an infinite value.
    pub(super) fn of(data: MatrixRef<'_>) -> Result<Self> {
        let constant = constant_nonzero_genes(data);
        let any_constant = constant.contains(&true);
        let piece = data.nrows().div_ceil(32).max(8);
        let parts: Vec<Result<Self>> = pieces(data.nrows(), piece)
            .map(|samples| {
                let (mut part, mut row) = (Self::empty(data.ncols()), Row::default());
                for sample in samples {
                    data.read_row(sample, &mut row);
                    let blank = is_blank(&row);
                    if any_constant {
                        row.retain(|gene, _| !constant[gene]);
                    }
                    part.add(&row, blank);
                    if part.values.magnitude.is_infinite() {
                        refuse_infinity(sample, &row)?;
                    }
                }
                Ok(part)
            })
            .collect();
        parts.into_iter().try_fold(Self::empty(data.ncols()), |all, part| Ok(all.join(part?)))
    }

    fn empty(genes: usize) -> Self {
        Self { samples: Vec::new(), values: ValueFacts::default(), varies: vec![false; genes] }
    }

    fn add(&mut self, row: &Row, blank: bool) {
        let varies = &mut self.varies[..];
        row.columns.iter().for_each(|&gene| varies[gene as usize] = true);
        let values = &row.values[..];
        let (facts, total, fingerprint) = vectorised!({
            let (mut facts, mut largest, mut fingerprint) = (ValueFacts::default(), 0, 0_u64);
            for &value in values {
                facts.missing += usize::from(value.is_nan());
                facts.negative += usize::from(value < 0.0);
                facts.fractional += usize::from(value.floor() < value);
                facts.bright += usize::from(value > BRIGHT);
                let bits = if value.is_nan() { 0 } else { value.to_bits() };
                largest = largest.max(bits & !(1 << 63));
                fingerprint = fingerprint.wrapping_add(scramble(bits));
            }
            facts.magnitude = f64::from_bits(largest);
            (facts, sum_pairs(values, values, |x, _| if x.is_nan() { 0.0 } else { x }), fingerprint)
        });
        self.values = self.values.join(facts);
        let detected = values.len() - facts.missing;
        self.samples.push(SampleFacts {
            blank,
            detected,
            total,
            fingerprint: scramble(fingerprint),
        });
    }

    fn join(mut self, later: Self) -> Self {
        self.samples.extend(later.samples);
        self.values = self.values.join(later.values);
        self.varies.iter_mut().zip(later.varies).for_each(|(all, part)| *all |= part);
        self
    }
}

impl ValueFacts {
    fn join(self, other: Self) -> Self {
        Self {
            missing: self.missing + other.missing,
            negative: self.negative + other.negative,
            fractional: self.fractional + other.fractional,
            bright: self.bright + other.bright,
            magnitude: self.magnitude.max(other.magnitude),
        }
    }
}

pub(super) fn is_blank(row: &Row) -> bool {
    row.values.iter().all(|value| value.is_nan())
}

pub(super) fn refuse_infinity(sample: usize, row: &Row) -> Result<()> {
    match row.iter().find(|(_, value)| value.is_infinite()) {
        Some((column, value)) => Err(Error::Entry {
            what: "the data",
            row: sample,
            column,
            value,
            allowed: "finite or missing (NaN)",
        }),
        None => Ok(()),
    }
}

/// Two rounds of xor-shift and multiplication by an odd constant, so that every bit counts.
#[inline(always)]
pub(super) fn scramble(bits: u64) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (bits ^ bits >> 32).wrapping_mul(GOLDEN);
    (mixed ^ mixed >> 29).wrapping_mul(GOLDEN)
}

/// The genes with one finite value, other than zero, in every sample that is not empty. The
/// candidates usually run out within a few samples.
fn constant_nonzero_genes(data: MatrixRef<'_>) -> Vec<bool> {
    let mut shared: Option<Row> = None;
    let mut row = Row::default();
    for sample in 0..data.nrows() {
        data.read_row(sample, &mut row);
        if data.ncols() >= FEWEST_GENES && is_blank(&row) {
            continue;
        }
        let shared = shared.get_or_insert_with(|| row.clone());
        shared.retain(|gene, value| {
            value.is_finite()
                && row.columns.binary_search(&(gene as u32)).is_ok_and(|k| row.values[k] == value)
        });
        if shared.values.is_empty() {
            break;
        }
    }
    let mut constant = vec![false; data.ncols()];
    shared.iter().flat_map(Row::iter).for_each(|(gene, _)| constant[gene] = true);
    constant
}
