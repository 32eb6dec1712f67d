//! Finding the samples that lie far from all others.

use faer::MatRef;
use rayon::prelude::*;

use super::features::Features;
use crate::linalg::{quantile, unit_factor};

/// In a smaller set no sample can be called untypical.
const FEWEST_SAMPLES: usize = 20;
/// The samples whose median is the centre.
const CENTER_SAMPLES: usize = 15;
/// A far sample is this many times farther from the centre than nine in ten are.
const FAR: f64 = 5.0;
/// With this many far samples near it, a sample belongs to a rare type.
const COMPANIONS: usize = 2;
/// Only the farthest are looked at, which bounds the work on heavy-tailed data.
const MOST_FAR: usize = 1000;

/// The samples that are far from the centre and from one another. `shuffled` holds all in a random
/// order.
pub(super) fn outliers(features: &Features, shuffled: &[usize]) -> Vec<usize> {
    let (points, n) = (features.values(), shuffled.len());
    if n < FEWEST_SAMPLES {
        return Vec::new();
    }
    let central: Vec<usize> =
        shuffled[..CENTER_SAMPLES].iter().filter_map(|&i| features.rows()[i]).collect();
    let median = |j: usize| {
        let mut values: [f64; CENTER_SAMPLES] = std::array::from_fn(|i| points[(central[i], j)]);
        quantile(&mut values, 0.5)
    };
    let center: Vec<f64> = (0..points.ncols()).into_par_iter().map(median).collect();
    let center = MatRef::from_row_major_slice(&center, 1, center.len());
    let factor = unit_factor(points.row(central[0]).norm_max());
    let distance = |i: usize, other: faer::RowRef<'_, f64>| {
        let pairs = points.row(i).iter().zip(other.iter());
        pairs.map(|(a, b)| (factor * (a - b)).powi(2)).sum::<f64>().sqrt()
    };
    let radii: Vec<f64> = (0..n).into_par_iter().map(|i| distance(i, center.row(0))).collect();
    let typical = quantile(&mut radii.clone(), 0.9);
    let mut far: Vec<usize> = (0..n).filter(|&i| radii[i] > FAR * typical).collect();
    far.sort_by(|&a, &b| radii[b].total_cmp(&radii[a]));
    far.truncate(MOST_FAR);
    let alone = |&i: &usize| {
        let near = far.iter().filter(|&&j| j != i && distance(i, points.row(j)) < 0.5 * radii[i]);
        near.take(COMPANIONS).count() < COMPANIONS
    };
    far.par_iter().copied().filter(alone).map(|row| features.samples()[row]).collect()
}
