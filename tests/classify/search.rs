//! The grid search and the estimate, watched through a classifier of the test's own.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use simlearn::classify::{Candidate, Classifier, Features, Known, Learned, Parameter, SscLrr};
use simlearn::context::{Event, Stage};
use simlearn::faer::Mat;
use simlearn::metrics::{BalancedAccuracy, ConfusionMatrix, Scorer};
use simlearn::{Context, Error, Result};

use crate::support::{assert_refused, first, methods, normal, tumours};

/// Candidate c answers with the label that it is shown, and with class c where it is shown none.
#[derive(Clone, Debug, Default)]
struct Parrot {
    shown: Arc<Mutex<Vec<Known>>>,
}

impl Classifier for Parrot {
    fn candidates(&self, _: &Features, _: &Context) -> Result<Vec<Candidate>> {
        let candidate = |guess: usize| {
            let shown = Arc::clone(&self.shown);
            Candidate::new([Parameter::new("guess", guess as f64)], move |known, _| {
                shown.lock().unwrap().push(known.clone());
                let answer = |i: usize, c| f64::from(known.labels()[i].unwrap_or(guess) == c);
                let scores = Mat::from_fn(known.labels().len(), known.class_count(), answer);
                Ok(Learned::new(scores, |_| Ok(Mat::new())))
            })
        };
        Ok(vec![candidate(0), candidate(1)])
    }
}

/// 4 samples of class 5, 12 of class 6, one of class 7, and 3 unknown.
fn uneven() -> Vec<Option<usize>> {
    [vec![Some(5); 4], vec![Some(6); 12], vec![Some(7)], vec![None; 3]].concat()
}

#[derive(Debug)]
struct Errors;

impl Scorer for Errors {
    fn score(&self, confusion: &ConfusionMatrix<Option<usize>>) -> f64 {
        1.0 - confusion.accuracy()
    }
}

#[test]
fn the_search_maximises_its_metric_on_hidden_labels() {
    let (x, method) = (normal(20, 3, 0), SscLrr::default().classifier(Parrot::default()));
    let found = method.fit(&x, &uneven()).unwrap();
    assert_eq!(found.trials().iter().map(|trial| trial.score).collect::<Vec<_>>(), [0.25, 0.75]);
    assert_eq!(found.parameters()[0].to_string(), "guess = 1");
    assert_eq!(found.labels()[19], Some(6));
    assert!((found.confidences()[19] - 0.75).abs() < 0.02);
    assert_eq!(method.clone().metric(Errors).fit(&x, &uneven()).unwrap().labels()[19], Some(5));
    let tied = method.metric(BalancedAccuracy).fit(&x, &uneven()).unwrap();
    assert_eq!(tied.parameters()[0].value, 0.0);
    assert_refused(found.model().predict(&x), "rows of scores");
}

#[test]
fn folds_are_stratified_and_follow_the_seed() {
    let hidden = |seed| {
        let parrot = Parrot::default();
        let method = SscLrr::default().classifier(parrot.clone()).folds(4);
        method.seed(seed).fit(&normal(20, 3, 0), &uneven()).unwrap();
        let mut folds = Vec::new();
        for known in &parrot.shown.lock().unwrap()[..4] {
            assert_eq!(known.members().iter().map(Vec::len).collect::<Vec<_>>(), [3, 9, 1]);
            folds.push((0..17).filter(|&i| known.labels()[i].is_none()).collect::<Vec<_>>());
        }
        folds.sort();
        folds
    };
    let mut all = hidden(1).concat();
    all.sort_unstable();
    assert_eq!(all, (0..16).collect::<Vec<_>>());
    assert_eq!(hidden(1), hidden(1));
    assert_ne!(hidden(1), hidden(2));
}

#[test]
fn the_estimate_comes_on_request_and_sees_no_hidden_label() {
    let (x, method) = (normal(20, 3, 0), SscLrr::default().classifier(Parrot::default()));
    assert!(method.fit(&x, &uneven()).unwrap().estimate().is_none());
    let found = method.estimate(true).fit(&x, &uneven()).unwrap();
    let confusion = found.estimate().unwrap();
    assert_eq!((confusion.total(), confusion.count(&Some(5), &Some(6))), (16, 4));
    assert_eq!(confusion.accuracy(), 0.75);
}

#[test]
fn the_estimate_tells_signal_from_noise() {
    let estimate = |shift| {
        let found =
            SscLrr::default().estimate(true).fit(&tumours(90, 500, 3, shift), &first(75, 90, 3));
        found.unwrap().estimate().unwrap().accuracy()
    };
    assert!(estimate(0.0) < 0.5 && estimate(4.0) == 1.0);
}

#[test]
fn every_method_can_be_cancelled_in_its_folds() {
    let cancel = |event: &Event| match event {
        Event::Progress { stage: Stage::CrossValidation, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    for method in methods() {
        let method = method.estimate(true).observer(cancel);
        let outcome = method.fit(&tumours(20, 30, 2, 3.0), &first(10, 20, 2));
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}
