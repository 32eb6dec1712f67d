//! Simulated expression data with known labels.
//!
//! [`Counts`] imitates droplet sequencing, at any size. [`Circle`] and [`SparseMixture`] are the
//! two models of Park and Zhao (2018). The data depend on the settings and the seed alone, not on
//! the number of threads.
//!
//! ```
//! use simlearn::simulate::Counts;
//!
//! // 500 cells, of which 1% are of a rare type.
//! let cells = Counts::default().samples(500).genes(300).shares([0.6, 0.39, 0.01]).generate(7)?;
//! assert_eq!(cells.matrix().nrows(), 500);
//! assert_eq!(cells.labels().iter().filter(|&&label| label == 2).count(), 5);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod counts;
mod published;

use crate::matrix::Matrix;

pub use counts::Counts;
pub use published::{Circle, SparseMixture};

/// A simulated matrix and the truth behind it.
#[derive(Clone, Debug)]
pub struct Simulated {
    matrix: Matrix,
    labels: Vec<usize>,
}

impl Simulated {
    /// The data, with samples as rows.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// Each sample's true type, from 0.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }
}
