//! Marker genes against their definitions, written out pair by pair.

use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use simlearn::Error;
use simlearn::context::{Event, Notice};
use simlearn::faer::{Mat, mat};
use simlearn::markers::{MarkerSearch, Markers};
use simlearn::preprocess::{Scale, Scaling};
use simlearn::simulate::{Circle, Counts};

use crate::{labels_of, on_threads};

fn search(scale: Scale) -> MarkerSearch {
    MarkerSearch::default().scaling(Scaling::default().scale(scale))
}

/// Checks every comparison against `logs`, whose differences times `units` are fold changes.
fn assert_definitions(markers: &Markers, logs: &Mat<f64>, labels: &[Option<usize>], units: f64) {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let squares = |values: &[f64]| values.iter().map(|x| (x - mean(values)).powi(2)).sum::<f64>();
    let share =
        |values: &[f64]| values.iter().filter(|&&x| x > 0.0).count() as f64 / values.len() as f64;
    for (group, gene) in
        (0..markers.group_count()).flat_map(|g| (0..logs.ncols()).map(move |j| (g, j)))
    {
        let side = |inside: bool| -> Vec<f64> {
            let samples =
                (0..labels.len()).filter(|&i| labels[i].is_some_and(|l| (l == group) == inside));
            samples.map(|i| logs[(i, gene)]).collect()
        };
        let (xs, ys) = (side(true), side(false));
        let Some(marker) = markers.compare(group, gene) else {
            let filled = logs.row_iter().filter(|row| row.norm_max() > 0.0);
            let values: Vec<f64> = filled.map(|row| row[gene]).collect();
            let constant = values.windows(2).all(|pair| pair[0] == pair[1]);
            assert!(xs.is_empty() || ys.is_empty() || constant);
            continue;
        };
        let wins: Vec<f64> = (xs.iter())
            .flat_map(|x| ys.iter().map(move |y| f64::from(x > y) + 0.5 * f64::from(x == y)))
            .collect();
        let difference = mean(&xs) - mean(&ys);
        assert_abs_diff_eq!(marker.auc, mean(&wins), epsilon = 1e-14);
        assert_abs_diff_eq!(marker.mean, mean(&xs), epsilon = 1e-9);
        assert_abs_diff_eq!(marker.log_fold_change, units * difference, epsilon = 1e-9);
        assert_eq!((marker.share, marker.share_elsewhere), (share(&xs), share(&ys)));
        let least = xs.iter().chain(&ys).copied().fold(f64::INFINITY, f64::min);
        let contrast = difference.abs() / (mean(&xs) + mean(&ys) - 2.0 * least).max(1e-9);
        assert_abs_diff_eq!(
            marker.specificity,
            (2.0 * mean(&wins) - 1.0) * contrast,
            epsilon = 1e-6
        );
        let pooled = (squares(&xs) + squares(&ys)) / (xs.len() + ys.len() - 2) as f64;
        if pooled > 1e-6 {
            assert_abs_diff_eq!(marker.effect_size, difference / pooled.sqrt(), epsilon = 1e-6);
        }
        assert!(marker.effect_size.is_finite());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ties_zeros_and_negative_values_follow_the_definitions(
        samples in prop::collection::vec(
            ([-2..3, -2..3, 0..2, -90..90], prop::option::of(0..4_usize)),
            1..60,
        ),
    ) {
        let x = Mat::from_fn(samples.len(), 4, |i, gene| f64::from(samples[i].0[gene]) / 3.0);
        let labels: Vec<_> = samples.iter().map(|sample| sample.1).collect();
        prop_assume!(labels.iter().any(Option::is_some));
        let markers = search(Scale::Transformed).find(&x, &labels).unwrap();
        assert_definitions(&markers, &x, &labels, 1.0);
    }
}

#[test]
fn counts_are_compared_at_equal_depth() {
    let cells = Counts::default().samples(151).genes(40).types(3).depth(60.0).generate(0).unwrap();
    let x = cells.matrix().as_ref().to_dense().unwrap();
    let totals: Vec<f64> = x.row_iter().map(|row| row.sum()).collect();
    let mut sorted = totals.clone();
    sorted.sort_by(f64::total_cmp);
    // Dividing first gives equal proportions the same bits.
    let logs = Mat::from_fn(151, 40, |i, gene| (x[(i, gene)] / totals[i] * sorted[75]).ln_1p());
    let labels = labels_of(&cells);
    let markers = MarkerSearch::default().find(cells.matrix(), &labels).unwrap();
    assert_eq!(markers.scale(), Scale::Counts);
    assert_definitions(&markers, &logs, &labels, std::f64::consts::LOG2_E);
    assert!(markers == MarkerSearch::default().find(&x, &labels).unwrap(), "dense and sparse");
}

#[test]
fn intensities_below_the_floor_tie_at_zero() {
    // The negative values set the floor at 20.
    let x = mat![[-20.0, 80.0], [12.0, 40.0], [160.0, 20.0], [20.0, 640.0], [320.0, -20.0]];
    let logs = mat![[0.0, 2.0], [0.0, 1.0], [3.0, 0.0], [0.0, 5.0], [4.0, 0.0]];
    let labels = [0, 0, 1, 1, 1].map(Some);
    assert_definitions(&search(Scale::Intensities).find(&x, &labels).unwrap(), &logs, &labels, 1.0);
}

#[test]
fn missing_values_take_the_gene_mean() {
    let x = mat![[1.0, 1.0], [f64::NAN, 2.0], [2.0, 3.0], [6.0, 4.0]];
    let filled = mat![[1.0, 1.0], [3.0, 2.0], [2.0, 3.0], [6.0, 4.0]];
    let labels = [0, 0, 1, 1].map(Some);
    assert_definitions(
        &search(Scale::Transformed).find(&x, &labels).unwrap(),
        &filled,
        &labels,
        1.0,
    );
}

#[test]
fn the_best_markers_are_the_informative_genes() {
    let data =
        Circle::default().sizes([40, 40]).informative(8).gamma(f64::INFINITY).generate(0).unwrap();
    let labels = labels_of(&data);
    let find = |threads| {
        on_threads(threads, || MarkerSearch::default().top(8).find(data.matrix(), &labels).unwrap())
    };
    let markers = find(1);
    let best = markers.of(0);
    assert!(best.len() == 8 && best.iter().all(|marker| marker.gene < 8));
    assert!(best.is_sorted_by(|a, b| a.specificity >= b.specificity));
    assert!(markers.of(1).iter().all(|marker| marker.gene >= 8 && marker.auc > 0.5));
    assert!(markers == find(3));
}

#[test]
fn a_gene_that_is_off_elsewhere_beats_one_that_every_cell_has() {
    let x = mat![
        [3.0, 1.0],
        [3.1, 0.0],
        [3.2, 1.0],
        [3.3, 1.0],
        [2.9, 0.0],
        [2.8, 0.0],
        [2.7, 0.0],
        [0.0, 0.0]
    ];
    let labels = [0, 0, 0, 0, 1, 1, 1, 1].map(Some);
    let markers = search(Scale::Transformed).find(&x, &labels).unwrap();
    let [best, second] = markers.of(0) else { panic!("{:?}", markers.of(0)) };
    assert!(best.gene == 1 && best.auc < second.auc);
}

#[cfg(feature = "io")]
#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn ribosomal_genes_do_not_name_blood_cells() {
    let folder = std::path::PathBuf::from(std::env::var_os("SIMLEARN_DATA").unwrap());
    let data = simlearn::io::read(folder.join("data/batches/kang_ifnb.h5ad")).unwrap();
    let clusters = simlearn::Mpssc::default().fit(&data).unwrap();
    for labels in [data.labels("label").unwrap().codes(), clusters.labels()] {
        let markers = MarkerSearch::default().top(10).find(&data, labels).unwrap();
        for group in 0..markers.group_count() {
            let genes =
                Vec::from_iter(markers.of(group).iter().map(|marker| &data.genes[marker.gene]));
            let ribosomal =
                genes.iter().filter(|gene| gene.starts_with("RPL") || gene.starts_with("RPS"));
            assert!(genes.len() == 10 && ribosomal.count() <= 3, "{genes:?}");
        }
    }
}

