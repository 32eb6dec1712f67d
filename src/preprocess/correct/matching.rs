//! Pairing one batch's landmarks with those of others, and judging the pairs.

use std::ops::Range;

use faer::Mat;

use super::cloud::{Cloud, directions, weighted_mean};
use super::field::Field;
use crate::linalg::select_columns;
use crate::linalg::simd::{add_scaled, dot, squared_distance};
use crate::neighbors::mutual_pairs;

/// A pair weighs exp(−this × its excess distance), so that a rare type's list of neighbours, which
/// runs on into other types, is ruled by its first few.
const SHARPNESS: f64 = 2.0;
/// The rounds of reweighting that take the common shift to the densest cluster of offsets.
const REWEIGHTINGS: usize = 5;
/// The squared distance within which offsets agree, about that of two denoised samples of a type.
const AGREEMENT: f64 = 0.05;
/// A type's offset may depart from the common shift by this many radii, plus that shift's length:
/// a batch with a weak effect overall has no strong one in a single type.
const LEAST_DEPARTURE: f64 = 0.4;
/// But by no more than this. Distinct types lie about a radius apart, or more.
const MOST_DEPARTURE: f64 = 0.9;
/// A pair's weight falls from 1 to 0 between these multiples of that limit.
const FADE: Range<f64> = 0.8..1.2;

/// A batch where its field has put it so far.
pub(super) struct Placed<'a> {
    pub(super) cloud: &'a Cloud,
    shift: Vec<f64>,
    points: Mat<f64>,
    directions: Mat<f32>,
}

impl<'a> Placed<'a> {
    pub(super) fn new(cloud: &'a Cloud, field: &Field) -> Self {
        let points = field.at(&cloud.points) + &cloud.points;
        Self { cloud, shift: field.shift.clone(), directions: directions(&points), points }
    }

    /// The first `count` landmarks, or all.
    pub(super) fn landmarks(&self, count: usize) -> impl Iterator<Item = Landmark<'_>> {
        (0..count.min(self.cloud.len())).map(|index| Landmark { batch: self, index })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Landmark<'a> {
    batch: &'a Placed<'a>,
    index: usize,
}

/// The landmarks of a batch that have mutual neighbours in a target. Each has a column in the
/// matrices, which hold weighted means over its partners.
pub(super) struct Matching {
    pub(super) landmarks: Vec<usize>,
    /// From the uncorrected landmark to its corrected partners.
    pub(super) offsets: Mat<f64>,
    /// The shift on which most pairs agree.
    pub(super) shift: Vec<f64>,
    /// That shift as it is between the uncorrected batches.
    pub(super) gap: Vec<f64>,
    /// 1 for a landmark whose offset agrees with that shift, and 0 for one that does not.
    pub(super) weights: Vec<f64>,
    pub(super) evidence: Evidence,
}

/// The reasons to believe a matching.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    /// The covariance of the landmarks with their partners. It is large when several types agree on
    /// the shift, and small when one blob was laid on another, which can always be done.
    pub(super) spread: f64,
    /// How far the landmarks stand out from their partners' batch in the direction in which those
    /// partners do, as a squared length. It speaks for a batch that shares a single type.
    pub(super) likeness: f64,
    /// ‖Σ wd‖² / Σ ‖wd‖² of the uncorrected pairs' differences d: about 1 where the batches do not
    /// differ, and never above the number of landmarks.
    pub(super) significance: f64,
}

impl Matching {
    pub(super) fn new(own: &Placed<'_>, target: &[Landmark<'_>], neighbors: usize) -> Self {
        let Partners { landmarks, shares } = Partners::find(own, target, neighbors);
        let width = own.points.nrows();
        let average = |of: &dyn Fn(Landmark<'_>) -> &[f64]| {
            let mut means = Mat::zeros(width, shares.len());
            for (i, partners) in shares.iter().enumerate() {
                let mean = means.col_as_slice_mut(i);
                partners.iter().for_each(|&(other, share)| add_scaled(mean, share, of(other)));
            }
            means
        };
        let chosen = |points| select_columns(points, &landmarks);
        let (points, denoised) = (chosen(&own.cloud.points), chosen(&own.cloud.denoised));

        // Pairs are judged with the common shifts alone, or a false one would come to look true.
        let shifts = average(&|x| &x.batch.shift);
        let partners = average(&|x| x.batch.cloud.denoised.col_as_slice(x.index)) + &shifts;
        let gaps = &partners - &denoised;
        let shift = densest(&gaps, own.shift.clone());
        let weigh = |i: usize| {
            let effect = squared_distance(&shift, shifts.col_as_slice(i)).sqrt();
            let limit = MOST_DEPARTURE.min(LEAST_DEPARTURE + effect);
            1.0 - ramp(squared_distance(gaps.col_as_slice(i), &shift).sqrt() / limit, FADE)
        };
        let weights: Vec<f64> = (0..landmarks.len()).map(weigh).collect();

        let centers = average(&|x| &x.batch.cloud.center) + &shifts;
        let differences = average(&|x| x.batch.cloud.points.col_as_slice(x.index)) - &points;
        let evidence = Evidence {
            spread: covariance(&denoised, &partners, &weights),
            likeness: likeness([&denoised, &partners, &centers], &own.shift, &weights),
            significance: significance(&differences, &weights),
        };
        let offsets = average(&|x| x.batch.points.col_as_slice(x.index)) - &points;
        let mut gap = shift.clone();
        add_scaled(&mut gap, -1.0, &weighted_mean(&shifts, &weights));
        Self { landmarks, offsets, shift, gap, weights, evidence }
    }
}

