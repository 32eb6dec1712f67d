//! What is solved, and the bound that certifies a solution.

use faer::{Mat, MatRef};

use crate::Result;
use crate::convergence::{Bracket, Convergence, Monitor};
use crate::error::{
    check_at_least, check_count, check_finite, check_non_negative, check_shape, check_symmetric,
};
use crate::linalg::{self, inner};
use crate::projection::check_size;

/// In ω, rows of T count as at least this far apart, in typical row lengths.
const DISTANCE_FLOOR: f64 = 1e-3;
/// The error, in typical row lengths, that an iteration leaves in the distance between two rows.
const ROUNDING: f64 = 1e-9;

/// Minimise ‖X − T‖² + Σ_{j<k} ωⱼₖ‖Xⱼ/qⱼ − Xₖ/qₖ‖ over the Fantope of trace C.
///
/// Row j stands for a [group](crate::matrix::Groups) of sⱼ = qⱼ² samples, and
/// ωⱼₖ = μsⱼsₖ/‖Tⱼ/qⱼ − Tₖ/qₖ‖. This is the problem among all n samples, restricted to HXHᵀ.
/// Without groups every qⱼ is 1. The distances in ω have a floor of 10⁻³√(C/n), so that equal rows
/// get a finite weight.
#[derive(Clone, Debug)]
pub struct FusionProblem {
    target: Mat<f64>,
    clusters: usize,
    root_sizes: Vec<f64>,
    weights: Mat<f64>,
}

impl FusionProblem {
    /// Takes T, C and μ, for rows that are single samples.
    ///
    /// # Errors
    ///
    /// As [`grouped`](Self::grouped).
    pub fn new(target: MatRef<'_, f64>, clusters: usize, strength: f64) -> Result<Self> {
        Self::grouped(target, clusters, strength, &vec![1; target.nrows()])
    }

    /// Takes T = VVᵀ and C from the orthonormal columns V, then μ and the size of each row's group.
    ///
    /// # Errors
    ///
    /// As [`grouped`](Self::grouped).
    pub fn from_embedding(
        embedding: MatRef<'_, f64>,
        strength: f64,
        sizes: &[usize],
    ) -> Result<Self> {
        check_size("the fusion penalty", embedding.nrows())?;
        check_finite("the embedding", embedding)?;
        Self::grouped(linalg::gram(embedding).as_ref(), embedding.ncols(), strength, sizes)
    }

    /// Takes T, C, μ and the size of each row's group.
    ///
    /// # Errors
    ///
    /// Unless T is symmetric and finite, C is from 1 to its size, μ is finite and at least 0, and
    /// each row has a size of at least 1; or if a solver's matrices would not fit in memory.
    pub fn grouped(
        target: MatRef<'_, f64>,
        clusters: usize,
        strength: f64,
        sizes: &[usize],
    ) -> Result<Self> {
        let m = target.nrows();
        check_size("the fusion penalty", m)?;
        check_symmetric("the target", target)?;
        check_count("the number of clusters", clusters, m)?;
        check_non_negative("the fusion penalty μ", strength)?;
        check_shape("group sizes, one for each row", m, sizes.len())?;
        for &size in sizes {
            check_at_least("a group's size", size, 1)?;
        }
        let root_sizes = sizes.iter().map(|&size| (size as f64).sqrt()).collect();
        let target = linalg::symmetric_part(target);
        let mut problem = Self { target, clusters, root_sizes, weights: Mat::new() };
        let distances = linalg::column_distances(&problem.points(problem.target()));
        let floor = DISTANCE_FLOOR * problem.row_length();
        problem.weights = Mat::from_fn(m, m, |j, k| {
            let pairs = if j == k { 0.0 } else { sizes[j] as f64 * sizes[k] as f64 };
            strength * pairs / distances[(j, k)].max(floor)
        });
        Ok(problem)
    }

    /// Returns the target T.
    pub fn target(&self) -> MatRef<'_, f64> {
        self.target.as_ref()
    }

    /// Returns C, the trace of X.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// Returns q, the square root of each group's size.
    pub fn root_sizes(&self) -> &[f64] {
        &self.root_sizes
    }

    /// Returns ω, symmetric and with a zero diagonal.
    pub fn weights(&self) -> MatRef<'_, f64> {
        self.weights.as_ref()
    }

    /// The objective at `x`, feasible or not.
    ///
    /// # Errors
    ///
    /// If `x` differs from T in size.
    pub fn objective(&self, x: MatRef<'_, f64>) -> Result<f64> {
        check_shape("rows of X", self.size(), x.nrows())?;
        check_shape("columns of X", self.size(), x.ncols())?;
        let distances = linalg::column_distances(&self.points(x));
        Ok((x - self.target()).squared_norm_l2() + self.penalty(distances.as_ref()))
    }

    /// Σ ωⱼₖdⱼₖ over the pairs, for the distances d between the [points](Self::points).
    pub(super) fn penalty(&self, distances: MatRef<'_, f64>) -> f64 {
        0.5 * inner(self.weights(), distances)
    }

    /// The number of rows, m.
    pub(super) fn size(&self) -> usize {
        self.root_sizes.len()
    }

    /// The number of samples, n.
    pub(super) fn sample_count(&self) -> f64 {
        self.root_sizes.iter().map(|q| q * q).sum()
    }

    /// √(C/n), the typical length of a sample's row.
    pub(super) fn row_length(&self) -> f64 {
        (self.clusters as f64 / self.sample_count()).sqrt()
    }

    /// The rows Xⱼ/qⱼ that the penalty compares, as columns.
    pub(super) fn points(&self, x: MatRef<'_, f64>) -> Mat<f64> {
        Mat::from_fn(self.size(), self.size(), |i, j| x[(j, i)] / self.root_sizes[j])
    }

    /// Records the objective at Q and a lower bound, and gives the certificate if that ends the
    /// run. The `subgradient` B must have ⟨B, X⟩ ≤ penalty(X) for all X, and N must be `normal` to the
    /// Fantope at Q, as a projection leaves it.
    ///
    /// Every feasible X has ⟨N, X − Q⟩ ≤ 0, so its objective is at least
    /// ‖X − T‖² + ⟨B, X⟩ + ⟨N, X − Q⟩. Among symmetric matrices that is least at
    /// X = T − sym(B + N)/2, so the bound needs no decomposition.
    pub(super) fn certify(
        &self,
        q: MatRef<'_, f64>,
        subgradient: MatRef<'_, f64>,
        normal: MatRef<'_, f64>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Convergence>> {
        let objective = self.objective(q)?;
        // Where T itself is the solution the objective is 0, and no relative gap can close on it.
        if objective <= ROUNDING * (ROUNDING + self.weights.sum() * self.row_length()) {
            return monitor.record(Bracket::proven(0.0, 0.0));
        }
        let pull = linalg::symmetric_part((subgradient + normal).as_ref());
        let least = inner(pull.as_ref(), self.target()) - 0.25 * pull.squared_norm_l2();
        monitor.record(Bracket::proven(objective, least - inner(normal, q)))
    }
}
