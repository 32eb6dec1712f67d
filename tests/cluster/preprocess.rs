//! Scale detection and principal components.

use simlearn::Context;
use simlearn::faer::Mat;
use simlearn::preprocess::{Features, Preprocessor, PrincipalComponents, Scale, Scaling};

use crate::support::{counts, noise, pick_rows};

fn in_input_order(features: &Features) -> Mat<f64> {
    let rows: Vec<usize> = features.rows().iter().flatten().copied().collect();
    pick_rows(&features.values().to_owned(), &rows)
}

#[test]
fn each_kind_of_data_gets_its_scale() {
    let ((counts, _), z) = (counts(50), noise(50, 400, 0));
    let of = |value: &dyn Fn(usize, usize) -> f64| Mat::from_fn(50, 400, value);
    let cases = [
        ("counts", counts.clone(), Scale::Counts),
        ("TPM", of(&|i, j| 1e6 * counts[(i, j)] / counts.row(i).sum()), Scale::Counts),
        ("logged counts", of(&|i, j| counts[(i, j)].ln_1p()), Scale::Transformed),
        ("intensities", of(&|i, j| (5.0 + z[(i, j)]).exp()), Scale::Intensities),
        ("z-scores", of(&|i, j| if i == j { 140.0 } else { z[(i, j)] }), Scale::Transformed),
        ("wide components", 80.0 * &z, Scale::Transformed),
        ("components", 80.0 * noise(50, 30, 1), Scale::Transformed),
    ];
    for (kind, data, scale) in cases {
        let features = Scaling::default().apply((&data).into(), &Context::default()).unwrap();
        assert_eq!(features.scale(), Some(scale), "{kind}");
        if ["z-scores", "components"].contains(&kind) {
            assert_eq!(in_input_order(&features), data, "{kind}");
        }
    }
}

#[test]
fn components_match_a_full_singular_value_decomposition() {
    for columns in [12, 90, 300] {
        let signal = noise(200, 6, 1) * noise(6, columns, 2);
        let data = signal + 0.3 * noise(200, columns, 3);
        let step = PrincipalComponents::of_embedding().components(6);
        let scores = in_input_order(&step.apply((&data).into(), &Context::default()).unwrap());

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
    let logged =
        in_input_order(&Scaling::default().apply((&counts).into(), &Context::default()).unwrap());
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
    let features =
        PrincipalComponents::default().apply((&counts).into(), &Context::default()).unwrap();
    let scores = in_input_order(&features);
    assert_eq!(scores.ncols(), 29);
    for i in 1..30 {
        let distance = |x: &Mat<f64>| (x.row(i) - x.row(i - 1)).norm_l2();
        assert!((distance(&scores) - distance(&expected)).abs() < 1e-4);
    }
    let again = features.projector().unwrap().project(&counts, &Context::default()).unwrap();
    assert!((in_input_order(&again) - scores).norm_max() < 1e-6);
}
