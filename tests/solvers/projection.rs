//! The projections are feasible, idempotent, non-expansive and optimal.

use approx::assert_abs_diff_eq;
use proptest::collection::vec;
use proptest::prelude::*;
use simlearn::faer::{Mat, mat};
use simlearn::projection::{ExactProjection, FantopePoint, Projection, capped_simplex, fantope};

use crate::support::{assert_close, assert_in_fantope, cases, eigenvalues, inner, noise};

/// Values with many ties, and many differences of exactly 1.
fn value() -> impl Strategy<Value = f64> {
    prop_oneof![-3.0..3.0, (-6..6).prop_map(|half| f64::from(half) / 2.0)]
}

/// A whole or a fractional total from 0 to n.
fn total(n: usize, share: f64, whole: bool) -> f64 {
    if whole { (share * n as f64).round() } else { share * n as f64 }
}

/// The largest ⟨g, x⟩ over the capped simplex: fill the largest gᵢ first.
fn support(mut g: Vec<f64>, total: f64) -> f64 {
    g.sort_by(|a, b| b.total_cmp(a));
    g.iter().enumerate().map(|(i, g)| g * (total - i as f64).clamp(0.0, 1.0)).sum()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn capped_simplex_is_a_projection(
        pairs in vec((value(), value()), 1..30), share in 0.0..=1.0, whole: bool,
    ) {
        let (u, v): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        let total = total(u.len(), share, whole);
        let x = capped_simplex(&u, total).unwrap();
        prop_assert!(x.iter().all(|x| (0.0..=1.0).contains(x)));
        prop_assert!((x.iter().sum::<f64>() - total).abs() < 1e-12);
        prop_assert!(distance(&capped_simplex(&x, total).unwrap(), &x) < 1e-12);
        prop_assert!(distance(&capped_simplex(&v, total).unwrap(), &x) <= distance(&u, &v) + 1e-12);

        // x is nearest exactly if no feasible point lies further along u − x.
        let residual: Vec<f64> = u.iter().zip(&x).map(|(u, x)| u - x).collect();
        let reached: f64 = residual.iter().zip(&x).map(|(r, x)| r * x).sum();
        prop_assert!(support(residual, total) <= reached + 1e-10);
    }

    #[test]
    fn fantope_is_a_projection(
        n in 1..12_usize, share in 0.0..=1.0, whole: bool, scale in 0.01..3.0_f64, seed: u64,
    ) {
        let rank = total(n, share, whole);
        let (a, b) = (scale * noise(n, n, seed), scale * noise(n, n, !seed));
        let p = fantope(a.as_ref(), rank).unwrap();
        assert_in_fantope(p.as_ref(), rank);
        assert_close(fantope(p.as_ref(), rank).unwrap().as_ref(), p.as_ref(), 1e-12);
        let apart = (fantope(b.as_ref(), rank).unwrap() - &p).norm_l2();
        prop_assert!(apart <= (&a - &b).norm_l2() + 1e-12);

        let residual = 0.5 * (&a + a.transpose()) - &p;
        let reached = inner(residual.as_ref(), p.as_ref());
        prop_assert!(support(eigenvalues(residual.as_ref()), rank) <= reached + 1e-10);
    }
}

/// From 64 rows on, spectra with at most one eigenvalue to clip take a shorter way.
#[test]
fn fantope_clips_any_number_of_eigenvalues_at_either_end() {
    let n = 70;
    let random = noise(n, n, 2).qr().compute_Q();
    // The constant vector, where the shorter way starts, as an eigenvector that is not the first.
    let hidden = Mat::from_fn(n, n, |i, j| if j == 0 { 1.0 } else { random[(i, j)] });
    let hidden = hidden.qr().compute_Q().reverse_cols().to_owned();
    let heads: [&[f64]; 9] = [
        &[0.6],
        &[0.9, 0.5],
        &[5.0],
        &[5.0, 0.93],
        &[5.0, 0.99],
        &[5.0, 5.0],
        &[1e6, 0.3],
        &[5.0, -0.2],
        &[-0.1],
    ];
    for (head, vectors) in heads.iter().flat_map(|head| [(head, &random), (head, &hidden)]) {
        for (rank, offset) in [(0.5, 0.0), (5.0, 0.0), (5.0, -3.0), (68.0, 0.0)] {
            let spectrum = |i| offset + head.get(i).unwrap_or(&(1e-4 * i as f64));
            let values: Vec<f64> = (0..n).map(spectrum).collect();
            let compose = |values: &[f64]| {
                Mat::from_fn(n, n, |i, j| vectors[(i, j)] * values[j]) * vectors.transpose()
            };
            let found = fantope(compose(&values).as_ref(), rank).unwrap();
            let expected = compose(&capped_simplex(&values, rank).unwrap());
            assert_in_fantope(found.as_ref(), rank);
            assert_close(found.as_ref(), expected.as_ref(), 1e-13 * head[0].max(1.0));
        }
    }
    let offset = 1e13 * Mat::<f64>::identity(n, n);
    assert_in_fantope(fantope(offset.as_ref(), 5.0).unwrap().as_ref(), 5.0);
}

#[test]
fn capped_simplex_keeps_its_digits_at_any_scale() {
    let project = |values: &[f64], total| capped_simplex(values, total).unwrap();
    assert_eq!(project(&[3e150, -1e150, 2e150], 1.5), [1.0, 0.0, 0.5]);
    assert_eq!(project(&[f64::MAX, f64::MIN, f64::MIN], 2.0), [1.0, 0.5, 0.5]);
    assert_eq!(project(&[1e15 + 0.5, 1e15, 0.0], 1.0), [0.75, 0.25, 0.0]);
    assert_abs_diff_eq!(&project(&[1e-150, 0.0], 1.0)[..], &[0.5, 0.5][..]);
    assert_abs_diff_eq!(project(&[2.0, 0.0], 1e-300)[..], [0.0, 0.0][..]);
    assert_eq!(project(&[], 0.0), [0.0; 0]);
}

#[test]
fn fantope_keeps_its_digits_at_any_scale() {
    let a = noise(140, 140, 1);
    let projector = fantope((1e4 * &a).as_ref(), 5.0).unwrap();
    assert_close((&projector * &projector).as_ref(), projector.as_ref(), 1e-12);
    for scale in [1e8, 1e150] {
        assert_close(
            fantope((scale * &a).as_ref(), 5.0).unwrap().as_ref(),
            projector.as_ref(),
            1e-11,
        );
    }
    let centre = Mat::<f64>::identity(140, 140) / 28.0;
    assert_close(fantope((1e-150 * &a).as_ref(), 5.0).unwrap().as_ref(), centre.as_ref(), 1e-13);
    assert_eq!(fantope(Mat::new().as_ref(), 0.0).unwrap().nrows(), 0);
}

#[test]
fn leading_eigenvectors_come_in_order_whether_remembered_or_not() {
    let a = mat![[0.2, 0.0, 0.0], [0.0, 0.7, 0.0], [0.0, 0.0, 0.5]];
    let remembered = ExactProjection.project(a.as_ref(), 1.4).unwrap();
    for point in [remembered, FantopePoint::new(a).unwrap()] {
        for count in 1..=3 {
            let vectors = point.leading_eigenvectors(count).unwrap();
            assert_eq!(vectors.ncols(), count);
            for (vector, axis) in vectors.col_iter().zip([1, 2, 0]) {
                assert_abs_diff_eq!(vector[axis].abs(), 1.0, epsilon = 1e-12);
            }
        }
    }
}