#[test]
fn groups_with_nothing_to_compare_have_no_markers() {
    let x = mat![[1.0, 7.0], [2.0, 7.0], [3.0, 7.0]];
    let alone = MarkerSearch::default().find(&x, &[Some(0), Some(0), None]).unwrap();
    assert!(alone.of(0).is_empty());
    assert_eq!(alone.notice(), Some(Notice::OneGroup));
    let gap = MarkerSearch::default().find(&x, &[0, 0, 2].map(Some)).unwrap();
    assert_eq!([0, 1, 2, 3].map(|group| gap.of(group).len()), [0, 0, 1, 0]);
    assert_eq!(gap.notice(), Some(Notice::NoMarkers(1)));
    assert_eq!((gap.compare(2, 1), gap.compare(2, 2)), (None, None));
}

#[test]
fn bad_input_is_refused() {
    let (x, search) = (mat![[1.0], [2.0]], MarkerSearch::default());
    let labels = [Some(0), Some(1)];
    assert!(matches!(search.find(&x, &[Some(0)]), Err(Error::Shape { .. })));
    assert!(matches!(search.find(&x, &[None, None]), Err(Error::TooFew { .. })));
    assert!(matches!(search.find(&x, &[Some(0), Some(usize::MAX)]), Err(Error::Parameter { .. })));
    let infinite = mat![[1.0], [f64::INFINITY]];
    assert!(matches!(search.find(&infinite, &labels), Err(Error::Entry { row: 1, .. })));
    let cancel = |_: &Event| ControlFlow::Break(());
    assert!(matches!(search.observer(cancel).find(&x, &labels), Err(Error::Cancelled)));
}
