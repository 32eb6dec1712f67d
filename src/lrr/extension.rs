//! The representation of samples that were not in the problem.
//!
//! ‖W‖_* is the least value of ½tr(WᵀS⁻¹W) + ½tr S, reached at S = (WWᵀ)^½. With S held there the
//! problem falls apart by sample: u = Σw minimises ½uᵀ(ΣSΣ)⁻¹u + λ√(‖c − u‖² + e²), for a sample
//! with coordinates c. That serves any sample, and gives each fitted one its own row of Z back.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::basis::Basis;
use super::proximal::noise_length;
use crate::Result;
use crate::error::check_shape;
use crate::linalg::simd::dot;
use crate::linalg::{Eigen, columns_mut, eigen, gram, product, scale_columns};

/// Keeps the poles above zero in the directions that W does not use.
const SMALLEST_POLE: f64 = 1e-14;

/// Samples, as rows, in the terms of a representation.
#[derive(Debug)]
pub(crate) struct Placement {
    /// The samples rotated into the span of the dictionary.
    pub(crate) coordinates: Mat<f64>,
    /// Their rows of F in Z = FVᵀ.
    pub(crate) factor: Mat<f64>,
}

/// A solved representation, with ΣSΣ = Q·diag(d)·Qᵀ.
#[derive(Debug)]
pub(crate) struct Extension {
    basis: Basis,
    /// Q.
    axes: Mat<f64>,
    /// λd.
    poles: Vec<f64>,
}

impl Extension {
    pub(super) fn new(basis: Basis, w: MatRef<'_, f64>, lambda: f64) -> Result<Self> {
        let Eigen { values, vectors } = eigen(gram(w).as_ref())?;
        let root = Mat::from_fn(w.nrows(), w.nrows(), |i, k| {
            basis.sigma[i] * vectors[(i, k)] * values[k].max(0.0).sqrt().sqrt()
        });
        let Eigen { values, vectors } = eigen(gram(root.as_ref()).as_ref())?;
        let poles = values.iter().map(|d| (lambda * d).max(SMALLEST_POLE)).collect();
        Ok(Self { basis, axes: vectors, poles })
    }

    /// V in Z = FVᵀ.
    pub(crate) fn basis(&self) -> MatRef<'_, f64> {
        self.basis.mixes.as_ref()
    }

    /// `atoms` is the dictionary that was solved with.
    pub(crate) fn place(
        &self,
        samples: MatRef<'_, f64>,
        atoms: MatRef<'_, f64>,
    ) -> Result<Placement> {
        check_shape("features, as in the fitted samples", atoms.ncols(), samples.ncols())?;
        let Basis { scale, sigma, .. } = &self.basis;
        let coordinates = self.basis.coordinates(samples, atoms);
        let mut along_axes = product(self.axes.transpose(), coordinates.transpose());
        columns_mut(&mut along_axes).enumerate().for_each(|(i, c)| {
            let outside = (samples.row(i).squared_norm_l2() / scale.powi(2) - dot(c, c)).max(0.0);
            let a = noise_length(c, &self.poles, outside.sqrt());
            c.iter_mut().zip(&self.poles).for_each(|(c, pole)| *c *= pole / (a + pole));
        });
        let explained = product(along_axes.transpose(), self.axes.transpose());
        Ok(Placement {
            coordinates: scale_columns(coordinates, |_| *scale),
            factor: scale_columns(explained, |k| 1.0 / sigma[k]),
        })
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use crate::lrr::{Lrr, LrrAdmm};

    #[test]
    fn fitted_samples_are_placed_where_the_solver_put_them() {
        for (samples, genes, lambda) in [(12, 40, 0.12), (40, 6, 0.07), (40, 6, 5.0)] {
            let x = Mat::from_fn(samples, genes, |i, j| {
                ((i * i + 7 * j * j + i * j) as f64).sin() + 2.0 * ((i % 3 * j) as f64).cos()
            });
            let lrr = Lrr::default().lambda(lambda).solver(LrrAdmm::default().tolerance(1e-11));
            let found = lrr.solve(x.as_ref()).unwrap();
            let fitted = found.placement();
            let placed = found.into_extension().unwrap().place(x.as_ref(), x.as_ref()).unwrap();
            assert!(fitted.factor.norm_l2() > 1.0);
            assert!((placed.coordinates - fitted.coordinates).norm_max() < 1e-9);
            assert!((placed.factor - fitted.factor).norm_max() < 1e-4, "{samples} × {genes}");
        }
    }

    #[test]
    fn a_new_sample_is_explained_less_where_it_leaves_the_span() {
        // The scale is 2 and S = 1, so for (2, 2) the objective is ½u² + 2√((1 − u)² + 1).
        let x = Mat::from_fn(4, 2, |_, j| f64::from(j == 0));
        let extension = Lrr::default().solve(x.as_ref()).unwrap().into_extension().unwrap();
        let placed = extension.place(Mat::full(1, 2, 2.0).as_ref(), x.as_ref()).unwrap();
        let u = placed.factor[(0, 0)].abs();
        assert!((u - 2.0 * (1.0 - u) / (1.0 - u).hypot(1.0)).abs() < 1e-9);
    }
}
