//! Nearest neighbours in several views of the same points at once.
//!
//! A [`View`] is a number of leading columns and a metric. The views share one product of the
//! points, in single precision. Small inputs are searched exactly. Large ones are cut into buckets
//! of about 100 points, and each bucket searches only the buckets nearest to it.
//!
//! ```
//! use simlearn::neighbors::{Metric, NeighborSearch, View};
//! use simlearn::{Context, faer::mat};
//!
//! let points = mat![[0.0, 0.0], [1.0, 9.0], [3.0, 0.0]];
//! let views = [View::new(1, Metric::Euclidean), View::new(2, Metric::Euclidean)];
//! let found = NeighborSearch::new(1).search(points.as_ref(), &views, &Context::default())?;
//!
//! assert_eq!(found[0].of(0)[0].index(), 1);
//! assert_eq!(found[1].of(0)[0].index(), 2);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod buckets;
mod scan;
mod select;

use faer::MatRef;
use rayon::prelude::*;

use crate::context::Stage;
use crate::error::{check_at_least, check_enough, check_finite, check_memory};
use crate::{Context, Result};
use buckets::Buckets;
use scan::{Scanner, Space};

/// How two points are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The distance between them.
    Euclidean,
    /// The distance between them once each is scaled to unit length.
    Chord,
}

/// The leading columns of the points, under a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    columns: usize,
    metric: Metric,
}

impl View {
    /// The first `columns` columns, or all if there are fewer.
    pub const fn new(columns: usize, metric: Metric) -> Self {
        Self { columns, metric }
    }

    /// This view of points that have `width` columns.
    pub(crate) fn within(self, width: usize) -> Self {
        Self { columns: self.columns.min(width), ..self }
    }

    /// Whether the view keeps enough of points with `width` columns to tell them apart.
    pub(crate) fn is_informative(self, width: usize) -> bool {
        self.metric == Metric::Euclidean || self.columns.min(width) > 2
    }
}

/// One of a point's neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbor {
    pub(crate) index: u32,
    /// In the unit of its [`Neighbors`].
    pub(crate) distance: f32,
}

impl Neighbor {
    /// The neighbour's row.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// Every point's nearest others, in one view.
#[derive(Clone, Debug)]
pub struct Neighbors {
    pub(crate) lists: Vec<Neighbor>,
    pub(crate) count: usize,
    unit: f64,
}

impl Neighbors {
    /// A point's neighbours, nearest first.
    ///
    /// # Panics
    ///
    /// If there is no such point.
    pub fn of(&self, point: usize) -> &[Neighbor] {
        &self.lists[point * self.count..][..self.count]
    }

    /// How far a neighbour is from its point. Distances under 10⁻³ of the points' lengths are at
    /// the limit of single precision, and none is zero.
    pub fn distance(&self, neighbor: Neighbor) -> f64 {
        self.unit * f64::from(neighbor.distance)
    }
}

/// The settings of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeighborSearch {
    neighbors: usize,
    candidates: usize,
}

impl NeighborSearch {
    /// Looks for this many neighbours of each point, or for all others if there are fewer.
    pub fn new(neighbors: usize) -> Self {
        Self { neighbors, candidates: 2000 }
    }

    /// Sets how many points each bucket searches, 2,000 by default. Up to three times as many
    /// points are searched exactly.
    #[must_use]
    pub fn candidates(mut self, candidates: usize) -> Self {
        self.candidates = candidates;
        self
    }

    /// The neighbours of each row of `points`, in each view. The points should be centred.
    ///
    /// # Errors
    ///
    /// Unless there are two finite points or more, and a neighbour and a column are asked for; or
    /// if the observer cancels.
    pub fn search(
        &self,
        points: MatRef<'_, f64>,
        views: &[View],
        cx: &Context,
    ) -> Result<Vec<Neighbors>> {
        let n = points.nrows();
        let views: Vec<View> = views.iter().map(|view| view.within(points.ncols())).collect();
        self.check(points, &views)?;
        cx.begin(Stage::Neighbors)?;
        let count = self.neighbors.min(n - 1);
        let candidates = self.candidates.max(4 * count);
        let buckets = if n <= candidates.saturating_mul(3) {
            Buckets::all_near(n)
        } else {
            Buckets::of(points, candidates)
        };
        let space = Space::new(points, &buckets.order, &views);
        let mut lists: Vec<_> =
            views.iter().map(|_| vec![Neighbor::default(); n * count]).collect();
        let mut slots = in_order(&mut lists, count, &buckets.order);
        let mut rest = &mut slots[..];
        let shares =
            buckets.spans.iter().map(|span| rest.split_off_mut(..span.len() * views.len()));
        let shares: Vec<_> = shares.flatten().collect();
        let tally = cx.tally(Stage::Neighbors, shares.len());
        shares.into_par_iter().enumerate().try_for_each_init(
            || Scanner::new(&space),
            |scanner, (bucket, slots)| {
                scanner.scan(buckets.spans[bucket].clone(), &buckets.near(bucket), slots);
                tally.count()
            },
        )?;
        let found = lists.into_iter().zip(&views);
        Ok(found.map(|(lists, view)| Neighbors { lists, count, unit: space.unit(view) }).collect())
    }

    fn check(&self, points: MatRef<'_, f64>, views: &[View]) -> Result<()> {
        let (n, neighbors) = (points.nrows(), self.neighbors);
        check_at_least("the number of neighbours", neighbors, 1)?;
        check_enough("samples", n, 2)?;
        check_enough("views", views.len(), 1)?;
        views.iter().try_for_each(|view| check_enough("columns in a view", view.columns, 1))?;
        let numbers = n as f64 * views.len() as f64 * neighbors.min(n) as f64;
        check_memory("the neighbour lists", numbers, "ask for fewer neighbours")?;
        check_finite("the matrix of points", points)
    }
}

/// Every point's list in each view, with the points in the given order.
fn in_order<'a>(
    lists: &'a mut [Vec<Neighbor>],
    count: usize,
    order: &[usize],
) -> Vec<&'a mut [Neighbor]> {
    let views = lists.len();
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &point)| places[point] = place);
    let mut slots: Vec<&mut [Neighbor]> = Vec::new();
    slots.resize_with(order.len() * views, Default::default);
    for (view, lists) in lists.iter_mut().enumerate() {
        for (list, place) in lists.chunks_exact_mut(count).zip(&places) {
            slots[place * views + view] = list;
        }
    }
    slots
}
