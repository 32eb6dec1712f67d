//! Gaussian kernels that are recomputed from the distances at each use.
//!
//! A vectorised exponential costs little more than reading a stored number from main memory. All
//! loops run over lower triangles: the *tail* of column j is its rows from j on.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{KernelSet, dense, sinkhorn};
use crate::context::Stage;
use crate::linalg::simd::{self, vectorised};
use crate::matrix::Groups;
use crate::{Context, Result, linalg};

#[derive(Clone, Debug)]
pub(super) struct GaussianSet {
    distances: Arc<Mat<f64>>,
    kernels: Arc<[Kernel]>,
}

impl GaussianSet {
    /// One kernel for each list of radii and each width.
    pub(super) fn new(
        distances: Mat<f64>,
        radii: &[Vec<f64>],
        widths: &[f64],
        cx: &Context,
    ) -> Result<Self> {
        let n = distances.nrows();
        let family = |triangle: &mut Vec<f64>, radii: &Vec<f64>| {
            // Each width starts from the scaling of the one before.
            let mut scale = vec![1.0; n];
            let kernels = widths.iter().map(|width| {
                let reach = radii.iter().map(|radius| 0.5 * width * radius).collect();
                let unscaled = Kernel { reach, scale: vec![1.0; n] };
                unscaled.write_triangle(&distances, triangle);
                sinkhorn(
                    &mut scale,
                    sinkhorn::DENSE_TOLERANCE,
                    |u, out| multiply_triangle(triangle, u, out),
                    cx,
                );
                Kernel { scale: scale.clone(), ..unscaled }
            });
            kernels.collect::<Vec<_>>()
        };
        let threads = rayon::current_num_threads().min(radii.len());
        let mut triangles = vec![Vec::new(); threads];
        let mut kernels = Vec::new();
        for batch in radii.chunks(threads) {
            let families = triangles.par_iter_mut().zip(batch);
            kernels.par_extend(families.flat_map_iter(|(triangle, radii)| family(triangle, radii)));
            cx.progress(Stage::Kernels, kernels.len(), radii.len() * widths.len())?;
        }
        Ok(Self { distances: Arc::new(distances), kernels: kernels.into() })
    }

    /// Σ wₗGₗ over some of the kernels.
    fn sum(&self, kernels: &[Kernel], weights: &[f64]) -> Mat<f64> {
        let mut sum = Mat::zeros(self.size(), self.size());
        linalg::columns_mut(&mut sum).enumerate().for_each(|(j, column)| {
            for (kernel, &weight) in kernels.iter().zip(weights) {
                kernel.add_tail(&self.distances, j, weight, &mut column[j..]);
            }
        });
        linalg::mirror_lower(&mut sum);
        sum
    }
}

impl KernelSet for GaussianSet {
    fn size(&self) -> usize {
        self.distances.nrows()
    }

    fn count(&self) -> usize {
        self.kernels.len()
    }

    fn mix(&self, weights: &[f64]) -> Result<Mat<f64>> {
        dense::check_weights(self, weights)?;
        Ok(self.sum(&self.kernels, weights))
    }

    fn inner_products(&self, p: MatRef<'_, f64>) -> Result<Vec<f64>> {
        dense::check_size(self, p)?;
        let of_column = |j: usize| {
            // An entry below the diagonal counts for its mirror image too.
            let mut p_tail: Vec<f64> = p.col(j).iter().skip(j).map(|p| 2.0 * p).collect();
            p_tail[0] = p[(j, j)];
            let mut tail = vec![0.0; p_tail.len()];
            let products = self.kernels.iter().map(|kernel| {
                tail.fill(0.0);
                kernel.add_tail(&self.distances, j, 1.0, &mut tail);
                vectorised!(simd::dot(&tail, &p_tail))
            });
            products.collect::<Vec<f64>>()
        };
        let columns: Vec<Vec<f64>> = (0..self.size()).into_par_iter().map(of_column).collect();
        Ok((0..self.count()).map(|l| columns.iter().map(|column| column[l]).sum()).collect())
    }

    fn restrict(&self, groups: &Groups) -> Result<Box<dyn KernelSet>> {
        dense::restrict(self, groups, |index| self.sum(&self.kernels[index..=index], &[1.0]))
    }
}

/// Gᵢⱼ = uᵢuⱼ exp(−Dᵢⱼ²/2sᵢⱼ²)/sᵢⱼ.
#[derive(Debug)]
struct Kernel {
    /// σmᵢ/2, so that sᵢⱼ is the sum of two reaches.
    reach: Vec<f64>,
    /// u.
    scale: Vec<f64>,
}

impl Kernel {
    /// Adds `weight` times the tail of column j to `out`.
    fn add_tail(&self, distances: &Mat<f64>, j: usize, weight: f64, out: &mut [f64]) {
        let (reach_j, factor) = (self.reach[j], weight * self.scale[j]);
        let rows =
            distances.col_as_slice(j)[j..].iter().zip(&self.reach[j..]).zip(&self.scale[j..]);
        vectorised!(for (out, ((distance, reach), scale)) in out.iter_mut().zip(rows) {
            let inverse_width = 1.0 / (reach + reach_j);
            let z = distance * inverse_width;
            *out += factor * scale * inverse_width * simd::exp(-0.5 * z * z);
        });
    }

    /// Writes the tails one after another.
    fn write_triangle(&self, distances: &Mat<f64>, triangle: &mut Vec<f64>) {
        let n = distances.nrows();
        triangle.clear();
        triangle.reserve_exact(n * (n + 1) / 2);
        for j in 0..n {
            let start = triangle.len();
            triangle.resize(start + n - j, 0.0);
            self.add_tail(distances, j, 1.0, &mut triangle[start..]);
        }
    }
}

/// out ← out + Ku, for the symmetric K whose tails are in `triangle`.
fn multiply_triangle(mut triangle: &[f64], u: &[f64], out: &mut [f64]) {
    vectorised!(for j in 0..u.len() {
        let (tail, rest) = triangle.split_at(u.len() - j);
        out[j] += simd::dot(tail, &u[j..]);
        simd::add_scaled(&mut out[j + 1..], u[j], &tail[1..]);
        triangle = rest;
    });
}
