//! The thin decomposition of a dictionary, which takes the genes out of the problem.

use std::sync::OnceLock;

use faer::{Mat, MatRef};

use super::LrrProblem;
use crate::Result;
use crate::error::check_finite;
use crate::linalg::{Eigen, eigen, gram, product, scale_columns, unit_factor};

/// Directions whose σ² is below this share of the largest are rounding noise of the Gram matrix.
const NEGLIGIBLE: f64 = 1e-12;

/// A = s·VΣUᵀ, with the scale s taken out so that the largest σ is 1.
#[derive(Debug)]
pub(super) struct Basis {
    pub(super) scale: f64,
    pub(super) sigma: Vec<f64>,
    /// V, with a row for each row of A.
    pub(super) mixes: Mat<f64>,
    /// U, with a row for each gene. Where it is larger than V, it is formed on demand.
    directions: OnceLock<Mat<f64>>,
}

impl Basis {
    /// Decomposes the smaller of the two Gram matrices.
    pub(super) fn of(atoms: MatRef<'_, f64>, what: &'static str) -> Result<Self> {
        let tall = atoms.nrows() > atoms.ncols();
        let short_side = if tall { atoms.transpose() } else { atoms };
        let (mut products, mut factor) = (gram(short_side), 1.0);
        if !(1e-100..1e100).contains(&products.diagonal().column_vector().sum()) {
            check_finite(what, atoms)?;
            factor = unit_factor(atoms.norm_max());
            products = gram((short_side * factor).as_ref());
        }
        let Eigen { values, vectors } = eigen(products.as_ref())?;
        let rank = values.partition_point(|&value| value > NEGLIGIBLE * values[0]);
        let sigma: Vec<f64> = values[..rank].iter().map(|v| (v / values[0]).sqrt()).collect();
        let scale = if rank > 0 { values[0].sqrt() / factor } else { 1.0 };
        let vectors = vectors.subcols(0, rank).to_owned();
        if !tall {
            return Ok(Self { scale, sigma, mixes: vectors, directions: OnceLock::new() });
        }
        let mixes = scale_columns(product(atoms, vectors.as_ref()), |k| 1.0 / scale / sigma[k]);
        Ok(Self { scale, sigma, mixes, directions: vectors.into() })
    }

    /// U, for the dictionary `atoms`.
    pub(super) fn directions(&self, atoms: MatRef<'_, f64>) -> &Mat<f64> {
        self.directions.get_or_init(|| {
            let stretched = product(atoms.transpose(), self.mixes.as_ref());
            scale_columns(stretched, |k| 1.0 / self.scale / self.sigma[k])
        })
    }

    /// The problem of representing the dictionary by itself, whose target is Vᵀ.
    pub(super) fn own_problem(&self, lambda: f64) -> Result<LrrProblem> {
        let (target, outside) = (self.mixes.transpose().to_owned(), vec![0.0; self.mixes.nrows()]);
        LrrProblem::new(lambda * self.scale, self.sigma.clone(), target, outside)
    }

    /// The problem of representing other samples.
    pub(super) fn problem(
        &self,
        samples: MatRef<'_, f64>,
        atoms: MatRef<'_, f64>,
        lambda: f64,
    ) -> Result<LrrProblem> {
        let coordinates = product(samples, self.directions(atoms).as_ref());
        let target = scale_columns(coordinates, |k| 1.0 / self.scale / self.sigma[k]);
        let rest = self.remainders(samples, target.as_ref(), atoms);
        // A remainder as small as the dropped directions is rounding: the sample is in the span.
        let outside = rest.col_iter().zip(samples.row_iter()).map(|(rest, sample)| {
            let length = rest.norm_l2();
            if length > NEGLIGIBLE * sample.norm_l2() { length / self.scale } else { 0.0 }
        });
        let target = target.transpose().to_owned();
        LrrProblem::new(lambda * self.scale, self.sigma.clone(), target, outside.collect())
    }

    /// (X − ZA)ᵀ for Z = `factor`·Vᵀ, without forming Z.
    pub(super) fn remainders(
        &self,
        samples: MatRef<'_, f64>,
        factor: MatRef<'_, f64>,
        atoms: MatRef<'_, f64>,
    ) -> Mat<f64> {
        let stretched = scale_columns(factor.to_owned(), |k| -self.scale * self.sigma[k]);
        let mut rest = product(self.directions(atoms).as_ref(), stretched.transpose());
        rest += samples.transpose();
        rest
    }
}
