//! The distinct samples, in an order that depends on their values alone.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::Scaled;
use super::survey::scramble;
use crate::context::{Context, Notice};
use crate::matrix::{MatrixRef, Row};

#[derive(Debug)]
pub(super) struct Distinct {
    /// One input row for each distinct sample. The order is that of a hash, so any leading part
    /// is a random sample.
    pub(super) samples: Vec<usize>,
    /// Each input row's place in `samples`.
    pub(super) places: Vec<Option<usize>>,
}

impl Distinct {
    pub(super) fn of(data: MatrixRef<'_>, scaled: &Scaled, cx: &Context) -> Self {
        let fingerprints = sharpened_fingerprints(data, scaled);
        let compare = |a: usize, b: usize| {
            fingerprints[a].cmp(&fingerprints[b]).then_with(|| compare_values(data, a, b))
        };
        let mut order = scaled.samples.clone();
        order.par_sort_unstable_by(|&a, &b| compare(a, b));
        let mut distinct = Self { samples: Vec::new(), places: vec![None; data.nrows()] };
        for &sample in &order {
            if distinct.samples.last().is_none_or(|&last| compare(last, sample).is_ne()) {
                distinct.samples.push(sample);
            }
            distinct.places[sample] = Some(distinct.samples.len() - 1);
        }
        if distinct.samples.len() < order.len() {
            cx.notify(Notice::Duplicates(order.len() - distinct.samples.len()));
        }
        distinct
    }

    /// Leaves out the samples at these places, with their duplicates, and counts the input rows.
    pub(super) fn remove(&mut self, places: &[usize]) -> usize {
        let mut kept = vec![true; self.samples.len()];
        places.iter().for_each(|&place| kept[place] = false);
        let mut moved = vec![None; kept.len()];
        let samples = std::mem::take(&mut self.samples);
        for (place, sample) in samples.into_iter().enumerate().filter(|&(place, _)| kept[place]) {
            moved[place] = Some(self.samples.len());
            self.samples.push(sample);
        }
        let removed = self.places.iter().flatten().filter(|&&place| !kept[place]).count();
        self.places.iter_mut().for_each(|place| *place = place.and_then(|old| moved[old]));
        removed
    }
}

/// The survey's fingerprints ignore which gene holds a value, so sparse or binary samples often
/// share one. Those that do get the genes mixed in.
fn sharpened_fingerprints(data: MatrixRef<'_>, scaled: &Scaled) -> Vec<u64> {
    let mut sorted = scaled.fingerprints.clone();
    sorted.par_sort_unstable();
    let shared: Vec<u64> =
        sorted.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
    let mut ranks = vec![None; data.ncols()];
    scaled.genes.iter().zip(0_u64..).for_each(|(&gene, rank)| ranks[gene] = Some(rank));
    let sharpen = |row: &mut Row, (sample, &fingerprint): (usize, &u64)| {
        if shared.binary_search(&fingerprint).is_err() {
            return fingerprint;
        }
        data.read_row(sample, row);
        let entries = row.iter().filter_map(|(gene, value)| Some(ranks[gene]? ^ value.to_bits()));
        entries.fold(fingerprint, |hash, entry| scramble(hash ^ entry))
    };
    scaled.fingerprints.par_iter().enumerate().map_init(Row::default, sharpen).collect()
}

fn compare_values(data: MatrixRef<'_>, a: usize, b: usize) -> Ordering {
    let [a, b] = [a, b].map(|sample| {
        let mut row = Row::default();
        data.read_row(sample, &mut row);
        row
    });
    let bits = |value: &f64| value.to_bits();
    a.columns.cmp(&b.columns).then_with(|| a.values.iter().map(bits).cmp(b.values.iter().map(bits)))
}
