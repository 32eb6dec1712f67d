//! Which samples lie so far from every class that they would distort the centre and the scale.

use faer::Mat;

use super::Known;
use crate::Result;
use crate::distance::{Distance, Euclidean};
use crate::linalg::quantile;

/// A sample is far when its nearest class mean is this many times as far as is typical,
const TYPICAL_DISTANCES: f64 = 6.0;
/// and this many times as far as any known sample's own. No known sample is ever far.
const KNOWN_DISTANCES: f64 = 2.0;

/// Samples are columns.
pub(super) fn far_from_classes(samples: &Mat<f64>, known: &Known) -> Result<Vec<bool>> {
    let distances = Euclidean.pairwise(samples.transpose(), known.means(samples).transpose())?;
    let widest = known.iter().fold(0.0, |widest, (i, class)| distances[(i, class)].max(widest));
    let nearest: Vec<f64> =
        distances.row_iter().map(|row| row.iter().copied().fold(f64::INFINITY, f64::min)).collect();
    // A class's only sample is its mean, and says nothing of the spread.
    let mut spread: Vec<f64> = nearest.iter().copied().filter(|&d| d > 0.0).collect();
    let radius = (TYPICAL_DISTANCES * quantile(&mut spread, 0.5)).max(KNOWN_DISTANCES * widest);
    Ok(nearest.iter().map(|&distance| distance > radius).collect())
}
