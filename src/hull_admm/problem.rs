//! What is solved.

use faer::{MatRef, unzip, zip};

use crate::Result;
use crate::error::{check_count, check_entries, check_non_negative, check_shape, check_symmetric};
use crate::projection::check_size;

/// Minimise c‖P‖² − ⟨S, P⟩ + Σ Lᵢⱼ|Pᵢⱼ| over the Fantope of trace C.
///
/// The problem among [groups](crate::matrix::Groups) of samples has the same form, with HᵀSH and
/// HᵀLH for S and L.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "sparse PCA")]
pub struct HullProblem<'a> {
    similarity: MatRef<'a, f64>,
    clusters: usize,
    ridge: f64,
    sparsity: MatRef<'a, f64>,
}

impl<'a> HullProblem<'a> {
    /// Takes S, C, c and L. [`MatRef::from_repeated_ref`] gives a constant L that takes no memory.
    /// Where S or L is symmetric only to rounding, [`ConvexHullAdmm`](super::ConvexHullAdmm) takes its lower triangle.
    ///
    /// # Errors
    ///
    /// Unless S and L are symmetric, finite and of one size n, C is from 1 to n, and c and L are
    /// at least 0; or if a solver's matrices would not fit in memory.
    pub fn new(
        similarity: MatRef<'a, f64>,
        clusters: usize,
        ridge: f64,
        sparsity: MatRef<'a, f64>,
    ) -> Result<Self> {
        let n = similarity.nrows();
        check_size("the convex-hull ADMM", n)?;
        check_symmetric("the similarity", similarity)?;
        check_shape("rows of the sparsity penalty", n, sparsity.nrows())?;
        check_penalties(clusters, ridge, sparsity)?;
        Ok(Self { similarity, clusters, ridge, sparsity })
    }

    /// Returns the similarity S.
    pub fn similarity(&self) -> MatRef<'a, f64> {
        self.similarity
    }

    /// Returns C, the trace of P.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// Returns c, the weight of ‖P‖².
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// Returns L, the weight of each |Pᵢⱼ|.
    pub fn sparsity(&self) -> MatRef<'a, f64> {
        self.sparsity
    }

    /// The objective at `p`, feasible or not.
    ///
    /// # Errors
    ///
    /// If `p` is not n × n.
    pub fn objective(&self, p: MatRef<'_, f64>) -> Result<f64> {
        check_shape("rows of P", self.similarity.nrows(), p.nrows())?;
        check_shape("columns of P", self.similarity.ncols(), p.ncols())?;
        let mut sum = 0.0;
        zip!(p, self.similarity, self.sparsity)
            .for_each(|unzip!(p, s, l)| sum += (self.ridge * p - s) * p + l * p.abs());
        Ok(sum)
    }

    pub(super) fn size(&self) -> usize {
        self.similarity.nrows()
    }
}

/// Refuses a C, c or L that no problem can have.
pub(crate) fn check_penalties(
    clusters: usize,
    ridge: f64,
    sparsity: MatRef<'_, f64>,
) -> Result<()> {
    check_count("the number of clusters", clusters, sparsity.nrows())?;
    check_non_negative("the ridge penalty c", ridge)?;
    check_symmetric("the sparsity penalty", sparsity)?;
    check_entries("the sparsity penalty", sparsity, "at least 0", |_, _, value| value >= 0.0)
}
