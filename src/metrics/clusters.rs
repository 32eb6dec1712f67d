//! Agreement between two partitions.

use std::collections::BTreeMap;

use super::table::Table;
use crate::Result;
use crate::error::check_shape;

/// The share of samples that belong to the largest true class of their cluster.
pub fn purity<A: Ord, B: Ord>(truth: &[A], found: &[B]) -> Result<f64> {
    let table = Table::new(truth.iter(), found.iter())?;
    let mut largest = BTreeMap::new();
    for (&(_, cluster), &count) in &table.cells {
        let size = largest.entry(cluster).or_insert(0);
        *size = count.max(*size);
    }
    Ok(largest.values().sum::<usize>() as f64 / table.total as f64)
}

/// Agreement on which pairs of samples go together: 1 for equal partitions, and 0 on average for
/// random ones.
pub fn adjusted_rand_index<A: Ord, B: Ord>(truth: &[A], found: &[B]) -> Result<f64> {
    // Products of pair counts reach n⁴/4, which passes 64 bits near 100,000 samples.
    let pairs = |&count: &usize| count as i128 * (count as i128 - 1) / 2;
    let table = Table::new(truth.iter(), found.iter())?;
    let in_both: i128 = table.cells.values().map(pairs).sum();
    let in_truth: i128 = table.rows.values().map(pairs).sum();
    let in_found: i128 = table.columns.values().map(pairs).sum();
    let all = pairs(&table.total);
    let above_chance = 2 * (all * in_both - in_truth * in_found);
    let attainable = all * (in_truth + in_found) - 2 * in_truth * in_found;
    Ok(if attainable == 0 { 1.0 } else { above_chance as f64 / attainable as f64 })
}

/// What the mutual information is divided by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Normalizer {
    /// The larger of the two entropies, as the MPSSC paper defines it.
    #[default]
    Max,
    /// The smaller entropy.
    Min,
    /// The arithmetic mean of the entropies, which is scikit-learn's default.
    Arithmetic,
    /// Their geometric mean, which the MPSSC paper's figures use.
    Geometric,
}

/// The information that the partitions share, from 0 to 1. Two constant labellings score 1, and a
/// constant one scores 0 against any other.
pub fn normalized_mutual_information<A: Ord, B: Ord>(
    truth: &[A],
    found: &[B],
    normalizer: Normalizer,
) -> Result<f64> {
    let table = Table::new(truth.iter(), found.iter())?;
    match (table.rows.len(), table.columns.len()) {
        (1, 1) => return Ok(1.0),
        (1, _) | (_, 1) => return Ok(0.0),
        _ => {}
    }
    let n = table.total as f64;
    let surprise = |&count: &usize| count as f64 / n * (n / count as f64).ln();
    let first: f64 = table.rows.values().map(surprise).sum();
    let second: f64 = table.columns.values().map(surprise).sum();
    let entropy = match normalizer {
        Normalizer::Max => first.max(second),
        Normalizer::Min => first.min(second),
        Normalizer::Arithmetic => first.midpoint(second),
        Normalizer::Geometric => (first * second).sqrt(),
    };
    Ok((table.mean_over_excess(f64::ln) / entropy).clamp(0.0, 1.0))
}

/// The three scores of a clustering, where the true class of some samples may be unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Agreement {
    /// The [`adjusted_rand_index`].
    pub adjusted_rand_index: f64,
    /// The [`normalized_mutual_information`], with [`Normalizer::Geometric`].
    pub normalized_mutual_information: f64,
    /// The [`purity`].
    pub purity: f64,
}

impl Agreement {
    /// Scores the samples that have a true class, if any has. Those of them that were left
    /// unassigned count as one more cluster.
    ///
    /// # Errors
    ///
    /// If the two lists differ in length.
    pub fn of<A: Ord, B: Ord>(truth: &[Option<A>], found: &[B]) -> Result<Option<Self>> {
        check_shape("found labels, one for each true label", truth.len(), found.len())?;
        let pairs = truth.iter().zip(found);
        let (truth, found): (Vec<&A>, Vec<&B>) =
            pairs.filter_map(|(truth, found)| Some((truth.as_ref()?, found))).unzip();
        if truth.is_empty() {
            return Ok(None);
        }
        let information = normalized_mutual_information(&truth, &found, Normalizer::Geometric)?;
        Ok(Some(Self {
            adjusted_rand_index: adjusted_rand_index(&truth, &found)?,
            normalized_mutual_information: information,
            purity: purity(&truth, &found)?,
        }))
    }
}
