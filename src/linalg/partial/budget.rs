//! Whether going on with a subspace is cheaper than the full decomposition.
//!
//! Costs are counted from the sizes, in the flops that a large product does in the same time. So
//! the choice is the same on every machine.

use crate::linalg::Symmetric;

/// The share of a full decomposition that may be spent before the prospects count.
const TRIAL: f64 = 0.03;
/// The share that the remaining steps may be expected to cost. The proof takes some of the rest.
const WORTHWHILE: f64 = 0.6;
/// The digits that a step is expected to gain before any is seen, and at the least.
const HOPED_GAIN: f64 = 2.0;
const LEAST_GAIN: f64 = 0.2;

pub(super) struct Budget {
    size: f64,
    /// The cost of the matrix times one vector.
    per_vector: f64,
    full: f64,
    spent: f64,
    /// The digits of accuracy that were still missing before each step.
    missing: Vec<f64>,
}

impl Budget {
    pub(super) fn new(matrix: Symmetric<'_>) -> Self {
        let size = matrix.size() as f64;
        let (per_vector, forming) = match matrix {
            Symmetric::Dense(_) => (2.0 * size * size, 0.0),
            Symmetric::Gram(factor) => {
                let entries = size * factor.ncols() as f64;
                (4.0 * entries, size * entries)
            }
        };
        Self { size, per_vector, full: forming + decomposition(size), spent: 0.0, missing: vec![] }
    }

    /// The steps that gaining `digits` more digits should take, at the pace of the last one or two.
    pub(super) fn steps_for(&mut self, digits: f64) -> f64 {
        self.missing.push(digits);
        let gain = match self.missing[..] {
            [.., earlier, last, now] => (0.5 * (earlier - now)).max(last - now).max(LEAST_GAIN),
            _ => HOPED_GAIN,
        };
        (digits / gain).max(1.0)
    }

    /// Pays for a step that adds `width` dimensions to reach `dimension`, unless `steps` such steps
    /// would cost too much.
    pub(super) fn affords(&mut self, steps: f64, width: usize, dimension: usize) -> bool {
        // A narrow product waits for memory, as if it were this much wider.
        const IDLE_WIDTH: f64 = 8.0;
        let (width, dimension) = (width as f64 + IDLE_WIDTH, dimension as f64);
        // Orthogonalising twice, projecting, and forming vectors and residuals: seven products.
        let step =
            width * (self.per_vector + 14.0 * self.size * dimension) + decomposition(dimension);
        self.spent += step;
        let promising = steps * step <= WORTHWHILE * self.full && self.spent <= self.full;
        2.0 * dimension < self.size && (promising || self.spent <= TRIAL * self.full)
    }
}

/// Fitted to faer's times from 20 to 3,000 rows.
fn decomposition(size: f64) -> f64 {
    (9.0 * size + 2500.0) * size * size
}
