//! The partial spectral step: only the eigenpairs that an answer depends on.
//!
//! A projection on the Fantope and a shrinkage of singular values both apply a function to a
//! spectrum, and that function is linear on an interval that holds most eigenvalues, the *bulk*.
//! So only the eigenpairs outside the bulk are needed, at whichever ends they lie.
//!
//! They come from a block Davidson iteration with thick restarts, which starts from the last
//! matrix's vectors. A Cholesky factorisation proves that none was missed. Where that fails, or the
//! iteration would cost more, the full decomposition gives the answer.

mod budget;
mod davidson;
mod spectrum;
mod subspace;
#[cfg(test)]
mod tests;

use std::ops::Range;

use faer::Mat;

use super::{Symmetric, eigen, eigenvalues};
use crate::Result;
pub(crate) use davidson::Accuracy;
use davidson::{FIRST_WIDTH, iterate};
use spectrum::Ends;
pub(crate) use spectrum::Spectrum;

/// Below this size the full decomposition is as quick as a few steps.
const SMALLEST: usize = 64;
/// Below this size an estimate saves less than proving it afterwards costs.
const SMALLEST_ESTIMATED: usize = 320;

/// Finds the ends of the spectra of a sequence of nearby matrices.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartialEigen {
    /// The last matrix's vectors outside the bulk, and their guards.
    start: Option<Mat<f64>>,
    /// A search for proven pairs has failed, as it would again on a nearby matrix.
    unprovable: bool,
}

impl PartialEigen {
    /// The eigenpairs outside the interval that `bulk` gives for n descending eigenvalues.
    pub(crate) fn solve(
        &mut self,
        matrix: Symmetric<'_>,
        bulk: impl Fn(&[f64]) -> Range<f64>,
        accuracy: Accuracy,
    ) -> Result<Spectrum> {
        if let Some(spectrum) = self.search(matrix, &bulk, accuracy) {
            self.start = Some(spectrum.vectors.clone());
            return Ok(spectrum);
        }
        let all = matrix.with_entries(eigen)?;
        let bulk = bulk(&all.values);
        let outside = Ends::outside(&all.values, &bulk);
        // So few pairs are cheap to try again, now that their vectors are known.
        self.unprovable &= outside.count() >= FIRST_WIDTH;
        self.start = Some(outside.guarded(&bulk).of(&all).vectors);
        Ok(Spectrum { values: all.values, vectors: all.vectors, bulk, outside, error: Some(0.0) })
    }

    /// The `count` leading eigenvectors, for a count from 1 to n.
    pub(crate) fn leading_vectors(matrix: Symmetric<'_>, count: usize) -> Result<Mat<f64>> {
        let spectrum = Self::default().solve(matrix, below_leading(count), Accuracy::EXACT)?;
        Ok(spectrum.leading().get(.., ..count).to_owned())
    }

    /// The sum of the `count` largest eigenvalues, and whether it is a proven upper bound.
    pub(crate) fn leading_sum(
        mut self,
        matrix: Symmetric<'_>,
        count: usize,
        accuracy: Accuracy,
    ) -> Result<(f64, bool)> {
        let (values, error) = match self.search(matrix, &below_leading(count), accuracy) {
            Some(Spectrum { values, error, .. }) => (values, error),
            None => (matrix.with_entries(eigenvalues)?, Some(0.0)),
        };
        let sum = values[..count].iter().map(|value| value + error.unwrap_or(0.0)).sum();
        Ok((sum, error.is_some()))
    }

    fn search(
        &mut self,
        matrix: Symmetric<'_>,
        bulk: &dyn Fn(&[f64]) -> Range<f64>,
        accuracy: Accuracy,
    ) -> Option<Spectrum> {
        let accuracy = match accuracy {
            Accuracy::Estimate if matrix.size() < SMALLEST_ESTIMATED => Accuracy::EXACT,
            asked => asked,
        };
        let proving = accuracy != Accuracy::Estimate;
        if matrix.size() < SMALLEST || (proving && self.unprovable) {
            return None;
        }
        let found = iterate(matrix, self.start.as_ref(), bulk, accuracy);
        self.unprovable |= proving && found.is_none();
        found
    }
}

fn below_leading(count: usize) -> impl Fn(&[f64]) -> Range<f64> {
    move |values| f64::NEG_INFINITY..values[count - 1]
}
