//! How far scores can be trusted.

use faer::{MatRef, RowRef};

use super::Known;
use crate::model::Choice;

/// The weight, in known samples, of the belief that a prediction is as likely a guess as right.
/// As in Laplace's rule of succession, a few known samples then cannot make anything certain.
const PRIOR_WEIGHT: f64 = 2.0;
/// β is fitted to at most this many samples of each kind.
const MOST_SAMPLES: usize = 2000;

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

/// Scores less their maximum, and the score that the right class has or is expected to have.
struct Case {
    scores: Vec<f64>,
    right: f64,
    weight: f64,
}

/// The β of softmax(β·scores) that maximises the likelihood of the known classes under the scores
/// `held_out`, which those samples got without their labels. `scores` gives the prior its scale.
pub(super) fn inverse_temperature(
    held_out: MatRef<'_, f64>,
    scores: MatRef<'_, f64>,
    known: &Known,
) -> f64 {
    let mut tested = known.iter().collect::<Vec<_>>();
    tested.retain(|&(i, class)| known.members()[class].len() > 1 && held_out[(i, 0)].is_finite());
    let mut cases: Vec<Case> = thinned(tested.len())
        .filter_map(|k| {
            let scores = below_best(held_out.row(tested[k].0))?;
            Some(Case { right: scores[tested[k].1], scores, weight: 1.0 })
        })
        .collect();
    let all: Vec<_> = thinned(scores.nrows()).filter_map(|i| below_best(scores.row(i))).collect();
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
    low.exp()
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
    use faer::Mat;

    use super::*;

    #[test]
    fn confidence_is_the_share_of_held_out_samples_that_were_right() {
        // Class 0 always leads by the same margin, and is right 8 times in 10. The prior adds
        // two samples, right three times in four.
        let known = Known::new(&(0..10).map(|i| Some(i / 8)).collect::<Vec<_>>()).unwrap();
        for margin in [1e-6, 1.0, 1e6] {
            let scores = Mat::from_fn(10, 2, |_, class| if class == 0 { margin } else { 0.0 });
            let beta = inverse_temperature(scores.as_ref(), scores.as_ref(), &known);
            assert!((1.0 / (1.0 + (-beta * margin).exp()) - 9.5 / 12.0).abs() < 1e-3);
        }
    }
}
