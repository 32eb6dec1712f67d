//! The distinct samples, in an order that depends on their values alone.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::logged::Logged;
use super::screen::Labelled;
use crate::data::Data;
use crate::linalg::scramble;
use crate::matrix::Row;
use crate::{Context, Notice};

#[derive(Debug)]
pub(super) struct Distinct {
    /// The first input row of each distinct sample. The order is that of a hash, so any leading
    /// part is a random sample.
    pub(super) shuffled: Vec<usize>,
    /// For each input row that is kept, the first one that equals it.
    pub(super) originals: Vec<Option<usize>>,
}

impl Distinct {
    pub(super) fn of(logged: &Logged<'_>, cx: &Context) -> Self {
        let (data, fingerprints) = (&logged.data, sharpened_fingerprints(logged));
        let compare = |a: usize, b: usize| {
            fingerprints[a].cmp(&fingerprints[b]).then_with(|| compare_values(data, a, b))
        };
        let mut order = logged.samples.clone();
        order.par_sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
        let mut distinct = Self { shuffled: Vec::new(), originals: vec![None; data.nrows()] };
        for &sample in &order {
            if distinct.shuffled.last().is_none_or(|&last| compare(last, sample).is_ne()) {
                distinct.shuffled.push(sample);
            }
            distinct.originals[sample] = distinct.shuffled.last().copied();
        }
        if distinct.shuffled.len() < order.len() {
            cx.notify(Notice::Duplicates(order.len() - distinct.shuffled.len()));
        }
        distinct
    }

    /// Leaves out these samples with their duplicates, unless one of those has a label, and counts
    /// the input rows that go.
    pub(super) fn remove(&mut self, samples: &[usize], labelled: Labelled<'_>) -> usize {
        let mut goes = vec![false; self.originals.len()];
        samples.iter().for_each(|&sample| goes[sample] = true);
        let with_label = self.originals.iter().enumerate().filter(|&(sample, _)| labelled(sample));
        with_label.flat_map(|(_, original)| original).for_each(|&original| goes[original] = false);
        self.shuffled.retain(|&sample| !goes[sample]);
        self.originals.iter_mut().filter_map(|original| original.take_if(|i| goes[*i])).count()
    }
}

/// The survey's fingerprints ignore which gene holds a value, so sparse or binary samples often
/// share one. Those that do get the genes mixed in.
fn sharpened_fingerprints(logged: &Logged<'_>) -> Vec<u64> {
    let mut sorted: Vec<u64> =
        logged.samples.iter().map(|&i| logged.facts[i].fingerprint).collect();
    sorted.par_sort_unstable();
    let shared: Vec<u64> =
        sorted.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
    let mut next = 0_u64..;
    let ranks: Vec<Option<u64>> =
        logged.used.iter().map(|&used| used.then(|| next.next())?).collect();
    let sharpen = |row: &mut Row, sample: usize| {
        let fingerprint = logged.facts[sample].fingerprint;
        if shared.binary_search(&fingerprint).is_err() {
            return fingerprint;
        }
        logged.data.read_row(sample, row);
        let entries = row.iter().filter_map(|(gene, value)| Some(ranks[gene]? ^ value.to_bits()));
        entries.fold(fingerprint, |hash, entry| scramble(hash ^ entry))
    };
    (0..logged.facts.len()).into_par_iter().map_init(Row::default, sharpen).collect()
}

fn compare_values(data: &Data<'_>, a: usize, b: usize) -> Ordering {
    let [a, b] = [a, b].map(|sample| {
        let mut row = Row::default();
        data.read_row(sample, &mut row);
        row
    });
    let bits = |value: &f64| value.to_bits();
    a.columns.cmp(&b.columns).then_with(|| a.values.iter().map(bits).cmp(b.values.iter().map(bits)))
}
