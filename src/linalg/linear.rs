//! The best of several linear scores for each row: the step that k-means and discriminants share.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::multiply_into;
use super::simd::{add_scaled, vectorised};

/// The rows scored at once, whose scores stay in the cache.
const PIECE: usize = 256;

/// For each row x, the c with the largest x·`weights`[:, c] + `bias`[c]. The first wins a tie.
pub(crate) fn best_scores(
    points: MatRef<'_, f64>,
    weights: MatRef<'_, f64>,
    bias: &[f64],
) -> Vec<usize> {
    let mut labels = vec![0; points.nrows()];
    let score_piece = |scores: &mut Mat<f64>, (piece, labels): (usize, &mut [usize])| {
        let rows = labels.len();
        let points = points.subrows(piece * PIECE, rows);
        multiply_into(scores.subrows_mut(0, rows), points, weights);
        let mut best = [f64::NEG_INFINITY; PIECE];
        vectorised!(for (class, &bias) in bias.iter().enumerate() {
            let rows = best.iter_mut().zip(&mut *labels).zip(scores.col_as_slice(class));
            for ((best, label), score) in rows {
                let wins = score + bias > *best;
                *best = if wins { score + bias } else { *best };
                *label = if wins { class } else { *label };
            }
        });
    };
    let scratch = || Mat::zeros(PIECE.min(points.nrows()), bias.len());
    if labels.len() <= 4 * PIECE {
        let mut scores = scratch();
        labels.chunks_mut(PIECE).enumerate().for_each(|piece| score_piece(&mut scores, piece));
    } else {
        labels.par_chunks_mut(PIECE).enumerate().for_each_init(scratch, score_piece);
    }
    labels
}

/// Each class's weighted mean of the rows, and its total weight. An empty class has mean zero.
#[derive(Clone, Debug)]
pub(crate) struct ClassMeans {
    /// One column for each class.
    pub(crate) means: Mat<f64>,
    pub(crate) totals: Vec<f64>,
}

impl ClassMeans {
    pub(crate) fn of(points: MatRef<'_, f64>, labels: &[usize], classes: usize) -> Self {
        Self::weighted(points, labels, classes, |_| 1.0)
    }

    /// Of the rows that have a label.
    pub(crate) fn of_known(
        points: MatRef<'_, f64>,
        labels: &[Option<usize>],
        classes: usize,
    ) -> Self {
        let filled: Vec<usize> = labels.iter().map(|label| label.unwrap_or(0)).collect();
        Self::weighted(points, &filled, classes, |i| f64::from(labels[i].is_some()))
    }

    /// The weighted mean of all rows.
    pub(crate) fn overall(&self) -> Vec<f64> {
        let (all, mut overall) = (self.totals.iter().sum::<f64>(), vec![0.0; self.means.nrows()]);
        for (class, total) in self.totals.iter().enumerate() {
            add_scaled(&mut overall, total / all, self.means.col_as_slice(class));
        }
        overall
    }

    pub(crate) fn weighted(
        points: MatRef<'_, f64>,
        labels: &[usize],
        classes: usize,
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> Self {
        let Self { mut means, totals } = Self::sums(points, labels, classes, 0, &weight);
        for (class, &total) in totals.iter().enumerate().filter(|(_, total)| **total > 0.0) {
            means.col_as_slice_mut(class).iter_mut().for_each(|sum| *sum /= total);
        }
        Self { means, totals }
    }

    /// The same before the division, for the rows that are numbered from `first`.
    fn sums(
        points: MatRef<'_, f64>,
        labels: &[usize],
        classes: usize,
        first: usize,
        weight: &(impl Fn(usize) -> f64 + Sync),
    ) -> Self {
        if labels.len() > (32 * classes).max(8192) {
            let half = labels.len() / 2;
            let ((top, bottom), (early, late)) = (points.split_at_row(half), labels.split_at(half));
            let (mut sums, rest) = rayon::join(
                || Self::sums(top, early, classes, first, weight),
                || Self::sums(bottom, late, classes, first + half, weight),
            );
            sums.means += rest.means;
            add_scaled(&mut sums.totals, 1.0, &rest.totals);
            return sums;
        }
        let (mut means, mut totals) = (Mat::zeros(points.ncols(), classes), vec![0.0; classes]);
        vectorised!(for (i, (row, &label)) in points.row_iter().zip(labels).enumerate() {
            let (sum, weight) = (means.col_as_slice_mut(label), weight(first + i));
            if weight == 0.0 {
                continue;
            }
            totals[label] += weight;
            match row.try_as_row_major() {
                Some(row) => add_scaled(sum, weight, row.as_slice()),
                None => sum.iter_mut().zip(row.iter()).for_each(|(sum, x)| *sum += weight * x),
            }
        });
        Self { means, totals }
    }
}
