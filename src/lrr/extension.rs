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
use crate::error::{check_finite, check_shape};
use crate::linalg::simd::dot;
use crate::linalg::{Eigen, columns_mut, eigen, gram, product, scale_columns};

/// Keeps the poles above zero in the directions that W does not use.
const SMALLEST_POLE: f64 = 1e-14;

/// Samples, as rows, in the terms of a representation.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Placement {
    /// The samples rotated into the span of the dictionary.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub coordinates: Mat<f64>,
    /// Their rows of F in Z = FVᵀ.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    pub factor: Mat<f64>,
}

/// Places new samples in a solved [`Representation`](super::Representation), without the data.
///
/// ```
/// use simlearn::{faer::Mat, lrr::Lrr};
///
/// // Five samples on each of two lines, then a new one on the second.
/// let x = Mat::from_fn(10, 3, |i, gene| f64::from(i / 5 == gene));
/// let extension = Lrr::default().solve(x.as_ref())?.extension()?;
/// let placed = extension.place(x.subrows(9, 1))?;
///
/// let z = placed.factor * extension.basis().transpose();
/// assert!(z[(0, 0)].abs() < 1e-6 && (z[(0, 5)] - 0.2).abs() < 1e-6);
/// # Ok::<(), simlearn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "out-of-sample")]
pub struct Extension {
    /// s, Σ, V and U of the dictionary A = s·VΣUᵀ.
    scale: f64,
    sigma: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    mixes: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    directions: Mat<f64>,
    /// Q in ΣSΣ = Q·diag(d)·Qᵀ.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    axes: Mat<f64>,
    /// λd.
    poles: Vec<f64>,
}

impl Extension {
    pub(super) fn new(
        basis: &Basis,
        atoms: MatRef<'_, f64>,
        w: MatRef<'_, f64>,
        lambda: f64,
    ) -> Result<Self> {
        let Eigen { values, vectors } = eigen(gram(w).as_ref())?;
        let root = Mat::from_fn(w.nrows(), w.nrows(), |i, k| {
            basis.sigma[i] * vectors[(i, k)] * values[k].max(0.0).sqrt().sqrt()
        });
        let Eigen { values, vectors } = eigen(gram(root.as_ref()).as_ref())?;
        Ok(Self {
            scale: basis.scale,
            sigma: basis.sigma.clone(),
            mixes: basis.mixes.clone(),
            directions: basis.directions(atoms).clone(),
            axes: vectors,
            poles: values.iter().map(|d| (lambda * d).max(SMALLEST_POLE)).collect(),
        })
    }

    /// Returns V in Z = FVᵀ, with a row for each row of the dictionary.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.mixes.as_ref()
    }

    /// Drops V, which grows with the dictionary and which [`place`](Self::place) does not need.
    pub(crate) fn without_basis(self) -> Self {
        Self { mixes: Mat::zeros(0, self.mixes.ncols()), ..self }
    }

    /// Places the rows of `samples`. A fitted sample gets its own row of Z back.
    ///
    /// # Errors
    ///
    /// If the samples are not finite, or have another number of genes than the dictionary.
    pub fn place(&self, samples: MatRef<'_, f64>) -> Result<Placement> {
        let Self { scale, sigma, mixes, directions, axes, poles } = self;
        check_shape("features, as in the fitted samples", directions.nrows(), samples.ncols())?;
        check_finite("the samples to place", samples)?;
        // A deserialised extension may be damaged.
        for rank in [mixes.ncols(), directions.ncols(), axes.nrows(), axes.ncols(), poles.len()] {
            check_shape("the rank of each part of the representation", sigma.len(), rank)?;
        }
        let coordinates = product(samples, directions.as_ref());
        let mut along_axes = product(axes.transpose(), (&coordinates / *scale).transpose());
        columns_mut(&mut along_axes).enumerate().for_each(|(i, c)| {
            let outside = ((samples.row(i).norm_l2() / scale).powi(2) - dot(c, c)).max(0.0);
            let a = noise_length(c, poles, outside.sqrt(), dot(c, c).sqrt());
            c.iter_mut().zip(poles).for_each(|(c, pole)| *c *= pole / (a + pole));
        });
        let explained = product(along_axes.transpose(), axes.transpose());
        Ok(Placement { coordinates, factor: scale_columns(explained, |k| 1.0 / sigma[k]) })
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
            let placed = found.extension().unwrap().place(x.as_ref()).unwrap();
            assert!(fitted.factor.norm_l2() > 1.0);
            assert!((placed.coordinates - fitted.coordinates).norm_max() < 1e-9);
            assert!((placed.factor - fitted.factor).norm_max() < 1e-4, "{samples} × {genes}");
        }
    }

    #[test]
    fn a_new_sample_is_explained_less_where_it_leaves_the_span() {
        // The scale is 2 and S = 1, so for (2, 2) the objective is ½u² + 2√((1 − u)² + 1).
        let x = Mat::from_fn(4, 2, |_, j| f64::from(j == 0));
        let extension = Lrr::default().solve(x.as_ref()).unwrap().extension().unwrap();
        let placed = extension.place(Mat::full(1, 2, 2.0).as_ref()).unwrap();
        let u = placed.factor[(0, 0)].abs();
        assert!((u - 2.0 * (1.0 - u) / (1.0 - u).hypot(1.0)).abs() < 1e-9);
    }
}
