//! Nested clusters, from which each level and each resolution is one cut.

use crate::linalg::arg_max;
use crate::matrix::Groups;

/// Some rows of the features, and how they come apart.
#[derive(Debug)]
pub(super) enum Tree {
    Leaf(Vec<usize>),
    /// The parts stand apart at any bar up to their distinctness.
    Join {
        distinctness: f64,
        parts: Box<[Tree; 2]>,
    },
}

impl Tree {
    /// A join is at least as distinct as those below it, so that a cut is the same from either end.
    pub(super) fn join(first: Self, second: Self, distinctness: f64) -> Self {
        let distinctness = distinctness.max(first.height()).max(second.height());
        Self::Join { distinctness, parts: Box::new([first, second]) }
    }

    fn height(&self) -> f64 {
        if let Self::Join { distinctness, .. } = self { *distinctness } else { f64::NEG_INFINITY }
    }

    pub(super) fn rows(&self) -> Vec<usize> {
        let (mut rows, mut pending) = (Vec::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            match tree {
                Self::Leaf(own) => rows.extend(own),
                Self::Join { parts, .. } => pending.extend(parts.iter().rev()),
            }
        }
        rows
    }

    /// The clusters that are at least this distinct. A lower bar only splits them further.
    pub(super) fn cut(&self, bar: f64) -> Groups {
        self.split_while(|_, distinctness| distinctness >= bar)
    }

    /// The `count` most distinct clusters, or all leaves if those are fewer, and a bar near theirs.
    pub(super) fn cut_into(&self, count: usize) -> (Groups, f64) {
        let mut bar = self.height();
        let clusters = self.split_while(|clusters, distinctness| {
            bar = if clusters < count { distinctness } else { bar };
            clusters < count
        });
        (clusters, bar)
    }

    /// Undoes the most distinct join for as long as `wanted(clusters so far, its distinctness)`.
    fn split_while(&self, mut wanted: impl FnMut(usize, f64) -> bool) -> Groups {
        let mut clusters = vec![self];
        loop {
            let next = arg_max(clusters.iter().map(|tree| tree.height()));
            match clusters[next] {
                Self::Join { distinctness, parts } if wanted(clusters.len(), *distinctness) => {
                    clusters[next] = &parts[0];
                    clusters.push(&parts[1]);
                }
                _ => {
                    return Groups::of_members(&Vec::from_iter(
                        clusters.into_iter().map(Self::rows),
                    ));
                }
            }
        }
    }
}
