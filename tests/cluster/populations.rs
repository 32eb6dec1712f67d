//! Rare and nested types, the levels, and stability.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::weighted::WeightedIndex;
use rand_distr::{Distribution, LogNormal};
use simlearn::Mpssc;
use simlearn::matrix::SparseMatrix;

use crate::support::{ari, blobs, counts, noise};

const GENES: usize = 3000;

/// Cells of each kind, in which the genes of its blocks of 15 are raised, at log-normal depths.
fn draw(kinds: &[(Vec<usize>, usize)], spread: f64) -> (SparseMatrix<f32>, Vec<usize>) {
    let (mut rng, depths) = (ChaCha8Rng::seed_from_u64(0), LogNormal::new(6.7, spread).unwrap());
    let (mut entries, mut truth) = (Vec::new(), Vec::new());
    for (kind, (blocks, cells)) in kinds.iter().enumerate() {
        let is_raised = |gene: usize| gene >= 100 && blocks.contains(&((gene - 100) / 15));
        let rate = |gene: usize| if is_raised(gene) { 0.04 } else { 1.0 / (10.0 + gene as f64) };
        let genes = WeightedIndex::new((0..GENES).map(rate)).unwrap();
        for _ in 0..*cells {
            let reads = depths.sample(&mut rng) as usize + 1;
            entries
                .extend((0..reads).map(|_| (truth.len() as u32, rng.sample(&genes) as u32, 1.0)));
            truth.push(kind);
        }
    }
    (SparseMatrix::from_triplets(truth.len(), GENES, &entries).unwrap(), truth)
}

#[test]
fn more_subtypes_than_components_are_all_found() {
    let subtype = |i: usize| {
        (Vec::from_iter((0..4).map(|k| 4 * (i / 8) + k).chain([40 + i])), 20 + 15 * (i % 8))
    };
    let (cells, truth) = draw(&Vec::from_iter((0..80).map(subtype)), 0.3);
    let found = Mpssc::default().fit(&cells).unwrap();
    assert!(ari(&truth, &found) > 0.97, "{:?}", found.cluster_sizes());
}

#[test]
fn twenty_cells_among_more_than_are_fitted_are_found() {
    let kinds = (0..5).map(|kind| (vec![2 * kind, 2 * kind + 1], if kind < 4 { 4000 } else { 20 }));
    let (cells, _) = draw(&Vec::from_iter(kinds), 0.3);
    assert_eq!(Mpssc::default().fit(&cells).unwrap().cluster_sizes(), [4000, 4000, 4000, 4000, 20]);
}

#[test]
fn one_cell_line_is_one_cluster_at_any_spread_of_depths() {
    for (cells, spread) in [(200, 0.7), (200, 1.2), (1500, 0.3), (1500, 0.7), (1500, 1.2)] {
        let found = Mpssc::default().fit(&draw(&[(Vec::new(), cells)], spread).0).unwrap();
        assert_eq!(found.cluster_count(), 1, "{cells} cells at a spread of {spread}");
    }
}

fn is_nested(finer: &[Option<usize>], coarser: &[Option<usize>]) -> bool {
    let mut parents = HashMap::new();
    finer
        .iter()
        .zip(coarser)
        .all(|(child, parent)| *parents.entry(child).or_insert(parent) == parent)
}

#[test]
fn levels_and_resolutions_are_nested() {
    let (data, _) = blobs(900, 6, 6, 5.0);
    let fits = [0.01, 0.1, 0.5, 0.6, 2.0, 10.0]
        .map(|r| Mpssc::default().resolution(r).fit(&data).unwrap());
    assert!(fits.windows(2).all(|pair| is_nested(pair[1].labels(), pair[0].labels())));
    let counts = fits.each_ref().map(|found| found.cluster_count());
    assert!(counts[0] < 6 && counts[2] == 6 && counts[5] > 6, "{counts:?}");
    let given = [2, 6, 9].map(|count| Mpssc::default().clusters(count).fit(&data).unwrap());
    for found in fits.iter().chain(&given) {
        assert!(is_nested(found.fine().labels(), found.labels()));
        assert!(is_nested(found.labels(), found.coarse().labels()));
    }
}

#[test]
fn types_are_stable_and_cuts_through_noise_are_not() {
    let found = Mpssc::default().stability(true).fit(&counts(300).0).unwrap();
    let stability = found.stability().unwrap();
    assert!(stability.clusters().iter().all(|&figure| figure > 0.95));
    assert!(stability.samples().iter().all(|figure| figure.unwrap() > 0.9));

    let found = Mpssc::default().clusters(3).stability(true).fit(&noise(300, 200, 0)).unwrap();
    let stability = found.stability().unwrap().clusters();
    assert!(stability.iter().all(|&figure| figure < 0.6), "{stability:?}");
}

#[test]
fn too_few_samples_for_a_refit_still_get_their_clusters() {
    let found = Mpssc::default().clusters(7).stability(true).fit(&noise(8, 20, 0)).unwrap();
    assert_eq!((found.cluster_count(), found.stability()), (7, None));
}

#[test]
fn k_means_needs_no_dense_kernels() {
    let (data, truth) = blobs(30_000, 4, 3, 14.0);
    assert_eq!(ari(&truth, &Mpssc::kmeans().clusters(3).fit(&data).unwrap()), 1.0);
}
