//! The settings of a representation, and the way from the data to the solver and back.

use std::sync::Arc;

use faer::MatRef;

use super::basis::Basis;
use super::{LrrAdmm, LrrSolver, Representation};
use crate::context::{Notice, Observer, Stage};
use crate::convergence::Status;
use crate::error::{check_enough, check_finite, check_memory, check_positive, check_shape};
use crate::part::Part;
use crate::{Context, Result};

/// The matrices of the reduced problem's size that are held at once.
const WORKING_MATRICES: f64 = 12.0;

/// The settings of a low-rank representation. The default has λ = 1 and solves by [`LrrAdmm`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Lrr {
    lambda: f64,
    solver: Part<LrrAdmm, dyn LrrSolver>,
    #[cfg_attr(feature = "serde", serde(skip))]
    context: Context,
}

impl Default for Lrr {
    fn default() -> Self {
        Self { lambda: 1.0, solver: Part::default(), context: Context::default() }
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
        self.solver = Part::new(solver, |shared| shared);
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
        check_positive("λ", self.lambda)?;
        self.represent_in(decompose(data, dictionary)?, data, dictionary, self.lambda, cx)
    }

    /// The data as their own dictionary for each of `lambdas`, from one decomposition.
    pub(crate) fn represent_each<'a>(
        &self,
        data: MatRef<'a, f64>,
        lambdas: &[f64],
        cx: &Context,
    ) -> Result<impl Iterator<Item = Result<Representation<'a>>>> {
        lambdas.iter().try_for_each(|&lambda| check_positive("λ", lambda))?;
        let basis = decompose(data, None)?;
        Ok(lambdas
            .iter()
            .map(move |&lambda| self.represent_in(Arc::clone(&basis), data, None, lambda, cx)))
    }

    fn represent_in<'a>(
        &self,
        basis: Arc<Basis>,
        data: MatRef<'a, f64>,
        dictionary: Option<MatRef<'a, f64>>,
        lambda: f64,
        cx: &Context,
    ) -> Result<Representation<'a>> {
        let problem = match dictionary {
            None => basis.own_problem(lambda)?,
            Some(atoms) => basis.problem(data, atoms, lambda)?,
        };
        let solution = self.solver.get(|solver| solver).solve(&problem, cx)?;
        problem.check_like_target("the solver's W", solution.matrix())?;
        if solution.convergence.status() == Status::IterationLimit {
            cx.notify(Notice::IterationLimit(Stage::Lrr));
        }
        Ok(Representation::new(data, dictionary.unwrap_or(data), basis, &problem, solution))
    }
}

/// Checks the data and the dictionary, and decomposes the one that represents.
fn decompose(data: MatRef<'_, f64>, dictionary: Option<MatRef<'_, f64>>) -> Result<Arc<Basis>> {
    let atoms = dictionary.unwrap_or(data);
    check_enough("samples", data.nrows(), 1)?;
    check_enough("genes", data.ncols(), 1)?;
    check_enough("rows in the dictionary", atoms.nrows(), 1)?;
    check_shape("genes in the dictionary", data.ncols(), atoms.ncols())?;
    let rank = atoms.nrows().min(atoms.ncols()) as f64;
    let numbers = WORKING_MATRICES * rank * data.nrows().max(atoms.nrows()) as f64;
    check_memory("the low-rank representation", numbers, "give it principal components")?;
    if dictionary.is_some() {
        check_finite("the data", data)?;
    }
    Basis::of(atoms, dictionary.map_or("the data", |_| "the dictionary")).map(Arc::new)
}
