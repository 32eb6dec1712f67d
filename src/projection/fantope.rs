//! The projection on the Fantope, and the part that solvers can swap for it.

use std::fmt::Debug;
use std::ops::Range;

use faer::{Mat, MatRef};

use super::FantopePoint;
use super::simplex::{Capped, check_total};
use crate::Result;
use crate::error::{check_finite, check_memory, check_shape};
use crate::linalg::{self, Accuracy, PartialEigen, Spectrum, Symmetric};

/// P is taken from A by subtraction only up to this norm of A, where rounding stays near 10⁻¹³.
const LARGEST_SUBTRACTED: f64 = 400.0;

/// The nearest symmetric P to `matrix` with 0 ⪯ P ⪯ I and trace `rank`.
///
/// It finds only the eigenvalues that P depends on, and proves that it missed none. That costs
/// far less than an eigendecomposition where few eigenvalues stay, or few are clipped.
///
/// # Errors
///
/// If `matrix` is not square and finite or would not fit in memory, or if `rank` lies outside
/// [0, n].
pub fn fantope(matrix: MatRef<'_, f64>, rank: f64) -> Result<Mat<f64>> {
    Ok(ExactProjection.project(matrix, rank)?.into_matrix())
}

/// The projection step of both ADMMs.
///
/// The solvers' lower bounds rest on the result being the nearest point. With an approximate
/// projection they are approximate too.
pub trait Projection: Debug + Send + Sync {
    /// The nearest point to the square `matrix`, which need not be symmetric, in the Fantope of
    /// trace `rank`.
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint>;
}

/// Projects to full precision, as [`fantope`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactProjection;

impl Projection for ExactProjection {
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint> {
        let n = matrix.nrows();
        check_shape("columns of a square matrix", n, matrix.ncols())?;
        check_size("projecting on the Fantope", n)?;
        check_finite("the matrix to project", matrix)?;
        check_total("the rank", rank, n)?;
        if rank == 0.0 {
            return FantopePoint::new(Mat::zeros(n, n));
        }
        let symmetrised = (linalg::asymmetry(matrix) > 0.0).then(|| linalg::symmetric_part(matrix));
        let matrix = symmetrised.as_ref().map_or(matrix, Mat::as_ref);
        Ok(project(matrix, rank, &mut PartialEigen::default(), Accuracy::EXACT)?.point)
    }
}

/// A projection, and how far it can be trusted.
pub(crate) struct Projected {
    pub(crate) point: FantopePoint,
    /// Whether it is the nearest point. An estimate need not even be feasible, unless it is factored.
    pub(crate) exact: bool,
}

impl Projected {
    pub(crate) fn is_feasible(&self) -> bool {
        self.exact || self.point.factor().is_some()
    }
}

/// The projections of one solver's run, each of which starts from the eigenvectors of the last.
pub(crate) struct Projections<'a> {
    /// A caller's own projection, which takes the place of all this.
    pub(crate) custom: Option<&'a dyn Projection>,
    pub(crate) rank: usize,
    pub(crate) eigen: PartialEigen,
}

impl<'a> Projections<'a> {
    pub(crate) fn new(custom: Option<&'a dyn Projection>, rank: usize) -> Self {
        Self { custom, rank, eigen: PartialEigen::default() }
    }

    /// Projects the symmetric `matrix`.
    pub(crate) fn next(
        &mut self,
        matrix: MatRef<'_, f64>,
        accuracy: Accuracy,
    ) -> Result<Projected> {
        let Some(custom) = self.custom else {
            return project(matrix, self.rank as f64, &mut self.eigen, accuracy);
        };
        let point = custom.project(matrix, self.rank as f64)?;
        check_shape("rows of the projected matrix", matrix.nrows(), point.entries().size())?;
        Ok(Projected { point, exact: true })
    }

    /// Projects any square `matrix` exactly.
    pub(crate) fn exact(&mut self, matrix: MatRef<'_, f64>) -> Result<FantopePoint> {
        Ok(self.next(linalg::symmetric_part(matrix).as_ref(), Accuracy::EXACT)?.point)
    }
}

/// Projects a symmetric matrix, for a rank above 0.
fn project(
    matrix: MatRef<'_, f64>,
    rank: f64,
    eigen: &mut PartialEigen,
    accuracy: Accuracy,
) -> Result<Projected> {
    let spectrum = eigen.solve(Symmetric::Dense(matrix), |values| bulk(values, rank), accuracy)?;
    let capped = Capped::new(&spectrum.values, rank);
    let leading = spectrum.leading();
    let leading = leading.get(.., ..leading.ncols().min(rank.ceil() as usize)).to_owned();
    let point = if spectrum.bulk.start.is_infinite() {
        FantopePoint::factored(spectrum.top_factor(|i| capped.value(spectrum.values[i])), leading)
    } else {
        FantopePoint::dense(corrected(matrix, &spectrum, capped.threshold()), leading)
    };
    Ok(Projected { point, exact: spectrum.error.is_some() })
}

/// The piece of clip(λ − τ, 0, 1) that holds the median eigenvalue.
fn bulk(values: &[f64], rank: f64) -> Range<f64> {
    let (n, tau) = (values.len(), Capped::new(values, rank).threshold());
    let median = values[n / 2];
    if median <= tau || values[0].max(-values[n - 1]) > LARGEST_SUBTRACTED {
        f64::NEG_INFINITY..tau
    } else if median < tau + 1.0 {
        tau..tau + 1.0
    } else {
        tau + 1.0..f64::INFINITY
    }
}

/// P as what the bulk's piece makes of A, which is A − τI or I, corrected along the other pairs.
fn corrected(matrix: MatRef<'_, f64>, spectrum: &Spectrum, tau: f64) -> Mat<f64> {
    let (slope, intercept) = if spectrum.bulk.end.is_finite() { (1.0, -tau) } else { (0.0, 1.0) };
    let correction = |i: usize| {
        let value = spectrum.values[i];
        ((value - tau).clamp(0.0, 1.0) - (slope * value + intercept)).abs()
    };
    let (top, bottom) = (spectrum.top_factor(correction), spectrum.bottom_factor(correction));
    // Below the bulk, A − τI is too low and I is too high.
    let sign = 2.0 * slope - 1.0;
    let parts =
        [Symmetric::Dense(matrix), Symmetric::Gram(top.as_ref()), Symmetric::Gram(bottom.as_ref())];
    let mut p = Mat::zeros(matrix.nrows(), matrix.nrows());
    linalg::fill_lower(p.as_mut(), parts, |[a, top, bottom]| slope * a - top + sign * bottom);
    (0..p.nrows()).for_each(|i| p[(i, i)] += intercept);
    linalg::mirror_lower(&mut p);
    p
}

/// Refuses a Fantope on which a solver's matrices would not fit in memory.
pub(crate) fn check_size(what: &'static str, rows: usize) -> Result<()> {
    // The problem, two sets of iterates, and a decomposition with its scratch.
    const MATRICES: f64 = 16.0;
    check_memory(what, MATRICES * (rows as f64).powi(2), "pool the rows in groups, or use fewer")
}
