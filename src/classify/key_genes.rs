//! The genes behind each class.

use faer::Mat;
use rayon::prelude::*;

use super::Known;
use crate::linalg::{ClassMeans, columns_mut};
use crate::matrix::Row;
use crate::preprocess::Logged;

/// The most genes listed for a class.
const LISTED: usize = 50;
/// A class mean that must be read from the data is taken over this many samples at most.
const MOST_READ: usize = 500;

/// A gene that sets a class apart from the other samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyGene {
    /// The gene's column in the data.
    pub gene: usize,
    /// Its mean in the class less its mean in the others. The mean is of |E| for the published
    /// classifier on genes, and otherwise of log expression, which a classifier on genes sees in
    /// units of each sample's length.
    pub importance: f64,
}

/// Each class's leading genes, where the features' rows are `genes` and their columns samples.
pub(super) fn of_features(
    features: &Mat<f64>,
    labels: &Known,
    genes: &[usize],
) -> Vec<Vec<KeyGene>> {
    rank(&labels.class_means(features), |row| genes[row])
}

/// The same from the data on log scale. `samples` are the rows that `labels` is about.
pub(super) fn of_data(logged: &Logged<'_>, samples: &[usize], labels: &Known) -> Vec<Vec<KeyGene>> {
    let mut means = Mat::zeros(logged.data.ncols(), labels.class_count());
    columns_mut(&mut means).zip(labels.members()).for_each(|(mean, members)| {
        let read = members.iter().step_by(members.len().div_ceil(MOST_READ));
        let (share, mut row) = (1.0 / read.len() as f64, Row::default());
        for &member in read {
            logged.read_row(samples[member], &mut row);
            row.iter().for_each(|(gene, value)| mean[gene] += share * value);
        }
    });
    let totals = labels.members().iter().map(|members| members.len() as f64).collect();
    rank(&ClassMeans { means, totals }, |gene| gene)
}

/// The leading genes of each class, from the class means, whose row j stands for `gene(j)`.
fn rank(classes: &ClassMeans, gene: impl Fn(usize) -> usize + Sync) -> Vec<Vec<KeyGene>> {
    let ClassMeans { means, totals: sizes } = classes;
    let (all, overall) = (sizes.iter().sum::<f64>(), classes.overall());
    let of_class = |class: usize| {
        let key = |(j, (mean, overall)): (usize, (&f64, &f64))| KeyGene {
            gene: gene(j),
            importance: (mean - overall) * all / (all - sizes[class]),
        };
        let keys = means.col_as_slice(class).iter().zip(&overall).enumerate().map(key);
        let mut keys: Vec<KeyGene> = keys.filter(|key| key.importance > 0.0).collect();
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
    (0..means.ncols()).into_par_iter().map(of_class).collect()
}
