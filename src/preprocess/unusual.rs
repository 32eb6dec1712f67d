//! Choosing the samples that genes and axes are fitted on, so that rare types are among them.

use rayon::prelude::*;

use super::logged::Logged;
use super::scale::{Scale, positive_sum};
use crate::matrix::Row;

/// The samples from which the mean profile is taken.
const PROFILE_SAMPLES: usize = 1000;
/// The random samples for each unusual one.
const RANDOM_PER_UNUSUAL: usize = 80;
/// How often an unusual sample counts: enough for twenty that are alike to outweigh the noise of
/// the others, and too little for one alone to take an axis.
const WEIGHT: usize = 4;

/// The first `most` of the samples, which are in a random order. Where that leaves counts out, those
/// farthest from the mean profile p are added, since a random tenth of a rare type gets no axis.
///
/// The distance is χ² = Σq²/p − 1, where x(x − 1)/total² estimates q² without bias at any depth.
pub(super) fn fitted_samples(logged: &Logged<'_>, shuffled: &[usize], most: usize) -> Vec<usize> {
    let random = &shuffled[..shuffled.len().min(most)];
    if shuffled.len() <= most || logged.scale() != Scale::Counts {
        return random.to_vec();
    }
    let (mut sums, mut row) = (vec![0.0; logged.data.ncols()], Row::default());
    for &sample in &random[..PROFILE_SAMPLES.min(random.len())] {
        logged.data.read_row(sample, &mut row);
        let total = positive_sum(&row.values);
        row.iter().filter(|entry| entry.1 > 0.0).for_each(|(gene, x)| sums[gene] += x / total);
    }
    // A gene that none of them has is taken to be as rare as one in a hundred of the average.
    let floor = 0.01 * positive_sum(&sums) / sums.len() as f64;
    let weights: Vec<f32> = sums.iter().map(|sum| (sum + floor).recip() as f32).collect();
    let distance = |row: &mut Row, &sample: &usize| {
        logged.data.read_row(sample, row);
        let squares: f64 =
            row.iter().map(|(gene, x)| (x * (x - 1.0)).max(0.0) * f64::from(weights[gene])).sum();
        squares / logged.facts[sample].total.powi(2).max(f64::MIN_POSITIVE)
    };
    let mut distances = vec![0.0; logged.facts.len()];
    // In input order, which is the order in memory.
    let found: Vec<f64> = logged.samples.par_iter().map_init(Row::default, distance).collect();
    logged.samples.iter().zip(found).for_each(|(&sample, distance)| distances[sample] = distance);
    let mut order = shuffled.to_vec();
    order.par_sort_by(|&a, &b| distances[b].total_cmp(&distances[a]));
    [random, &order[..most / RANDOM_PER_UNUSUAL].repeat(WEIGHT)].concat()
}
