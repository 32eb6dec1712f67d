//! The partial step against matrices whose spectra are known, and so against the full one.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

use super::*;
use crate::context::random_stream;
use crate::linalg::{gram, product, scale_columns};

const N: usize = 400;
const BULK: Range<f64> = 0.0..1.0;

/// A symmetric matrix with these eigenvalues, and others in the middle of the bulk.
struct Known {
    values: Vec<f64>,
    vectors: Mat<f64>,
    matrix: Mat<f64>,
}

impl Known {
    fn new(planted: &[f64], seed: u64) -> Self {
        let mut rng = random_stream(seed, 0);
        let vectors = Mat::from_fn(N, N, |_, _| rng.random_range(-1.0..1.0)).qr().compute_Q();
        let value = |i| planted.get(i).copied().unwrap_or_else(|| rng.random_range(0.48..0.52));
        let values: Vec<f64> = (0..N).map(value).collect();
        Self { matrix: compose(&vectors, |i| values[i]), values, vectors }
    }

    fn symmetric(&self) -> Symmetric<'_> {
        Symmetric::Dense(self.matrix.as_ref())
    }

    /// How far the part of the matrix that sticks out of the bulk is from that in `found`.
    fn error_of(&self, found: &Spectrum) -> f64 {
        let beyond = |value: f64| value - value.clamp(BULK.start, BULK.end);
        let above = gram(found.top_factor(|i| beyond(found.values[i])).as_ref());
        let below = gram(found.bottom_factor(|i| -beyond(found.values[i])).as_ref());
        (above - below - compose(&self.vectors, |i| beyond(self.values[i]))).norm_l2()
    }
}

fn compose(vectors: &Mat<f64>, value: impl Fn(usize) -> f64) -> Mat<f64> {
    product(scale_columns(vectors.clone(), value).as_ref(), vectors.transpose())
}

/// Up to three eigenvalues that are equal or nearly so: outside the bulk, or at one of its edges.
fn cluster() -> impl Strategy<Value = Vec<f64>> {
    let centre = prop_oneof![1.0..9.0, -5.0..0.0, Just(BULK.start), Just(BULK.end)];
    let spacing = prop_oneof![Just(0.0), Just(1e-12), Just(1e-8), Just(1e-4)];
    (centre, spacing, 1..=3).prop_map(|(centre, spacing, count)| {
        (0..count).map(|i| centre + spacing * f64::from(i - 1)).collect()
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn clusters_repeats_and_ties_are_found_in_part(first in cluster(), second in cluster(), seed: u64) {
        let known = Known::new(&[first, second].concat(), seed);
        let mut eigen = PartialEigen::default();
        for _cold_then_warm in 0..2 {
            let found = eigen.solve(known.symmetric(), |_| BULK, Accuracy::EXACT).unwrap();
            prop_assert!(known.error_of(&found) < 1e-9);
        }
        // Whatever the first call did, the second has the vectors and needs no decomposition.
        let found = iterate(known.symmetric(), eigen.start.as_ref(), &|_| BULK, Accuracy::EXACT);
        prop_assert!(known.error_of(&found.expect("the partial step")) < 1e-9);
    }

    #[test]
    fn a_start_orthogonal_to_the_answer_cannot_hide_it(hidden in -2.0..3.0_f64, seed: u64) {
        let known = Known::new(&[hidden, 4.0, 0.9, 0.8, 0.7, 0.1], seed);
        // An invariant subspace has no residual, so only the proof can notice what it lacks.
        let start = Some(known.vectors.get(.., 1..6).to_owned());
        let searched = iterate(known.symmetric(), start.as_ref(), &|_| BULK, Accuracy::EXACT);
        prop_assert_eq!(searched.is_some(), BULK.contains(&hidden));
        let mut eigen = PartialEigen { start, unprovable: false };
        let found = eigen.solve(known.symmetric(), |_| BULK, Accuracy::EXACT).unwrap();
        prop_assert!(known.error_of(&found) < 1e-9);
    }
}

#[test]
fn a_first_search_finds_an_eigenvalue_repeated_more_often_than_its_block_is_wide() {
    let known = Known::new(&[30.0; FIRST_WIDTH + 2], 1);
    let found = iterate(known.symmetric(), None, &|_| BULK, Accuracy::EXACT).unwrap();
    assert!(known.error_of(&found) < 1e-9);
}

#[test]
fn estimates_converge_on_a_matrix_that_stays_and_claim_no_proof() {
    let known = Known::new(&[3.0, 1.2, 1.1, -0.1, -0.4], 2);
    let mut eigen = PartialEigen::default();
    let mut estimate = || eigen.solve(known.symmetric(), |_| BULK, Accuracy::Estimate).unwrap();
    let last = std::iter::repeat_with(&mut estimate).nth(6).unwrap();
    assert!(known.error_of(&last) < 1e-9 && last.error.is_none());
}

#[test]
fn a_rough_sum_of_leading_eigenvalues_is_still_an_upper_bound() {
    let known = Known::new(&[3.0, 2.0, 2.0 - 1e-5, 1.0], 3);
    let rough = Accuracy::Proven(1e-3);
    let (sum, proven) = PartialEigen::default().leading_sum(known.symmetric(), 2, rough).unwrap();
    assert!(proven && (5.0 + 1e-6..5.05).contains(&sum), "{sum}");
}
