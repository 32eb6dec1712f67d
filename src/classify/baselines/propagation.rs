//! Label propagation.

use faer::Mat;

use super::{Kernel, learned};
use crate::classify::classifier::admit_dense;
use crate::classify::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::error::check_parameter;
use crate::linalg::solve_positive;
use crate::model::rule::baselines::{Baseline, LEAST_DEGREE, shares};
use crate::{Context, Result};

/// The share of its label that a sample loses in each step. It keeps the system regular where a
/// piece of the graph holds no known sample.
const LEAK: f64 = 1e-12;
/// A sample that holds less label than this has not been reached.
const LEAST_MASS: f64 = 1e-6;

/// Labels that spread over a Gaussian graph (Zhu and Ghahramani, 2002). It takes at most 5,000
/// samples.
///
/// With T the kernel, less its diagonal, scaled to unit row sums, F = TF on the unlabelled rows
/// and F = (1 − α)Y + αTF on the known ones. The fixed point is solved for directly. A sample that
/// no label reaches is left unassigned.
#[derive(Clone, Debug)]
pub struct LabelPropagation {
    widths: Vec<f64>,
    alphas: Vec<f64>,
}

impl Default for LabelPropagation {
    fn default() -> Self {
        Self { widths: vec![0.2, 0.3, 0.15], alphas: vec![0.0, 0.5] }
    }
}

impl LabelPropagation {
    /// Sets the kernel widths to search. The default is 0.2, 0.3 and 0.15.
    #[must_use]
    pub fn widths(mut self, widths: impl Into<Vec<f64>>) -> Self {
        self.widths = widths.into();
        self
    }

    /// Sets the values of α to search, from 0, which fixes the known labels, to below 1. The
    /// default is 0 and 0.5.
    #[must_use]
    pub fn alphas(mut self, alphas: impl Into<Vec<f64>>) -> Self {
        self.alphas = alphas.into();
        self
    }
}

impl Classifier for LabelPropagation {
    fn admit(&self, samples: usize) -> Result<()> {
        admit_dense("label propagation", self.widths.len() + 3, samples)
    }

    fn candidates(&self, features: &Features, _: &Context) -> Result<Vec<Candidate>> {
        self.admit(features.sample_count())?;
        for &alpha in &self.alphas {
            check_parameter("α", alpha, (0.0..1.0).contains(&alpha), "at least 0 and below 1")?;
        }
        let mut candidates = Vec::new();
        for kernel in Kernel::of_widths(features, &self.widths)? {
            candidates.extend(self.alphas.iter().map(|&alpha| {
                let setting =
                    [Parameter::new("width", kernel.function.width), Parameter::new("α", alpha)];
                let kernel = kernel.clone();
                let learn = move |known: &Known, _: &Context| learn(&kernel, alpha, known);
                Candidate::over(features.sample_count(), setting, learn)
            }));
        }
        Ok(candidates)
    }
}

/// Row i of the fixed point, times its degree dᵢ and over its α (1 for an unlabelled sample), is
/// (dᵢ/α)Fᵢ − (KF)ᵢ = (dᵢ/α − dᵢ)Yᵢ. That system is symmetric and positive definite.
fn learn(kernel: &Kernel, alpha: f64, known: &Known) -> Result<Learned> {
    let n = known.labels().len();
    let mut system = Mat::from_fn(n, n, |i, j| if i == j { 0.0 } else { -kernel.matrix[(i, j)] });
    let mut sources = Mat::zeros(n, known.class_count());
    for (i, label) in known.labels().iter().enumerate() {
        let degree = LEAST_DEGREE - system.col(i).sum();
        let pull = label.map_or(LEAK, |_| (1.0 - alpha) / alpha.max(LEAK));
        system[(i, i)] = degree * (1.0 + pull);
        label.iter().for_each(|&class| sources[(i, class)] = degree * pull);
    }
    let (spread, kernel) = (solve_positive(system, sources)?, kernel.function.clone());
    Ok(learned(shares(spread.as_ref(), LEAST_MASS), Baseline::Propagation { kernel, spread }))
}
