//! Mutual nearest neighbours between two sets of unit vectors.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::Metric;
use super::select::{Candidates, LANES, Selector};
use crate::linalg::{multiply_into, pieces};

/// The points compared at once, whose products with the candidates stay in the cache.
const QUERIES: usize = 64;
/// A product that keeps the padding off every list.
const PADDING: f32 = -1e30;
/// The rounding error of a cosine in single precision.
const ROUNDING: f32 = 1e-6;

/// Two points, one of each set, each of which is among the other's nearest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MutualPair {
    pub(crate) own: usize,
    pub(crate) other: usize,
    /// By what share their squared distance exceeds that of each to its very nearest, summed over
    /// the two. It is 0 for points that are each other's first choice.
    pub(crate) excess: f64,
}

/// The mutual pairs among the columns of two matrices, ordered by `own`. Each point looks for
/// `count` neighbours, at least 1.
pub(crate) fn mutual_pairs(
    own: MatRef<'_, f32>,
    other: MatRef<'_, f32>,
    count: usize,
) -> Vec<MutualPair> {
    let [there, back] = [other, own].map(|set| count.min(set.ncols()));
    let (forward, backward) =
        rayon::join(|| nearest(own, other, there), || nearest(other, own, back));
    let mut pairs = Vec::new();
    for (own, list) in forward.chunks_exact(there).enumerate() {
        for &Found { index: other, gap } in list {
            let replies = &backward[other * back..][..back];
            if replies.iter().any(|reply| reply.index == own) {
                let excess = gap / list[0].gap + gap / replies[0].gap - 2.0;
                pairs.push(MutualPair { own, other, excess: excess.into() });
            }
        }
    }
    pairs
}

#[derive(Clone, Copy)]
struct Found {
    index: usize,
    /// 1 − cosine, which is half of the squared distance.
    gap: f32,
}

/// The `count` nearest candidates of each query in turn, nearest first.
fn nearest(queries: MatRef<'_, f32>, candidates: MatRef<'_, f32>, count: usize) -> Vec<Found> {
    let (rows, real) = (candidates.transpose().to_owned(), candidates.ncols());
    let terms = vec![-1.0; real.next_multiple_of(LANES)];
    let scratch = || (Mat::full(terms.len(), QUERIES, PADDING), Selector::default());
    let lists = pieces(queries.ncols(), QUERIES).with_min_len(4).map_init(
        scratch,
        |(products, selector), part| {
            let out = products.get_mut(..real, ..part.len());
            multiply_into(out, rows.as_ref(), queries.get(.., part.clone()));
            let mut lists = Vec::with_capacity(part.len() * count);
            for query in 0..part.len() {
                let products = products.col_as_slice(query);
                let all = Candidates { products, terms: &terms, metric: Metric::Chord };
                let found =
                    |(index, score): (_, f32)| Found { index, gap: ROUNDING.max(1.0 + score) };
                lists.extend(selector.least(all, count).map(found));
            }
            lists
        },
    );
    lists.collect::<Vec<_>>().concat()
}
