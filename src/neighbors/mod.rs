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
mod mutual;
mod scan;
mod select;

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use crate::context::Stage;
use crate::error::{check_at_least, check_enough, check_finite, check_memory};
use crate::{Context, Result, linalg};
use buckets::Buckets;
pub(crate) use mutual::mutual_pairs;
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

/// Neighbours whose points are numbered along a tour that keeps near ones together. Work in that
/// order finds each point's neighbours in the cache.
pub(crate) struct Toured {
    /// The point at each place.
    pub(crate) tour: Vec<usize>,
    pub(crate) neighbors: Vec<Neighbors>,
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
        let Toured { tour, neighbors } = self.search_along_tour(points, views, cx)?;
        let places = linalg::inverse_permutation(&tour);
        let renumber = |found: Neighbors| {
            let lists = places.iter().flat_map(|&place| found.of(place));
            let lists = lists.map(|&x| Neighbor { index: tour[x.index()] as u32, ..x }).collect();
            Neighbors { lists, ..found }
        };
        Ok(neighbors.into_par_iter().map(renumber).collect())
    }

    /// As [`search`](Self::search), but with the points left numbered along a tour.
    pub(crate) fn search_along_tour(
        &self,
        points: MatRef<'_, f64>,
        views: &[View],
        cx: &Context,
    ) -> Result<Toured> {
        let n = points.nrows();
        let views: Vec<View> = views.iter().map(|view| view.within(points.ncols())).collect();
        self.check(points, &views)?;
        cx.begin(Stage::Neighbors)?;
        let count = self.neighbors.min(n - 1);
        let candidates = self.candidates.max(4 * count);
        let buckets = if n <= candidates.saturating_mul(3) {
            Buckets::all_near(points)
        } else {
            Buckets::of(points, candidates)
        };
        let space = Space::new(points, &buckets.order, &views);
        let blank = |_| vec![Neighbor::default(); n * count];
        let mut lists: Vec<_> = views.par_iter().map(blank).collect();
        let mut rest: Vec<&mut [Neighbor]> = lists.iter_mut().map(Vec::as_mut_slice).collect();
        let share = |span: &Range<usize>| {
            let parts = rest.iter_mut().filter_map(|rest| rest.split_off_mut(..span.len() * count));
            parts.collect::<Vec<_>>()
        };
        let shares: Vec<_> = buckets.spans.iter().map(share).collect();
        let tally = cx.tally(Stage::Neighbors, shares.len());
        shares.into_par_iter().enumerate().try_for_each_init(
            || Scanner::new(&space),
            |scanner, (bucket, mut lists)| {
                scanner.scan(buckets.spans[bucket].clone(), &buckets.near(bucket), &mut lists);
                tally.count()
            },
        )?;
        let found = lists.into_iter().zip(&views);
        let found = found.map(|(lists, view)| Neighbors { lists, count, unit: space.unit(view) });
        Ok(Toured { neighbors: found.collect(), tour: buckets.order })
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
