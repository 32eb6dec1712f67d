//! Groups of like samples that seem to be of no known class.

use super::neighborhood::Neighborhoods;
use crate::linalg::arg_max;

/// A group is pointed out if it is novel with this mean chance,
const GROUP_CHANCE: f64 = 0.8;
/// and has this many samples, and this share of all. Chance alone makes smaller ones.
const GROUP_SAMPLES: usize = 5;
const GROUP_SHARE: f64 = 0.002;

/// Samples that lie together and seem to be of no known class.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct NovelGroup {
    /// The samples, in order.
    pub samples: Vec<usize>,
    /// The class that most of them resemble most.
    pub nearest: usize,
}

/// The connected pieces of the rows that are more likely novel than not, largest first.
pub(super) fn novel_groups(
    chances: &[f64],
    around: &Neighborhoods,
    classes: &[Option<usize>],
    class_count: usize,
) -> Vec<NovelGroup> {
    let is_novel = |&i: &usize| chances[i] > 0.5;
    let mut novel: Vec<usize> = (0..chances.len()).filter(is_novel).collect();
    // Each piece ends up named by its least row.
    let mut roots: Vec<usize> = (0..chances.len()).collect();
    for &i in &novel {
        for j in around.steps(i).map(|(j, _)| j).filter(is_novel) {
            let (a, b) = (root(&mut roots, i), root(&mut roots, j));
            roots[a.max(b)] = a.min(b);
        }
    }
    novel.iter().for_each(|&i| roots[i] = roots[roots[i]]);
    novel.sort_by_key(|&i| roots[i]);
    let fewest = GROUP_SAMPLES.max((GROUP_SHARE * chances.len() as f64) as usize);
    let stands_out = |rows: &&[usize]| {
        let expected: f64 = rows.iter().map(|&i| chances[i]).sum();
        rows.len() >= fewest && expected >= GROUP_CHANCE * rows.len() as f64
    };
    let group = |rows: &[usize]| {
        let mut votes = vec![0.0; class_count];
        rows.iter().filter_map(|&i| classes[i]).for_each(|class| votes[class] += 1.0);
        NovelGroup { samples: rows.to_vec(), nearest: arg_max(votes) }
    };
    let pieces = novel.chunk_by(|&i, &j| roots[i] == roots[j]);
    let mut groups: Vec<NovelGroup> = pieces.filter(stands_out).map(group).collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.samples.len()), group.nearest));
    groups
}

/// The root of a union-find forest, with the path to it halved.
fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
