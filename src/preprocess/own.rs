//! The components of some samples alone, which show what those of all samples have no room for.

use faer::Mat;

use super::features::{Features, SAMPLES_PER_COMPONENT};
use super::logged::Logged;
use super::reduction::{Reduction, Samples};
use super::settings::PrincipalComponents;
use crate::linalg::ClassMeans;
use crate::{Context, Result};

/// A cluster varies in fewer genes and fewer ways than all samples do.
const GENES: usize = 1000;
const COMPONENTS: usize = 10;
/// They are fitted on this many samples at most, which hold ten of a type that is one in three hundred.
const FIT_SAMPLES: usize = 3000;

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
        let mut scores = Reduction::to_components(
            self.logged,
            Samples { fitted, mapped: &samples, batches },
            settings,
            cx,
        )?
        .1;
        // Within one cluster the batches hold like samples, so their means differ by batch alone.
        if let Some(batches) = self.features.batches().filter(|_| self.corrected) {
            let batches = batches.among(rows);
            let means =
                ClassMeans::of(scores.transpose(), batches.membership(), batches.count()).means;
            scores
                .col_iter_mut()
                .zip(batches.membership())
                .for_each(|(mut x, &b)| x -= means.col(b));
        }
        Ok(scores)
    }
}
