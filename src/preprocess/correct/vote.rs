//! How far a matching is believed, and what several of them ask for together.
//!
//! Each range of a constant runs from where a sign first counts to where it counts fully.

use std::ops::Range;

use faer::Mat;

use super::cloud::{Cloud, Spreads};
use super::field::Pull;
use super::matching::{Matching, ramp};
use crate::linalg::simd::{add_scaled, dot};

/// The share of a batch's variance that a matching must account for. One type laid on another
/// accounts for about a tenth, since both vary in depth.
const SUPPORT: Range<f64> = 0.15..0.25;
/// A shift of over a radius needs more support in proportion, up to this many times as much.
const MOST_DOUBT: f64 = 2.0;
/// The significance that shows a difference. Chance takes it to 2 or 3.
const SIGNIFICANCE: Range<f64> = 4.0..8.0;
/// So fewer samples than this are never moved.
pub(super) const FEWEST_SAMPLES: usize = SIGNIFICANCE.start as usize + 1;
/// The length, in radii, of a shift that matters. Among thousands of pairs even the way in which new
/// samples fall short of the fitted ones, on axes that were fitted to those, is significant.
const EFFECT: Range<f64> = 0.08..0.16;
/// The length of a shift that could be the gap between two types.
const TYPE_GAP: Range<f64> = 0.6..0.9;
/// The [span](Spreads::span) of such a gap by a batch that has both types.
const TYPE_SPAN: Range<f64> = 0.6..0.8;
/// The weight of a matching that shows no difference, such as that of two replicates. It holds them
/// together, but should not hold them back.
const QUIET_WEIGHT: f64 = 0.2;

pub(super) struct Vote {
    matching: Matching,
    /// From 0 to 1: how surely the pairs join like with like.
    trust: f64,
}

impl Vote {
    /// `variance` is that of the batch that varies most.
    pub(super) fn among_batches(matching: Matching, variance: f64) -> Self {
        let support = matching.evidence.spread + matching.evidence.likeness;
        Self::new(matching, support / variance)
    }

    /// New samples of a single type stay where they are: it could be one that the reference lacks.
    pub(super) fn for_reference(matching: Matching, variance: f64) -> Self {
        let support = matching.evidence.spread;
        Self::new(matching, support / variance)
    }

    fn new(matching: Matching, support: f64) -> Self {
        Self {
            trust: ramp(support / length(&matching.gap).clamp(1.0, MOST_DOUBT), SUPPORT),
            matching,
        }
    }

    /// Two batches with no type in common may still look alike, as two dividing cell lines do. A
    /// batch that has both types gives them away.
    pub(super) fn unless_spanned(self, spreads: &Spreads) -> Self {
        let gap = &self.matching.gap;
        let doubt = ramp(length(gap), TYPE_GAP) * ramp(spreads.span(gap), TYPE_SPAN);
        Self { trust: self.trust * (1.0 - doubt), ..self }
    }

    /// From 0 to 1: how surely the matching shows a difference that should be removed.
    pub(super) fn urge(&self) -> f64 {
        let Matching { evidence, gap, .. } = &self.matching;
        self.trust * ramp(evidence.significance, SIGNIFICANCE) * ramp(length(gap), EFFECT)
    }

    fn weight(&self) -> f64 {
        self.urge().max(QUIET_WEIGHT * self.trust)
    }

    fn mass(&self) -> f64 {
        self.weight() * self.matching.weights.iter().sum::<f64>()
    }
}

/// The pairs of all votes, of which one at least has some urge.
pub(super) fn combine(cloud: &Cloud, votes: &[Vote]) -> Pull {
    let (width, count) = cloud.points.shape();
    let (mut shift, mut weights) = (vec![0.0; width], vec![0.0; count]);
    let mut offsets = Mat::zeros(width, count);
    let total: f64 = votes.iter().map(Vote::mass).sum();
    for vote @ Vote { matching, .. } in votes {
        add_scaled(&mut shift, vote.mass() / total, &matching.shift);
        for (i, &landmark) in matching.landmarks.iter().enumerate() {
            let weight = vote.weight() * matching.weights[i];
            weights[landmark] += weight;
            add_scaled(
                offsets.col_as_slice_mut(landmark),
                weight,
                matching.offsets.col_as_slice(i),
            );
        }
    }
    Pull { shift, weights, offsets }
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}
