//! How far a sample lies from its class, beside how far the class's own samples do.

use faer::{Mat, MatRef, RowRef};
use rayon::prelude::*;

use crate::linalg::{ClassMeans, squared_offset};

/// The weight, in samples, of what is assumed before any is seen: that a class is as wide as the
/// others, and that log distances have the standard deviation below.
const PRIOR_WEIGHT: f64 = 2.0;
/// In real tumours and cell types, distances to the class mean vary by 10 to 20%.
const PRIOR_DEVIATION: f64 = 0.2;
/// A squared distance counts as at least this share of the average one, so that it has a logarithm.
const LEAST_SHARE: f64 = 1e-2;

/// Each class's mean, and the log-normal law of its samples' distances from it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Extents {
    /// A column for each class.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    means: Mat<f64>,
    sizes: Vec<f64>,
    /// The mean of all the classes' samples.
    center: Vec<f64>,
    /// There is none unless some class has two distinct samples.
    law: Option<Law>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Law {
    least_square: f64,
    /// Each class's mean log distance.
    typical: Vec<f64>,
    /// The standard deviation about it, which all classes share.
    deviation: f64,
}

impl Extents {
    /// Fits to the rows that have a label. Every class below `classes` must have one.
    pub(crate) fn fit(rows: MatRef<'_, f64>, labels: &[Option<usize>], classes: usize) -> Self {
        let fitted = ClassMeans::of_known(rows, labels, classes);
        let center = fitted.overall();
        let mut extents = Self { means: fitted.means, sizes: fitted.totals, center, law: None };
        let square = |(i, label): (usize, &Option<usize>)| {
            Some(((*label)?, extents.square(rows.row(i), (*label)?, true)?))
        };
        let squares: Vec<_> = labels.par_iter().enumerate().filter_map(square).collect();
        extents.law = Law::fit(&squares, classes);
        extents
    }

    pub(super) fn class_count(&self) -> usize {
        self.sizes.len()
    }

    /// The z-score of a row's log distance from a class. A `member` is one of the fitted rows.
    pub(super) fn excess(&self, row: RowRef<'_, f64>, class: usize, member: bool) -> f64 {
        let Some((law, square)) = self.law.as_ref().zip(self.square(row, class, member)) else {
            return 0.0;
        };
        (log_distance(square, law.least_square) - law.typical[class]) / law.deviation
    }

    /// Whether any class's mean describes the row better than the mean of all classes does.
    pub(super) fn explain(&self, row: RowRef<'_, f64>) -> bool {
        let from_center = squared_offset(row, &self.center);
        let mut squares =
            (0..self.class_count()).filter_map(|class| self.square(row, class, false));
        squares.any(|square| square < from_center)
    }

    /// The squared distance from the class's true mean, without bias: a mean of n samples leans
    /// toward each of them, and has an error of its own for any other.
    fn square(&self, row: RowRef<'_, f64>, class: usize, member: bool) -> Option<f64> {
        let n = self.sizes[class];
        let divisor = if member { n - 1.0 } else { n + 1.0 };
        (divisor > 0.0).then(|| squared_offset(row, self.means.col_as_slice(class)) * n / divisor)
    }
}

impl Law {
    /// From the class and the squared distance of each sample.
    fn fit(squares: &[(usize, f64)], classes: usize) -> Option<Self> {
        let count = squares.len() as f64;
        let least_square = LEAST_SHARE * squares.iter().map(|&(_, x)| x).sum::<f64>() / count;
        if !least_square.is_normal() {
            return None;
        }
        let logs = || squares.iter().map(|&(class, x)| (class, log_distance(x, least_square)));
        let overall = logs().map(|(_, log)| log).sum::<f64>() / count;
        let mut typical = vec![overall; classes];
        let mut weights = vec![PRIOR_WEIGHT; classes];
        for (class, log) in logs() {
            weights[class] += 1.0;
            typical[class] += (log - typical[class]) / weights[class];
        }
        let scatter: f64 = logs().map(|(class, log)| (log - typical[class]).powi(2)).sum();
        let variance = (scatter + PRIOR_WEIGHT * PRIOR_DEVIATION.powi(2)) / (count + PRIOR_WEIGHT);
        Some(Self { least_square, typical, deviation: variance.sqrt() })
    }
}

fn log_distance(square: f64, least_square: f64) -> f64 {
    square.max(least_square).ln() / 2.0
}
