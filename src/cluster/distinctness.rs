//! How clearly two sets of samples are different populations, and joining those that are not.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::discriminant::{solve_with_ridge, trace};
use super::tree::Tree;
use crate::Result;
use crate::grouping::Links;
use crate::linalg::simd::{dot, squared_distance, sum_pairs, vectorised};
use crate::linalg::{arg_max, gram, inner};
use crate::preprocess::FEWEST_FOR_DIRECTIONS;

/// The share of its mean eigenvalue that is added to a pair's covariance.
const RIDGE: f64 = 0.3;
/// Less contact than this counts as none.
const NO_CONTACT: f64 = 1e-3;
/// Sets that do not touch, and pass this many times their bar along the line between their means, need
/// no discriminant.
const PLAIN: f64 = 2.0;

/// What two sets must show to be apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bars {
    /// The distance between their means along the discriminant, in standard deviations.
    pub(super) separation: f64,
    /// The difference of their means, as seen from the centre of all samples, over their contact.
    pub(super) contrast: f64,
}

/// Some samples, with their sums.
#[derive(Debug)]
pub(super) struct Population {
    pub(super) tree: Tree,
    pub(super) size: f64,
    /// The clusters of the first cut that it has samples of.
    pub(super) origins: Vec<Origin>,
    mean: Mat<f64>,
    /// Σ(x − mean)(x − mean)ᵀ.
    scatter: Mat<f64>,
}

/// A cluster of the first cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub(super) cluster: usize,
    /// How distinct the populations that were found in it are, at the least.
    pub(super) distinctness: f64,
}

impl Population {
    /// `members` are the rows of `points` that the tree's samples have.
    pub(super) fn new(tree: Tree, points: MatRef<'_, f64>, members: &[usize]) -> Self {
        let mut own = Mat::from_fn(points.ncols(), members.len(), |j, i| points[(members[i], j)]);
        let size = members.len() as f64;
        let mean = &own * Mat::full(members.len(), 1, size.recip());
        own.col_iter_mut().for_each(|mut point| point -= mean.col(0));
        Self { tree, size, origins: Vec::new(), mean, scatter: gram(own.as_ref()) }
    }

    fn join(mut self, other: Self, distinctness: f64) -> Self {
        let (size, gap) = (self.size + other.size, &other.mean - &self.mean);
        self.origins.extend(other.origins);
        Self {
            tree: Tree::join(self.tree, other.tree, distinctness),
            size,
            origins: self.origins,
            mean: self.mean + other.size / size * &gap,
            scatter: self.scatter
                + other.scatter
                + self.size * other.size / size * &gap * gap.transpose(),
        }
    }

    /// The lesser of contrast and squared separation, each over its bar: from 1 on the two are apart.
    pub(super) fn distinctness(&self, other: &Self, contact: f64, bars: Bars) -> Result<f64> {
        let contrast = self.difference(other) / (contact + NO_CONTACT) / bars.contrast;
        if contrast < 1.0 {
            return Ok(contrast);
        }
        // One standard error more, since a cut through few samples finds gaps by chance.
        let bar = bars.separation * (1.0 + (self.size + other.size).sqrt().recip());
        // Most pairs do not touch. The line between their means is nearly always enough to part them.
        let plain = self.plain_separation(other);
        let separation =
            if contact == 0.0 && plain > PLAIN * bar { plain } else { self.separation(other)? };
        Ok(contrast.min((separation / bar).powi(2)))
    }

    /// The chord between the means' directions, or in few dimensions their relative distance.
    fn difference(&self, other: &Self) -> f64 {
        let (first, second) = (self.mean.col_as_slice(0), other.mean.col_as_slice(0));
        let [a, b] = [first, second].map(|mean| dot(mean, mean).sqrt().max(f64::MIN_POSITIVE));
        match first.len() >= FEWEST_FOR_DIRECTIONS {
            true => sum_pairs(first, second, |x, y| (x / a - y / b).powi(2)).sqrt(),
            false => squared_distance(first, second).sqrt() / (0.5 * (a + b)),
        }
    }

