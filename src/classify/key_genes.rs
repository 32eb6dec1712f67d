//! The genes behind each class.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::Known;

/// The most genes listed for a class.
const LISTED: usize = 50;

/// A gene that sets a class apart from the other samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyGene {
    /// The gene's column in the data.
    pub gene: usize,
    /// Its mean in the class less its mean in the others: of |E| for the published classifier on
    /// genes, and of the feature itself otherwise.
    pub importance: f64,
}

/// For each class, its mean less the mean of all other labelled samples. Both are columns.
pub(super) fn contrasts(evidence: &Mat<f64>, labels: &Known) -> Mat<f64> {
    let means = labels.means(evidence);
    let sizes: Vec<f64> = labels.members().iter().map(|members| members.len() as f64).collect();
    let all: f64 = sizes.iter().sum();
    let weighted = |row: faer::RowRef<'_, f64>| row.iter().zip(&sizes).map(|(m, s)| m * s).sum();
    let totals: Vec<f64> = means.row_iter().map(weighted).collect();
    Mat::from_fn(means.nrows(), sizes.len(), |j, class| {
        (all * means[(j, class)] - totals[j]) / (all - sizes[class])
    })
}

/// The leading genes of each column of `importance`, whose rows stand for `genes`.
pub(super) fn rank(importance: MatRef<'_, f64>, genes: &[usize]) -> Vec<Vec<KeyGene>> {
    let of_class = |class| {
        let all = genes.iter().zip(importance.col(class).iter());
        let mut keys: Vec<KeyGene> =
            all.map(|(&gene, &importance)| KeyGene { gene, importance }).collect();
        keys.retain(|key| key.importance > 0.0);
        let order = |a: &KeyGene, b: &KeyGene| {
            b.importance.total_cmp(&a.importance).then(a.gene.cmp(&b.gene))
        };
        if keys.len() > LISTED {
            keys.select_nth_unstable_by(LISTED, order);
            keys = keys[..LISTED].to_vec();
        }
        keys.sort_unstable_by(order);
        keys
    };
    (0..importance.ncols()).into_par_iter().map(of_class).collect()
}
