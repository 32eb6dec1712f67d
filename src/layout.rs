//! A 2-D map of the samples that keeps neighbours together.
//!
//! It descends UMAP's objective (McInnes, Healy and Melville, 2018) with the kernel 1/(1 + d²): in
//! each round every point is drawn to one of its neighbours and pushed from a few points at
//! random. A weak pull to the origin stops unconnected groups from drifting apart until the map is
//! mostly empty. All points move at once, so the threads do not change the result.
//!
//! ```
//! use simlearn::{Context, Mpssc, layout, simulate::Counts};
//!
//! let cells = Counts::default().samples(100).genes(300).generate(0)?;
//! let found = Mpssc::default().fit(cells.matrix())?;
//! let map = layout::map(found.features().unwrap(), &Context::default())?;
//! assert_eq!(map.shape(), (100, 2));
//! # Ok::<(), simlearn::Error>(())
//! ```

use faer::{Mat, MatRef};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::Result;
use crate::context::{Context, Stage};
use crate::linalg::simd::vectorised;
use crate::neighbors::{Metric, NeighborSearch, View};
use crate::preprocess::{Features, Preparation, PrincipalComponents};

const COMPONENTS: usize = 30;
/// Fewer samples than this have no neighbourhoods to keep, and stay at their first two components.
pub(crate) const FEWEST_TO_LAY_OUT: usize = 20;
const NEIGHBORS: usize = 15;
const ROUNDS: usize = 1500;
/// The pushes for each pull.
const PUSHES: usize = 8;
/// The share of its way to the origin that a point falls in a round.
const GRAVITY: f32 = 0.003;
/// The start reaches this far from the origin.
const START_RADIUS: f64 = 10.0;
/// The longest move along an axis that one push can make.
const LONGEST_PUSH: f32 = 4.0;
/// The points that one task moves.
const PIECE: usize = 4096;

/// Each input sample's place on the map, which is NaN for one that has no features.
///
/// # Errors
///
/// If the observer cancels.
#[doc(alias = "umap")]
pub fn map(features: &Features, cx: &Context) -> Result<Mat<f64>> {
    map_of(features, &Vec::from_iter(0..features.rows().len()), cx)
}

/// As [`map`], of these samples alone.
pub(crate) fn map_of(features: &Features, samples: &[usize], cx: &Context) -> Result<Mat<f64>> {
    let (rows, profiles) = (features.rows(), features.profiles());
    let mut placed: Vec<(usize, usize)> =
        samples.iter().filter_map(|&i| Some((i, rows[i]?))).collect();
    placed.sort_unstable();
    placed.shuffle(&mut cx.rng(Stage::Layout, 2));
    let chosen = Mat::from_fn(placed.len(), profiles.ncols(), |i, j| profiles[(placed[i].1, j)]);
    let steps = Preparation::from(PrincipalComponents::of_embedding().components(COMPONENTS));
    let reduced = steps.fit(&chosen, &cx.unobserved())?.features;
    let components = reduced.values();
    let places = if components.nrows() >= FEWEST_TO_LAY_OUT && components.ncols() > 2 {
        lay_out(components, cx)?
    } else {
        let place =
            |row: faer::RowRef<'_, f64>| [row[0], row.iter().nth(1).copied().unwrap_or(0.0)];
        components.row_iter().map(place).collect()
    };
    let mut map = Mat::full(rows.len(), 2, f64::NAN);
    for (&(sample, _), row) in placed.iter().zip(reduced.rows()) {
        [map[(sample, 0)], map[(sample, 1)]] = row.map_or([f64::NAN; 2], |row| places[row]);
    }
    Ok(map)
}

