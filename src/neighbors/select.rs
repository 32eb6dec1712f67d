//! The k least of many scores, with hardly a branch.
//!
//! One vectorised pass deals the scores into lanes and keeps each lane's two least. The kth least
//! of the lanes' best bounds the kth least score, so only the few lanes whose runner-up is also
//! within that bound need a second look.

use super::Metric;
use crate::linalg::lanes::{LaneMinima, Score};
use crate::linalg::simd::vectorised;

pub(super) const LANES: usize = 64;

/// One query's products with its candidates, and their terms. The length is a multiple of [`LANES`].
#[derive(Clone, Copy)]
pub(super) struct Candidates<'a> {
    pub(super) products: &'a [f32],
    pub(super) terms: &'a [f32],
    pub(super) metric: Metric,
}

#[derive(Default)]
pub(super) struct Selector {
    /// Each finalist's score above its position, so that keys sort by score.
    keys: Vec<u64>,
    sorted: Vec<u64>,
}

impl Selector {
    /// The positions and scores of the `count` best candidates, best first.
    pub(super) fn least(
        &mut self,
        Candidates { products, terms, metric }: Candidates<'_>,
        count: usize,
    ) -> impl Iterator<Item = (usize, f32)> {
        let score = match metric {
            Metric::Euclidean => Score::Difference,
            Metric::Chord => Score::Product,
        };
        let (products, terms) = (products.as_chunks().0, terms.as_chunks().0);
        let minima = LaneMinima::of(products, terms, score);
        vectorised!(self.select(&minima, products, terms, score, count));
        self.sorted[..count].iter().map(|&key| (key as u32 as usize, score_of(key)))
    }

    #[inline(always)]
    fn select(
        &mut self,
        LaneMinima { best, second, best_row }: &LaneMinima<LANES>,
        products: &[[f32; LANES]],
        terms: &[[f32; LANES]],
        score: Score,
        count: usize,
    ) {
        let bound = kth_least(best, count);
        let within = |scores: &[f32; LANES]| {
            (0..LANES).fold(0_u64, |mask, lane| mask | u64::from(scores[lane] <= bound) << lane)
        };
        let crowded = within(second);
        self.keys.resize(products.len() * LANES + 1, 0);
        let mut found = 0;
        for lane in set_bits(within(best) & !crowded) {
            self.keys[found] = key(best[lane], best_row[lane] as usize * LANES + lane);
            found += 1;
        }
        for lane in set_bits(crowded) {
            for (row, (products, terms)) in products.iter().zip(terms).enumerate() {
                let score = score.of_one(products[lane], terms[lane]);
                self.keys[found] = key(score, row * LANES + lane);
                found += usize::from(score <= bound);
            }
        }
        self.sort(found, count);
    }

    /// A few keys are placed by counting the smaller ones, which vectorises.
    #[inline(always)]
    fn sort(&mut self, found: usize, count: usize) {
        const FEW: usize = 24;
        let keys = &mut self.keys[..found];
        self.sorted.resize(FEW.max(count), 0);
        if found > FEW {
            keys.select_nth_unstable(count - 1);
            keys[..count].sort_unstable();
            return self.sorted[..count].copy_from_slice(&keys[..count]);
        }
        let mut padded = [u64::MAX; FEW];
        padded[..found].copy_from_slice(keys);
        let mut ranks = [0_u64; FEW];
        for &key in &*keys {
            for i in 0..FEW {
                ranks[i] += u64::from(key < padded[i]);
            }
        }
        keys.iter().zip(ranks).for_each(|(&key, rank)| self.sorted[rank as usize] = key);
    }
}

#[inline(always)]
fn kth_least(values: &[f32; LANES], k: usize) -> f32 {
    if k > LANES {
        return f32::INFINITY;
    }
    let mut smaller = [0_u32; LANES];
    for &value in values {
        for lane in 0..LANES {
            smaller[lane] += u32::from(value < values[lane]);
        }
    }
    let ranked = |lane: usize| if smaller[lane] < k as u32 { ordered(values[lane]) } else { 0 };
    score_of(u64::from((0..LANES).map(ranked).fold(0, u32::max)) << 32)
}

fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// A whole number that orders as the score does.
#[inline(always)]
fn ordered(score: f32) -> u32 {
    let bits = score.to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

#[inline(always)]
fn key(score: f32, position: usize) -> u64 {
    u64::from(ordered(score)) << 32 | position as u64
}

#[inline(always)]
fn score_of(key: u64) -> f32 {
    let ordered = (key >> 32) as u32;
    f32::from_bits(ordered ^ (!(ordered as i32 >> 31) as u32 | 1 << 31))
}
