//! Scale detection and principal components.

use simlearn::Context;
use simlearn::faer::Mat;
use simlearn::preprocess::{Preparation, Prepared, PrincipalComponents, Scale, Scaling};

use crate::support::{counts, noise};

fn prepared(steps: impl Into<Preparation>, data: &Mat<f64>) -> Prepared {
    steps.into().fit(data, &Context::default()).unwrap()
}

#[test]
fn each_kind_of_data_gets_its_scale() {
    let ((counts, _), z) = (counts(50), noise(50, 400, 0));
    let of = |value: &dyn Fn(usize, usize) -> f64| Mat::from_fn(50, 400, value);
    let cases = [
        ("counts", counts.clone(), Scale::Counts),
        ("TPM", of(&|i, j| 1e6 * counts[(i, j)] / counts.row(i).sum()), Scale::Counts),
        ("shares", of(&|i, j| counts[(i, j)] / counts.row(i).sum()), Scale::Counts),
        ("counts plus one", of(&|i, j| counts[(i, j)] + 1.0), Scale::Counts),
        (
            "bulk TPM",
            of(&|i, j| (1.5 + 1.8 * z[(0, j)] + 0.3 * z[(i, j)]).exp()),
            Scale::Intensities,
        ),
        (
            "bulk shares",
            of(&|i, j| 1e-6 * (1.8 * z[(0, j)] + 0.3 * z[(i, j)]).exp()),
            Scale::Intensities,
        ),
        (
            "eight proteins",
            Mat::from_fn(50, 8, |i, j| (4.0 + z[(i, j)]).exp().ceil()),
            Scale::Intensities,
        ),
        (
            "rounded logs",
            of(&|i, j| (100.0 * z[(i, j)].max(0.0)).round() / 50.0),
            Scale::Transformed,
        ),
        ("logged counts", of(&|i, j| counts[(i, j)].ln_1p()), Scale::Transformed),
        ("intensities", of(&|i, j| (5.0 + z[(i, j)]).exp()), Scale::Intensities),
        ("z-scores", of(&|i, j| if i == j { 140.0 } else { z[(i, j)] }), Scale::Transformed),
        ("wide components", 80.0 * &z, Scale::Transformed),
        ("components", 80.0 * noise(50, 30, 1), Scale::Transformed),
    ];
    for (kind, data, scale) in cases {
        let Prepared { features, transform, .. } = prepared(Scaling::default(), &data);
        assert_eq!(transform.scale(), scale, "{kind}");
        if ["z-scores", "components"].contains(&kind) {
            assert_eq!(features.values(), data, "{kind}");
        }
    }
}

#[test]
fn components_match_a_full_singular_value_decomposition() {
    for (columns, rank) in [(12, 6), (90, 6), (300, 6), (300, 70)] {
        let signal = noise(200, rank, 1) * noise(rank, columns, 2);
        let data = signal + 0.3 * noise(200, columns, 3);
        let step = PrincipalComponents::of_embedding().components(rank);
        let scores = prepared(step, &data).features.values().to_owned();

        let centred = Mat::from_fn(200, columns, |i, j| data[(i, j)] - data.col(j).sum() / 200.0);
        let svd = centred.thin_svd().unwrap();
        for (k, found) in scores.col_iter().enumerate() {
            let expected = svd.U().col(k) * svd.S()[k];
            let error = (found - &expected).norm_l2().min((found + &expected).norm_l2());
            assert!(error < 1e-4 * svd.S()[k], "component {k} of {columns} columns: {error}");
        }
    }
}

#[test]
fn few_samples_keep_the_distances_of_their_normalised_genes() {
    let (counts, _) = counts(30);
    let logged = prepared(Scaling::default(), &counts).features.values().to_owned();
    let genes = logged.ncols();
    let mut expected = logged.clone();
    for gene in expected.col_iter_mut() {
        let variance =
            gene.as_ref().squared_norm_l2() / 30.0 - (gene.as_ref().sum() / 30.0).powi(2);
        gene.iter_mut().for_each(|value| *value /= variance.powf(0.125));
    }
    for mut sample in expected.row_iter_mut() {
        let mean = sample.as_ref().sum() / genes as f64;
        sample.as_mut().iter_mut().for_each(|value| *value -= mean);
        let length = sample.as_ref().norm_l2();
        sample /= length;
    }
    let Prepared { features, transform, .. } = prepared(PrincipalComponents::default(), &counts);
    let scores = features.values().to_owned();
    assert_eq!(scores.ncols(), 29);
    for i in 1..30 {
        let distance = |x: &Mat<f64>| (x.row(i) - x.row(i - 1)).norm_l2();
        assert!((distance(&scores) - distance(&expected)).abs() < 1e-4);
    }
    assert_eq!(transform.transform(&counts, &Context::default()).unwrap().values(), scores);
}

#[test]
fn shares_give_the_features_of_their_counts() {
    let (counts, _) = counts(60);
    let shares = Mat::from_fn(60, 400, |i, j| 100.0 * counts[(i, j)] / counts.row(i).sum());
    let [a, b] = [&counts, &shares].map(|data| prepared(Scaling::default(), data).features);
    assert!((a.values() - b.values()).norm_max() < 0.02);
}
