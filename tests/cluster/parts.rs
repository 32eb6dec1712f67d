//! k-means, the neighbour search, sparse kernels and the graph among groups, each on its own.

use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use simlearn::Context;
use simlearn::faer::Mat;
use simlearn::grouping::GroupGraph;
use simlearn::kernel::{DenseKernels, KernelBuilder, NeighborKernels};
use simlearn::kmeans::KMeans;
use simlearn::matrix::Groups;
use simlearn::neighbors::{Metric, NeighborSearch, View};

use crate::support::{blobs, noise, pick_rows};

/// Every other point's distance from point `i`, by the definition.
fn distances(points: &Mat<f64>, i: usize, columns: usize, metric: Metric) -> Vec<f64> {
    let seen = |j: usize| {
        let row = points.get(j, ..columns.min(points.ncols()));
        row / if metric == Metric::Chord { row.norm_l2() } else { 1.0 }
    };
    let own = seen(i);
    (0..points.nrows())
        .map(|j| if i == j { f64::INFINITY } else { (seen(j) - &own).norm_l2() })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn small_searches_are_exact(n in 2..300_usize, width in 3..30_usize, k in 1..80_usize, seed: u64) {
        let points = 1e20 * noise(n, width, seed);
        let asked = [(40, Metric::Chord), (3, Metric::Euclidean), (9, Metric::Euclidean)];
        let views = asked.map(|(columns, metric)| View::new(columns, metric));
        let found = NeighborSearch::new(k).search(points.as_ref(), &views, &Context::default()).unwrap();
        for (neighbors, (columns, metric)) in found.iter().zip(asked) {
            for i in (0..n).step_by(7) {
                let all = distances(&points, i, columns, metric);
                let mut least = all.clone();
                least.sort_by(f64::total_cmp);
                prop_assert_eq!(neighbors.of(i).len(), k.min(n - 1));
                for (&neighbor, expected) in neighbors.of(i).iter().zip(least) {
                    assert_relative_eq!(all[neighbor.index()], expected, max_relative = 1e-3);
                    assert_relative_eq!(neighbors.distance(neighbor), expected, max_relative = 1e-2);
                }
            }
        }
    }

    #[test]
    fn k_means_ends_at_a_fixed_point(n in 1..60_usize, share in 0.0..1.0, seed: u64) {
        let (points, clusters) = (noise(n, 3, seed), 1 + (share * n as f64) as usize);
        let weights: Vec<f64> = (0..n).map(|i| 1.0 + (i % 5) as f64).collect();
        let kmeans = KMeans::default().runs(3);
        let found = kmeans.fit_weighted(points.as_ref(), &weights, clusters, &Context::default()).unwrap();
        let cost = |i: usize, c: usize| (points.row(i) - found.centers().row(c)).squared_norm_l2();
        let (mut pulls, mut inertia) = (Mat::<f64>::zeros(clusters, 3), 0.0);
        for (i, &label) in found.labels().iter().enumerate() {
            prop_assert!((0..clusters).all(|c| cost(i, label) <= cost(i, c) + 1e-12));
            let mut pull = pulls.row_mut(label);
            pull += weights[i] * (points.row(i) - found.centers().row(label));
            inertia += weights[i] * cost(i, label);
        }
        prop_assert!(pulls.norm_max() < 1e-10);
        prop_assert!((0..clusters).all(|c| found.labels().contains(&c)));
        assert_relative_eq!(found.inertia(), inertia, epsilon = 1e-10);
    }

    #[test]
    fn sparse_kernels_are_doubly_stochastic_and_restrict_as_dense_ones(n in 2..120_usize, seed: u64) {
        // The first sample repeats more often than it has neighbours.
        let rows: Vec<usize> = (0..n).map(|i| if i % 3 == 0 { 0 } else { i }).collect();
        let points = pick_rows(&noise(n, 25, seed), &rows);
        let kernels = NeighborKernels::default().build(points.as_ref(), &Context::default()).unwrap();
        let weights = [0.1, 0.3, 0.0, 0.2, 0.15, 0.25];
        let mixed = kernels.mix(&weights).unwrap();
        prop_assert!((&mixed - mixed.transpose()).norm_max() == 0.0 && mixed.as_ref().min().unwrap() >= 0.0);
        prop_assert!(mixed.as_ref().row_iter().all(|row| (row.sum() - 1.0).abs() < 1e-5));

        let groups = Groups::new((0..n).map(|i| i * i % n.min(7)).collect()).unwrap();
        let dense = DenseKernels::new(vec![mixed.clone()]).unwrap();
        let expected = GroupGraph::new(&dense, groups.clone(), None).unwrap();
        let restricted = kernels.restrict(&groups).unwrap().mix(&weights).unwrap();
        prop_assert!((restricted - expected.mean_kernel()).norm_max() < 1e-9);
    }
}

#[test]
fn bucketed_searches_find_most_true_neighbours() {
    let (points, _) = blobs(8000, 10, 8, 6.0);
    let view = [View::new(10, Metric::Euclidean)];
    let found =
        NeighborSearch::new(10).search(points.as_ref(), &view, &Context::default()).unwrap();
    let hits = |i: usize| {
        let all = distances(&points, i, 10, Metric::Euclidean);
        let rank = |j: usize| all.iter().filter(|&&other| other < all[j]).count();
        found[0].of(i).iter().filter(|neighbor| rank(neighbor.index()) < 10).count()
    };
    assert!((0..8000).step_by(80).map(hits).sum::<usize>() > 950);
}

#[test]
fn equal_points_are_searched_and_clustered_without_end() {
    let (points, cx) = (Mat::full(7000, 3, 2.0), Context::default());
    let found = NeighborSearch::new(4)
        .search(points.as_ref(), &[View::new(3, Metric::Euclidean)], &cx)
        .unwrap();
    assert!((0..7000).all(|i| found[0].of(i).iter().all(|neighbor| neighbor.index() != i)));
    let parts = KMeans::default().runs(1).fit(points.subrows(0, 9), 9, &cx).unwrap();
    assert!((0..9).all(|cluster| parts.labels().contains(&cluster)));
}

#[test]
fn modularity_follows_its_definition() {
    // Two triangles joined by one edge, and a diagonal that must not count.
    let edge = |i: usize, j: usize| i / 3 == j / 3 || (i.min(j), i.max(j)) == (2, 3);
    let kernel = DenseKernels::new(vec![Mat::from_fn(6, 6, |i, j| f64::from(edge(i, j)))]).unwrap();
    let groups = Groups::new(vec![0, 0, 1, 2, 3, 3]).unwrap();
    let graph = GroupGraph::new(&kernel, groups, None).unwrap().with_resolution(1.0).unwrap();
    assert_relative_eq!(graph.modularity(&[0, 0, 1, 1]).unwrap(), 6.0 / 7.0 - 0.5, epsilon = 1e-12);
}
