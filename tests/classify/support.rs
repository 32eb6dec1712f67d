//! Seeded inputs.

use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use serde_json::Value;
use simlearn::classify::SscLrr;
use simlearn::faer::Mat;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, failure_persistence: None, rng_seed: RngSeed::Fixed(4), ..Config::default() }
}

pub(crate) fn reference(name: &str) -> Vec<Value> {
    let mut all: Value = serde_json::from_str(include_str!("../reference/solutions.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_value(all[name].take()).unwrap();
    assert!(cases.len() >= 3);
    cases
}

pub(crate) fn normal(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| StandardNormal.sample(&mut rng))
}

/// Sample i is in class i mod `classes`, and is `shift` higher in the genes j with
/// j / 5 equal to its class.
pub(crate) fn tumours(samples: usize, genes: usize, classes: usize, shift: f64) -> Mat<f64> {
    let signal = Mat::from_fn(samples, genes, |i, j| shift * f64::from(j / 5 == i % classes));
    signal + normal(samples, genes, 1)
}

/// The classes of [`tumours`], for the first `known` samples.
pub(crate) fn first(known: usize, samples: usize, classes: usize) -> Vec<Option<usize>> {
    (0..samples).map(|i| (i < known).then_some(i % classes)).collect()
}

pub(crate) fn share_right(labels: &[Option<usize>], classes: usize) -> f64 {
    simlearn::metrics::accuracy(&first(labels.len(), labels.len(), classes), labels).unwrap()
}

/// Every method that is compiled in, with few folds.
pub(crate) fn methods() -> Vec<SscLrr> {
    let all = [
        SscLrr::default(),
        SscLrr::published(),
        #[cfg(feature = "baselines")]
        SscLrr::default().classifier(simlearn::classify::baselines::Svm::default()),
        #[cfg(feature = "baselines")]
        SscLrr::default().classifier(simlearn::classify::baselines::LabelPropagation::default()),
        #[cfg(feature = "baselines")]
        SscLrr::default().classifier(simlearn::classify::baselines::SemiPnmf::default()),
        #[cfg(feature = "baselines")]
        SscLrr::default().classifier(simlearn::classify::baselines::SelfTraining::default()),
    ];
    all.map(|method| method.folds(3)).into()
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: simlearn::Result<T>, cause: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(cause), "{message:?} should name {cause:?}");
}
