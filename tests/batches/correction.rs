use simlearn::classify::SscLrr;
use simlearn::cluster::Mpssc;
use simlearn::data::Data;
use simlearn::faer::{Mat, Row};
use simlearn::metrics::adjusted_rand_index;
use simlearn::preprocess::{MutualNeighbors, Preparation};
use simlearn::simulate::Counts;
use simlearn::{Context, Error};

use crate::support::{Cells, distance};

#[test]
fn clusters_follow_types_where_uncorrected_ones_follow_batches() {
    let cells = Cells::new(&["abcd", "abcd"], 80, 0.6, 0);
    assert!(cells.ari(&Mpssc::default()) > 0.99);
    assert!(cells.ari(&Mpssc::default().correction(None)) < 0.7);
}

#[test]
fn types_that_only_some_batches_have_stay_apart() {
    let layouts: [&[&str]; 6] = [
        &["abc", "abd"],
        &["ab", "bc", "cd"],
        &["abcd", "a", "b"],
        &["abc", "abc", "d"],
        &["ab", "cd"],
        &["abcde", "ab", "cd", "ef", "a"],
    ];
    for (layout, seed) in layouts.into_iter().zip(0..) {
        for effect in [0.0, 0.4] {
            let ari = Cells::new(layout, 100, effect, seed).ari(&Mpssc::default());
            assert!(ari > 0.98, "{layout:?} with effect {effect}: {ari}");
        }
    }
}

#[test]
fn two_groups_of_replicates_meet() {
    let mut cells = Cells::new(&["abc", "abc"], 200, 0.6, 1);
    cells.batches.iter_mut().enumerate().for_each(|(i, batch)| *batch = 5 * *batch + i % 5);
    let features = cells.prepare().features;
    let center = |kind, group| cells.center(features.values(), kind, |batch| batch / 5 == group);
    let between_types = distance(&center(0, 0), &center(1, 0));
    for kind in 0..3 {
        assert!(distance(&center(kind, 0), &center(kind, 1)) < 0.1 * between_types);
    }
}

#[test]
fn many_small_batches_are_corrected() {
    let counts = Counts::default().samples(1800).genes(500).types(3).separation(0.5);
    let cells = counts.batches(60, 0.8).generate(2).unwrap();
    let cells = Cells {
        counts: cells.matrix().as_ref().to_dense().unwrap(),
        types: cells.labels().to_vec(),
        batches: (0..1800).map(|i| i % 60).collect(),
    };
    assert!(cells.ari(&Mpssc::default()) > 0.99);
    assert!(cells.ari(&Mpssc::default().correction(None)) < 0.5);
}

#[test]
fn a_batch_may_have_one_sample_and_so_may_all() {
    let mut cells = Cells::new(&["abc"], 50, 0.0, 3);
    cells.batches[7] = 1;
    assert!(cells.ari(&Mpssc::default()) > 0.99);
    cells.batches = (0..150).collect();
    assert!(cells.ari(&Mpssc::default()) > 0.99);
    let pair = Cells { batches: vec![0, 1], ..cells.select(&[0, 50]) };
    assert_eq!(pair.prepare().features.values().nrows(), 2);
}

#[test]
fn one_batch_is_the_same_as_none() {
    let cells = Cells::new(&["abc"], 50, 0.0, 4);
    let plain = Preparation::default().correction(None).fit(&cells.counts, &Context::default());
    assert_eq!(cells.prepare().features.values(), plain.unwrap().features.values());
}

#[test]
fn random_batches_change_nothing() {
    let mut cells = Cells::new(&["abcd"], 150, 0.0, 5);
    cells.batches = (0..600).map(|i| i % 3).collect();
    let plain = Preparation::default().fit(&cells.counts, &Context::default()).unwrap();
    assert_eq!(cells.prepare().features.values(), plain.features.values());
}

#[test]
fn the_order_of_rows_the_numbers_of_batches_and_the_threads_change_nothing() {
    // Two of the batches are larger than their landmarks.
    let cells = Cells::new(&["abcabc", "abd", "bcdbcd", "ab", "ac"], 210, 0.4, 6);
    let order: Vec<usize> = (0..cells.types.len()).rev().collect();
    let mut turned = cells.select(&order);
    turned.batches.iter_mut().for_each(|batch| *batch = (*batch + 2) % 5);
    let [first, second] = [(&cells, 1), (&turned, 3)].map(|(cells, threads)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cells.prepare().features)
    });
    assert_eq!(first.values(), second.values().reverse_rows());
}

#[test]
fn an_embedding_is_corrected_at_any_width_and_scale() {
    let types: Vec<usize> = (0..600).map(|i| i % 3).collect();
    let batches: Vec<usize> = (0..600).map(|i| i / 300).collect();
    for (width, scale) in [(2, 1.0), (3, 1e-9), (12, 1e9)] {
        let points = Mat::from_fn(600, width, |i, j| {
            let noise: f64 = (1..4).map(|k| ((i * i * k + 31 * j * (i + k)) as f64).sin()).sum();
            let (kind, batch) = (types[i] as f64, batches[i] as f64);
            scale * (0.4 * noise + [20.0 * kind, 8.0 * batch].get(j).unwrap_or(&0.0))
        });
        let data = Data::from(&points).with_batches(&batches).unwrap();
        let found = Mpssc::default().clusters(3).fit_embedding(data).unwrap();
        assert_eq!(adjusted_rand_index(&types, found.labels()).unwrap(), 1.0);
        let features = found.features().unwrap().values();
        let change = features.subrows(300, 300) - features.subrows(0, 300);
        let left = (Row::<f64>::ones(300) * change).norm_l2() / (300.0 * 8.0 * scale);
        assert!(left < 0.15, "{left} of the shift is left at width {width}");
    }
}

#[test]
fn the_published_method_corrects_its_genes() {
    let cells = Cells::new(&["abc", "abc"], 25, 0.9, 7);
    let method = Mpssc::published().clusters(3);
    assert!(cells.ari(&method) > 0.99);
    assert!(cells.ari(&method.correction(None)) < 0.7);
}

#[test]
fn labels_of_one_batch_reach_another() {
    let cells = Cells::new(&["abcd", "abcd"], 60, 0.7, 8);
    let known = cells.types.iter().zip(&cells.batches).map(|(&kind, &b)| (b == 0).then_some(kind));
    let found = SscLrr::default().fit(cells.data(), &known.collect::<Vec<_>>()).unwrap();
    let is_sure =
        |i: &usize| found.labels()[*i] == Some(cells.types[*i]) && found.confidences()[*i] > 0.5;
    assert!((240..480).filter(is_sure).count() > 225);
}

#[test]
fn settings_are_checked() {
    let cells = Cells::new(&["ab"], 5, 0.0, 9);
    for settings in [MutualNeighbors::default().rounds(0), MutualNeighbors::default().neighbors(0)]
    {
        let outcome = Mpssc::default().correction(settings).fit(&cells.counts);
        assert!(matches!(outcome, Err(Error::Parameter { .. })));
    }
}
