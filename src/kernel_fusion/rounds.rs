//! How long the alternation runs.

/// The most rounds to run. They end sooner if the weights settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Rounds {
    /// The weights should settle within this many rounds, and a notice says if they do not.
    Limit(usize),
    /// This many rounds are all that is wanted, settled or not. The status still says which.
    Fixed(usize),
}

impl From<usize> for Rounds {
    fn from(limit: usize) -> Self {
        Self::Limit(limit)
    }
}
