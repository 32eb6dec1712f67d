//! A partition of the samples.

use crate::Result;
use crate::error::{check_parameter, check_shape};

/// A partition of n samples into m groups, of sizes sₐ.
///
/// It stands for the n × m matrix H with Hᵢₐ = 1/√sₐ for sample i in group a, whose columns are
/// orthonormal. A problem over n × n matrices P is restricted to P = HMHᵀ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    membership: Vec<usize>,
    sizes: Vec<usize>,
}

impl Groups {
    /// Takes each sample's group, a number below n. Unused numbers are closed up, in order.
    pub fn new(membership: Vec<usize>) -> Result<Self> {
        let count = membership.iter().max().map_or(0, |last| last.saturating_add(1));
        let allowed = "below the number of samples";
        check_parameter("a group number", count as f64 - 1.0, count <= membership.len(), allowed)?;
        Ok(Self::closed_up(membership, count))
    }

    /// From group numbers below `count`.
    pub(crate) fn closed_up(mut membership: Vec<usize>, count: usize) -> Self {
        let mut sizes = vec![0; count];
        membership.iter().for_each(|&group| sizes[group] += 1);
        let mut numbers = Vec::with_capacity(count);
        sizes.iter().fold(0, |next, &size| {
            numbers.push(next);
            next + usize::from(size > 0)
        });
        membership.iter_mut().for_each(|group| *group = numbers[*group]);
        sizes.retain(|&size| size > 0);
        Self { membership, sizes }
    }

    /// Each sample in a group of its own, so that H = I.
    pub fn singletons(samples: usize) -> Self {
        Self { membership: (0..samples).collect(), sizes: vec![1; samples] }
    }

    /// Each sample's group.
    pub fn membership(&self) -> &[usize] {
        &self.membership
    }

    /// Each group's number of samples, never zero.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of groups, m.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of samples, n.
    pub fn sample_count(&self) -> usize {
        self.membership.len()
    }

    /// Gives each sample the value of its group.
    pub fn expand<T: Copy>(&self, values: &[T]) -> Result<Vec<T>> {
        check_shape("values, one for each group", self.count(), values.len())?;
        Ok(self.membership.iter().map(|&group| values[group]).collect())
    }

    /// From each group's samples, which together are all numbers below some n, once each.
    pub(crate) fn of_members(members: &[Vec<usize>]) -> Self {
        let mut membership = vec![0; members.iter().map(Vec::len).sum()];
        for (group, samples) in members.iter().enumerate() {
            samples.iter().for_each(|&sample| membership[sample] = group);
        }
        Self::closed_up(membership, members.len())
    }

    /// Each group's samples, in order.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members: Vec<_> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        self.membership.iter().enumerate().for_each(|(sample, &group)| members[group].push(sample));
        members
    }

    /// The groups that these make when they are grouped in turn.
    pub(crate) fn pooled(&self, groups: &Self) -> Self {
        Self::closed_up(
            self.membership.iter().map(|&own| groups.membership[own]).collect(),
            groups.count(),
        )
    }

    /// The groups of these samples alone.
    pub(crate) fn among(&self, samples: &[usize]) -> Self {
        Self::closed_up(samples.iter().map(|&i| self.membership[i]).collect(), self.count())
    }

    /// q, the square root of each group's size.
    pub(crate) fn root_sizes(&self) -> Vec<f64> {
        self.sizes.iter().map(|&size| (size as f64).sqrt()).collect()
    }

    /// Whether H = I.
    pub(crate) fn is_identity(&self) -> bool {
        self.membership.iter().enumerate().all(|(sample, &group)| sample == group)
    }
}
