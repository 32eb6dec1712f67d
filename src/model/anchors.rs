//! Some of the labelled samples, kept so that new ones can be seen among them.

use faer::{Mat, MatRef};

use crate::linalg::hash_order;

/// Enough to have several of a class of one in a thousand,
const MOST_SAMPLES: usize = 3000;
/// and few enough, where the features are thousands of genes, to keep the model small.
const MOST_NUMBERS: usize = 1 << 20;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Anchors {
    /// A column for each.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    points: Mat<f32>,
    classes: Vec<usize>,
}

impl Anchors {
    /// A random draw from the rows that have a label.
    pub(crate) fn draw(rows: MatRef<'_, f64>, labels: &[Option<usize>]) -> Self {
        let labelled = hash_order(rows).into_iter().filter_map(|i| Some((i, labels[i]?)));
        let count = MOST_SAMPLES.min(MOST_NUMBERS / rows.ncols());
        let (drawn, classes): (Vec<usize>, _) = labelled.take(count).unzip();
        let points = Mat::from_fn(rows.ncols(), drawn.len(), |j, k| rows[(drawn[k], j)] as f32);
        Self { points, classes }
    }

    pub(super) fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// The rows and then the anchors, all as columns.
    pub(super) fn after(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        let count = rows.nrows();
        Mat::from_fn(rows.ncols(), count + self.classes.len(), |j, i| match i.checked_sub(count) {
            None => rows[(i, j)],
            Some(anchor) => f64::from(self.points[(j, anchor)]),
        })
    }
}
