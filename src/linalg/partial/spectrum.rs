//! The eigenpairs at the two ends of a spectrum, and the proof that none is missing.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use crate::linalg::{
    Eigen, Symmetric, fill_lower, is_positive_definite, scale_columns, side_by_side,
};

/// A number of eigenpairs from each end of a spectrum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ends {
    pub(crate) top: usize,
    pub(crate) bottom: usize,
}

impl Ends {
    /// The descending `values` that do not lie strictly inside `bulk`.
    pub(super) fn outside(values: &[f64], bulk: &Range<f64>) -> Self {
        let top = values.partition_point(|&value| value >= bulk.end);
        let bottom = values[top..].iter().rev().take_while(|&&value| value <= bulk.start).count();
        Self { top, bottom }
    }

    pub(crate) fn count(self) -> usize {
        self.top + self.bottom
    }

    /// With guard pairs at each end that `bulk` has. They speed up the pairs beside them, and catch
    /// eigenvalues as they leave the bulk.
    pub(super) fn guarded(self, bulk: &Range<f64>) -> Self {
        let guarded = |count: usize, edge: f64| {
            if edge.is_finite() { count + 1 + (4 * count).isqrt() } else { 0 }
        };
        Self { top: guarded(self.top, bulk.end), bottom: guarded(self.bottom, bulk.start) }
    }

    /// These pairs of `eigen`, or all if it has no more.
    pub(super) fn of(self, eigen: &Eigen) -> Eigen {
        let size = eigen.values.len();
        let (top, from) = match size.checked_sub(self.count()) {
            Some(between) => (self.top, self.top + between),
            None => (size, size),
        };
        Eigen {
            values: [&eigen.values[..top], &eigen.values[from..]].concat(),
            vectors: side_by_side(&[eigen.vectors.get(.., ..top), eigen.vectors.get(.., from..)]),
        }
    }
}

/// The eigenpairs of a matrix that lie outside an interval, the *bulk*.
#[derive(Debug)]
pub(crate) struct Spectrum {
    /// All n eigenvalues, in descending order. Those not found stand at their mean.
    pub(crate) values: Vec<f64>,
    /// Eigenvectors in the same order: all, or those outside with their guards in between.
    pub(crate) vectors: Mat<f64>,
    pub(crate) bulk: Range<f64>,
    pub(crate) outside: Ends,
    /// The answer is exact for a matrix this near in spectral norm. An estimate has no such bound.
    pub(crate) error: Option<f64>,
}

impl Spectrum {
    /// The eigenvectors above the bulk, each times the square root of `weight(its position)`.
    pub(crate) fn top_factor(&self, weight: impl Fn(usize) -> f64) -> Mat<f64> {
        scale_columns(self.top().to_owned(), |j| weight(j).max(0.0).sqrt())
    }

    /// The same for the eigenvectors below the bulk, whose positions end at n − 1.
    pub(crate) fn bottom_factor(&self, weight: impl Fn(usize) -> f64) -> Mat<f64> {
        let count = self.outside.bottom;
        let vectors = self.vectors.get(.., self.vectors.ncols() - count..).to_owned();
        scale_columns(vectors, |j| weight(self.values.len() - count + j).max(0.0).sqrt())
    }

    /// The eigenvectors above the bulk.
    pub(crate) fn top(&self) -> MatRef<'_, f64> {
        self.vectors.get(.., ..self.outside.top)
    }

    /// As many leading eigenvectors as are known.
    pub(crate) fn leading(&self) -> MatRef<'_, f64> {
        if self.vectors.ncols() == self.values.len() { self.vectors.as_ref() } else { self.top() }
    }

    /// Proves that no other eigenvalue lies more than `slack` outside the bulk.
    ///
    /// If bI − A + FFᵀ has a Cholesky factor, then xᵀAx < b for each unit x orthogonal to F. Here F
    /// spans the vectors found above the bulk, and b is its upper edge. The lower edge is the same.
    pub(super) fn is_complete(&self, matrix: Symmetric<'_>, slack: f64) -> bool {
        let n = self.values.len();
        let spread = self.values[0] - self.values[n - 1];
        let holds = |sign: f64, edge: f64, found: Mat<f64>| {
            if edge.is_infinite() {
                return true;
            }
            // The system zeroes a vector's pages as they are first touched, and only half are.
            let height = n.next_multiple_of(16) + 8;
            let mut memory = vec![0.0; height * n];
            let mut room =
                MatMut::from_column_major_slice_mut(&mut memory, height, n).subrows_mut(0, n);
            fill_lower(room.as_mut(), [matrix, Symmetric::Gram(found.as_ref())], |[a, f]| {
                f - sign * a
            });
            (0..n).for_each(|i| room[(i, i)] += sign * edge + slack);
            is_positive_definite(room)
        };
        let Range { start, end } = self.bulk;
        let (above, below) = rayon::join(
            || holds(1.0, end, self.top_factor(|i| self.values[i] - end + spread)),
            || holds(-1.0, start, self.bottom_factor(|i| start - self.values[i] + spread)),
        );
        above && below
    }
}
