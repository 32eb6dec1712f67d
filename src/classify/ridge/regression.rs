//! Weighted ridge regression on one-hot classes: minimise Σ vᵢ‖Wᵀφᵢ − yᵢ‖² + ridge·‖W‖².

use faer::{Mat, MatRef};

use super::levelling::Levelling;
use crate::Result;
use crate::classify::Known;
use crate::linalg::{gram, product, solve_positive};

/// A predicted label counts for this much of a known one, since it may be wrong.
const PREDICTED_WEIGHT: f64 = 0.4;
/// All predictions together count for no more known samples than this, or than five for each class.
/// They help where labels are scarce, and would otherwise drown plentiful ones in their own errors.
const PREDICTED_TOTAL: usize = 50;

pub(super) fn predicted_total(known: &Known) -> usize {
    PREDICTED_TOTAL.max(5 * known.class_count())
}

#[derive(Clone, Copy, Debug)]
struct Example {
    sample: usize,
    class: usize,
    /// √v.
    root_weight: f64,
}

/// The samples to fit, with their weights.
#[derive(Debug)]
pub(super) struct Training {
    examples: Vec<Example>,
    classes: usize,
}

impl Training {
    /// `taught` is `known` with predictions added. Weights fall with the square root of a class's
    /// size: unweighted, a small class is never predicted, and with every class made equal it
    /// draws samples from the large ones. In a reference they are made equal all the same, since its
    /// sizes say little of those in other data.
    pub(super) fn new(known: &Known, taught: &Known) -> Self {
        let predictions = (taught.iter().count() - known.iter().count()) as f64;
        let predicted = PREDICTED_WEIGHT.min(predicted_total(known) as f64 / predictions);
        let trust = |i: usize| if known.labels()[i].is_some() { 1.0 } else { predicted };
        let size = |members: &Vec<usize>| members.iter().map(|&i| trust(i)).sum::<f64>();
        let sizes: Vec<f64> = taught.members().iter().map(size).collect();
        let power = if known.is_reference() { 1.0 } else { 0.5 };
        let shares = sizes.iter().map(|size| size.powf(1.0 - power)).sum::<f64>();
        let factor = sizes.iter().sum::<f64>() / shares;
        let example = |(sample, class): (usize, usize)| {
            let weight = factor * trust(sample) / sizes[class].powf(power);
            Example { sample, class, root_weight: weight.sqrt() }
        };
        Self { examples: taught.iter().map(example).collect(), classes: sizes.len() }
    }

    /// The one-hot rows, each times √v.
    fn targets(&self) -> Mat<f64> {
        Mat::from_fn(self.examples.len(), self.classes, |k, class| {
            let example = self.examples[k];
            if example.class == class { example.root_weight } else { 0.0 }
        })
    }
}

#[derive(Debug)]
pub(super) struct Fit {
    /// W.
    pub(super) weights: Mat<f64>,
    /// A row for each row of the design.
    pub(super) scores: Mat<f64>,
}

impl Fit {
    /// The design's first column must be the constant 1.
    fn levelled(mut self, levelling: &Levelling<'_>, factors: &[f64]) -> Self {
        for (class, factor) in factors.iter().enumerate() {
            let shift = levelling.shift(class, self.scores.col_as_slice(class));
            self.weights[(0, class)] -= shift;
            self.weights.col_as_slice_mut(class).iter_mut().for_each(|weight| *weight *= factor);
            self.scores.col_as_slice_mut(class).iter_mut().for_each(|s| *s = (*s - shift) * factor);
        }
        self
    }
}

/// The settings of a fit.
#[derive(Debug)]
pub(super) struct Regression<'a> {
    pub(super) ridge: f64,
    pub(super) levelling: Levelling<'a>,
}

/// The rows φᵢ. With P the training rows, each times √v, the smaller of PᵀP and PPᵀ is inverted.
#[derive(Debug)]
pub(super) struct Design<'a> {
    rows: MatRef<'a, f64>,
    /// The inner products of all rows, where there are fewer rows than columns.
    kernel: Option<Mat<f64>>,
}

impl<'a> Design<'a> {
    pub(super) fn new(rows: MatRef<'a, f64>) -> Self {
        Self { rows, kernel: (rows.nrows() < rows.ncols()).then(|| gram(rows)) }
    }