/// Lays out the rows of `components`: principal components, at least two, in no meaningful order
/// of the rows.
fn lay_out(components: MatRef<'_, f64>, cx: &Context) -> Result<Vec<[f64; 2]>> {
    let n = components.nrows();
    let links = links(components, cx)?;
    cx.begin(Stage::Layout)?;
    let mut rng = cx.rng(Stage::Layout, 1);
    let stretch = START_RADIUS / components.subcols(0, 2).norm_max();
    let start = |axis: usize| components.col(axis).iter().map(|x| (stretch * x) as f32).collect();
    let mut now = Plane { x: start(0), y: start(1) };
    let mut next = now.clone();
    for round in 0..ROUNDS {
        let step = Step {
            round,
            rate: 1.0 - round as f32 / ROUNDS as f32,
            shifts: std::array::from_fn(|_| rng.random_range(1..n)),
        };
        (next.x.par_chunks_mut(PIECE).zip(next.y.par_chunks_mut(PIECE)).enumerate())
            .for_each(|(piece, (x, y))| step.apply(&now, &links, piece * PIECE, x, y));
        std::mem::swap(&mut now, &mut next);
        if (round + 1) % 100 == 0 {
            cx.progress(Stage::Layout, round + 1, ROUNDS)?;
        }
    }
    Ok(now.x.iter().zip(&now.y).map(|(&x, &y)| [x, y].map(f64::from)).collect())
}

/// Each point's neighbours, and the points whose neighbour it is. Mutual ones come twice.
fn links(components: MatRef<'_, f64>, cx: &Context) -> Result<Vec<Vec<u32>>> {
    let (n, width) = components.shape();
    // Among few points, a full list would reach into the other groups.
    let search = NeighborSearch::new(NEIGHBORS.min(n.isqrt()));
    let neighbors = &search.search(components, &[View::new(width, Metric::Euclidean)], cx)?[0];
    let mut links = vec![Vec::new(); n];
    for point in 0..n {
        for neighbor in neighbors.of(point) {
            links[point].push(neighbor.index() as u32);
            links[neighbor.index()].push(point as u32);
        }
    }
    Ok(links)
}

#[derive(Clone)]
struct Plane {
    x: Vec<f32>,
    y: Vec<f32>,
}

/// One round's moves.
struct Step {
    round: usize,
    rate: f32,
    /// Point i is pushed from point i + shift, which is random enough and reads memory in order.
    shifts: [usize; PUSHES],
}

impl Step {
    /// Writes the next places of the points from `first` on.
    fn apply(&self, now: &Plane, links: &[Vec<u32>], first: usize, x: &mut [f32], y: &mut [f32]) {
        let kept = 1.0 - GRAVITY * self.rate;
        for (point, (x, y)) in (first..).zip(x.iter_mut().zip(&mut *y)) {
            let other = links[point][(self.round + point) % links[point].len()] as usize;
            let (dx, dy) = (now.x[other] - now.x[point], now.y[other] - now.y[point]);
            let pull = 2.0 * self.rate / (1.0 + dx * dx + dy * dy);
            (*x, *y) = (kept * now.x[point] + pull * dx, kept * now.y[point] + pull * dy);
        }
        for shift in self.shifts {
            let from = (first + shift) % now.x.len();
            let wrap = x.len().min(now.x.len() - from);
            self.push(&mut x[..wrap], &mut y[..wrap], &now.x[from..], &now.y[from..]);
            self.push(&mut x[wrap..], &mut y[wrap..], &now.x, &now.y);
        }
    }

    fn push(&self, x: &mut [f32], y: &mut [f32], from_x: &[f32], from_y: &[f32]) {
        let rate = self.rate;
        vectorised!(for ((x, y), (from_x, from_y)) in
            x.iter_mut().zip(y).zip(from_x.iter().zip(from_y))
        {
            let (dx, dy) = (*x - from_x, *y - from_y);
            let squared = dx * dx + dy * dy;
            let push = 2.0 / ((0.001 + squared) * (1.0 + squared));
            *x += rate * (push * dx).clamp(-LONGEST_PUSH, LONGEST_PUSH);
            *y += rate * (push * dy).clamp(-LONGEST_PUSH, LONGEST_PUSH);
        });
    }
}
