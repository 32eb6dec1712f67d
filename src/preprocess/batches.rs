//! The samples of each batch, for choosing genes and axes by their variance within batches.

use crate::matrix::Groups;

/// The share of the variance between batches that does not count. The rest keeps a direction for a
/// type that makes up a batch by itself.
pub(super) const DISCOUNT: f64 = 0.9;

/// Each batch's positions in a list of samples. The batches are in the order in which their samples
/// first come, so their numbers change nothing.
#[derive(Debug)]
pub(super) struct Batches(pub(super) Vec<Vec<usize>>);

impl Batches {
    pub(super) fn of(batches: &Groups, samples: &[usize]) -> Self {
        let (mut places, mut members) = (vec![None; batches.count()], Vec::new());
        for (position, &sample) in samples.iter().enumerate() {
            let place = *places[batches.membership()[sample]].get_or_insert_with(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            members[place].push(position);
        }
        Self(members)
    }
}
