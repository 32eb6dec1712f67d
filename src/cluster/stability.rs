//! How much the clusters depend on which samples were drawn.

use std::collections::HashMap;

/// How well each cluster and each sample's company come back when a quarter of the samples are
/// left out and the rest are clustered again, in eight such refits (after Hennig, 2007).
///
/// Both figures are mean Jaccard indices, from 0 for the overlap of chance to 1. A cluster above 0.85 is stable. One below 0.6
/// should not be reported as a type.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stability {
    clusters: Vec<f64>,
    samples: Vec<Option<f64>>,
}

impl Stability {
    /// From the labels of the fit and of each refit, in which samples that were left out have none.
    pub(super) fn of(
        labels: &[Option<usize>],
        count: usize,
        refits: &[Vec<Option<usize>>],
    ) -> Self {
        let (mut clusters, mut samples) =
            (vec![Mean::default(); count], vec![Mean::default(); labels.len()]);
        for refit in refits {
            let pairs = || labels.iter().zip(refit).map(|(old, new)| old.zip(*new));
            let (mut olds, mut news, mut shared) =
                (vec![0.0; count], vec![0.0; labels.len()], HashMap::new());
            for (old, new) in pairs().flatten() {
                olds[old] += 1.0;
                news[new] += 1.0;
                *shared.entry((old, new)).or_insert(0.0) += 1.0;
            }
            let total: f64 = olds.iter().sum();
            for (&(old, new), both) in &mut shared {
                let jaccard = |both: f64| both / (olds[old] + news[new] - both);
                // A cluster of most samples overlaps another such by chance alone.
                let chance =
                    if olds[old] < total { jaccard(olds[old] * news[new] / total) } else { 0.0 };
                *both = ((jaccard(*both) - chance) / (1.0 - chance)).max(0.0);
            }
            let mut best = vec![None::<f64>; count];
            shared.iter().for_each(|(&(old, _), &index)| {
                best[old] = Some(best[old].unwrap_or(0.0).max(index))
            });
            clusters.iter_mut().zip(best).for_each(|(mean, index)| mean.add(index));
            samples
                .iter_mut()
                .zip(pairs())
                .for_each(|(mean, pair)| mean.add(pair.map(|pair| shared[&pair])));
        }
        let clusters = clusters.iter().map(|mean| mean.value().unwrap_or(0.0)).collect();
        Self { clusters, samples: samples.iter().map(Mean::value).collect() }
    }

    /// For each cluster, its overlap with the refit's cluster that is most like it.
    pub fn clusters(&self) -> &[f64] {
        &self.clusters
    }

    /// For each assigned sample, the overlap of its cluster with the one that the refit puts it in.
    pub fn samples(&self) -> &[Option<f64>] {
        &self.samples
    }
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: Option<f64>) {
        self.sum += value.unwrap_or(0.0);
        self.count += f64::from(value.is_some());
    }

    fn value(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}
