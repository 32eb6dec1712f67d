//! One gene's rank sums and moments in every group.

use super::columns::Entry;

/// One gene, over the labelled samples.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct GeneSummary {
    pub(super) mean: f64,
    pub(super) least: f64,
    /// Σ(x − mean)².
    pub(super) squares: f64,
    pub(super) expressing: usize,
    pub(super) groups: Vec<Tally>,
}

/// One gene, over one group.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    /// Ranks count from 1, and ties share their mean rank. Sums of halves are exact in `f64`.
    pub(super) rank_sum: f64,
    /// Σ(x − mean), with the mean of all groups.
    pub(super) deviation: f64,
    pub(super) expressing: usize,
}

impl GeneSummary {
    /// Takes the entries other than zero, in rising order. The zeros are one tie, between the
    /// negative entries and the positive ones.
    pub(super) fn of(entries: &[Entry], sizes: &[usize]) -> Self {
        let samples: usize = sizes.iter().sum();
        let zeros = samples - entries.len();
        let negative = entries.partition_point(|entry| entry.value() < 0.0);
        let mean = entries.iter().map(|entry| entry.value()).sum::<f64>() / samples as f64;
        let mean_rank = |below: usize, tied: usize| below as f64 + 0.5 * (tied + 1) as f64;

        // Start as if every sample were zero, then move those that are not.
        let zero_rank = mean_rank(negative, zeros);
        let mut groups: Vec<Tally> = (sizes.iter().map(|&size| size as f64))
            .map(|size| Tally {
                rank_sum: size * zero_rank,
                deviation: -size * mean,
                expressing: 0,
            })
            .collect();
        let (mut passed, mut squares) = (0, zeros as f64 * mean * mean);
        for tie in entries.chunk_by(|a, b| a.ties(*b)) {
            let (value, positive) = (tie[0].value(), usize::from(passed >= negative));
            let rise = mean_rank(passed + positive * zeros, tie.len()) - zero_rank;
            for entry in tie {
                let tally = &mut groups[entry.group()];
                tally.rank_sum += rise;
                tally.deviation += value;
                tally.expressing += positive;
            }
            passed += tie.len();
            squares += tie.len() as f64 * (value - mean).powi(2);
        }
        let first = entries.first().map_or(0.0, |entry| entry.value());
        let least = if zeros > 0 { first.min(0.0) } else { first };
        Self { mean, least, squares, expressing: entries.len() - negative, groups }
    }
}
