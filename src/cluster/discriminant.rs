//! Linear discriminant analysis: Gaussian clusters that share one covariance.

use faer::{Mat, MatRef};

use crate::Result;
use crate::linalg::{self, ClassMeans, best_scores, unit_factor};
use crate::model::rule::Linear;

/// The share of its mean eigenvalue that is added to the covariance.
const RIDGE: f64 = 0.2;
/// With more features than this, the covariance is taken to be round.
const MOST_CORRELATED: usize = 100;

/// The rows' scatter Σ xxᵀ, which serves every labelling of them.
#[derive(Debug)]
pub(super) struct Scatter<'a> {
    rows: MatRef<'a, f64>,
    /// `None` where only the trace is kept.
    matrix: Option<Mat<f64>>,
    trace: f64,
}

impl<'a> Scatter<'a> {
    pub(super) fn of(rows: MatRef<'a, f64>) -> Self {
        let matrix = (rows.ncols() <= MOST_CORRELATED).then(|| linalg::gram(rows.transpose()));
        let trace = matrix.as_ref().map_or_else(|| rows.squared_norm_l2(), trace);
        Self { rows, matrix, trace }
    }

    /// Fits to labels that use every number below `clusters`. The sizes are the priors.
    pub(super) fn discriminant(&self, labels: &[usize], clusters: usize) -> Result<Discriminant> {
        let (n, d) = self.rows.shape();
        let ClassMeans { means, totals } = ClassMeans::of(self.rows, labels, clusters);
        let spread = Mat::from_fn(d, clusters, |j, c| means[(j, c)] * totals[c].sqrt());
        // Clusters with no spread at all still get a finite precision.
        let floor = (1e-12 * self.trace).max(1e-200);
        let variance = (self.trace - spread.squared_norm_l2()).max(floor) / (n * d) as f64;
        let weights = match &self.matrix {
            Some(total) => {
                let within = (total - linalg::gram(spread.as_ref())) / n as f64;
                solve_with_ridge(within, RIDGE * variance, means.clone())?
            }
            None => &means / variance,
        };
        let bias = |c: usize| {
            totals[c].ln() - 0.5 * linalg::simd::dot(weights.col_as_slice(c), means.col_as_slice(c))
        };
        Ok(Discriminant { bias: (0..clusters).map(bias).collect(), weights })
    }
}

pub(super) fn trace(matrix: &Mat<f64>) -> f64 {
    matrix.diagonal().column_vector().sum()
}

/// (A + ridge·I)⁻¹B.
pub(super) fn solve_with_ridge(mut a: Mat<f64>, ridge: f64, b: Mat<f64>) -> Result<Mat<f64>> {
    a.diagonal_mut().column_vector_mut().iter_mut().for_each(|entry| *entry += ridge);
    let factor = unit_factor(ridge);
    linalg::solve_positive(a * factor, b * factor)
}

/// Each cluster's log probability, up to a term that all share, is x·weights + bias.
#[derive(Clone, Debug)]
pub(super) struct Discriminant {
    weights: Mat<f64>,
    bias: Vec<f64>,
}

impl Discriminant {
    pub(super) fn labels(&self, rows: MatRef<'_, f64>) -> Vec<usize> {
        best_scores(rows, self.weights.as_ref(), &self.bias)
    }
}

impl From<Discriminant> for Linear {
    fn from(Discriminant { weights, bias }: Discriminant) -> Self {
        Self { weights, bias }
    }
}
