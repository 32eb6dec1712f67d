//! The rounds of pairing and moving: batches toward each other, or toward a fixed reference.

use std::ops::Range;

use rayon::prelude::*;

use super::cloud::{Cloud, Spreads};
use super::field::Field;
use super::matching::{Landmark, Matching, Placed};
use super::settings::MutualNeighbors;
use super::vote::{Vote, combine};
use crate::context::Stage;
use crate::linalg::scramble;
use crate::{Context, Result};

/// The landmarks of the other batches that one batch is paired with, for each of its own.
const POOL_FACTOR: usize = 4;
/// The limits of that number. The upper one keeps the time linear in the number of batches.
const POOL_SIZES: Range<usize> = 600..2000;
/// The single batches that a batch is also paired with in each round. In the pool of all others it
/// finds only those that are most like it, so two groups of replicates would never meet.
const PARTNERS: usize = 3;
/// Two batches that went all the way to each other would only change places.
const LONGEST_STEP: f64 = 2.0 / 3.0;

/// A batch's votes in one round.
struct Poll {
    votes: Vec<Vote>,
    /// The share of the way that it goes if it is sure.
    step: f64,
}

impl MutualNeighbors {
    /// The fields that bring the batches together. The larger a batch, the less it moves.
    pub(super) fn align_together(&self, clouds: &[Cloud], cx: &Context) -> Result<Vec<Field>> {
        let variance = clouds.iter().fold(0.0, |most, cloud| cloud.variance.max(most));
        let landmarks: usize = clouds.iter().map(Cloud::len).sum();
        let (spreads, partners) =
            (Spreads::of(clouds), if clouds.len() > 2 { PARTNERS } else { 0 });
        self.align(clouds, cx, |round, batch, placed| {
            let (own, others) = (&placed[batch], others(round, batch, placed));
            let vote = |target: Vec<Landmark<'_>>| {
                Vote::among_batches(Matching::new(own, &target, self.neighbors), variance)
            };
            let mut votes = vec![vote(pool(own, others.clone(), landmarks))];
            for partner in others.take(partners) {
                votes.push(vote(partner.landmarks(usize::MAX).collect()).unless_spanned(&spreads));
            }
            Poll { votes, step: LONGEST_STEP.min(1.0 - own.cloud.len() as f64 / landmarks as f64) }
        })
    }

    /// The fields that bring each batch to the reference.
    pub(super) fn align_to(
        &self,
        reference: &Cloud,
        clouds: &[Cloud],
        cx: &Context,
    ) -> Result<Vec<Field>> {
        let fixed = Placed::new(reference, &Field::zero(reference));
        let target: Vec<_> = fixed.landmarks(usize::MAX).collect();
        self.align(clouds, cx, |_, batch, placed| {
            let matching = Matching::new(&placed[batch], &target, self.neighbors);
            Poll { votes: vec![Vote::for_reference(matching, reference.variance)], step: 1.0 }
        })
    }

    /// `poll` takes the round and the batch. The first round finds only the common shifts, since
    /// pairs are poor until those are removed.
    fn align(
        &self,
        clouds: &[Cloud],
        cx: &Context,
        poll: impl Fn(usize, usize, &[Placed<'_>]) -> Poll + Sync,
    ) -> Result<Vec<Field>> {
        let mut fields: Vec<Field> = clouds.iter().map(Field::zero).collect();
        let tally = cx.tally(Stage::Correct, self.rounds * clouds.len());
        for round in 0..self.rounds {
            let place = |(cloud, field)| Placed::new(cloud, field);
            let placed: Vec<_> = clouds.par_iter().zip(&fields).map(place).collect();
            let advance = |(batch, (field, cloud)): (usize, (&mut Field, &Cloud))| {
                let Poll { votes, step } = poll(round, batch, &placed);
                let step = step * votes.iter().fold(0.0, |most, vote| vote.urge().max(most));
                if step > 0.0 {
                    let pull = combine(cloud, &votes);
                    match round {
                        0 => field.follow_shift(&pull, step),
                        _ => field.follow(cloud, &pull, step)?,
                    }
                }
                tally.count()
            };
            fields.par_iter_mut().zip(clouds).enumerate().try_for_each(advance)?;
            if fields.iter().all(Field::is_zero) {
                break;
            }
        }
        Ok(fields)
    }
}

/// The other batches, starting from one that changes with the round and the batch.
fn others<'a>(
    round: usize,
    batch: usize,
    placed: &'a [Placed<'a>],
) -> impl Iterator<Item = &'a Placed<'a>> + Clone {
    let count = placed.len() - 1;
    let first = (scramble(batch as u64 + 1) % count as u64) as usize + round * PARTNERS;
    (first..first + count).map(move |turn| &placed[(batch + 1 + turn % count) % placed.len()])
}

/// The same share of the landmarks of each of the `others`. `landmarks` counts those of all batches.
fn pool<'a>(
    own: &Placed<'_>,
    others: impl Iterator<Item = &'a Placed<'a>>,
    landmarks: usize,
) -> Vec<Landmark<'a>> {
    let size = (POOL_FACTOR * own.cloud.len()).clamp(POOL_SIZES.start, POOL_SIZES.end);
    let available = landmarks - own.cloud.len();
    let share =
        |other: &'a Placed<'a>| other.landmarks((other.cloud.len() * size).div_ceil(available));
    others.flat_map(share).take(size).collect()
}
