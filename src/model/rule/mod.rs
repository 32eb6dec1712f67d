//! From features to a score for each class, for every built-in method, as plain data.

#[cfg(feature = "baselines")]
pub(crate) mod baselines;
pub(crate) mod ridge;

use std::fmt;
use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::distance::{Distance, Minkowski};
use crate::error::check_shape;
use crate::linalg::product;
use crate::lrr::Extension;

/// This many rows of a few hundred columns stay in the cache.
const BLOCK: usize = 512;

// The names of the variants and of their fields are part of the model file's format.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Rule {
    Linear(Linear),
    Ridge(Arc<ridge::Ridge>),
    Subspace(NearestMean, Minkowski),
    #[cfg(feature = "baselines")]
    Baseline(Arc<baselines::Baseline>),
    #[cfg_attr(feature = "serde", serde(skip_deserializing, serialize_with = "refuse_own"))]
    Own(Own),
}

impl Rule {
    pub(crate) fn own(
        score: impl Fn(MatRef<'_, f64>) -> Result<Mat<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self::Own(Own(Arc::new(score)))
    }

    /// The scores of the rows, with a column for each class.
    pub(crate) fn score(&self, rows: MatRef<'_, f64>) -> Result<Mat<f64>> {
        match self {
            Self::Linear(rule) => rule.score(rows),
            Self::Ridge(rule) => rule.score(rows),
            Self::Subspace(rule, distance) => rule.score(rows, distance),
            #[cfg(feature = "baselines")]
            Self::Baseline(rule) => rule.score(rows),
            Self::Own(Own(score)) => score(rows),
        }
    }
}

/// x·weights + bias.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Linear {
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub(crate) weights: Mat<f64>,
    pub(crate) bias: Vec<f64>,
}

impl Linear {
    fn score(&self, rows: MatRef<'_, f64>) -> Result<Mat<f64>> {
        check_shape("features, as in the fitted samples", self.weights.nrows(), rows.ncols())?;
        let mut scores = product(rows, self.weights.as_ref());
        for (column, bias) in scores.col_iter_mut().zip(&self.bias) {
            column.iter_mut().for_each(|score| *score += bias);
        }
        Ok(scores)
    }
}

/// Minus the distance from a sample's row of Z to each class's mean.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct NearestMean {
    pub(crate) extension: Arc<Extension>,
    /// A column for each class.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub(crate) means: Mat<f64>,
}

impl NearestMean {
    pub(crate) fn score(&self, rows: MatRef<'_, f64>, by: &dyn Distance) -> Result<Mat<f64>> {
        in_blocks(rows, self.means.ncols(), |block| {
            let factor = self.extension.place(block)?.factor;
            let z = product(self.extension.basis(), factor.transpose());
            Ok(-by.pairwise(z.transpose(), self.means.transpose())?)
        })
    }
}

type Score = dyn Fn(MatRef<'_, f64>) -> Result<Mat<f64>> + Send + Sync;

/// A caller's own rule.
#[derive(Clone)]
pub(crate) struct Own(Arc<Score>);

impl fmt::Debug for Own {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Own").finish_non_exhaustive()
    }
}

#[cfg(feature = "serde")]
fn refuse_own<S: serde::Serializer>(_: &Own, _: S) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom("a caller's own classifier or distance cannot be saved"))
}

/// Scores rows a block at a time, so that what a rule makes of them is never held for all at once.
fn in_blocks(
    rows: MatRef<'_, f64>,
    classes: usize,
    score: impl Fn(MatRef<'_, f64>) -> Result<Mat<f64>> + Sync,
) -> Result<Mat<f64>> {
    let mut scores = Mat::zeros(rows.nrows(), classes);
    let blocks = scores.par_row_chunks_mut(BLOCK).zip(rows.par_row_chunks(BLOCK));
    blocks.try_for_each(|(mut out, block)| score(block).map(|scores| out.copy_from(scores)))?;
    Ok(scores)
}
