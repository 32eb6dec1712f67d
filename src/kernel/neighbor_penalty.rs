//! The weights that spare near neighbours from the sparsity penalty.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::error::check_symmetric;
use crate::{Result, linalg};

/// The weight of a near neighbour. Every other pair has 1.
const SPARED: f64 = 0.01;

/// The paper's p̄: 0.01 where j is among the `neighbors` other samples most similar to i, and 1
/// elsewhere, averaged with its transpose.
///
/// The paper takes the mean kernel and 10 neighbours, or 30 from 1,000 samples. The count shrinks
/// to fit, and ties go to the earlier sample.
///
/// # Errors
///
/// If `similarity` is not square, finite and symmetric.
pub fn neighbor_penalty(similarity: MatRef<'_, f64>, neighbors: usize) -> Result<Mat<f64>> {
    check_symmetric("the similarity", similarity)?;
    let n = similarity.nrows();
    let mut penalty = Mat::full(n, n, 1.0);
    linalg::columns_mut(&mut penalty).enumerate().for_each(|(i, column)| {
        let likeness = similarity.col(i);
        let mut others: Vec<usize> = (0..n).filter(|&j| j != i).collect();
        if neighbors < others.len() {
            others.select_nth_unstable_by(neighbors, |&j, &k| {
                likeness[k].total_cmp(&likeness[j]).then(j.cmp(&k))
            });
        }
        others.iter().take(neighbors).for_each(|&j| column[j] = SPARED);
    });
    Ok(linalg::symmetric_part(penalty.as_ref()))
}
