//! What a caller can say about the correction.

use crate::Result;
use crate::error::check_at_least;

/// Batch correction by mutual nearest neighbours, after Haghverdi et al. (2018).
///
/// A random part of each batch stands for it, so the time is linear in samples and in batches. In
/// each round these landmarks are paired with their mutual neighbours, by direction, in the other
/// batches. The shift on which most pairs agree is found, and pairs that depart far from it are
/// dropped: they join types that only one side has. The offsets of the rest are fitted by a smooth
/// function, which moves every sample of the batch.
///
/// A batch stays where it is if it differs from the others by no more than chance, has under five
/// samples, or seems to have no type in common with them.
///
/// New samples are corrected toward the fitted ones in the same way, each batch by itself.
///
/// ```
/// use simlearn::preprocess::{MutualNeighbors, Preparation};
///
/// let thorough = Preparation::default().correction(MutualNeighbors::default().rounds(8));
/// let none = Preparation::default().correction(None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "mnn", alias = "integration", alias = "batch correction")]
pub struct MutualNeighbors {
    pub(super) neighbors: usize,
    pub(super) rounds: usize,
}

impl Default for MutualNeighbors {
    fn default() -> Self {
        Self { neighbors: 15, rounds: 6 }
    }
}

impl MutualNeighbors {
    /// Sets how many neighbours each landmark looks for in another batch, 15 by default.
    #[must_use]
    pub fn neighbors(mut self, neighbors: usize) -> Self {
        self.neighbors = neighbors;
        self
    }

    /// Sets the rounds of pairing and moving, 6 by default. With 1, each batch is only shifted.
    #[must_use]
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_at_least("the number of neighbours across batches", self.neighbors, 1)?;
        check_at_least("the number of rounds of correction", self.rounds, 1)
    }
}
