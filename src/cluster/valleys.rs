//! Merging clusters that no valley in the density separates.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::discriminant::{solve_with_ridge, trace};
use super::{Draft, Revision};
use crate::context::Stage;
use crate::grouping::{GroupGraph, Links};
use crate::linalg::{self, arg_max, quantile};
use crate::{Context, Result};

/// Clusters touch if their link is above this share of the smaller one's degree.
const TOUCHING: f64 = 0.002;
/// The share of its mean eigenvalue that is added to a pair's covariance.
const RIDGE: f64 = 0.3;
/// The width of the density estimate, with the two medians at 0 and 1.
const BANDWIDTH: f64 = 0.15;
/// The samples of a pair that the test reads, at most.
const MOST_SAMPLES: usize = 4000;
/// A dip counts as a valley from this many standard errors.
const SIGNIFICANCE: f64 = 1.0;

/// Merges touching clusters that are one mode, since modularity cuts a large round cluster in
/// pieces.
///
/// A pair's samples are projected on its discriminant direction. If their density has no valley
/// between the two medians, beyond what sampling explains, the pair is merged. A resolution above
/// the default asks for finer clusters than the modes, so the pair must then also gain modularity
/// at the excess.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValleyMerge;

impl Revision for ValleyMerge {
    fn revise(&self, draft: &Draft<'_>, cx: &Context) -> Result<Vec<usize>> {
        let excess = draft.graph().resolution() - GroupGraph::DEFAULT_RESOLUTION;
        let mut members = vec![Vec::new(); draft.clusters().count()];
        for (sample, &cluster) in draft.clusters().membership().iter().enumerate() {
            members[cluster].push(sample);
        }
        let mut links = draft.graph().links().pooled_into(&draft.group_labels(), members.len());
        loop {
            let count = members.len();
            cx.progress(Stage::Polish, draft.clusters().count() - count, draft.clusters().count())?;
            let contact =
                |a: usize, b: usize| links.weight(a, b) / links.degree(a).min(links.degree(b));
            let pairs = (0..count).flat_map(|b| (0..b).map(move |a| (a, b)));
            let mut pairs: Vec<_> = pairs
                .filter(|&(a, b)| contact(a, b) > TOUCHING && links.enrichment(a, b) > excess)
                .collect();
            pairs.sort_by(|x, y| contact(y.0, y.1).total_cmp(&contact(x.0, x.1)));
            let test = |&(a, b): &(usize, usize)| {
                let valley = has_valley(draft.profiles(), &members[a], &members[b]);
                valley.map(|valley| (!valley).then_some((a, b))).transpose()
            };
            let Some((a, b)) = pairs.par_iter().find_map_first(test).transpose()? else { break };
            let second = members.remove(b);
            members[a].extend(second);
            members[a].sort_unstable();
            links = links.pooled(&Links::joining(count, a, b));
        }
        let mut labels = vec![0; draft.clusters().sample_count()];
        for (cluster, members) in members.iter().enumerate() {
            members.iter().for_each(|&sample| labels[sample] = cluster);
        }
        Ok(labels)
    }
}

fn has_valley(profiles: MatRef<'_, f64>, first: &[usize], second: &[usize]) -> Result<bool> {
    let [first, second] = [first, second].map(|members| Side::of(profiles, members));
    let total = first.size + second.size;
    let within =
        &first.covariance * (first.size / total) + &second.covariance * (second.size / total);
    let ridge = RIDGE * trace(&within) / within.nrows() as f64;
    if ridge <= 0.0 {
        return Ok(true);
    }
    let direction = solve_with_ridge(within, ridge, &second.mean - &first.mean)?;
    let [mut low, mut high] = [&first, &second].map(|side| side.along(direction.as_ref()));
    let (start, end) = (quantile(&mut low, 0.5), quantile(&mut high, 0.5));
    if end <= start {
        return Ok(false);
    }
    // The density counts samples, so its variance is about its value over √2.
    const STEPS: usize = 20;
    let density = |step: usize| {
        let at = start + (end - start) * step as f64 / STEPS as f64;
        let sum = |values: &[f64]| {
            let width = BANDWIDTH * (end - start);
            let bump = |x: f64, _| linalg::simd::exp(-0.5 * ((x - at) / width).powi(2));
            linalg::simd::vectorised!(linalg::simd::sum_pairs(values, values, bump))
        };
        sum(&low) * first.size / low.len() as f64 + sum(&high) * second.size / high.len() as f64
    };
    let density: Vec<f64> = (0..=STEPS).map(density).collect();
    let peak = |part: &[f64]| part[arg_max(part.iter().copied())];
    Ok((1..STEPS).any(|step| {
        let (rim, floor) = (peak(&density[..step]).min(peak(&density[step + 1..])), density[step]);
        rim - floor > SIGNIFICANCE * ((rim + floor) * std::f64::consts::FRAC_1_SQRT_2).sqrt()
    }))
}

/// One cluster of a pair.
struct Side {
    size: f64,
    /// Evenly spaced samples, as columns, less their mean.
    centred: Mat<f64>,
    mean: Mat<f64>,
    covariance: Mat<f64>,
}

impl Side {
    fn of(profiles: MatRef<'_, f64>, members: &[usize]) -> Self {
        let (d, count) = (profiles.ncols().min(100), members.len().min(MOST_SAMPLES));
        let sample = |j, i| profiles[(members[i * members.len() / count], j)];
        let mut centred = Mat::from_fn(d, count, sample);
        let mean = linalg::ClassMeans::of(centred.transpose(), &vec![0; count], 1).means;
        centred.col_iter_mut().for_each(|mut column| column -= mean.col(0));
        let covariance = linalg::gram(centred.as_ref()) / count as f64;
        Self { size: members.len() as f64, centred, mean, covariance }
    }

    fn along(&self, direction: MatRef<'_, f64>) -> Vec<f64> {
        let offset = linalg::inner(self.mean.as_ref(), direction);
        let positions = linalg::product(self.centred.transpose(), direction);
        positions.col_as_slice(0).iter().map(|position| position + offset).collect()
    }
}
