//! Semi-supervised projective non-negative matrix factorisation.

use std::sync::Arc;

use faer::Mat;

use super::learned;
use crate::classify::{Candidate, Classifier, Features, Known, Parameter};
use crate::context::{Event, Stage};
use crate::error::check_non_negative;
use crate::linalg::simd::{exp, ln, vectorised};
use crate::linalg::{eigenvalues, gram, product, side_by_side};
use crate::model::rule::baselines::{Baseline, non_negative};
use crate::{Context, Result};

/// Semi-PNMF, after Zhang et al. (2015). Over W ≥ 0, with a column for each class:
///
/// ```text
/// minimise  ½‖V − WWᵀV‖² + (α/2)‖W‖² + (β/2)‖WᵀV_L − Y‖²
/// ```
///
/// The columns of V are the samples, with each centred feature split into its parts above and
/// below zero. V_L holds the known ones and Y their one-hot classes. A sample's scores are Wᵀv.
/// Multiplicative updates run from the class means, for a fixed number of steps.
///
/// The objective is a reconstruction from descriptions of the method, and has not been checked
/// against the paper itself.
#[derive(Clone, Debug)]
pub struct SemiPnmf {
    alphas: Vec<f64>,
    betas: Vec<f64>,
    steps: usize,
}

impl Default for SemiPnmf {
    fn default() -> Self {
        Self { alphas: vec![0.2], betas: vec![1000.0, 10.0], steps: 30 }
    }
}

impl SemiPnmf {
    /// Sets the values of α to search. The default is 0.2 alone.
    #[must_use]
    pub fn alphas(mut self, alphas: impl Into<Vec<f64>>) -> Self {
        self.alphas = alphas.into();
        self
    }

    /// Sets the values of β to search. The default is 1,000 and 10.
    #[must_use]
    pub fn betas(mut self, betas: impl Into<Vec<f64>>) -> Self {
        self.betas = betas.into();
        self
    }

    /// Sets the number of updates. The default is 30.
    #[must_use]
    pub fn steps(mut self, steps: usize) -> Self {
        self.steps = steps;
        self
    }
}

impl Classifier for SemiPnmf {
    fn candidates(&self, features: &Features, _: &Context) -> Result<Vec<Candidate>> {
        self.alphas.iter().try_for_each(|&alpha| check_non_negative("α", alpha))?;
        self.betas.iter().try_for_each(|&beta| check_non_negative("β", beta))?;
        let v = Arc::new(non_negative(features.values()));
        let mut candidates = Vec::new();
        for &alpha in &self.alphas {
            candidates.extend(self.betas.iter().map(|&beta| {
                let (v, steps) = (Arc::clone(&v), self.steps);
                let setting = [Parameter::new("α", alpha), Parameter::new("β", beta)];
                Candidate::over(v.ncols(), setting, move |known, cx| {
                    let w = Objective { v: &v, known, alpha, beta }.minimize(steps, cx)?;
                    Ok(learned(product(v.transpose(), w.as_ref()), Baseline::Pnmf(w)))
                })
            }));
        }
        Ok(candidates)
    }
}

struct Objective<'a> {
    v: &'a Mat<f64>,
    known: &'a Known,
    alpha: f64,
    beta: f64,
}

impl Objective<'_> {
    fn minimize(&self, steps: usize, cx: &Context) -> Result<Mat<f64>> {
        let means = self.known.means(self.v);
        let spectral_norm = eigenvalues(gram(means.transpose()).as_ref())?[0].sqrt();
        let mut w = means / spectral_norm.max(f64::MIN_POSITIVE);
        for iteration in 1..=steps {
            self.update(&mut w);
            cx.report(Event::Iteration { stage: Stage::Train, iteration, relative_gap: None })?;
        }
        Ok(w)
    }

    /// W ← W ∘ (pull/push)^⅓, for the gradient push − pull. With H = VᵀW, nothing is genes × genes:
    /// pull = V(2H + βY) and push = V(HWᵀW + βH_L) + W(HᵀH + αI).
    fn update(&self, w: &mut Mat<f64>) {
        let classes = w.ncols();
        let h = product(self.v.transpose(), w.as_ref());
        let (mut pull, mut push) = (2.0 * &h, product(h.as_ref(), gram(w.transpose()).as_ref()));
        for (i, class) in self.known.iter() {
            pull[(i, class)] += self.beta;
            (0..classes).for_each(|other| push[(i, other)] += self.beta * h[(i, other)]);
        }
        let both = product(self.v.as_ref(), side_by_side(&[pull.as_ref(), push.as_ref()]).as_ref());
        let inner = gram(h.transpose()) + self.alpha * Mat::<f64>::identity(classes, classes);
        let own = product(w.as_ref(), inner.as_ref());
        for class in 0..classes {
            let (pull, push) = (both.col_as_slice(class), both.col_as_slice(classes + class));
            let terms = pull.iter().zip(push).zip(own.col_as_slice(class));
            vectorised!(for (w, ((pull, push), own)) in
                w.col_as_slice_mut(class).iter_mut().zip(terms)
            {
                *w *= exp(ln((pull + 1e-100) / (push + own + 1e-100)) / 3.0);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_update_lowers_the_objective() {
        let v = Mat::from_fn(8, 12, |j, i| ((i * j + i % 2 * j * j) as f64).sin().abs() / 2.0);
        let known =
            Known::new(&(0..12).map(|i| (i < 6).then_some(i % 2)).collect::<Vec<_>>()).unwrap();
        let objective = Objective { v: &v, known: &known, alpha: 0.5, beta: 3.0 };
        let value = |steps| {
            let w = objective.minimize(steps, &Context::default()).unwrap();
            let h = w.transpose() * &v;
            let y = Mat::from_fn(2, 6, |class, i| f64::from(i % 2 == class));
            let fit = (&v - &w * &h).squared_norm_l2() + 0.5 * w.squared_norm_l2();
            fit + 3.0 * (h.subcols(0, 6) - y).squared_norm_l2()
        };
        let values: Vec<f64> = [0, 1, 2, 3, 10, 100, 1000].map(value).into();
        assert!(values.is_sorted_by(|earlier, later| later < earlier), "{values:?}");
    }
}
