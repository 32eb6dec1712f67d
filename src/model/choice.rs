//! From a row of scores to a class.

use faer::{Mat, RowRef};

use crate::Result;
use crate::error::check_shape;
use crate::linalg::arg_max;

/// The class that a row of scores points to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) class: usize,
    /// Its lead over the next class.
    pub(crate) margin: f64,
}

impl Choice {
    /// There is none where the lead is shared or a score is not finite.
    pub(crate) fn of(scores: RowRef<'_, f64>) -> Option<Self> {
        let class = arg_max(scores.iter().copied());
        let others = scores.iter().enumerate().filter(|&(other, _)| other != class);
        let margin = scores[class] - others.fold(f64::NEG_INFINITY, |next, (_, s)| s.max(next));
        (margin > 0.0 && scores.iter().all(|s| s.is_finite())).then_some(Self { class, margin })
    }

    pub(crate) fn class_of(scores: RowRef<'_, f64>) -> Option<usize> {
        Self::of(scores).map(|choice| choice.class)
    }
}

pub(crate) fn check_scores(scores: &Mat<f64>, samples: usize, classes: usize) -> Result<()> {
    check_shape("rows of scores, one for each sample", samples, scores.nrows())?;
    check_shape("columns of scores, one for each class", classes, scores.ncols())
}

#[cfg(test)]
mod tests {
    use faer::row;

    use super::*;

    #[test]
    fn a_tie_or_a_missing_score_chooses_nothing() {
        assert!(Choice::of(row![1.0, 1.0, 0.0].as_ref()).is_none());
        assert!(Choice::of(row![1.0, f64::NAN, 0.0].as_ref()).is_none());
        let choice = Choice::of(row![1.0, 4.0, 2.5].as_ref()).unwrap();
        assert_eq!((choice.class, choice.margin), (1, 1.5));
    }
}
