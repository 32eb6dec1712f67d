//! Euclidean distances between all pairs of points.

use faer::Mat;
use rayon::prelude::*;

use super::simd::{self, vectorised};
use super::{columns_mut, gram, mirror_lower};

/// Below this share of ‖a‖² + ‖b‖², the Gram matrix gives ‖a − b‖² to fewer than ten digits.
const CANCELLATION: f64 = 1e-5;

/// The distances between the columns: from the Gram matrix where that is accurate, and from the
/// differences for pairs that lie close together. Equal columns are at distance zero exactly.
pub(crate) fn column_distances(points: &Mat<f64>) -> Mat<f64> {
    let mut distances = gram(points.transpose());
    let lengths: Vec<f64> = distances.diagonal().column_vector().iter().copied().collect();
    columns_mut(&mut distances).enumerate().for_each(|(j, column)| {
        vectorised!(for (i, entry) in column.iter_mut().enumerate().skip(j) {
            let both = lengths[i] + lengths[j];
            let mut squared = both - 2.0 * *entry;
            if squared < CANCELLATION * both {
                squared = simd::squared_distance(points.col_as_slice(i), points.col_as_slice(j));
            }
            *entry = squared.sqrt();
        });
    });
    mirror_lower(&mut distances);
    distances
}