    /// The separation along the line between the means.
    fn plain_separation(&self, other: &Self) -> f64 {
        let gap = Vec::from_iter(
            other.mean.col(0).iter().zip(self.mean.col(0).iter()).map(|(a, b)| a - b),
        );
        let along = |scatter: &Mat<f64>| {
            (0..gap.len()).map(|j| gap[j] * dot(scatter.col_as_slice(j), &gap)).sum::<f64>()
        };
        let variance = vectorised!(along(&self.scatter) + along(&other.scatter))
            / (self.size + other.size - 2.0).max(1.0);
        dot(&gap, &gap) / variance.max(f64::MIN_POSITIVE).sqrt()
    }

    fn separation(&self, other: &Self) -> Result<f64> {
        let within = (&self.scatter + &other.scatter) / (self.size + other.size - 2.0).max(1.0);
        let gap = &other.mean - &self.mean;
        let ridge = RIDGE * trace(&within) / within.nrows() as f64;
        if ridge <= 1e-20 * gap.squared_norm_l2() {
            return Ok(if gap.norm_max() > 0.0 { f64::MAX.sqrt() } else { 0.0 });
        }
        let direction = solve_with_ridge(within.clone(), ridge, gap.clone())?;
        let variance = inner(direction.as_ref(), (within * &direction).as_ref());
        Ok(inner(gap.as_ref(), direction.as_ref()) / variance.max(f64::MIN_POSITIVE).sqrt())
    }
}

/// Joins the least distinct pair for as long as that is below `bar`. Also gives the distinctness at
/// which it stopped. `distinctness` takes two populations and their contact in each graph.
pub(super) fn join_below<const GRAPHS: usize>(
    bar: f64,
    populations: Vec<Population>,
    mut links: [Links; GRAPHS],
    distinctness: impl Fn(&Population, &Population, [f64; GRAPHS]) -> Result<f64> + Sync,
) -> Result<(Vec<Population>, f64)> {
    let mut slots: Vec<Option<Population>> = populations.into_iter().map(Some).collect();
    let mut rows: Vec<Pairs> =
        (0..slots.len()).map(|b| Pairs { values: vec![f64::INFINITY; b], least: 0 }).collect();
    let mut changed: Vec<usize> = (0..slots.len()).collect();
    loop {
        let pair = |a: usize, b: usize| match (&slots[a], &slots[b]) {
            (Some(first), Some(second)) => {
                distinctness(first, second, links.each_ref().map(|links| links.contact(a, b)))
            }
            _ => Ok(f64::INFINITY),
        };
        rows.par_iter_mut().enumerate().with_min_len(64).try_for_each(|(b, row)| match changed
            .contains(&b)
        {
            true => row.update(0..b, |a| pair(a, b)),
            false => row.update(changed.iter().copied().filter(|&a| a < b), |a| pair(a, b)),
        })?;
        let b = arg_max(rows.iter().map(|row| -row.minimum()));
        let (a, least) = (rows[b].least, rows[b].minimum());
        if least >= bar {
            return Ok((slots.into_iter().flatten().collect(), least));
        }
        slots[a] =
            slots[a].take().zip(slots[b].take()).map(|(first, second)| first.join(second, least));
        links.iter_mut().for_each(|links| links.absorb(a, b));
        changed = vec![a, b];
    }
}

/// One population's distinctness from each one before it.
struct Pairs {
    values: Vec<f64>,
    /// The position of the least.
    least: usize,
}

impl Pairs {
    fn minimum(&self) -> f64 {
        self.values.get(self.least).copied().unwrap_or(f64::INFINITY)
    }

    fn update(
        &mut self,
        partners: impl Iterator<Item = usize>,
        value: impl Fn(usize) -> Result<f64>,
    ) -> Result<()> {
        let (before, mut stale) = (self.minimum(), false);
        for partner in partners {
            self.values[partner] = value(partner)?;
            stale |= self.values[partner] < before || partner == self.least && before.is_finite();
        }
        if stale {
            self.least = arg_max(self.values.iter().map(|value| -value));
        }
        Ok(())
    }
}
