//! Comparing one bucket with its candidates, in every view.
//!
//! Each point y has a term t: ‖y‖²/2 for the Euclidean metric and −1/‖y‖ for the chord. The nearest y
//! to x has the least score, which is t − ⟨x, y⟩ for the first and t⟨x, y⟩ for the second.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::select::{Candidates, LANES, Selector};
use super::{Metric, Neighbor, View};
use crate::linalg::{add_product, unit_factor};

/// The points compared at once, whose products with the candidates stay in the cache.
const QUERIES: usize = 32;
/// A product that keeps a point off its own list.
const SELF: f32 = -1e30;
/// The error of a squared distance, as a share of the squared lengths that it came from.
const ROUNDING: f32 = 2e-7;

/// The points in bucket order, at unit scale and in single precision.
pub(super) struct Space {
    columns: Vec<Vec<f32>>,
    /// By rising number of columns.
    views: Vec<ViewTerms>,
    factor: f64,
}

struct ViewTerms {
    view: View,
    /// The view's place in the caller's list.
    place: usize,
    /// t, for each point.
    terms: Vec<f32>,
}

impl Space {
    pub(super) fn new(points: MatRef<'_, f64>, order: &[usize], views: &[View]) -> Self {
        const PIECE: usize = 512;
        let width = views.iter().fold(0, |width, view| view.columns.max(width));
        let factor = unit_factor(points.subcols(0, width).norm_max());
        let mut columns: Vec<Vec<f32>> = (0..width).map(|_| vec![0.0; order.len()]).collect();
        let mut pieces: Vec<Vec<&mut [f32]>> = order.chunks(PIECE).map(|_| Vec::new()).collect();
        for column in &mut columns {
            pieces.iter_mut().zip(column.chunks_mut(PIECE)).for_each(|(all, part)| all.push(part));
        }
        pieces.into_par_iter().zip(order.par_chunks(PIECE)).for_each(|(mut parts, order)| {
            for (i, &point) in order.iter().enumerate() {
                for (part, value) in parts.iter_mut().zip(points.row(point).iter()) {
                    part[i] = (factor * value) as f32;
                }
            }
        });
        let terms = |(place, &view): (usize, &View)| {
            let mut terms = vec![0.0_f32; order.len()];
            for column in &columns[..view.columns] {
                terms.iter_mut().zip(column).for_each(|(sum, x)| *sum += x * x);
            }
            terms.iter_mut().for_each(|term| match view.metric {
                Metric::Euclidean => *term *= 0.5,
                Metric::Chord => *term = -term.sqrt().max(1e-6).recip(),
            });
            ViewTerms { view, place, terms }
        };
        let mut views: Vec<ViewTerms> = views.par_iter().enumerate().map(terms).collect();
        views.sort_by_key(|terms| terms.view.columns);
        Self { columns, views, factor }
    }

    /// The length, in the caller's coordinates, of a distance of 1.
    pub(super) fn unit(&self, view: &View) -> f64 {
        if view.metric == Metric::Euclidean { self.factor.recip() } else { 1.0 }
    }
}

/// One thread's buffers.
pub(super) struct Scanner<'a> {
    space: &'a Space,
    /// The places whose points are gathered below.
    gathered: Vec<Range<usize>>,
    places: Vec<usize>,
    candidates: Mat<f32>,
    terms: Vec<Vec<f32>>,
    products: Mat<f32>,
    selector: Selector,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(space: &'a Space) -> Self {
        Self {
            space,
            gathered: Vec::new(),
            places: Vec::new(),
            candidates: Mat::new(),
            terms: vec![Vec::new(); space.views.len()],
            products: Mat::new(),
            selector: Selector::default(),
        }
    }

    /// Fills each view's lists of the points in `bucket`, which lies in the first span of `near`.
    pub(super) fn scan(
        &mut self,
        bucket: Range<usize>,
        near: &[Range<usize>],
        lists: &mut [&mut [Neighbor]],
    ) {
        self.gather(near);
        let (views, count) = (&self.space.views, lists[0].len() / bucket.len());
        let (real, padded) = (self.places.len(), self.places.len().next_multiple_of(LANES));
        let first = bucket.start - near[0].start;
        for done in (0..bucket.len()).step_by(QUERIES) {
            let (start, queries) = (first + done, QUERIES.min(bucket.len() - done));
            for query in 0..queries {
                let products = self.products.col_as_slice_mut(query);
                products[..real].fill(0.0);
                products[real..padded].fill(SELF);
                products[start + query] = SELF;
            }
            let mut summed = 0;
            for (ViewTerms { view, place, .. }, terms) in views.iter().zip(&self.terms) {
                let added = self.candidates.get(..real, summed..view.columns);
                let out = self.products.get_mut(..real, ..queries);
                add_product(out, added, added.subrows(start, queries).transpose());
                summed = view.columns;
                for query in 0..queries {
                    let products = &self.products.col_as_slice(query)[..padded];
                    let list = &mut lists[*place][(done + query) * count..][..count];
                    let candidates = Candidates { products, terms, metric: view.metric };
                    let nearest = self.selector.least(candidates, list.len());
                    for (out, (candidate, score)) in list.iter_mut().zip(nearest) {
                        let (own, other) = (terms[start + query], terms[candidate]);
                        let index = self.places[candidate] as u32;
                        *out =
                            Neighbor { index, distance: distance(view.metric, own, other, score) };
                    }
                }
            }
        }
    }

    fn gather(&mut self, near: &[Range<usize>]) {
        if self.gathered == near {
            return;
        }
        self.gathered = near.to_vec();
        self.places.clear();
        near.iter().for_each(|span| self.places.extend(span.clone()));
        let padded = self.places.len().next_multiple_of(LANES);
        if self.candidates.nrows() < padded {
            self.candidates = Mat::zeros(padded + 3 * LANES / 4, self.space.columns.len());
            self.products = Mat::zeros(self.candidates.nrows(), QUERIES);
        }
        let copy = |from: &[f32], mut to: &mut [f32]| {
            for span in near {
                let (part, rest) = to.split_at_mut(span.len());
                part.copy_from_slice(&from[span.clone()]);
                to = rest;
            }
        };
        for (j, column) in self.space.columns.iter().enumerate() {
            copy(column, self.candidates.col_as_slice_mut(j));
        }
        for (view, terms) in self.space.views.iter().zip(&mut self.terms) {
            terms.resize(padded, -1.0);
            copy(&view.terms, terms);
        }
    }
}

fn distance(metric: Metric, own: f32, other: f32, score: f32) -> f32 {
    let (half_square, lengths) = match metric {
        Metric::Euclidean => (own + score, own + other),
        Metric::Chord => (1.0 - own * score, 1.0),
    };
    (2.0 * half_square.max(ROUNDING * lengths).max(1e-20)).sqrt()
}
