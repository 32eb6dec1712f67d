//! Which samples and genes are left out, and that no one entry decides it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::weighted::WeightedIndex;
use simlearn::faer::Mat;
use simlearn::preprocess::{Preparation, PrincipalComponents, Scale, Scaling};
use simlearn::{Context, Mpssc, Notice, SscLrr};

use crate::support::{ari, counts, labels, noise};

const GENES: usize = 600;

/// A falling profile, in which a type's own 15 genes are raised to about a third of the reads.
fn profile(kind: usize) -> Vec<f64> {
    let own = |gene: usize| gene >= 100 && (gene - 100) / 15 == kind;
    (0..GENES).map(|gene| if own(gene) { 0.15 } else { 1.0 / (5.0 + gene as f64) }).collect()
}

fn ambient() -> Vec<f64> {
    (0..GENES).map(|gene| (0..3).map(|kind| profile(kind)[gene]).sum()).collect()
}

/// Barcodes drawn from one profile, at about one depth.
struct Block {
    profile: Vec<f64>,
    barcodes: usize,
    depth: f64,
}

fn block(profile: Vec<f64>, barcodes: usize, depth: f64) -> Block {
    Block { profile, barcodes, depth }
}

/// 150 cells of three types come first.
fn cells_and(others: impl IntoIterator<Item = Block>, seed: u64) -> Mat<f64> {
    let blocks: Vec<Block> =
        (0..3).map(|kind| block(profile(kind), 50, 3000.0)).chain(others).collect();
    let mut x = Mat::zeros(blocks.iter().map(|block| block.barcodes).sum(), GENES);
    let (mut rng, mut rows) = (ChaCha8Rng::seed_from_u64(seed), 0..);
    for Block { profile, barcodes, depth } in blocks {
        let genes = WeightedIndex::new(profile).unwrap();
        for row in rows.by_ref().take(barcodes) {
            let reads = (depth * rng.random_range(0.6..1.4)) as usize;
            (0..reads).for_each(|_| x[(row, rng.sample(&genes))] += 1.0);
        }
    }
    x
}

fn scale_and_kept(x: &Mat<f64>) -> (Scale, Vec<bool>) {
    let prepared = Preparation::default().fit(x, &Context::default()).unwrap();
    (prepared.transform.scale(), prepared.features.rows().iter().map(Option::is_some).collect())
}

fn kept(x: &Mat<f64>) -> Vec<usize> {
    scale_and_kept(x).1.iter().enumerate().filter_map(|(i, kept)| kept.then_some(i)).collect()
}

#[test]
fn draws_from_the_cells_mixture_are_droplets() {
    for (seed, depth) in (0..).zip([5.0, 20.0, 80.0]) {
        let x = cells_and([block(ambient(), 2000, depth)], seed);
        assert_eq!(kept(&x), Vec::from_iter(0..150), "at depth {depth}");
    }
}

#[test]
fn cells_cluster_as_they_do_alone_unless_the_caller_keeps_the_droplets() {
    let x = cells_and([block(ambient(), 1000, 20.0)], 0);
    let found = Mpssc::default().fit(&x).unwrap();
    assert_eq!(found.labels()[..150], labels(&Mpssc::default(), x.subrows(0, 150)));
    assert!(matches!(found.notices(), [Notice::EmptyDroplets { samples: 1000, .. }]));
    let keep = PrincipalComponents::default().scaling(Scaling::default().min_genes(0));
    assert!(labels(&Mpssc::default().preprocess(keep), &x).iter().all(Option::is_some));
}

#[test]
fn shallow_barcodes_that_differ_among_themselves_are_cells() {
    for (seed, depth) in (0..).zip([20.0, 80.0]) {
        let x = cells_and((0..3).map(|kind| block(profile(kind), 600, depth)), seed);
        assert_eq!(kept(&x).len(), 1950, "at depth {depth}");
    }
}

#[test]
fn a_shallow_majority_with_genes_of_its_own_is_cells() {
    assert_eq!(kept(&cells_and([block(profile(9), 2000, 40.0)], 0)).len(), 2150);
}

#[test]
fn shallow_cells_among_droplets_are_kept() {
    let x = cells_and([block(profile(30), 100, 150.0), block(ambient(), 3000, 30.0)], 0);
    assert_eq!(kept(&x), Vec::from_iter(0..250));
}

#[test]
fn labelled_barcodes_and_the_published_methods_lose_nothing() {
    let x = cells_and([block(ambient(), 400, 20.0)], 0);
    let known: Vec<_> = (0..550).map(|i| (i % 25 == 0).then_some(i / 50 % 3)).collect();
    let found = SscLrr::default().fit(&x, &known).unwrap();
    assert!(
        found
            .notices()
            .iter()
            .any(|notice| matches!(notice, Notice::EmptyDroplets { samples: 384, .. }))
    );
    assert!(labels(&Mpssc::spectral(), &x).iter().all(Option::is_some));
}

#[test]
fn new_samples_are_not_screened_by_the_fitted_depth() {
    let found = Mpssc::default().fit(&cells_and([block(ambient(), 2000, 60.0)], 0)).unwrap();
    let new = cells_and([block(profile(0), 20, 50.0)], 1);
    let features = found.model().unwrap().transform().transform(&new, &Context::default()).unwrap();
    assert_eq!(features.samples().len(), 170);
}

#[test]
fn genes_that_a_block_of_samples_lacks_are_left_out() {
    let (mut data, truth) = counts(300);
    (0..30).for_each(|i| (0..100).for_each(|j| data[(7 * i, 4 * j)] = f64::NAN));
    let found = Mpssc::default().fit(&data).unwrap();
    assert_eq!(found.notices(), [Notice::UnmeasuredGenes(100)]);
    assert_eq!(ari(&truth, &found), 1.0);
    assert!(found.model().unwrap().transform().genes().iter().all(|gene| gene % 4 > 0));
}

/// Counts, with droplets or not, and what people make of them.
fn real_looking(kind: usize, seed: u64) -> Mat<f64> {
    let x = cells_and((kind == 0).then(|| block(ambient(), 600, 25.0)), seed);
    let (z, totals) = (noise(150, GENES, seed), Vec::from_iter(x.row_iter().map(|row| row.sum())));
    Mat::from_fn(x.nrows(), GENES, |i, j| match kind {
        0 | 1 => x[(i, j)],
        2 => x[(i, j)] / totals[i],
        3 => (1e4 * x[(i, j)] / totals[i]).ln_1p(),
        4 => (2.0 + 1.8 * z[(0, j)] + 0.4 * z[(i, j)]).exp(),
        _ => z[(i, j)],
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 72, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_one_entry_changes_the_scale_or_which_other_samples_are_kept(
        kind in 0..6_usize,
        seed in 0..100_u64,
        (row, gene) in (any::<prop::sample::Index>(), 0..GENES),
        value in prop::sample::select(vec![0.0, -1.0, -1e6, 1e-9, 0.5, 2e6, 1e30, f64::NAN]),
    ) {
        let mut x = real_looking(kind, seed);
        let (row, (scale, before)) = (row.index(x.nrows()), scale_and_kept(&x));
        x[(row, gene)] = value;
        let (changed, mut after) = scale_and_kept(&x);
        after[row] = before[row];
        prop_assert_eq!((changed, after), (scale, before));
    }
}
