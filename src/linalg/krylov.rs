//! The leading eigenpair of a symmetric matrix, from products with it (Lanczos).

use faer::Mat;
use rayon::prelude::*;

use super::simd::{self, vectorised};
use super::{Eigen, eigen};
use crate::Result;

/// A new direction shorter than this, relative to the product that gave it, is rounding.
const EXHAUSTED: f64 = 1e-14;

/// The span of 1, A1, A²1, … It misses eigenvectors orthogonal to 1 and repeated eigenvalues, so
/// what it finds must be checked.
#[derive(Debug)]
pub(crate) struct Krylov<'a> {
    matrix: &'a Mat<f64>,
    /// Orthonormal vectors B.
    basis: Vec<Vec<f64>>,
    /// AB.
    images: Vec<Vec<f64>>,
}

/// Estimates of eigenvalues, in descending order, and of the first one's vector.
#[derive(Debug)]
pub(crate) struct Ritz {
    pub(crate) values: Vec<f64>,
    pub(crate) leading: Vec<f64>,
    /// ‖Av − λv‖ for the leading pair.
    pub(crate) residual: f64,
}

impl<'a> Krylov<'a> {
    pub(crate) fn new(matrix: &'a Mat<f64>) -> Self {
        let mut space = Self { matrix, basis: Vec::new(), images: Vec::new() };
        space.add(vec![1.0; matrix.nrows()]);
        space
    }

    /// Adds up to `steps` dimensions, and gives the estimates from the whole space.
    pub(crate) fn grow(&mut self, steps: usize) -> Result<Ritz> {
        for _ in 0..steps {
            self.add(self.images[self.images.len() - 1].clone());
        }
        let size = self.basis.len();
        let within = vectorised!(Mat::from_fn(size, size, |i, j| {
            if i < j { 0.0 } else { simd::dot(&self.basis[i], &self.images[j]) }
        }));
        let Eigen { values, vectors } = eigen(within.as_ref())?;
        let [leading, mut residual] = [&self.basis, &self.images].map(|terms| {
            let mut sum = vec![0.0; self.matrix.nrows()];
            terms
                .iter()
                .zip(vectors.col(0).iter())
                .for_each(|(x, &a)| simd::add_scaled(&mut sum, a, x));
            sum
        });
        simd::add_scaled(&mut residual, -values[0], &leading);
        Ok(Ritz { values, leading, residual: length(&residual) })
    }

    /// Adds the part of `vector` that lies outside the space, if there is any.
    fn add(&mut self, mut vector: Vec<f64>) {
        let whole = length(&vector);
        // A second pass removes what rounding left of the first.
        vectorised!(for known in self.basis.iter().chain(&self.basis) {
            let overlap = simd::dot(known, &vector);
            simd::add_scaled(&mut vector, -overlap, known);
        });
        let new = length(&vector);
        if new > EXHAUSTED * whole {
            vector.iter_mut().for_each(|entry| *entry /= new);
            let columns = (0..vector.len()).into_par_iter().with_min_len(256);
            let image =
                columns.map(|j| vectorised!(simd::dot(self.matrix.col_as_slice(j), &vector)));
            self.images.push(image.collect());
            self.basis.push(vector);
        }
    }
}

fn length(vector: &[f64]) -> f64 {
    simd::dot(vector, vector).sqrt()
}