struct Partners<'a> {
    landmarks: Vec<usize>,
    /// For each of those, its partners with shares that sum to 1.
    shares: Vec<Vec<(Landmark<'a>, f64)>>,
}

impl<'a> Partners<'a> {
    fn find(own: &Placed<'_>, target: &[Landmark<'a>], neighbors: usize) -> Self {
        let mut others = Mat::zeros(own.directions.nrows(), target.len());
        for (j, Landmark { batch, index }) in target.iter().enumerate() {
            others.col_as_slice_mut(j).copy_from_slice(batch.directions.col_as_slice(*index));
        }
        let pairs = mutual_pairs(own.directions.as_ref(), others.as_ref(), neighbors);
        let (landmarks, shares) = (pairs.chunk_by(|a, b| a.own == b.own))
            .map(|pairs| {
                let least = pairs.iter().fold(f64::INFINITY, |least, pair| least.min(pair.excess));
                let weights = pairs.iter().map(|pair| (SHARPNESS * (least - pair.excess)).exp());
                let mut shares: Vec<_> =
                    pairs.iter().map(|x| target[x.other]).zip(weights).collect();
                let total: f64 = shares.iter().map(|(_, weight)| weight).sum();
                shares.iter_mut().for_each(|(_, weight)| *weight /= total);
                (pairs[0].own, shares)
            })
            .unzip();
        Self { landmarks, shares }
    }
}

/// The centre of the dense cluster of columns that lies nearest to `start`: a mean with Cauchy's
/// weights. So of two possible matchings, the one that needs the shorter shift wins.
fn densest(points: &Mat<f64>, start: Vec<f64>) -> Vec<f64> {
    (0..REWEIGHTINGS).fold(start, |center, _| {
        let weight = |i| (AGREEMENT + squared_distance(points.col_as_slice(i), &center)).recip();
        weighted_mean(points, &(0..points.ncols()).map(weight).collect::<Vec<_>>())
    })
}

fn covariance(a: &Mat<f64>, b: &Mat<f64>, weights: &[f64]) -> f64 {
    let product = |(i, weight): (_, &f64)| weight * dot(a.col_as_slice(i), b.col_as_slice(i));
    let moment = weights.iter().enumerate().map(product).sum::<f64>();
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    moment / total - dot(&weighted_mean(a, weights), &weighted_mean(b, weights))
}

/// ⟨x − c, y − c⟩ within [0, ‖y − c‖²], for the means of the shifted landmarks x, their partners y
/// and the centres c of the partners' batches.
fn likeness(matrices: [&Mat<f64>; 3], shift: &[f64], weights: &[f64]) -> f64 {
    let [mut own, mut partner, center] = matrices.map(|matrix| weighted_mean(matrix, weights));
    add_scaled(&mut own, 1.0, shift);
    add_scaled(&mut own, -1.0, &center);
    add_scaled(&mut partner, -1.0, &center);
    dot(&own, &partner).clamp(0.0, dot(&partner, &partner))
}

fn significance(differences: &Mat<f64>, weights: &[f64]) -> f64 {
    let (mut sum, mut squares) = (vec![0.0; differences.nrows()], f64::MIN_POSITIVE);
    for (i, &weight) in weights.iter().enumerate() {
        let difference = differences.col_as_slice(i);
        add_scaled(&mut sum, weight, difference);
        squares += weight * weight * dot(difference, difference);
    }
    dot(&sum, &sum) / squares
}

/// 0 below the range, 1 above it, and linear within.
pub(super) fn ramp(value: f64, range: Range<f64>) -> f64 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}
