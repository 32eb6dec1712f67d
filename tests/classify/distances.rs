//! The distances have the values and the properties that their documentation gives.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use simlearn::distance::{Cosine, Distance, Euclidean, Minkowski, Pearson, RankMagnitude};

use crate::support::{assert_refused, normal, seeded};

const ORDERS: [f64; 7] = [1.0, 1.5, 2.0, 4.0, 8.0, 300.0, f64::INFINITY];
const ANGULAR: [&dyn Distance; 3] = [&Cosine, &Pearson, &RankMagnitude];

fn points(len: usize, seed: u64) -> [Vec<f64>; 3] {
    let values = normal(len, 3, seed);
    [0, 1, 2].map(|k| values.col_as_slice(k).to_vec())
}

fn mapped(values: &[f64], factor: f64, offset: f64) -> Vec<f64> {
    values.iter().map(|x| factor * x + offset).collect()
}

#[test]
fn values_worked_by_hand() {
    let (a, b) = ([1.0, 2.0, 2.0, 7.0], [4.0, 2.0, 6.0, 7.0]);
    assert_eq!(Euclidean.distance(&a, &b).unwrap(), 5.0);
    assert_eq!(Minkowski::new(f64::INFINITY).unwrap().distance(&a, &b).unwrap(), 4.0);
    let found = ANGULAR.map(|distance| distance.distance(&a, &b).unwrap());
    // Σ rank(a)·b = 52 lies between 39 and 56, and Σ rank(b)·a = 38 between 21 and 39.
    let rank_magnitude = (2.0 * 13.0 / 17.0 - 1.0) + (2.0 * 17.0 / 18.0 - 1.0);
    let similarities =
        [69.0 / f64::sqrt(58.0 * 105.0), 12.0 / f64::sqrt(22.0 * 14.75), rank_magnitude / 2.0];
    assert_abs_diff_eq!(&found[..], &similarities.map(|s| 1.0 - s)[..], epsilon = 1e-12);
}

#[test]
fn a_sample_without_direction_is_at_one() {
    assert_eq!(Cosine.distance(&[0.0; 3], &[1.0, 2.0, 4.0]).unwrap(), 1.0);
    assert_eq!(Pearson.distance(&[0.1; 3], &[1.0, 2.0, 4.0]).unwrap(), 1.0);
    assert_eq!(RankMagnitude.distance(&[0.1; 3], &[1.0, 2.0, 4.0]).unwrap(), 1.0);
}

#[test]
fn a_table_holds_the_distances_of_the_rows() {
    let (a, b) = (normal(20, 4, 0), normal(20, 3, 1));
    for distance in ANGULAR.into_iter().chain([&Euclidean as &dyn Distance]) {
        let table = distance.pairwise(a.transpose(), b.transpose().to_owned().as_ref()).unwrap();
        assert_eq!(table.shape(), (4, 3));
        assert_eq!(table[(3, 1)], distance.distance(a.col_as_slice(3), b.col_as_slice(1)).unwrap());
    }
}

#[test]
fn bad_input_is_refused() {
    assert_refused(Minkowski::new(0.5), "at least 1");
    assert_refused(Minkowski::new(f64::NAN), "order is NaN");
    assert_refused(Cosine.distance(&[1.0], &[1.0, 2.0]), "expected 1, found 2");
    assert_refused(Euclidean.distance(&[1.0, 2.0], &[1.0, f64::NAN]), "row 0, column 1");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn minkowski_is_a_norm_of_the_difference(len in 1..70usize, seed: u64) {
        let [a, b, c] = points(len, seed);
        for order in ORDERS {
            let d = |a: &[f64], b: &[f64]| Minkowski::new(order).unwrap().distance(a, b).unwrap();
            prop_assert_eq!((d(&a, &a), d(&a, &b)), (0.0, d(&b, &a)));
            prop_assert!(d(&a, &c) <= d(&a, &b) + d(&b, &c) + 1e-11);
            for factor in [1e-150, -3.0, 1e150] {
                let moved = d(&mapped(&a, factor, factor), &mapped(&b, factor, factor));
                assert_relative_eq!(moved / factor.abs(), d(&a, &b), max_relative = 1e-9);
            }
            if order <= 8.0 {
                let sum: f64 = a.iter().zip(&b).map(|(a, b)| (a - b).abs().powf(order)).sum();
                assert_relative_eq!(d(&a, &b), sum.powf(1.0 / order), max_relative = 1e-11);
            }
        }
    }

    #[test]
    fn angular_distances_ignore_scale(len in 2..70usize, seed: u64) {
        let [a, b, _] = points(len, seed);
        for (distance, offset) in ANGULAR.into_iter().zip([0.0, 40.0, 40.0]) {
            let d = |a: &[f64], b: &[f64]| distance.distance(a, b).unwrap();
            assert_abs_diff_eq!(d(&a, &a), 0.0, epsilon = 1e-12);
            assert_abs_diff_eq!(d(&a, &mapped(&a, -1.0, 0.0)), 2.0, epsilon = 1e-12);
            for factor in [1e-200, 1.0, 1e200] {
                let moved = mapped(&a, factor, factor * offset);
                assert_abs_diff_eq!(d(&b, &moved), d(&a, &b), epsilon = 1e-9);
            }
        }
        let cubed: Vec<f64> = a.iter().map(|x| x.powi(3)).collect();
        assert_abs_diff_eq!(RankMagnitude.distance(&a, &cubed)?, 0.0, epsilon = 1e-12);
    }
}
