//! Merging and splitting clusters until they follow the modes of the density.

use faer::Mat;
use rayon::prelude::*;

use super::discriminant::MOST_CORRELATED;
use super::valley_test::{Valley, ValleyTest};
use super::{Draft, Revision};
use crate::context::Stage;
use crate::grouping::{GroupGraph, Links};
use crate::kmeans::KMeans;
use crate::{Context, Result};

/// Clusters touch if their link is above this share of the smaller one's degree.
const TOUCHING: f64 = 1e-4;
/// Two halves of a cluster are apart if their link is below this share.
const APART: f64 = 0.05;

/// Corrects the two faults of modularity: it cuts a large round cluster in pieces, and among very
/// many clusters it joins small ones that barely touch.
///
/// The samples of two clusters are projected on their discriminant direction. Touching clusters
/// are merged if their density has no valley between the two medians, beyond what sampling
/// explains. A cluster is split if its halves are hardly linked and the valley between them is
/// nearly empty.
///
/// The resolution overrides both. Below its default nothing is split, and above it a pair is merged
/// only if that raises the modularity at the excess. Profiles of over 100 columns are too wide for the
/// test, and change nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DensityValleys;

/// A cluster's samples, in order, and the groups that mostly belong to it.
#[derive(Clone, Debug, Default)]
struct Cluster {
    samples: Vec<usize>,
    groups: Vec<usize>,
}

impl Revision for DensityValleys {
    fn revise(&self, draft: &Draft<'_>, cx: &Context) -> Result<Vec<usize>> {
        if draft.profiles().ncols() > MOST_CORRELATED {
            return Ok(draft.clusters().membership().to_vec());
        }
        let mut clusters = vec![Cluster::default(); draft.clusters().count()];
        let (sample_labels, mut group_labels) =
            (draft.clusters().membership(), draft.group_labels());
        group_labels.iter().enumerate().for_each(|(a, &c)| clusters[c].groups.push(a));
        // A cluster that the polish has worn down to no group's majority is dissolved.
        for (sample, &group) in draft.graph().groups().membership().iter().enumerate() {
            let own = sample_labels[sample];
            let label = if clusters[own].groups.is_empty() { group_labels[group] } else { own };
            clusters[label].samples.push(sample);
        }
        clusters.retain(|cluster| !cluster.groups.is_empty());
        for (label, cluster) in clusters.iter().enumerate() {
            cluster.groups.iter().for_each(|&group| group_labels[group] = label);
        }
        let links = draft.graph().links().pooled(&group_labels);
        let excess = draft.graph().resolution() - GroupGraph::DEFAULT_RESOLUTION;

        let test = ValleyTest::new(draft);
        merge(&mut clusters, links, excess, &test, cx)?;
        if excess >= 0.0 {
            let centroids = draft.graph().centroids(draft.profiles());
            let parts =
                clusters.into_par_iter().map(|whole| split(whole, &centroids, &test, draft, cx));
            clusters = parts.collect::<Result<Vec<_>>>()?.concat();
        }
        let mut labels = vec![0; sample_labels.len()];
        for (label, cluster) in clusters.iter().enumerate() {
            cluster.samples.iter().for_each(|&sample| labels[sample] = label);
        }
        Ok(labels)
    }
}

/// Merges the most closely linked pair that has no valley, until there is none.
fn merge(
    clusters: &mut Vec<Cluster>,
    mut links: Links,
    excess: f64,
    test: &ValleyTest<'_>,
    cx: &Context,
) -> Result<()> {
    let at_first = clusters.len();
    loop {
        let count = clusters.len();
        cx.progress(Stage::Polish, at_first - count, at_first)?;
        let mut pairs: Vec<_> = (0..count).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
        pairs.retain(|&(a, b)| links.contact(a, b) > TOUCHING && links.enrichment(a, b) > excess);
        pairs.sort_by(|x, y| links.contact(y.0, y.1).total_cmp(&links.contact(x.0, x.1)));
        let one_mode = |&(a, b): &(usize, usize)| {
            let valley = test.between(&clusters[a].samples, &clusters[b].samples);
            valley.map(|valley| (valley == Valley::None).then_some((a, b))).transpose()
        };
        let Some((a, b)) = pairs.par_iter().find_map_first(one_mode).transpose()? else {
            return Ok(());
        };
        let second = clusters.remove(b);
        clusters[a].groups.extend(second.groups);
        clusters[a].samples.extend(second.samples);
        clusters[a].samples.sort();
        links = links.pooled(&Links::joining(count, a, b));
    }
}

/// Halves a cluster by k-means on its groups, for as long as an empty valley parts the halves.
fn split(
    whole: Cluster,
    centroids: &Mat<f64>,
    test: &ValleyTest<'_>,
    draft: &Draft<'_>,
    cx: &Context,
) -> Result<Vec<Cluster>> {
    let (groups, count) = (draft.graph().groups(), whole.groups.len());
    if count < 2 {
        return Ok(vec![whole]);
    }
    let points = Mat::from_fn(count, centroids.ncols(), |a, j| centroids[(whole.groups[a], j)]);
    let weights: Vec<f64> = whole.groups.iter().map(|&a| groups.sizes()[a] as f64).collect();
    let halves =
        KMeans::default().runs(4).fit_weighted(points.as_ref(), &weights, 2, &cx.unobserved())?;

    const ELSEWHERE: usize = 2;
    let mut sides = vec![ELSEWHERE; groups.count()];
    whole.groups.iter().zip(halves.labels()).for_each(|(&group, &side)| sides[group] = side);
    if draft.graph().links().pooled(&sides).contact(0, 1) >= APART {
        return Ok(vec![whole]);
    }
    let mut parts = [Cluster::default(), Cluster::default()];
    whole.groups.iter().for_each(|&group| parts[sides[group]].groups.push(group));
    for &sample in &whole.samples {
        let offset = |side| (draft.profiles().row(sample) - halves.centers().row(side)).norm_l2();
        let side = sides[groups.membership()[sample]];
        let side = if side == ELSEWHERE { usize::from(offset(1) < offset(0)) } else { side };
        parts[side].samples.push(sample);
    }
    if parts.iter().any(|part| part.samples.is_empty())
        || test.between(&parts[0].samples, &parts[1].samples)? != Valley::Empty
    {
        return Ok(vec![whole]);
    }
    let [first, second] = parts.map(|part| split(part, centroids, test, draft, cx));
    Ok([first?, second?].concat())
}
