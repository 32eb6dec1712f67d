//! The chance that a sample belongs to none of the classes.
//!
//! A softmax only compares classes, so two other signs are used, each a z-score that is averaged
//! over a sample's neighbours:
//!
//! - the sample lies farther from its class's mean than the known samples do;
//! - among the fitted samples, fewer are labelled around it than chance would have it. This is a
//!   binomial test on the ends of short random walks, and new data have no such sign.

use faer::MatRef;
use rayon::prelude::*;

use super::extent::Extents;
use super::neighborhood::{Neighborhoods, Reached};
use crate::linalg::{arg_max, quantile};
use crate::matrix::Groups;
use crate::{Context, Result};

/// The z-score at which a sample is as likely novel as not. About 2% of the samples of a known
/// class lie beyond it.
const THRESHOLD: f64 = 2.0;
/// The log odds of novelty for each unit of the z-score, which leaves a typical sample 0.2%.
const SLOPE: f64 = 3.0;
/// The walk's weight beside the distance's 1 is this times the root of the labels that it should
/// meet, since its power grows so, up to [`ENOUGH_LABELS`].
const WALK_WEIGHT: f64 = 1.75;
/// With more, the test would mostly detect that labels are not spread quite at random.
const ENOUGH_LABELS: f64 = 4.0;
/// Novel samples swell the class that they are given, so its share of labels may truly be this
/// many times what it seems.
const SWELLING: f64 = 3.0;
/// A sample this surely novel gets no class, unless the class explains something of it.
const FOREIGN: f64 = 0.999;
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

/// Samples as a rule saw them, with the position of each one's known or best class.
pub(crate) struct Placed<'a> {
    pub(crate) rows: MatRef<'a, f64>,
    pub(crate) classes: &'a [Option<usize>],
    pub(crate) known: &'a [bool],
}

/// By row, and with classes as positions.
pub(crate) struct Novelty {
    pub(super) chances: Vec<f64>,
    /// Whether a row is plainly of no class.
    pub(super) foreign: Vec<bool>,
    pub(super) groups: Vec<NovelGroup>,
}

impl Novelty {
    /// The known rows must be those that `extents` was fitted to.
    pub(crate) fn of(
        placed: &Placed<'_>,
        extents: &Extents,
        batches: Option<&Groups>,
        cx: &Context,
    ) -> Result<Self> {
        let Placed { rows, classes, known } = *placed;
        let n = rows.nrows();
        if !known.contains(&false) {
            return Ok(Self { chances: vec![0.0; n], foreign: vec![false; n], groups: Vec::new() });
        }
        let around = Neighborhoods::of(rows, cx)?;
        let excess =
            |i: usize| classes[i].map_or(0.0, |c| extents.excess(rows.row(i), c, known[i]));
        let distances = around.average(&(0..n).into_par_iter().map(excess).collect::<Vec<_>>());

        let expected = expected_shares(placed, extents.class_count(), batches);
        let (shortfalls, weights): (Vec<f64>, Vec<f64>) = (expected.par_iter().enumerate())
            .map(|(i, &share)| {
                let reached = (share > 0.0).then(|| around.reach(i, known)).flatten();
                reached.map_or((0.0, 0.0), |at| (shortfall(&at, share), weight(&at, share)))
            })
            .unzip();
        let shortfalls = around.average(&shortfalls);

        let chance = |i: usize| {
            let z = (distances[i] + weights[i] * shortfalls[i]) / weights[i].hypot(1.0);
            if known[i] { 0.0 } else { 1.0 / (1.0 + (SLOPE * (THRESHOLD - z)).exp()) }
        };
        let chances: Vec<f64> = (0..n).map(chance).collect();
        let is_foreign = |i: usize| {
            chances[i] > FOREIGN && classes[i].is_some_and(|c| !extents.explains(rows.row(i), c))
        };
        let groups = groups(&chances, &around, classes, extents.class_count());
        Ok(Self { foreign: (0..n).map(is_foreign).collect(), chances, groups })
    }

    /// Takes the marked rows to be of no class, whatever the signs say.
    pub(super) fn with_foreign(mut self, marks: &[bool]) -> Self {
        for row in (0..marks.len()).filter(|&row| marks[row]) {
            (self.chances[row], self.foreign[row]) = (1.0, true);
        }
        self
    }
}

/// The z-score of too few labels, on the arcsine scale, where a share's variance is constant.
fn shortfall(reached: &Reached, expected: f64) -> f64 {
    let angle = |share: f64| share.min(1.0).sqrt().asin();
    2.0 * reached.samples.sqrt() * (angle(expected) - angle(reached.share))
}

fn weight(reached: &Reached, expected: f64) -> f64 {
    WALK_WEIGHT * (reached.samples * expected).min(ENOUGH_LABELS).sqrt()
}

/// The share of labelled samples to expect around each row, if it is of a known class. Classes and
/// batches may be labelled very unevenly, so this is the least that any of them suggests.
fn expected_shares(placed: &Placed<'_>, classes: usize, batches: Option<&Groups>) -> Vec<f64> {
    let rows = 0..placed.known.len();
    let shares = |groups: usize, group_of: &dyn Fn(usize) -> Option<usize>| {
        let (mut sizes, mut shares) = (vec![0.0; groups], vec![0.0; groups]);
        for (i, group) in rows.clone().filter_map(|i| Some((i, group_of(i)?))) {
            sizes[group] += 1.0;
            shares[group] += (f64::from(placed.known[i]) - shares[group]) / sizes[group];
        }
        shares
    };
    let batch_of = |i: usize| batches.map_or(0, |batches| batches.membership()[i]);
    let by_batch = shares(batches.map_or(1, Groups::count), &|i| Some(batch_of(i)));
    let by_class = shares(classes, &|i| placed.classes[i]);
    let usual = quantile(&mut by_class.clone(), 0.5);
    let expected = |i: usize| {
        let own = placed.classes[i].map_or(0.0, |class| by_class[class]);
        let unswollen = SWELLING * own / (SWELLING * own + 1.0 - own);
        unswollen.min(usual).min(by_batch[batch_of(i)])
    };
    rows.clone().map(expected).collect()
}

/// The connected pieces of the rows that are more likely novel than not, largest first.
fn groups(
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
