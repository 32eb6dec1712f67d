//! The columns that the ridge classifier regresses on.

use faer::{Mat, MatRef};
use rand::Rng;
use rand::seq::index;
use std::f64::consts::FRAC_1_SQRT_2;

use crate::Result;
use crate::classify::Known;
use crate::linalg::simd::{self, vectorised};
use crate::linalg::{
    Eigen, eigen, product, quantile, scale_columns, select_columns, side_by_side, unit_rows,
};
use crate::lrr::{Extension, Placement};

const LANDMARKS: usize = 100;
/// Directions of the landmarks' kernel with smaller eigenvalues are mostly rounding.
const SMALLEST_EIGENVALUE: f64 = 1e-6;
/// The most genes in a [`GeneView`].
const SEPARATING_GENES: usize = 1000;

/// The views that need no labels, after a constant column. They share a total square length of 1.
#[derive(Debug)]
pub(super) struct Views {
    extension: Extension,
    landmarks: Option<Landmarks>,
}

impl Views {
    pub(super) fn new(atoms: &Mat<f64>, extension: Extension, rng: &mut impl Rng) -> Result<Self> {
        // With more features than samples, hyperplanes can already separate any classes.
        let landmarks = (atoms.ncols() > atoms.nrows()).then(|| Landmarks::new(atoms, rng));
        Ok(Self { extension, landmarks: landmarks.transpose()? })
    }

    pub(super) fn of(&self, samples: MatRef<'_, f64>) -> Result<Mat<f64>> {
        self.of_placed(samples, &self.extension.place(samples)?)
    }

    pub(super) fn of_placed(&self, samples: MatRef<'_, f64>, at: &Placement) -> Result<Mat<f64>> {
        let (constant, factor) = (Mat::ones(samples.nrows(), 1), unit_rows(at.factor.as_ref()));
        let curved = self.landmarks.as_ref().map(|landmarks| landmarks.view(samples));
        let mut parts = vec![constant.as_ref(), at.coordinates.as_ref(), factor.as_ref()];
        parts.extend(curved.as_ref().map(Mat::as_ref));
        let share = ((parts.len() - 1) as f64).sqrt().recip();
        Ok(scale_columns(side_by_side(&parts), |j| if j == 0 { 1.0 } else { share }))
    }
}

/// Nyström's features of the kernel exp(−‖a − b‖²). They let a class lie between two others, which
/// a linear regression on few features would never predict.
#[derive(Debug)]
struct Landmarks {
    points: Mat<f64>,
    /// The inverse square root of the points' own kernel.
    whitening: Mat<f64>,
}

impl Landmarks {
    fn new(samples: &Mat<f64>, rng: &mut impl Rng) -> Result<Self> {
        let chosen = index::sample(rng, samples.ncols(), samples.ncols().min(LANDMARKS));
        let points = select_columns(samples, &chosen.into_vec());
        let Eigen { values, vectors } = eigen(gaussian(points.transpose(), &points).as_ref())?;
        let kept = values.partition_point(|&value| value > SMALLEST_EIGENVALUE);
        let whitening =
            scale_columns(vectors.subcols(0, kept).to_owned(), |k| values[k].powf(-0.5));
        Ok(Self { points, whitening })
    }

    fn view(&self, samples: MatRef<'_, f64>) -> Mat<f64> {
        let similarities = gaussian(samples, &self.points);
        unit_rows(product(similarities.as_ref(), self.whitening.as_ref()).as_ref())
    }
}

/// exp(−‖a − b‖²) between the rows of `samples` and the columns of `points`.
fn gaussian(samples: MatRef<'_, f64>, points: &Mat<f64>) -> Mat<f64> {
    let squares: Vec<f64> = samples.row_iter().map(|row| row.squared_norm_l2()).collect();
    let mut kernel = product(samples, points.as_ref());
    for (j, point) in points.col_iter().enumerate() {
        let (own, column) = (point.squared_norm_l2(), kernel.col_as_slice_mut(j));
        vectorised!(for (entry, square) in column.iter_mut().zip(&squares) {
            *entry = simd::exp((2.0 * *entry - square - own).min(0.0));
        });
    }
    kernel
}

/// The features that separate the classes, each weighted by how well it does.
#[derive(Debug)]
pub(super) struct GeneView {
    genes: Vec<usize>,
    weights: Vec<f64>,
}

impl GeneView {
    /// A gene's squared weight is (b − w)/(w + median w), where b and w are its mean squares between
    /// and within the classes. That is the F statistic's excess over chance, steadied for genes
    /// that happen to vary little. Samples are columns.
    pub(super) fn new(samples: &Mat<f64>, labels: &Known) -> Self {
        let (means, classes) = (labels.means(samples), labels.class_count());
        let count = labels.iter().count();
        let mut within = vec![0.0; samples.nrows()];
        let share = 1.0 / (count - classes).max(1) as f64;
        for (i, class) in labels.iter() {
            add_squares(&mut within, share, samples.col_as_slice(i), means.col_as_slice(class));
        }
        let (center, mut between) = (labels.overall_mean(&means), vec![0.0; within.len()]);
        for (class, members) in labels.members().iter().enumerate() {
            let share = members.len() as f64 / (classes - 1) as f64;
            add_squares(&mut between, share, means.col_as_slice(class), &center);
        }

        let floor = quantile(&mut within.clone(), 0.5)
            .max(1e-6 * simd::sum(&between) / between.len() as f64);
        let excess: Vec<f64> =
            between.iter().zip(&within).map(|(b, w)| (b - w) / (w + floor)).collect();
        let mut genes: Vec<usize> = (0..excess.len()).filter(|&gene| excess[gene] > 0.0).collect();
        if genes.len() > SEPARATING_GENES {
            genes
                .select_nth_unstable_by(SEPARATING_GENES, |&a, &b| excess[b].total_cmp(&excess[a]));
            genes.truncate(SEPARATING_GENES);
            genes.sort_unstable();
        }
        Self { weights: genes.iter().map(|&gene| excess[gene].sqrt()).collect(), genes }
    }

    /// Appends this view of `samples` to their other views, with as much weight as those together.
    pub(super) fn widen(&self, seen: MatRef<'_, f64>, samples: MatRef<'_, f64>) -> Mat<f64> {
        let weighted = Mat::from_fn(samples.nrows(), self.genes.len(), |i, k| {
            self.weights[k] * samples[(i, self.genes[k])]
        });
        let both = side_by_side(&[seen, unit_rows(weighted.as_ref()).as_ref()]);
        scale_columns(both, |j| if j == 0 { 1.0 } else { FRAC_1_SQRT_2 })
    }
}

/// sums ← sums + weight·(a − b)².
fn add_squares(sums: &mut [f64], weight: f64, a: &[f64], b: &[f64]) {
    vectorised!(for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
        *sum += weight * (a - b) * (a - b);
    });
}
