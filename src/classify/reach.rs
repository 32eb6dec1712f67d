//! Which samples lie too far from every class to be given one.

use faer::Mat;

use super::Known;
use crate::Result;
use crate::distance::{Distance, Euclidean};
use crate::linalg::quantile;

/// A sample is out of reach when its nearest class mean is this many times as far as is typical,
const TYPICAL_DISTANCES: f64 = 6.0;
/// and this many times as far as any known sample's own.
const KNOWN_DISTANCES: f64 = 2.0;

/// A ball around each class mean, on the log scale. Samples are columns.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    means: Mat<f64>,
    radius: f64,
}

impl Reach {
    /// Also says which of the samples are within reach, as the known ones always are.
    pub(super) fn fit(samples: &Mat<f64>, known: &Known) -> Result<(Self, Vec<bool>)> {
        let means = known.means(samples);
        let table = Euclidean.pairwise(samples.transpose(), means.transpose())?;
        let widest = known.iter().fold(0.0, |widest, (i, class)| table[(i, class)].max(widest));
        let nearest = row_minima(&table);
        // A class's only sample is its mean, and says nothing of the spread.
        let mut spread: Vec<f64> = nearest.iter().copied().filter(|&d| d > 0.0).collect();
        let typical = quantile(&mut spread, 0.5);
        let radius = (TYPICAL_DISTANCES * typical).max(KNOWN_DISTANCES * widest);
        let reach = Self { means, radius: if radius > 0.0 { radius } else { f64::INFINITY } };
        let within = nearest.iter().map(|&distance| distance <= reach.radius).collect();
        Ok((reach, within))
    }

    pub(super) fn covers(&self, samples: &Mat<f64>) -> Result<Vec<bool>> {
        let table = Euclidean.pairwise(samples.transpose(), self.means.transpose())?;
        Ok(row_minima(&table).iter().map(|&distance| distance <= self.radius).collect())
    }
}

fn row_minima(table: &Mat<f64>) -> Vec<f64> {
    table.row_iter().map(|row| row.iter().copied().fold(f64::INFINITY, f64::min)).collect()
}
