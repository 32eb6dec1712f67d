//! From scores to a class, and to the chance that it is right.

use faer::{MatRef, RowRef};

use super::Known;
use crate::linalg::arg_max;

/// The weight, in known samples, of the belief that a prediction is as likely a guess as right.
/// As in Laplace's rule of succession, a few known samples then cannot make anything certain.
const PRIOR_WEIGHT: f64 = 2.0;
/// β is fitted to at most this many samples of each kind.
const MOST_SAMPLES: usize = 2000;

/// The class that a row of scores points to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) class: usize,
    /// Its lead over the next class.
    pub(super) margin: f64,
}

impl Choice {
    /// There is none where the lead is shared or a score is not finite.
    pub(super) fn of(scores: RowRef<'_, f64>) -> Option<Self> {
        let class = arg_max(scores.iter().copied());
        let others = scores.iter().enumerate().filter(|&(other, _)| other != class);
        let margin = scores[class] - others.fold(f64::NEG_INFINITY, |next, (_, s)| s.max(next));
        (margin > 0.0 && scores.iter().all(|s| s.is_finite())).then_some(Self { class, margin })
    }
}

/// The `share` of each class's predictions among `samples` with the widest margins, rounded up.
pub(super) fn surest(
    scores: MatRef<'_, f64>,
    samples: &[usize],
    share: f64,
) -> Vec<(usize, Option<usize>)> {
    let mut choices: Vec<(usize, Choice)> =
        samples.iter().filter_map(|&i| Some((i, Choice::of(scores.row(i))?))).collect();
    choices.sort_by(|(_, a), (_, b)| a.class.cmp(&b.class).then(b.margin.total_cmp(&a.margin)));
    let classes = choices.chunk_by(|(_, a), (_, b)| a.class == b.class);
    let chosen = classes.flat_map(|class| &class[..(share * class.len() as f64).ceil() as usize]);
    chosen.map(|&(sample, choice)| (sample, Some(choice.class))).collect()
}

/// The β of softmax(β·scores).
#[derive(Clone, Copy, Debug)]
pub(super) struct Sharpness(f64);

/// Scores less their maximum, and the score that the right class has or is expected to have.
struct Case {
    scores: Vec<f64>,
    right: f64,
    weight: f64,
}

impl Sharpness {
    /// Maximises the likelihood of the known classes under the scores `held_out`, which those
    /// samples got without their labels. `scores` gives the prior its scale.
    pub(super) fn fit(held_out: MatRef<'_, f64>, scores: MatRef<'_, f64>, known: &Known) -> Self {
        let mut tested = known.iter().collect::<Vec<_>>();
        tested.retain(|&(_, class)| known.members()[class].len() > 1);
        let mut cases: Vec<Case> = thinned(tested.len())
            .filter_map(|k| {
                let scores = below_best(held_out.row(tested[k].0))?;
                Some(Case { right: scores[tested[k].1], scores, weight: 1.0 })
            })
            .collect();
        let all: Vec<_> =
            thinned(scores.nrows()).filter_map(|i| below_best(scores.row(i))).collect();
        let weight = PRIOR_WEIGHT / all.len() as f64;
        cases.extend(all.into_iter().map(|scores| {
            let guess = scores.iter().sum::<f64>() / scores.len() as f64;
            Case { scores, right: guess / 2.0, weight }
        }));

        // The log-likelihood is concave in β, so bisect on the sign of its slope.
        let rises = |beta: f64| cases.iter().map(|case| case.slope(beta)).sum::<f64>() > 0.0;
        let (mut low, mut high) = (-50.0_f64, 50.0);
        for _ in 0..20 {
            let middle = low.midpoint(high);
            *(if rises(middle.exp()) { &mut low } else { &mut high }) = middle;
        }
        Self(low.exp())
    }

    /// The probability of `class`, which has the highest of the scores.
    pub(super) fn confidence(self, scores: RowRef<'_, f64>, class: usize) -> f64 {
        1.0 / scores.iter().map(|score| (self.0 * (score - scores[class])).exp()).sum::<f64>()
    }
}

impl Case {
    fn slope(&self, beta: f64) -> f64 {
        let (mut total, mut expected) = (0.0, 0.0);
        for score in &self.scores {
            let odds = (beta * score).exp();
            (total, expected) = (total + odds, expected + odds * score);
        }
        self.weight * (self.right - expected / total)
    }
}

fn below_best(scores: RowRef<'_, f64>) -> Option<Vec<f64>> {
    let best = scores[Choice::of(scores)?.class];
    Some(scores.iter().map(|score| score - best).collect())
}

fn thinned(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(len.div_ceil(MOST_SAMPLES).max(1))
}

#[cfg(test)]
mod tests {
    use faer::{Mat, row};

    use super::*;

    #[test]
    fn confidence_is_the_share_of_held_out_samples_that_were_right() {
        // Class 0 always leads by the same margin, and is right 8 times in 10. The prior adds
        // two samples, right three times in four.
        let known = Known::new(&(0..10).map(|i| Some(i / 8)).collect::<Vec<_>>()).unwrap();
        for margin in [1e-6, 1.0, 1e6] {
            let scores = Mat::from_fn(10, 2, |_, class| if class == 0 { margin } else { 0.0 });
            let sharpness = Sharpness::fit(scores.as_ref(), scores.as_ref(), &known);
            assert!((sharpness.confidence(scores.row(0), 0) - 9.5 / 12.0).abs() < 1e-3);
        }
    }

    #[test]
    fn a_tie_or_a_missing_score_chooses_nothing() {
        assert!(Choice::of(row![1.0, 1.0, 0.0].as_ref()).is_none());
        assert!(Choice::of(row![1.0, f64::NAN, 0.0].as_ref()).is_none());
        let choice = Choice::of(row![1.0, 4.0, 2.5].as_ref()).unwrap();
        assert_eq!((choice.class, choice.margin), (1, 1.5));
    }
}
