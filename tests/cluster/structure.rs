//! Structure that must be found, and structure that must not be invented.

use simlearn::cluster::Mpssc;
use simlearn::context::Notice;
use simlearn::faer::Mat;
use simlearn::metrics::{Normalizer, normalized_mutual_information, purity};
use simlearn::simulate::{Circle, Counts, Simulated};

use crate::support::{ari, blobs, both_methods, counts, labels, noise, on_threads};

#[test]
fn every_method_finds_clear_clusters_and_their_count() {
    let (data, truth) = counts(120);
    let [default, published] = both_methods();
    let baselines = [Mpssc::pssc(), Mpssc::sparse_spectral(), Mpssc::spectral(), Mpssc::kmeans()];
    for method in [default, published].into_iter().chain(baselines) {
        let found = method.fit(&data).unwrap();
        assert_eq!(ari(&truth, &found), 1.0, "{method:?}");
        assert!(found.count_scores().iter().any(|score| score.clusters == 3));
        assert!((found.kernel_weights().iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn clusters_are_numbered_by_size() {
    let cells =
        Counts::default().samples(300).genes(400).shares([0.2, 0.5, 0.3]).generate(0).unwrap();
    let found = Mpssc::default().fit(cells.matrix()).unwrap();
    assert_eq!(found.cluster_sizes(), [150, 90, 60]);
    let numbers = cells.labels().iter().map(|&label| Some([2, 0, 1][label]));
    assert!(numbers.eq(found.labels().iter().copied()));
}

#[test]
fn data_without_structure_are_one_cluster() {
    for seed in 0..3 {
        for samples in [30, 100, 500, 1000] {
            let cells =
                Counts::default().samples(samples).genes(500).types(1).generate(seed).unwrap();
            let found = Mpssc::default().fit(cells.matrix()).unwrap();
            assert_eq!(found.cluster_count(), 1, "counts of {samples} samples");
            for columns in [2, 10, 200] {
                let found = Mpssc::default().fit(&noise(samples, columns, seed)).unwrap();
                assert_eq!(found.cluster_count(), 1, "{samples} × {columns}");
            }
        }
    }
}

fn assert_last_type_is_a_cluster(cells: &Simulated) {
    let found = Mpssc::default().fit(cells.matrix()).unwrap();
    let last = *cells.labels().iter().max().unwrap();
    let rare = cells.labels().iter().map(|&label| label == last);
    let smallest = found.labels().iter().map(|&label| label == Some(found.cluster_count() - 1));
    assert!(rare.eq(smallest), "sizes {:?}", found.cluster_sizes());
}

#[test]
fn one_percent_of_five_thousand_is_found() {
    let cells = Counts::default().samples(5000).genes(600).shares([0.5, 0.3, 0.19, 0.01]);
    assert_last_type_is_a_cluster(&cells.generate(0).unwrap());
}

#[test]
#[ignore = "slow without optimisation"]
fn a_fifth_of_a_percent_of_a_hundred_thousand_is_found() {
    let cells = Counts::default().samples(100_000).genes(1000).shares([0.5, 0.3, 0.198, 0.002]);
    assert_last_type_is_a_cluster(&cells.generate(0).unwrap());
}

#[test]
fn sixty_types_are_found_without_the_count() {
    let cells = Counts::default().samples(2400).genes(1000).types(60).generate(0).unwrap();
    let found = Mpssc::default().fit(cells.matrix()).unwrap();
    assert_eq!(found.cluster_count(), 60);
    assert!(ari(cells.labels(), &found) > 0.99);
}

#[test]
fn more_pieces_than_clusters_keep_each_piece_whole() {
    for samples in [120, 600] {
        let (data, truth) = blobs(samples, 6, 6, 300.0);
        for method in both_methods().into_iter().take(if samples > 200 { 1 } else { 2 }) {
            let found = method.clusters(2).fit(&data).unwrap();
            assert_eq!(found.cluster_count(), 2);
            assert_eq!(purity(found.labels(), &truth).unwrap(), 1.0);
        }
        let found = Mpssc::default().clusters(2).fit(&data).unwrap();
        assert_eq!(found.notices(), [Notice::Disconnected { pieces: 6 }]);
    }
}

#[test]
fn a_far_outlier_uses_up_no_cluster() {
    let (points, truth) = blobs(120, 5, 3, 10.0);
    for distance in [1e2, 1e4, 1e12] {
        let data = Mat::from_fn(121, 5, |i, j| if i < 120 { points[(i, j)] } else { distance });
        let found = Mpssc::default().clusters(3).fit(&data).unwrap();
        assert_eq!((ari(&truth, &found), found.labels()[120]), (1.0, None));
        assert!(found.notices().contains(&Notice::Outliers(1)));
        // The paper leaves out no sample.
        assert!(Mpssc::published().clusters(3).fit(&data).unwrap().labels()[120].is_some());
    }
}

#[test]
fn separate_rings_survive_the_polish() {
    let jitter = noise(800, 2, 0);
    let truth: Vec<usize> = (0..800).map(|i| i % 2).collect();
    let rings = Mat::from_fn(800, 2, |i, j| {
        let (angle, radius) = (i as f64, 1.0 + 2.0 * truth[i] as f64);
        radius * [angle.cos(), angle.sin()][j] + 0.05 * jitter[(i, j)]
    });
    assert_eq!(ari(&truth, &Mpssc::default().clusters(2).fit(&rings).unwrap()), 1.0);
}

#[test]
fn the_number_of_threads_changes_no_label() {
    let cells = Counts::default().samples(7000).genes(200).separation(0.3).generate(0).unwrap();
    let on = |threads| on_threads(threads, || labels(&Mpssc::default(), cells.matrix()));
    assert_eq!(on(1), on(3));
}

#[test]
#[ignore = "slow without optimisation"]
fn the_published_method_reaches_the_published_scores_on_simulation_model_one() {
    for (gamma, published) in [(0.01, 0.855), (0.006, 0.802)] {
        let score = |seed| {
            let cells = Circle::default().gamma(gamma).generate(seed).unwrap();
            let found = labels(&Mpssc::published().clusters(5), cells.matrix());
            normalized_mutual_information(cells.labels(), &found, Normalizer::Geometric).unwrap()
        };
        let mean = (0..10).map(score).sum::<f64>() / 10.0;
        println!("γ = {gamma}: NMI {mean:.3}");
        assert!(mean > published - 0.05);
    }
}
