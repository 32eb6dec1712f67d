//! How clearly two sets of samples are different populations, and joining those that are not.

use faer::{Col, Mat, MatRef};

use super::discriminant::{solve_with_ridge, trace};
use super::tree::Tree;
use crate::Result;
use crate::grouping::Links;
use crate::linalg::{gram, inner};
use crate::preprocess::FEWEST_FOR_DIRECTIONS;

/// The share of its mean eigenvalue that is added to a pair's covariance.
const RIDGE: f64 = 0.3;
/// Less contact than this counts as none.
const NO_CONTACT: f64 = 1e-3;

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
    mean: Col<f64>,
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
        let mean = &own * Col::full(members.len(), size.recip());
        own.col_iter_mut().for_each(|mut point| point -= &mean);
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
        Ok(contrast.min((self.separation(other)? / bar).powi(2)))
    }

    /// The chord between the means' directions, or in few dimensions their relative distance.
    fn difference(&self, other: &Self) -> f64 {
        let [a, b] = [self, other].map(|side| side.mean.norm_l2().max(f64::MIN_POSITIVE));
        match self.mean.nrows() >= FEWEST_FOR_DIRECTIONS {
            true => (&self.mean / a - &other.mean / b).norm_l2(),
            false => (&self.mean - &other.mean).norm_l2() / (0.5 * (a + b)),
        }
    }

    fn separation(&self, other: &Self) -> Result<f64> {
        let within = (&self.scatter + &other.scatter) / (self.size + other.size - 2.0).max(1.0);
        let gap = (&other.mean - &self.mean).as_mat().to_owned();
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
    distinctness: impl Fn(&Population, &Population, [f64; GRAPHS]) -> Result<f64>,
) -> Result<(Vec<Population>, f64)> {
    let count = populations.len();
    let mut slots: Vec<Option<Population>> = populations.into_iter().map(Some).collect();
    // Pair (a, b) with a < b is at [b][a].
    let mut pairs: Vec<Vec<f64>> = (0..count).map(|b| vec![f64::INFINITY; b]).collect();
    let mut changed: Vec<usize> = (0..count).collect();
    loop {
        for (b, row) in pairs.iter_mut().enumerate() {
            let partners =
                if changed.contains(&b) { Vec::from_iter(0..b) } else { changed.clone() };
            for a in partners.into_iter().filter(|&a| a < b) {
                row[a] = match (&slots[a], &slots[b]) {
                    (Some(first), Some(second)) => distinctness(
                        first,
                        second,
                        links.each_ref().map(|links| links.contact(a, b)),
                    )?,
                    _ => f64::INFINITY,
                };
            }
        }
        let all = pairs
            .iter()
            .enumerate()
            .flat_map(|(b, row)| row.iter().enumerate().map(move |(a, &x)| (x, a, b)));
        let (least, a, b) = all
            .fold((f64::INFINITY, 0, 0), |least, pair| if pair.0 < least.0 { pair } else { least });
        if least >= bar {
            return Ok((slots.into_iter().flatten().collect(), least));
        }
        slots[a] =
            slots[a].take().zip(slots[b].take()).map(|(first, second)| first.join(second, least));
        links.iter_mut().for_each(|links| links.absorb(a, b));
        changed = vec![a, b];
    }
}