    pub(super) fn fit(&self, training: &Training, by: &Regression<'_>) -> Result<Fit> {
        if by.levelling.shifts() {
            return self.fit_leaving_out(training, by);
        }
        let p = self.weighted_rows(training);
        let fit = self.solve(training, p.as_ref(), self.system(training, p.as_ref(), by.ridge))?;
        let factors = by.levelling.factors(&fit.scores);
        Ok(fit.levelled(&by.levelling, &factors))
    }

    /// As [`fit`](Self::fit), but each training sample has the scores of the fit without it:
    /// y − (y − f)/(1 − h), h being its leverage. A label then lends itself no confidence.
    pub(super) fn fit_leaving_out(&self, training: &Training, by: &Regression<'_>) -> Result<Fit> {
        let (p, ridge) = (self.weighted_rows(training), by.ridge);
        let system = self.system(training, p.as_ref(), ridge);
        let mut fit = self.solve(training, p.as_ref(), system.clone())?;
        let factors = by.levelling.factors(&fit.scores);
        let identity = Mat::identity(system.nrows(), system.nrows());
        let inverse = solve_positive(system, identity)?;
        let unexplained: Vec<f64> = match self.kernel {
            Some(_) => inverse.diagonal().column_vector().iter().map(|d| ridge * d).collect(),
            None => {
                let solved = product(inverse.as_ref(), p.transpose());
                p.row_iter().zip(solved.col_iter()).map(|(p, solved)| 1.0 - p * solved).collect()
            }
        };
        for (example, unexplained) in training.examples.iter().zip(unexplained) {
            for (class, score) in fit.scores.row_mut(example.sample).iter_mut().enumerate() {
                let target = f64::from(class == example.class);
                *score = target - (target - *score) / unexplained;
            }
        }
        Ok(fit.levelled(&by.levelling, &factors))
    }

    fn solve(&self, training: &Training, p: MatRef<'_, f64>, system: Mat<f64>) -> Result<Fit> {
        let targets = training.targets();
        let weights = match self.kernel {
            Some(_) => product(p.transpose(), solve_positive(system, targets)?.as_ref()),
            None => solve_positive(system, product(p.transpose(), targets.as_ref()))?,
        };
        Ok(Fit { scores: product(self.rows, weights.as_ref()), weights })
    }

    fn weighted_rows(&self, training: &Training) -> Mat<f64> {
        let examples = &training.examples;
        Mat::from_fn(examples.len(), self.rows.ncols(), |k, j| {
            examples[k].root_weight * self.rows[(examples[k].sample, j)]
        })
    }

    fn system(&self, training: &Training, p: MatRef<'_, f64>, ridge: f64) -> Mat<f64> {
        let mut system = match &self.kernel {
            Some(kernel) => Mat::from_fn(p.nrows(), p.nrows(), |k, l| {
                let (a, b) = (training.examples[k], training.examples[l]);
                a.root_weight * b.root_weight * kernel[(a.sample, b.sample)]
            }),
            None => gram(p.transpose()),
        };
        system.diagonal_mut().column_vector_mut().iter_mut().for_each(|entry| *entry += ridge);
        system
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_agree_and_leaving_out_equals_refitting() {
        let rows = Mat::from_fn(9, 5, |i, j| ((i * i + 3 * j * j + i * j) as f64).sin());
        let labels: Vec<_> = (0..9).map(|i| (i < 7).then_some(i % 3)).collect();
        let known = Known::new(&labels).unwrap();
        let training = || Training::new(&known, &known.with([(8, Some(0))]));
        let primal = Design::new(rows.as_ref());
        let dual = Design { rows: rows.as_ref(), kernel: Some(gram(rows.as_ref())) };
        let by = Regression { ridge: 0.3, levelling: Levelling::default() };
        let mut without = training();
        let left_out = without.examples.remove(3).sample;
        let refitted = primal.fit(&without, &by).unwrap().scores;
        let weights = primal.fit(&training(), &by).unwrap().weights;
        for design in [primal, dual] {
            let fit = design.fit_leaving_out(&training(), &by).unwrap();
            assert!((fit.weights - &weights).norm_max() < 1e-12);
            assert!((fit.scores.row(left_out) - refitted.row(left_out)).norm_max() < 1e-12);
        }
    }
}
