//! The rules of the support vector machine, label propagation and Semi-PNMF.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::distance::{Distance, Euclidean};
use crate::error::check_shape;
use crate::linalg::simd::{add_scaled, exp, vectorised};
use crate::linalg::{columns_mut, product};

/// Stands in for the degree of a sample whose every edge has underflowed.
pub(crate) const LEAST_DEGREE: f64 = 1e-250;

#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Baseline {
    Svm {
        kernel: Gaussian,
        machines: Vec<Machine>,
        classes: usize,
    },
    Propagation {
        kernel: Gaussian,
        /// The label that each fitted sample holds of each class.
        #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
        spread: Mat<f64>,
    },
    /// W.
    Pnmf(#[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))] Mat<f64>),
}

impl Baseline {
    pub(super) fn score(&self, rows: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Ok(match self {
            Self::Svm { kernel, machines, classes } => {
                worst_decisions(machines, &kernel.to_fitted(rows)?, *classes)
            }
            Self::Propagation { kernel, spread } => {
                let received = product(kernel.to_fitted(rows)?.as_ref(), spread.as_ref());
                shares(received.as_ref(), LEAST_DEGREE)
            }
            Self::Pnmf(w) => {
                check_shape("features, as in the fitted samples", w.nrows() / 2, rows.ncols())?;
                product(non_negative(rows).transpose(), w.as_ref())
            }
        })
    }
}

/// The Gaussian kernel of one width about the fitted samples.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gaussian {
    pub(crate) fitted: Arc<Points>,
    pub(crate) width: f64,
}

/// A column for each sample.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Points(
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))] pub(crate) Mat<f64>,
);

impl Gaussian {
    pub(crate) fn of_distances(&self, mut distances: Mat<f64>) -> Mat<f64> {
        columns_mut(&mut distances).for_each(|column| {
            vectorised!(for entry in column {
                *entry = exp(-0.5 * (*entry / self.width).powi(2));
            });
        });
        distances
    }

    fn to_fitted(&self, rows: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Ok(self.of_distances(Euclidean.pairwise(rows, self.fitted.0.transpose())?))
    }
}

/// The decision Σ cⱼK(x, xⱼ) − ρ, positive for the first of two classes.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Machine {
    pub(crate) classes: [usize; 2],
    pub(crate) support: Vec<usize>,
    pub(crate) coefficients: Vec<f64>,
    pub(crate) offset: f64,
}

/// `kernel` has a row for each sample to score and a column for each fitted one.
pub(crate) fn worst_decisions(machines: &[Machine], kernel: &Mat<f64>, classes: usize) -> Mat<f64> {
    let mut scores = Mat::full(kernel.nrows(), classes, f64::INFINITY);
    for machine in machines {
        let mut decisions = vec![-machine.offset; kernel.nrows()];
        for (&j, &coefficient) in machine.support.iter().zip(&machine.coefficients) {
            add_scaled(&mut decisions, coefficient, kernel.col_as_slice(j));
        }
        for (class, sign) in machine.classes.into_iter().zip([1.0, -1.0]) {
            let scores = scores.col_as_slice_mut(class).iter_mut();
            scores
                .zip(&decisions)
                .for_each(|(score, decision)| *score = score.min(sign * decision));
        }
    }
    scores
}

/// Each row over its sum, or zeros, which choose no class, where the sum is below `least`.
pub(crate) fn shares(mass: MatRef<'_, f64>, least: f64) -> Mat<f64> {
    let totals: Vec<f64> = mass.row_iter().map(|row| row.sum()).collect();
    Mat::from_fn(mass.nrows(), mass.ncols(), |i, class| {
        if totals[i] >= least { mass[(i, class)] / totals[i] } else { 0.0 }
    })
}

/// Semi-PNMF's V, with samples as columns: each feature's part above zero, then its part below.
pub(crate) fn non_negative(samples: MatRef<'_, f64>) -> Mat<f64> {
    Mat::from_fn(2 * samples.ncols(), samples.nrows(), |j, i| {
        let value = samples[(i, j / 2)];
        (if j % 2 == 0 { value } else { -value }).max(0.0)
    })
}
