//! What the alternation found.

use faer::{Mat, MatRef};

use super::Rounds;
use crate::Result;
use crate::context::{Notice, Stage};
use crate::convergence::{Convergence, Status};
use crate::projection::FantopeSolution;

/// The kernel weights and the similarity that [`KernelFusion`](super::KernelFusion) found.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "Learned")]
pub struct Fused {
    weights: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    similarity: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    embedding: Mat<f64>,
    convergence: Convergence,
    objectives: Vec<f64>,
    status: Status,
    rounds: Rounds,
}

impl Fused {
    /// Takes the last round's weights and solution, C, each round's objective, why the rounds
    /// stopped, and how many were allowed.
    pub(super) fn new(
        weights: Vec<f64>,
        solution: FantopeSolution,
        clusters: usize,
        objectives: Vec<f64>,
        status: Status,
        rounds: Rounds,
    ) -> Result<Self> {
        let embedding = solution.point().leading_eigenvectors(clusters)?;
        let convergence = solution.convergence();
        let similarity = solution.into_point().into_matrix();
        Ok(Self { weights, similarity, embedding, convergence, objectives, status, rounds })
    }

    /// Returns w, one weight for each kernel.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Returns the similarity P.
    pub fn similarity(&self) -> MatRef<'_, f64> {
        self.similarity.as_ref()
    }

    /// Returns V, the C leading eigenvectors of P, as columns.
    pub fn embedding(&self) -> MatRef<'_, f64> {
        self.embedding.as_ref()
    }

    /// The solver's certificate for P in the last round.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }

    /// Returns the objective after each round. Before the last, it may be that of a rough P.
    pub fn objectives(&self) -> &[f64] {
        &self.objectives
    }

    /// Returns why the rounds stopped: [`Status::SmallChange`] if the weights settled, and
    /// [`Status::IterationLimit`] if the rounds ran out first.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns a notice for each limit that was reached: the rounds', and the solver's in the last.
    pub fn notices(&self) -> Vec<Notice> {
        let rounds =
            matches!(self.rounds, Rounds::Limit(_)).then_some((Stage::KernelFusion, self.status));
        let ends = rounds.into_iter().chain([(Stage::HullAdmm, self.convergence.status())]);
        ends.filter(|end| end.1 == Status::IterationLimit)
            .map(|end| Notice::IterationLimit(end.0))
            .collect()
    }
}
