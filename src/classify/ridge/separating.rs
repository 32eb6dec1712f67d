//! The features that best separate the classes.

use faer::Mat;

use crate::classify::Known;
use crate::linalg::quantile;
use crate::linalg::simd::{self, vectorised};
use crate::model::rule::ridge::SeparatingView;

/// The most features in the view. More would add noise and time.
const SEPARATING_GENES: usize = 1000;

/// A gene's squared weight is (b − w)/(w + median w), where b and w are its mean squares between
/// and within the classes. That is the F statistic's excess over chance, steadied for genes
/// that happen to vary little. Samples are columns.
pub(super) fn separating_view(samples: &Mat<f64>, labels: &Known) -> SeparatingView {
    let (fitted, classes) = (labels.class_means(samples), labels.class_count());
    let means = &fitted.means;
    let count = labels.iter().count();
    let mut within = vec![0.0; samples.nrows()];
    let share = 1.0 / (count - classes).max(1) as f64;
    for (i, class) in labels.iter() {
        add_squares(&mut within, share, samples.col_as_slice(i), means.col_as_slice(class));
    }
    let (center, mut between) = (fitted.overall(), vec![0.0; within.len()]);
    for (class, members) in labels.members().iter().enumerate() {
        let share = members.len() as f64 / (classes - 1) as f64;
        add_squares(&mut between, share, means.col_as_slice(class), &center);
    }

    let floor =
        quantile(&mut within.clone(), 0.5).max(1e-6 * simd::sum(&between) / between.len() as f64);
    let excess: Vec<f64> =
        between.iter().zip(&within).map(|(b, w)| (b - w) / (w + floor)).collect();
    let mut genes: Vec<usize> = (0..excess.len()).filter(|&gene| excess[gene] > 0.0).collect();
    if genes.len() > SEPARATING_GENES {
        genes.select_nth_unstable_by(SEPARATING_GENES, |&a, &b| excess[b].total_cmp(&excess[a]));
        genes.truncate(SEPARATING_GENES);
        genes.sort_unstable();
    }
    SeparatingView {
        weights: genes.iter().map(|&gene| excess[gene].sqrt()).collect(),
        features: genes,
    }
}

/// sums ← sums + weight·(a − b)².
fn add_squares(sums: &mut [f64], weight: f64, a: &[f64], b: &[f64]) {
    vectorised!(for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
        *sum += weight * (a - b) * (a - b);
    });
}
