//! The scores, against scikit-learn and by hand.

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use simlearn::metrics::Normalizer::{Arithmetic, Geometric, Max, Min};
use simlearn::metrics::*;

use crate::support::{assert_refused, reference, seeded};

fn cluster_scores<A: Ord, B: Ord>(truth: &[A], found: &[B]) -> [f64; 6] {
    let [max, geometric, arithmetic, min] = [Max, Geometric, Arithmetic, Min]
        .map(|by| normalized_mutual_information(truth, found, by).unwrap());
    let ari = adjusted_rand_index(truth, found).unwrap();
    [purity(truth, found).unwrap(), ari, max, geometric, arithmetic, min]
}

#[test]
fn cluster_scores_match_scikit_learn() {
    for case in reference("agreement") {
        let labels = |key: &str| serde_json::from_value::<Vec<usize>>(case[key].clone()).unwrap();
        let keys = ["/purity", "/ari", "/nmi/max", "/nmi/geometric", "/nmi/arithmetic", "/nmi/min"];
        let expected = keys.map(|key| case.pointer(key).unwrap().as_f64().unwrap());
        let found = cluster_scores(&labels("truth"), &labels("found"));
        assert_abs_diff_eq!(&found[..], &expected[..], epsilon = 1e-12);
    }
}

#[test]
fn class_scores_of_a_two_by_two_table() {
    // 5 and 1 in the first row, 2 and 2 in the second.
    let (truth, predicted) = (b"aaaaaabbbb", b"aaaaabaabb");
    let confusion = ConfusionMatrix::new(truth, predicted).unwrap();
    assert_eq!((confusion.classes(), confusion.total()), (&b"ab"[..], 10));
    assert_eq!([confusion.count(&b'a', &b'b'), confusion.count(&b'b', &b'a')], [1, 2]);
    assert_eq!(accuracy(truth, predicted).unwrap(), 0.7);
    assert_abs_diff_eq!(balanced_accuracy(truth, predicted).unwrap(), (5.0 / 6.0 + 0.5) / 2.0);
    let matthews = (5.0 * 2.0 - 2.0) / f64::sqrt(6.0 * 4.0 * 7.0 * 3.0);
    assert_abs_diff_eq!(confusion.generalized_correlation(), matthews, epsilon = 1e-12);
}

#[test]
fn an_unassigned_sample_is_wrong_and_is_no_true_class() {
    let confusion = ConfusionMatrix::new(&[0, 0, 1].map(Some), &[Some(0), None, Some(1)]).unwrap();
    assert_eq!(confusion.classes(), [None, Some(0), Some(1)]);
    assert_eq!(Accuracy.score(&confusion), 2.0 / 3.0);
    assert_eq!(BalancedAccuracy.score(&confusion), 0.75);
    assert_abs_diff_eq!(GeneralizedCorrelation.score(&confusion), 0.5_f64.sqrt(), epsilon = 1e-12);
}

#[test]
fn constant_labelings_stay_in_range() {
    assert_eq!(cluster_scores(&[1; 4], &[7; 4]), [1.0; 6]);
    assert_eq!(cluster_scores(&[0, 0, 1, 1], &[7; 4]), [0.5, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(generalized_correlation(&[1; 4], &[1; 4]).unwrap(), 1.0);
}

#[test]
fn millions_of_labels_do_not_overflow() {
    // Each of two classes is cut in two, so the index tends to ½.
    let [halves, quarters] = [2, 4].map(|k| (0..3_000_000).map(|i| i % k).collect::<Vec<u32>>());
    assert_abs_diff_eq!(adjusted_rand_index(&halves, &quarters).unwrap(), 0.5, epsilon = 1e-6);
}

#[test]
fn unequal_or_empty_labelings_are_refused() {
    assert_refused(purity(&[1, 2], &[1]), "expected 2, found 1");
    assert_refused(accuracy::<u8>(&[], &[]), "too few labels");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn scores_ignore_names_and_order(pairs in prop::collection::vec((0..5usize, 0..4usize), 1..60)) {
        let (truth, found): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let renamed = |labels: &[usize]| -> Vec<_> {
            labels.iter().rev().map(|&label| (label > 0).then_some(9 - label)).collect()
        };
        let scores = cluster_scores(&truth, &found);
        let again = cluster_scores(&renamed(&truth), &renamed(&found));
        assert_abs_diff_eq!(&scores[..], &again[..], epsilon = 1e-12);
        assert_abs_diff_eq!(&scores[1..], &cluster_scores(&found, &truth)[1..], epsilon = 1e-12);
        assert_abs_diff_eq!(&cluster_scores(&truth, &truth)[..], &[1.0; 6][..], epsilon = 1e-12);
        prop_assert!(scores[2..].iter().all(|nmi| (0.0..=1.0).contains(nmi)));
        assert_abs_diff_eq!(generalized_correlation(&truth, &truth)?, 1.0, epsilon = 1e-12);
    }
}

#[test]
fn agreement_skips_unknown_classes_and_counts_the_unassigned() {
    let truth = [Some("a"), Some("a"), None, Some("b"), Some("b")];
    let found = [Some(0), Some(0), Some(0), None, None];
    let scores = Agreement::of(&truth, &found).unwrap().unwrap();
    assert_eq!((scores.adjusted_rand_index, scores.purity), (1.0, 1.0));
    assert!((scores.normalized_mutual_information - 1.0).abs() < 1e-12);
    assert_eq!(Agreement::of(&[None::<usize>; 5], &found).unwrap(), None);
    assert!(Agreement::of(&truth, &found[1..]).is_err());
}
