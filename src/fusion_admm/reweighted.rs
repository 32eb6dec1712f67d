//! The fusion ADMM in n² memory.

use std::sync::Arc;

use faer::{Mat, MatRef, unzip, zip};

use super::{FusionProblem, FusionSolution, FusionSolver};
use crate::context::Stage;
use crate::convergence::Limits;
use crate::linalg;
use crate::projection::{ExactProjection, Projection, project_checked};
use crate::{Context, Result};

/// η, equal to the curvature of ‖X − T‖².
const STEP: f64 = 2.0;
/// ε, the distance below which rows count as fused, in typical row lengths.
const FUSED: f64 = 3e-7;

/// The fusion ADMM in n² memory. An iteration costs one projection and one linear solve.
///
/// By default it stops at a relative duality gap of 10⁻⁴ or after 1,000 iterations.
#[derive(Clone, Debug)]
pub struct ReweightedAdmm {
    limits: Limits,
    projection: Arc<dyn Projection>,
}

impl Default for ReweightedAdmm {
    fn default() -> Self {
        let limits = Limits { tolerance: 1e-4, max_iterations: 1000 };
        Self { limits, projection: Arc::new(ExactProjection) }
    }
}

impl ReweightedAdmm {
    /// Sets the relative duality gap at which to stop.
    #[must_use]
    pub fn tolerance(mut self, relative_gap: f64) -> Self {
        self.limits.tolerance = relative_gap;
        self
    }

    /// Sets the iteration limit.
    #[must_use]
    pub fn max_iterations(mut self, limit: usize) -> Self {
        self.limits.max_iterations = limit;
        self
    }

    /// Replaces the projection on the Fantope.
    #[must_use]
    pub fn projection(mut self, projection: impl Projection + 'static) -> Self {
        self.projection = Arc::new(projection);
        self
    }
}

impl FusionSolver for ReweightedAdmm {
    fn solve(&self, problem: &FusionProblem, cx: &Context) -> Result<FusionSolution> {
        self.limits.check()?;
        cx.begin(Stage::FusionAdmm)?;
        let (t, m) = (problem.target(), problem.size());
        let mut q = t.to_owned();
        let mut u = Mat::<f64>::zeros(m, m);
        let mut distances = problem.row_distances(t);
        let mut bound = 0.0_f64;
        let mut iteration = 0;
        loop {
            iteration += 1;
            let system = laplacian(problem, distances.as_ref(), 1.0 + 0.5 * STEP);
            let x = linalg::solve_positive(system, t + 0.5 * STEP * (&q - &u))?;
            let point = project_checked(&*self.projection, (&x + &u).as_ref(), problem.clusters())?;
            q.copy_from(point.matrix());
            u += &x - &q;

            let next = problem.row_distances(x.as_ref());
            let longer = zip!(&distances, &next).map(|unzip!(old, new)| old.max(*new));
            let force = 2.0
                * linalg::product(laplacian(problem, longer.as_ref(), 0.0).as_ref(), x.as_ref());
            distances = next;
            bound =
                bound.max(problem.lower_bound(force.as_ref(), (STEP * &u).as_ref(), q.as_ref()));
            let objective = problem.objective(q.as_ref())?;
            if objective <= problem.rounding_error() {
                bound = objective;
            }
            if let Some(convergence) =
                self.limits.verdict(Stage::FusionAdmm, iteration, objective, bound, cx)?
            {
                return Ok(FusionSolution::new(point, convergence));
            }
        }
    }
}

/// 𝓛 + shift·I.
fn laplacian(problem: &FusionProblem, distances: MatRef<'_, f64>, shift: f64) -> Mat<f64> {
    let (q, floor) = (problem.root_sizes(), FUSED * problem.row_length());
    let springs = zip!(problem.weights(), distances).map(|unzip!(w, d)| 0.5 * w / d.max(floor));
    let mut out = Mat::from_fn(q.len(), q.len(), |a, b| -springs[(a, b)] / (q[a] * q[b]));
    for (a, q) in q.iter().enumerate() {
        out[(a, a)] = springs.col(a).sum() / (q * q) + shift;
    }
    out
}
