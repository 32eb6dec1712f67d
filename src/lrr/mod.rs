//! Low-rank representation (Liu, Lin and Yu, 2010): each sample as a mix of a dictionary's rows.
//!
//! With the samples as the rows of X, and a dictionary A that is X itself unless one is given:
//!
//! ```text
//! minimise  ‖Z‖_* + λ Σᵢ ‖Eᵢ‖   subject to  X = ZA + E
//! ```
//!
//! ‖Z‖_* is the sum of the singular values. Samples from one subspace represent one another, and
//! what fits no subspace goes to its row of E. The paper has samples as columns, so its Z and E
//! are the transposes of these.
//!
//! One decomposition of A turns this into an [`LrrProblem`] whose size is the rank of A times the
//! number of samples. The solver never sees the genes, and Z stays factored until it is asked for.
//!
//! ```
//! use simlearn::{faer::Mat, lrr::Lrr};
//!
//! // Five samples on each of two lines, and an eleventh on neither.
//! let x = Mat::from_fn(11, 3, |i, gene| if i / 5 == gene { 1.0 } else { 0.0 });
//! let found = Lrr::default().lambda(0.5).solve(x.as_ref())?;
//!
//! assert!(found.convergence().relative_gap() <= 1e-6);
//! let affinity = found.affinity()?;
//! assert!(affinity[(0, 1)] > 0.3 && affinity[(0, 5)] < 1e-6);
//! assert!(found.outlier_scores()[10] > 0.99 && found.outlier_scores()[0] < 0.01);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod admm;
mod basis;
mod extension;
mod problem;
mod proximal;
mod representation;

use std::fmt::Debug;
use std::sync::Arc;

use faer::{Mat, MatRef};

pub use admm::LrrAdmm;
pub use extension::{Extension, Placement};
pub use problem::LrrProblem;
pub use representation::Representation;

use crate::context::{Notice, Observer, Stage};
use crate::convergence::{Convergence, Status};
use crate::error::{check_enough, check_finite, check_memory, check_positive, check_shape};
use crate::{Context, Result};
use basis::Basis;

/// The matrices of the reduced problem's size that are held at once.
const WORKING_MATRICES: f64 = 12.0;

/// Solves an [`LrrProblem`].
pub trait LrrSolver: Debug + Send + Sync {
    /// Finds W.
    fn solve(&self, problem: &LrrProblem, cx: &Context) -> Result<LrrSolution>;
}

/// The W of an [`LrrProblem`], and its certificate.
#[derive(Clone, Debug)]
pub struct LrrSolution {
    matrix: Mat<f64>,
    convergence: Convergence,
}

impl LrrSolution {
    /// The result of a caller's own solver.
    pub fn new(matrix: Mat<f64>, convergence: Convergence) -> Self {
        Self { matrix, convergence }
    }

    /// W.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.matrix.as_ref()
    }

    /// The objective, its lower bound, and why the solver stopped.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

/// The settings of a low-rank representation. The default has λ = 1 and solves by [`LrrAdmm`].
#[derive(Clone, Debug)]
pub struct Lrr {
    lambda: f64,
    solver: Arc<dyn LrrSolver>,
    context: Context,
}

impl Default for Lrr {
    fn default() -> Self {
        Self { lambda: 1.0, solver: Arc::new(LrrAdmm::default()), context: Context::default() }
    }
}

impl Lrr {
    /// Sets λ, the price of noise. For samples of unit length, 1 is the most at which a sample that
    /// resembles no other is still noise. A large λ gives E = 0, and a small one Z = 0.
    #[must_use]
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.lambda = lambda;
        self
    }

    /// Replaces the solver.
    #[must_use]
    pub fn solver(mut self, solver: impl LrrSolver + 'static) -> Self {
        self.solver = Arc::new(solver);
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Represents the rows of `data` by one another.
    ///
    /// # Errors
    ///
    /// If the data are empty or not finite, λ is not positive, the work would not fit in memory, or
    /// the observer cancels.
    pub fn solve<'a>(&self, data: MatRef<'a, f64>) -> Result<Representation<'a>> {
        self.represent(data, None, &self.context.clone())
    }

    /// Represents the rows of `data` by those of `dictionary`, which has the same genes.
    ///
    /// # Errors
    ///
    /// As [`solve`](Self::solve), and if the numbers of genes differ.
    pub fn solve_with_dictionary<'a>(
        &self,
        data: MatRef<'a, f64>,
        dictionary: MatRef<'a, f64>,
    ) -> Result<Representation<'a>> {
        self.represent(data, Some(dictionary), &self.context.clone())
    }

    /// For classifiers, whose labels hardly change with a tighter gap.
    pub(crate) fn rough() -> Self {
        Self::default().solver(LrrAdmm::default().tolerance(1e-3))
    }

    pub(crate) fn represent<'a>(
        &self,
        data: MatRef<'a, f64>,
        dictionary: Option<MatRef<'a, f64>>,
        cx: &Context,
    ) -> Result<Representation<'a>> {
        let atoms = dictionary.unwrap_or(data);
        check_positive("λ", self.lambda)?;
        check_enough("samples", data.nrows(), 1)?;
        check_enough("genes", data.ncols(), 1)?;
        check_enough("rows in the dictionary", atoms.nrows(), 1)?;
        check_shape("genes in the dictionary", data.ncols(), atoms.ncols())?;
        let rank = atoms.nrows().min(atoms.ncols()) as f64;
        let numbers = WORKING_MATRICES * rank * data.nrows().max(atoms.nrows()) as f64;
        check_memory("the low-rank representation", numbers, "give it principal components")?;

        let basis = Basis::of(atoms, dictionary.map_or("the data", |_| "the dictionary"))?;
        let problem = match dictionary {
            None => basis.own_problem(self.lambda)?,
            Some(atoms) => {
                check_finite("the data", data)?;
                basis.problem(data, atoms, self.lambda)?
            }
        };
        let solution = self.solver.solve(&problem, cx)?;
        problem.check_like_target("the solver's W", solution.matrix())?;
        if solution.convergence.status() == Status::IterationLimit {
            cx.notify(Notice::IterationLimit(Stage::Lrr));
        }
        Ok(Representation::new(data, atoms, basis, &problem, solution))
    }
}
