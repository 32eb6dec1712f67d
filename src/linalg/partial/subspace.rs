//! A growing subspace, and the Rayleigh–Ritz estimates of eigenpairs from it.

use faer::{Mat, MatRef};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::context::random_stream;
use crate::linalg::{Eigen, Symmetric, eigen, orthonormal, product, scale_columns, side_by_side};

/// The length of the noise added to each new unit direction. It turns directions that depend on
/// the others into random ones, which is how the block widens and finds repeated eigenvalues.
const NOISE: f64 = 1e-5;

pub(super) struct Subspace<'a> {
    matrix: Symmetric<'a>,
    /// B, with orthonormal columns.
    basis: Mat<f64>,
    /// AB.
    images: Mat<f64>,
    /// The lower triangle of BᵀAB.
    projected: Mat<f64>,
    rng: ChaCha8Rng,
}

/// Ritz vectors V, and their residuals AV − VΘ.
pub(super) struct RitzVectors {
    pub(super) vectors: Mat<f64>,
    pub(super) residuals: Mat<f64>,
}

impl<'a> Subspace<'a> {
    pub(super) fn empty(matrix: Symmetric<'a>) -> Self {
        let none = || Mat::zeros(matrix.size(), 0);
        Self {
            matrix,
            basis: none(),
            images: none(),
            projected: Mat::new(),
            rng: random_stream(0, 0),
        }
    }

    pub(super) fn dimension(&self) -> usize {
        self.basis.ncols()
    }

    /// Adds a dimension for each column. A column of zeros adds a random one.
    pub(super) fn expand(&mut self, directions: Mat<f64>) -> Result<()> {
        let lengths: Vec<f64> = directions.col_iter().map(|column| column.norm_l2()).collect();
        let mut block = scale_columns(directions, |j| lengths[j].max(f64::MIN_POSITIVE).recip());
        let size = NOISE / (block.nrows() as f64).sqrt() / f64::from(i32::MAX);
        for j in 0..block.ncols() {
            let noise = |entry: &mut f64| *entry += size * f64::from(self.rng.random::<i32>());
            block.col_as_slice_mut(j).iter_mut().for_each(noise);
        }
        // The second pass removes what rounding left of the first.
        for _ in 0..2 {
            let overlaps = product(self.basis.transpose(), block.as_ref());
            block -= product(self.basis.as_ref(), overlaps.as_ref());
            block = orthonormal(block)?;
        }
        self.append(block.as_ref());
        Ok(())
    }

    /// Adds columns that are orthonormal, and orthogonal to the subspace.
    pub(super) fn append(&mut self, block: MatRef<'_, f64>) {
        let (old, images) = (self.dimension(), self.matrix.times(block));
        self.basis = side_by_side(&[self.basis.as_ref(), block]);
        self.projected.resize_with(self.dimension(), self.dimension(), |_, _| 0.0);
        let rows = product(images.transpose(), self.basis.as_ref());
        self.projected.get_mut(old.., ..).copy_from(rows);
        self.images = side_by_side(&[self.images.as_ref(), images.as_ref()]);
    }

    /// The Ritz values, and their vectors in the coordinates of the basis.
    pub(super) fn ritz(&self) -> Result<Eigen> {
        eigen(self.projected.as_ref())
    }

    pub(super) fn vectors(&self, ritz: &Eigen) -> RitzVectors {
        let vectors = product(self.basis.as_ref(), ritz.vectors.as_ref());
        let mut residuals = product(self.images.as_ref(), ritz.vectors.as_ref());
        residuals -= scale_columns(vectors.clone(), |j| ritz.values[j]);
        RitzVectors { vectors, residuals }
    }

    /// Shrinks the subspace to the span of these Ritz vectors.
    pub(super) fn restart(&mut self, ritz: &Eigen) {
        self.basis = product(self.basis.as_ref(), ritz.vectors.as_ref());
        self.images = product(self.images.as_ref(), ritz.vectors.as_ref());
        let size = ritz.values.len();
        self.projected = Mat::from_fn(size, size, |i, j| if i == j { ritz.values[i] } else { 0.0 });
    }
}
