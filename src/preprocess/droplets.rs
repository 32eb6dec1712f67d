//! Telling cells from the empty droplets of an unfiltered count matrix.

use super::survey::SampleFacts;
use crate::linalg::{arg_max, quantile};

/// A barcode with this many genes passes for a cell in the usual quality filters.
const CELL_GENES: f64 = 200.0;
/// Droplets hold under a tenth of the counts of a good cell.
const DEPTH_RATIO: f64 = 10.0;
/// Barcodes with under a hundredth of those counts are droplets, whether or not a valley shows.
const EMPTY_RATIO: f64 = 100.0;

/// The total count below which a barcode is a droplet, if most of them are.
///
/// A good cell's depth is the one above which a quarter of all counts lie, which the many droplets
/// hardly move. The cut is the emptiest stretch of depths between them and such a cell.
pub(super) fn droplet_depth(samples: &[SampleFacts]) -> Option<f64> {
    let used = || samples.iter().filter(|sample| sample.total > 0.0);
    let mut detected: Vec<f64> = used().map(|sample| sample.detected as f64).collect();
    if quantile(&mut detected, 0.5) >= CELL_GENES || quantile(&mut detected, 1.0) < CELL_GENES {
        return None;
    }
    let mut totals: Vec<f64> = used().map(|sample| sample.total).collect();
    totals.sort_unstable_by(f64::total_cmp);
    let mut remaining = totals.iter().sum::<f64>() / 4.0;
    let good_cell = *totals.iter().rev().find(|&&total| {
        remaining -= total;
        remaining <= 0.0
    })?;
    let median = totals[totals.len() / 2];
    if median * DEPTH_RATIO > good_cell {
        return None;
    }
    let (low, high) = (median.max(good_cell / EMPTY_RATIO), good_cell / 5.0);
    let cut = |step: u8| low * (high / low).powf(f64::from(step) / 32.0);
    let below = |depth: f64| totals.partition_point(|&total| total < depth) as f64;
    let crowd = |depth: f64| below(depth * 1.25) - below(depth / 1.25);
    let emptiest = arg_max((0..=32).map(|step| -crowd(cut(step))));
    let lowest = cut(emptiest as u8);
    // Shallow cells are not droplets: they shade into the deep ones with no second peak.
    let above =
        (0..=32).map(|step| crowd(lowest * (good_cell / lowest).powf(f64::from(step) / 32.0)));
    let has_valley = above.fold(0.0, f64::max) > 2.0 * crowd(lowest) + 5.0;
    (has_valley || median * EMPTY_RATIO < good_cell).then_some(lowest)
}
