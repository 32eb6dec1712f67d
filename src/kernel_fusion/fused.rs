//! What the alternation found.

use faer::{Mat, MatRef};

use crate::Result;
use crate::convergence::{Convergence, Status};
use crate::projection::FantopeSolution;

/// The kernel weights and the similarity that [`learn`](super::learn) found.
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
}

impl Fused {
    /// Takes the last round's weights and solution, C, each round's objective, and why the
    /// rounds stopped.
    pub(super) fn new(
        weights: Vec<f64>,
        solution: FantopeSolution,
        clusters: usize,
        objectives: Vec<f64>,
        status: Status,
    ) -> Result<Self> {
        let embedding = solution.point().leading_eigenvectors(clusters)?;
        let convergence = solution.convergence();
        let similarity = solution.into_point().into_matrix();
        Ok(Self { weights, similarity, embedding, convergence, objectives, status })
    }

    /// w, one weight for each kernel.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// P.
    pub fn similarity(&self) -> MatRef<'_, f64> {
        self.similarity.as_ref()
    }

    /// V, the C leading eigenvectors of P, as columns.
    pub fn embedding(&self) -> MatRef<'_, f64> {
        self.embedding.as_ref()
    }

    /// The solver's certificate for P in the last round.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }

    /// The objective after each round.
    pub fn objectives(&self) -> &[f64] {
        &self.objectives
    }

    /// Why the rounds stopped: [`Status::SmallChange`] if the weights settled.
    pub fn status(&self) -> Status {
        self.status
    }
}
