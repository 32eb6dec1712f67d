//! Cutting the points into small buckets, and finding the buckets near each.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::kmeans::tessellate;
use crate::linalg::{ClassMeans, columns_mut, hash_order, multiply_into, pieces, unit_factor};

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
    /// The buckets that each searches, nearest first, unless all search all.
    near: Option<Vec<Vec<usize>>>,
}

impl Buckets {
    /// Buckets for an exact search.
    pub(super) fn all_near(points: MatRef<'_, f64>) -> Self {
        let n = points.nrows();
        let spans = (0..n).step_by(BUCKET).map(|start| start..n.min(start + BUCKET)).collect();
        Self { order: hash_order(points), spans, near: None }
    }

    pub(super) fn of(points: MatRef<'_, f64>, candidates: usize) -> Self {
        let factor = unit_factor(points.norm_max());
        let buckets = cut(points, factor, hash_order(points));
        let (mut order, mut spans, mut labels) = (Vec::new(), Vec::new(), vec![0; points.nrows()]);
        for (label, members) in buckets.into_iter().enumerate() {
            members.iter().for_each(|&point| labels[point] = label);
            spans.push(order.len()..order.len() + members.len());
            order.extend(members);
        }
        let centers = factor * ClassMeans::of(points, &labels, spans.len()).means;
        let near = Some(nearest_buckets(&centers, &spans, candidates));
        Self { order, spans, near }
    }

    /// The places that a bucket searches, its own among them.
    pub(super) fn near(&self, bucket: usize) -> Vec<Range<usize>> {
        match &self.near {
            Some(near) => near[bucket].iter().map(|&other| self.spans[other].clone()).collect(),
            None => std::iter::once(0..self.order.len()).collect(),
        }
    }
}

/// For each bucket, itself and then those with the nearest centres until they hold enough points.
fn nearest_buckets(
    centers: &Mat<f64>,
    spans: &[Range<usize>],
    candidates: usize,
) -> Vec<Vec<usize>> {
    let rows = centers.transpose().to_owned();
    let lengths: Vec<f64> = centers.col_iter().map(|center| center.squared_norm_l2()).collect();
    // Even single points in so many buckets outnumber the neighbours.
    let most = (candidates / 4 + 1).min(spans.len());
    let list = |bucket: usize, products: &[f64]| {
        // The squared distance above the bucket's number, so that keys sort by distance.
        let key = |(other, (product, length)): (usize, (&f64, &f64))| {
            let distance = (lengths[bucket] + length - 2.0 * product).max(1e-30) as f32;
            u64::from(distance.to_bits()) << 32 | other as u64
        };
        let mut keys: Vec<u64> = products.iter().zip(&lengths).enumerate().map(key).collect();
        keys[bucket] = bucket as u64;
        keys.select_nth_unstable(most - 1);
        keys[..most].sort_unstable();
        let mut found = 0;
        let wanted = |&other: &usize| {
            found += spans[other].len();
            found - spans[other].len() < candidates
        };
        keys[..most].iter().map(|&key| key as u32 as usize).take_while(wanted).collect::<Vec<_>>()
    };
    let lists = |part: Range<usize>| {
        let mut products = Mat::zeros(spans.len(), part.len());
        multiply_into(products.as_mut(), rows.as_ref(), centers.subcols(part.start, part.len()));
        part.enumerate()
            .map(|(j, bucket)| list(bucket, products.col_as_slice(j)))
            .collect::<Vec<_>>()
    };
    pieces(spans.len(), 16).flat_map_iter(lists).collect()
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
