//! The fusion ADMM in n² memory.

use std::sync::Arc;

use faer::{Mat, MatRef, unzip, zip};

use super::{FusionProblem, FusionSolution, FusionSolver};
use crate::context::Stage;
use crate::convergence::{Limits, Monitor};
use crate::linalg;
use crate::projection::{ExactProjection, Projection, project_checked};
use crate::{Context, Result};

/// η is 2, the curvature of ‖X − T‖², plus this many times the penalty at T over ‖T‖² = C.
const STEP_PER_PENALTY: f64 = 6.0;
/// α, the over-relaxation of X. ADMM converges for any factor below 2.
const RELAXATION: f64 = 1.6;
/// The share of its last relative change by which a distance is expected to change again.
const MOMENTUM: f64 = 0.7;
/// ε, the distance below which rows count as fused, in typical row lengths.
const FUSED: f64 = 3e-7;

/// The fusion ADMM in n² memory. An iteration costs one projection and one linear solve.
///
/// It gives the constraint to a copy Q of X, and replaces each ω‖Xⱼ − Xₖ‖ by the parabola that
/// touches it at a distance dⱼₖ: a spring of stiffness Aⱼₖ = ωⱼₖ/2dⱼₖ. With their Laplacian
/// 𝓛 = diag(A1) − A, it repeats
///
/// ```text
/// X ← solve (𝓛 + (1 + η/2)I) X = T + (η/2)(Q − U)
/// Q ← fantope(X + U)
/// U ← U + X − Q
/// ```
///
/// Two things shorten the run: X is over-relaxed in the last two lines, and d is where the
/// distances of X are heading, not where they are.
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
        let mut monitor = Monitor::begin(Stage::FusionAdmm, self.limits, cx)?;
        let (t, m) = (problem.target(), problem.size());
        let mut springs = Springs::new(problem);
        let penalty = problem.penalty(springs.distances.as_ref());
        let eta = 2.0 + STEP_PER_PENALTY * penalty / problem.clusters() as f64;
        let (mut q, mut u) = (t.to_owned(), Mat::<f64>::zeros(m, m));
        loop {
            let pulled = zip!(t, &q, &u).map(|unzip!(t, q, u)| t + 0.5 * eta * (q - u));
            let x = linalg::solve_positive(springs.system(1.0 + 0.5 * eta), pulled)?;
            let shifted = zip!(&x, &q, &u).map(|unzip!(x, q, u)| q + RELAXATION * (x - q) + u);
            let point = project_checked(&*self.projection, shifted.as_ref(), problem.clusters())?;
            q.copy_from(point.matrix());
            u = shifted - &q;

            let (force, normal) = (springs.follow(x.as_ref()), eta * &u);
            if let Some(end) =
                problem.certify(q.as_ref(), force.as_ref(), normal.as_ref(), &mut monitor)?
            {
                return Ok(FusionSolution::new(point, end));
            }
        }
    }
}

/// The parabolas that stand in for the penalty.
struct Springs<'a> {
    problem: &'a FusionProblem,
    /// The distances between the rows of the last X.
    distances: Mat<f64>,
    /// d, the distances at which the parabolas touch.
    touching: Mat<f64>,
}

impl<'a> Springs<'a> {
    fn new(problem: &'a FusionProblem) -> Self {
        let distances = problem.row_distances(problem.target());
        Self { problem, touching: distances.clone(), distances }
    }

    /// 𝓛 + shift·I.
    fn system(&self, shift: f64) -> Mat<f64> {
        let mut system = self.laplacian(self.touching.as_ref());
        system.diagonal_mut().column_vector_mut().iter_mut().for_each(|entry| *entry += shift);
        system
    }

    /// Moves the parabolas on to `x`, and gives the force 2𝓛X that the old ones exert there.
    fn follow(&mut self, x: MatRef<'_, f64>) -> Mat<f64> {
        let distances = self.problem.row_distances(x);
        // For a valid bound no pair may pull harder than ω, so a stretched spring is softened.
        let softened = zip!(&self.touching, &distances).map(|unzip!(d, now)| d.max(*now));
        let force = 2.0 * linalg::product(self.laplacian(softened.as_ref()).as_ref(), x);
        self.touching = zip!(&distances, &self.distances).map(|unzip!(now, last)| {
            let growth = now / last.min(2.0 * now).max(0.5 * now).max(f64::MIN_POSITIVE);
            now * (1.0 + MOMENTUM * (growth - 1.0))
        });
        self.distances = distances;
        force
    }

    /// diag(A1) − A with A = ω/2 max(d, ε), divided by qqᵀ among groups.
    fn laplacian(&self, d: MatRef<'_, f64>) -> Mat<f64> {
        let (q, floor) = (self.problem.root_sizes(), FUSED * self.problem.row_length());
        let a = zip!(self.problem.weights(), d).map(|unzip!(omega, d)| 0.5 * omega / d.max(floor));
        Mat::from_fn(q.len(), q.len(), |j, k| {
            (if j == k { a.col(j).sum() } else { -a[(j, k)] }) / (q[j] * q[k])
        })
    }
}
