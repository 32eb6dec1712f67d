//! The components of some samples alone, which show what those of all samples have no room for.

use faer::Mat;

use super::features::{Features, SAMPLES_PER_COMPONENT};
use super::logged::Logged;
use super::reduction::{Reduction, Samples};
use super::settings::PrincipalComponents;
use crate::linalg::ClassMeans;
use crate::matrix::Groups;
use crate::{Context, Result};

/// A cluster varies in fewer genes and fewer ways than all samples do.
const GENES: usize = 1000;
const COMPONENTS: usize = 10;
/// They are fitted on this many samples at most, which hold ten of a type that is one in three hundred.
const FIT_SAMPLES: usize = 3000;
/// The squared mean of n random samples is seldom this many times their variance over n.
const BEYOND_CHANCE: f64 = 3.0;

/// Gives the rows of some features components of their own, from genes of their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OwnComponents<'a> {
    pub(super) logged: &'a Logged<'a>,
    pub(super) features: &'a Features,
    /// Whether the features were corrected for batches.
    pub(super) corrected: bool,
}

impl OwnComponents<'_> {
    /// A column for each of `rows`, which are in a random order.
    pub(crate) fn of(&self, rows: &[usize], cx: &Context) -> Result<Mat<f64>> {
        let samples: Vec<usize> = rows.iter().map(|&row| self.features.samples()[row]).collect();
        let count = (rows.len() / SAMPLES_PER_COMPONENT).clamp(1, COMPONENTS);
        let settings = PrincipalComponents::default().genes(GENES).components(count);
        let fitted = &samples[..samples.len().min(FIT_SAMPLES)];
        let batches = self.logged.data.batches().filter(|all| self.corrected && all.count() > 1);
        let samples = Samples { fitted, mapped: &samples, batches };
        let (_, mut scores) = Reduction::to_components(self.logged, samples, settings, cx)?;
        if let Some(batches) = self.features.batches().filter(|_| self.corrected) {
            center_batches(&mut scores, &batches.among(rows));
        }
        Ok(scores)
    }
}

/// Within one cluster the batches hold like samples, so their means differ by batch alone. A mean
/// within chance of the centre stays, since taking it off would only add noise.
fn center_batches(scores: &mut Mat<f64>, batches: &Groups) {
    let variance = scores.squared_norm_l2() / scores.ncols() as f64;
    let ClassMeans { means, totals } =
        ClassMeans::of(scores.transpose(), batches.membership(), batches.count());
    let differs = |(mean, size): (faer::ColRef<'_, f64>, f64)| {
        size * mean.squared_norm_l2() > BEYOND_CHANCE * variance
    };
    let differs: Vec<bool> = means.col_iter().zip(totals).map(differs).collect();
    for (mut sample, &batch) in scores.col_iter_mut().zip(batches.membership()) {
        if differs[batch] {
            sample -= means.col(batch);
        }
    }
}
