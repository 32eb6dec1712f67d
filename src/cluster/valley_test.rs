//! Whether the density dips between two sets of samples.

use std::f64::consts::FRAC_1_SQRT_2;

use faer::{Mat, MatRef};

use super::Draft;
use super::discriminant::{solve_with_ridge, trace};
use crate::Result;
use crate::linalg::simd::{exp, sum_pairs, vectorised};
use crate::linalg::{self, ClassMeans, arg_max, quantile};
use crate::preprocess::Features;

/// The share of its mean eigenvalue that is added to the pair's covariance.
const RIDGE: f64 = 0.3;
/// The width of the density estimate, with the two medians at 0 and 1.
const BANDWIDTH: f64 = 0.15;
/// The steps from one median to the other at which the density is estimated.
const STEPS: usize = 20;
/// The samples of each side that the test reads, at most.
const MOST_SAMPLES: usize = 4000;
/// The standard errors that make a dip a valley among few samples, which cannot show more.
const SUGGESTIVE: f64 = 1.0;
/// The most samples that count as few, and the standard errors needed among more.
const FEW_SAMPLES: f64 = 400.0;
const LIKELY: f64 = 2.0;
/// The standard errors needed in a round cloud. A clustering finds the best of many cuts through
/// it, so a small dip means nothing.
const CERTAIN: f64 = 3.0;
/// An empty valley's floor is below this share of its rim.
const EMPTY: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Valley {
    None,
    Shallow,
    Empty,
}

/// The test, for one set of samples.
pub(super) struct ValleyTest<'a> {
    profiles: MatRef<'a, f64>,
    round: bool,
}

impl<'a> ValleyTest<'a> {
    pub(super) fn new(draft: &Draft<'a>) -> Self {
        let components = draft.graph().features().map_or(draft.profiles(), Features::values);
        Self { profiles: draft.profiles(), round: is_round(components) }
    }

    /// The valley between two sets of samples, neither of them empty.
    pub(super) fn between(&self, first: &[usize], second: &[usize]) -> Result<Valley> {
        let profiles = self.profiles;
        let sides = [first, second].map(|members| Side::of(profiles, members));
        let [first, second] = &sides;
        let share = first.size / (first.size + second.size);
        let within = &first.covariance * share + &second.covariance * (1.0 - share);
        let gap = &second.mean - &first.mean;
        let ridge = RIDGE * trace(&within) / within.nrows() as f64;
        if ridge <= 0.0 {
            return Ok(Valley::Shallow);
        }
        let needed = match self.round {
            true => CERTAIN,
            false if first.size + second.size > FEW_SAMPLES => LIKELY,
            false => SUGGESTIVE,
        };
        let direction = solve_with_ridge(within, ridge, gap)?;
        let density = density_between(&sides, direction.as_ref());

        let peak = |part: &[f64]| part[arg_max(part.iter().copied())];
        let valley_at = |step: usize| {
            let (rim, floor) =
                (peak(&density[..step]).min(peak(&density[step + 1..])), density[step]);
            // The density counts samples, so its variance is about its value over √2.
            let errors = (rim - floor) / ((rim + floor) * FRAC_1_SQRT_2).sqrt();
            if errors > CERTAIN && floor < EMPTY * rim {
                Valley::Empty
            } else if errors > needed {
                Valley::Shallow
            } else {
                Valley::None
            }
        };
        Ok((1..STEPS).map(valley_at).max().unwrap_or(Valley::None))
    }
}

/// Whether no principal component stands out from those that noise would give.
fn is_round(components: MatRef<'_, f64>) -> bool {
    let components = components.subrows(0, components.nrows().min(MOST_SAMPLES));
    let (n, d) = (components.nrows() as f64, components.ncols() as f64);
    let variances: Vec<f64> = components.col_iter().map(|x| x.squared_norm_l2()).collect();
    let widest = variances[arg_max(variances.iter().copied())];
    // Noise in d dimensions reaches about (1 + √(d/n))² times its mean variance.
    let edge = (1.0 + (d / n).sqrt()).powi(2) * variances.iter().sum::<f64>() / d;
    // Noise in more dimensions than were kept falls as the rank to the power ⅔, so about as far
    // from the first component to the sixth as from there to the sixteenth.
    let steep = |sixteenth: &f64| widest - variances[5] > 2.5 * (variances[5] - sixteenth);
    widest <= 1.1 * edge && !variances.get(15).is_some_and(steep)
}

/// The smoothed count of samples along `direction`, from the first side's median to the second's.
fn density_between(sides: &[Side; 2], direction: MatRef<'_, f64>) -> Vec<f64> {
    let mut positions = sides.each_ref().map(|side| side.along(direction));
    let [start, end] = positions.each_mut().map(|positions| quantile(positions, 0.5));
    let sharpness = 1.0 / (BANDWIDTH * (end - start).abs()).max(f64::MIN_POSITIVE);
    let density = |step: usize| {
        let at = start + (end - start) * step as f64 / STEPS as f64;
        let bump = |x: f64, _| exp(-0.5 * ((x - at) * sharpness).powi(2));
        let count = |(side, x): (&Side, &Vec<f64>)| {
            vectorised!(sum_pairs(x, x, bump)) * side.size / x.len() as f64
        };
        sides.iter().zip(&positions).map(count).sum()
    };
    (0..=STEPS).map(density).collect()
}

/// One cluster of a pair.
struct Side {
    size: f64,
    /// Evenly spaced samples, as columns, less their mean.
    centered: Mat<f64>,
    mean: Mat<f64>,
    covariance: Mat<f64>,
}

impl Side {
    fn of(profiles: MatRef<'_, f64>, members: &[usize]) -> Self {
        let (d, count) = (profiles.ncols(), members.len().min(MOST_SAMPLES));
        let sample = |j, i| profiles[(members[i * members.len() / count], j)];
        let mut centered = Mat::from_fn(d, count, sample);
        let mean = ClassMeans::of(centered.transpose(), &vec![0; count], 1).means;
        centered.col_iter_mut().for_each(|mut column| column -= mean.col(0));
        let covariance = linalg::gram(centered.as_ref()) / count as f64;
        Self { size: members.len() as f64, centered, mean, covariance }
    }

    fn along(&self, direction: MatRef<'_, f64>) -> Vec<f64> {
        let offset = linalg::inner(self.mean.as_ref(), direction);
        let positions = linalg::product(self.centered.transpose(), direction);
        positions.col_as_slice(0).iter().map(|position| position + offset).collect()
    }
}
