//! The chance that a sample belongs to none of the classes.
//!
//! A softmax only compares classes, so two other signs are used, each a z-score that is averaged
//! over a sample's neighbours:
//!
//! - the sample lies farther from its class's mean than the known samples do;
//! - fewer samples around it are known than chance would have it, by a binomial test on the ends of
//!   short random walks.

use faer::MatRef;
use rayon::prelude::*;

use super::extent::Extents;
use super::neighborhood::{Neighborhoods, Reached};
use super::novel_groups::{NovelGroup, novel_groups};
use crate::linalg::quantile;
use crate::matrix::Groups;
use crate::{Context, Result};

/// The z-score at which a sample is as likely novel as not. About 2% of the samples of a known
/// class lie beyond it.
const THRESHOLD: f64 = 2.0;
/// The log odds of novelty for each unit of the z-score, which leaves a typical sample 0.2%.
const SLOPE: f64 = 3.0;
/// A sample's own distance counts without its neighbours' too, less this much, which makes false
/// alarms from it rare.
const ALONE: f64 = 1.5;
/// The walk's weight beside the distance's 1 is the root of the number of known samples that it
/// should meet, or of others if they are fewer, since its power grows so. With more than this
/// many, it would mostly detect that labels are not spread quite at random.
const ENOUGH_MET: f64 = 4.0;
/// Novel samples swell the class that they are given, so its share of labels may truly be this
/// many times what it seems.
const SWELLING: f64 = 3.0;
/// A sample this surely novel gets no class, unless some class explains something of it.
const FOREIGN: f64 = 0.999;

/// Samples as a rule saw them, with the position of each one's known or best class.
pub(crate) struct Placed<'a> {
    pub(crate) rows: MatRef<'a, f64>,
    pub(crate) classes: &'a [Option<usize>],
    pub(crate) known: &'a [bool],
}

/// Where the rows without a label come from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// The same data as the known ones, with each row's batch if there are any.
    SameData(Option<&'a Groups>),
    /// Other data, which no correction mixes perfectly with the known ones.
    NewData,
}

/// By row, and with classes as positions.
pub(crate) struct Novelty {
    pub(super) chances: Vec<f64>,
    /// Whether a row is plainly of no class.
    pub(super) foreign: Vec<bool>,
    pub(super) groups: Vec<NovelGroup>,
}

impl Novelty {
    /// The known rows must be among those that `extents` was fitted to.
    pub(crate) fn of(
        placed: &Placed<'_>,
        extents: &Extents,
        source: Source<'_>,
        cx: &Context,
    ) -> Result<Self> {
        let Placed { rows, classes, known } = *placed;
        let n = rows.nrows();
        if !known.contains(&false) {
            return Ok(Self { chances: vec![0.0; n], foreign: vec![false; n], groups: Vec::new() });
        }
        let around = Neighborhoods::of(rows, cx)?;
        let distance =
            |i: usize| classes[i].map_or(0.0, |c| extents.excess(rows.row(i), c, known[i]));
        let of_known: Vec<_> =
            (0..n).into_par_iter().map(|i| known[i].then(|| distance(i))).collect();
        let reach = |i: usize| (!known[i]).then(|| around.reach(i, &of_known));
        let reached: Vec<Option<Reached>> = (0..n).into_par_iter().map(reach).collect();
        let expected = expected_shares(placed, extents.class_count(), source, &reached);
        let signs = |i: usize| reached[i].map(|at| Signs::new(distance(i), at, expected[i]));
        let signs: Vec<Option<Signs>> = (0..n).into_par_iter().map(signs).collect();

        let chance = |i: usize| {
            let Some(own) = signs[i] else { return 0.0 };
            let distance = around.average(i, |j| Some(signs[j]?.distance));
            let shortfall = around.average(i, |j| Some(signs[j]?.shortfall));
            let z = (distance + own.weight * shortfall) / own.weight.hypot(1.0);
            1.0 / (1.0 + (SLOPE * (THRESHOLD - z.max(own.distance - ALONE))).exp())
        };
        let chances: Vec<f64> = (0..n).into_par_iter().map(chance).collect();
        let is_foreign = |i: usize| chances[i] > FOREIGN && !extents.explain(rows.row(i));
        let groups = novel_groups(&chances, &around, classes, extents.class_count());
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

#[derive(Clone, Copy)]
struct Signs {
    distance: f64,
    /// The z-score of too few known samples, on the arcsine scale, where a share's variance is 1/4n.
    shortfall: f64,
    weight: f64,
}

impl Signs {
    fn new(distance: f64, reached: Reached, expected: f64) -> Self {
        let angle = |share: f64| share.min(1.0).sqrt().asin();
        // A class may have several parts. Where known samples are as common as they should be, to
        // be as far out as they are is no sign.
        let vouched = if reached.share < expected { reached.share / expected } else { 1.0 };
        Self {
            distance: distance - vouched * reached.mark.max(0.0),
            shortfall: 2.0 * reached.samples.sqrt() * (angle(expected) - angle(reached.share)),
            weight: (reached.samples * expected.min(1.0 - expected)).clamp(0.0, ENOUGH_MET).sqrt(),
        }
    }
}

/// The share of known samples to expect around each row, if it is of a known class. Classes and
/// batches may be labelled very unevenly, so this is the least that any of them suggests.
fn expected_shares(
    placed: &Placed<'_>,
    classes: usize,
    source: Source<'_>,
    reached: &[Option<Reached>],
) -> Vec<f64> {
    let (batches, most) = match source {
        Source::SameData(batches) => (batches, 1.0),
        Source::NewData => {
            (None, quantile(&mut Vec::from_iter(reached.iter().flatten().map(|at| at.share)), 0.5))
        }
    };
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
    let usual = quantile(&mut by_class.clone(), 0.5).min(most);
    let expected = |i: usize| {
        let own = placed.classes[i].map_or(0.0, |class| by_class[class]);
        let unswollen = SWELLING * own / (SWELLING * own + 1.0 - own);
        unswollen.min(usual).min(by_batch[batch_of(i)])
    };
    rows.clone().map(expected).collect()
}
