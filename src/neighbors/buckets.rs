//! Cutting the points into small buckets, and finding the buckets near each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::kmeans::tessellate;
use crate::linalg::simd::{squared_distance, vectorised};
use crate::linalg::{ClassMeans, columns_mut, unit_factor};

/// The usual number of points in a bucket. One of up to twice as many is not cut again.
const BUCKET: usize = 96;
/// The most parts of one cut. Cutting level by level keeps the work near n log n.
const BRANCHES: usize = 64;
/// The points for each part on which a cut is fitted.
const FIT_POINTS: usize = 32;

pub(super) struct Buckets {
    /// The points, bucket after bucket.
    pub(super) order: Vec<usize>,
    /// Each bucket's places in `order`.
    pub(super) spans: Vec<Range<usize>>,
    reach: Reach,
}

enum Reach {
    Everywhere,
    /// The buckets with the nearest centres, which are columns, until they hold enough candidates.
    Nearest {
        centers: Mat<f64>,
        candidates: usize,
    },
}

impl Buckets {
    /// Buckets for an exact search.
    pub(super) fn all_near(n: usize) -> Self {
        let spans = (0..n).step_by(BUCKET).map(|start| start..n.min(start + BUCKET)).collect();
        Self { order: (0..n).collect(), spans, reach: Reach::Everywhere }
    }

    pub(super) fn of(points: MatRef<'_, f64>, candidates: usize) -> Self {
        let factor = unit_factor(points.norm_max());
        let buckets = cut(points, factor, (0..points.nrows()).collect());
        let (mut order, mut spans, mut labels) = (Vec::new(), Vec::new(), vec![0; points.nrows()]);
        for (label, members) in buckets.into_iter().enumerate() {
            members.iter().for_each(|&point| labels[point] = label);
            spans.push(order.len()..order.len() + members.len());
            order.extend(members);
        }
        let centers = factor * ClassMeans::of(points, &labels, spans.len()).means;
        Self { order, spans, reach: Reach::Nearest { centers, candidates } }
    }

    /// The places that a bucket searches, its own among them.
    pub(super) fn near(&self, bucket: usize) -> Vec<Range<usize>> {
        let Reach::Nearest { centers, candidates } = &self.reach else {
            return std::iter::once(0..self.order.len()).collect();
        };
        let own = centers.col_as_slice(bucket);
        let mut others = Vec::with_capacity(self.spans.len());
        vectorised!(for other in (0..self.spans.len()).filter(|&other| other != bucket) {
            others.push(Reverse((
                squared_distance(own, centers.col_as_slice(other)).to_bits(),
                other,
            )));
        });
        let mut others = BinaryHeap::from(others);
        let mut near = vec![self.spans[bucket].clone()];
        let mut found = near[0].len();
        while found < *candidates
            && let Some(Reverse((_, other))) = others.pop()
        {
            found += self.spans[other].len();
            near.push(self.spans[other].clone());
        }
        near
    }
}

fn cut(points: MatRef<'_, f64>, factor: f64, members: Vec<usize>) -> Vec<Vec<usize>> {
    if members.len() <= 2 * BUCKET {
        return vec![members];
    }
    let count = members.len().div_ceil(BUCKET).min(BRANCHES);
    let mut own = Mat::zeros(points.ncols(), members.len());
    columns_mut(&mut own).zip(&members).for_each(|(out, &point)| {
        out.iter_mut().zip(points.row(point).iter()).for_each(|(out, x)| *out = factor * x);
    });
    let labels = tessellate(own.transpose(), count, FIT_POINTS);
    drop(own);
    let mut parts = vec![Vec::new(); count];
    members.iter().zip(labels).for_each(|(&point, label)| parts[label].push(point));
    parts.retain(|part| !part.is_empty());
    // Points that k-means cannot part are all alike, so any halves will do.
    if parts.iter().any(|part| 20 * part.len() > 19 * members.len()) {
        parts.sort_by_key(Vec::len);
        let mut largest = parts.pop().unwrap_or_default();
        parts.extend([largest.split_off(largest.len() / 2), largest]);
    }
    parts.into_par_iter().flat_map_iter(|part| cut(points, factor, part)).collect()
}
