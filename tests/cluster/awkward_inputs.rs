//! Inputs that are tiny, degenerate, badly scaled or plain wrong.

use std::ops::ControlFlow;

use simlearn::Error;
use simlearn::cluster::{Mpssc, PublishedPenalties, ScaledPenalties};
use simlearn::context::{Event, Notice, Stage};
use simlearn::faer::Mat;
use simlearn::matrix::SparseMatrix;
use simlearn::preprocess::{PrincipalComponents, Scale};
use simlearn::simulate::Counts;

use crate::support::{ari, blobs, both_methods, counts, labels, noise, pick_rows, sparse};

#[test]
fn too_few_samples_are_refused_with_the_minimum() {
    for method in both_methods() {
        for samples in [0, 1] {
            let error = method.fit(&noise(samples, 4, 0)).unwrap_err();
            assert!(matches!(error, Error::TooFew { what: "samples", minimum: 2, .. }), "{error}");
        }
        assert!(matches!(method.fit(&noise(5, 0, 0)), Err(Error::TooFew { what: "genes", .. })));
    }
}

#[test]
fn tiny_inputs_get_exactly_each_possible_count() {
    let methods = [Mpssc::default(), Mpssc::published(), Mpssc::sparse_spectral(), Mpssc::kmeans()];
    for method in methods {
        for (samples, genes) in [(2, 1), (2, 300), (3, 2), (5, 1), (5, 150), (12, 4)] {
            let data = noise(samples, genes, 3);
            assert!((1..=samples).contains(&method.fit(&data).unwrap().cluster_count()));
            for clusters in 1..=samples {
                let found = method.clone().clusters(clusters).fit(&data).unwrap();
                assert_eq!(found.cluster_count(), clusters, "{samples} × {genes}");
                assert!(found.cluster_sizes().iter().all(|&size| size > 0));
                assert!(found.labels().iter().all(Option::is_some));
            }
        }
    }
}

#[test]
fn pooled_samples_get_exactly_the_count_asked_for() {
    let (data, _) = blobs(260, 5, 3, 9.0);
    for clusters in [1, 2, 7, 20, 130, 260] {
        let found = Mpssc::default().clusters(clusters).fit(&data).unwrap();
        assert_eq!(found.cluster_count(), clusters);
    }
}

#[test]
fn one_gene_with_zeros_is_clustered() {
    let data = Mat::from_fn(40, 1, |i, _| if i % 2 == 0 { 0.0 } else { 5.0 });
    for method in both_methods() {
        assert_eq!(method.clusters(2).fit(&data).unwrap().cluster_sizes(), [20, 20]);
    }
}

#[test]
fn parameters_out_of_range_are_named() {
    let data = noise(20, 4, 0);
    let default = Mpssc::default;
    let cases = [
        (default().clusters(0), "number of clusters"),
        (default().clusters(21), "from 1 to 20"),
        (default().resolution(f64::NAN), "resolution"),
        (default().resolution(-1.0), "resolution"),
        (default().max_rounds(0), "round limit"),
        (default().preprocess(PrincipalComponents::default().components(0)), "components"),
        (default().preprocess(PrincipalComponents::default().genes(0)), "genes"),
        (default().penalties(ScaledPenalties::default().ridge(-1.0)), "c is -1"),
        (default().penalties(ScaledPenalties::default().entropy(0.0)), "ρ is 0"),
        (default().penalties(PublishedPenalties::default().sparsity(f64::NAN)), "λ is NaN"),
        (default().penalties(PublishedPenalties::default().fusion(-2.0)), "μ is -2"),
    ];
    for (method, words) in cases {
        let error = method.fit(&data).unwrap_err();
        assert!(
            matches!(error, Error::Parameter { .. }) && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn fewer_distinct_samples_than_clusters_are_counted() {
    let three = pick_rows(&noise(3, 20, 0), &[0, 1, 2].repeat(100));
    for method in both_methods() {
        let error = method.clone().clusters(4).fit(&three).unwrap_err();
        assert!(matches!(error, Error::TooFew { what: "distinct samples", found: 3, minimum: 4 }));
        for same in [Mat::full(30, 20, 1.5), Mat::zeros(30, 20)] {
            assert!(matches!(
                method.fit(&same),
                Err(Error::TooFew { what: "distinct samples", .. })
            ));
        }
    }
}

#[test]
fn duplicates_share_a_cluster_and_change_nothing() {
    let (data, _) = counts(90);
    let rows: Vec<usize> = (0..90).chain([7; 60]).collect();
    for method in both_methods() {
        let method = method.clusters(3);
        let found = method.fit(&pick_rows(&data, &rows)).unwrap();
        let alone: Vec<usize> = labels(&method, &data).into_iter().flatten().collect();
        assert_eq!(ari(&alone, &found), 1.0);
        assert!(found.labels()[90..].iter().all(|label| *label == found.labels()[7]));
        assert!(found.notices().contains(&Notice::Duplicates(60)));
    }
}

#[test]
fn samples_that_differ_only_in_depth_share_a_cluster() {
    let (data, _) = counts(90);
    let deeper =
        Mat::from_fn(
            130,
            400,
            |i, j| if i < 90 { data[(i, j)] } else { (i - 88) as f64 * data[(0, j)] },
        );
    let found = Mpssc::default().clusters(3).fit(&deeper).unwrap();
    assert!(found.labels()[90..].iter().all(|label| *label == found.labels()[90]));
    assert!(found.similarity().is_all_finite());
}

#[test]
fn empty_samples_are_unassigned_and_constant_genes_change_nothing() {
    let (data, _) = counts(90);
    let padded = Mat::from_fn(93, 403, |i, j| match (i < 90, j) {
        (false, _) | (_, 0) => 0.0,
        (_, 1 | 2) => 7.0 * j as f64,
        _ => data[(i, j - 3)],
    });
    for method in both_methods() {
        let found = method.fit(&padded).unwrap();
        assert_eq!(found.labels()[..90], labels(&method, &data));
        assert_eq!(found.labels()[90..], [None; 3]);
        assert_eq!(found.notices(), [Notice::EmptySamples(3)]);
    }
}

#[test]
fn shallow_cells_are_not_droplets() {
    let (data, _) = counts(600);
    // Depths fall off smoothly over two orders of magnitude, with most samples shallow.
    let spread = noise(600, 1, 4);
    let thinned =
        Mat::from_fn(600, 400, |i, j| (data[(i, j)] * 0.12 * (1.1 * spread[(i, 0)]).exp()).round());
    let found = Mpssc::default().fit(&thinned).unwrap();
    assert!(!found.notices().iter().any(|notice| matches!(notice, Notice::EmptyDroplets { .. })));
}

#[test]
fn any_scale_or_offset_gives_the_same_clusters() {
    let (few, few_truth) = blobs(90, 8, 3, 12.0);
    let (many, many_truth) = blobs(90, 400, 3, 20.0);
    for method in both_methods() {
        let method = method.clusters(3);
        for (factor, offset) in [(1e-150, 0.0), (1e150, 0.0), (1.0, 1e9), (-1.0, -1e9)] {
            for (data, truth) in [(&few, &few_truth), (&many, &many_truth)] {
                let moved = Mat::from_fn(90, data.ncols(), |i, j| factor * data[(i, j)] + offset);
                let found = method.fit(&moved).unwrap();
                assert_eq!(
                    ari(truth, &found),
                    1.0,
                    "× {factor} + {offset}, {} genes",
                    data.ncols()
                );
            }
        }
    }
}

#[test]
fn missing_values_are_filled_and_counted() {
    let (mut data, truth) = counts(90);
    (0..90).for_each(|i| data[(i, 3 * i)] = f64::NAN);
    for method in both_methods() {
        let found = method.clusters(3).fit(&data).unwrap();
        assert_eq!(ari(&truth, &found), 1.0);
        assert_eq!(found.scale(), Some(Scale::Counts));
        assert_eq!(found.notices(), [Notice::MissingValues(90)]);
    }
}

#[test]
fn infinity_is_refused_with_its_place() {
    let (mut data, _) = counts(40);
    data[(17, 230)] = f64::INFINITY;
    for method in both_methods() {
        assert!(matches!(method.fit(&data), Err(Error::Entry { row: 17, column: 230, .. })));
    }
}

#[test]
fn storage_and_row_order_change_no_label() {
    let cells = Counts::default().samples(400).genes(300).separation(0.25).generate(3).unwrap();
    let dense = cells.matrix().as_ref().to_dense().unwrap();
    let expected = labels(&Mpssc::default(), cells.matrix());
    assert_eq!(labels(&Mpssc::default(), &dense), expected);
    assert_eq!(labels(&Mpssc::default(), &sparse(&dense)), expected);
    let order: Vec<usize> = (0..400).map(|i| i * 7 % 400).collect();
    let shuffled = labels(&Mpssc::default(), &pick_rows(&dense, &order));
    assert!(order.iter().zip(shuffled).all(|(&row, label)| expected[row] == label));
}

#[test]
fn sixty_thousand_genes_need_no_matrix_of_genes_by_genes() {
    // Such a matrix would take 29 GB.
    let cells =
        Counts::default().samples(60).genes(60_000).types(3).depth(2e4).generate(0).unwrap();
    for method in both_methods() {
        assert_eq!(ari(cells.labels(), &method.clusters(3).fit(cells.matrix()).unwrap()), 1.0);
    }
}

#[test]
fn a_dense_method_refuses_a_large_input_and_names_the_one_that_fits() {
    let entries: Vec<_> = (0..100_000).map(|i| (i, i % 2, i as f32 + 0.5)).collect();
    let data = SparseMatrix::from_triplets(100_000, 2, &entries).unwrap();
    let error = Mpssc::published().fit(&data).unwrap_err();
    assert!(matches!(error, Error::TooLarge { .. }));
    assert!(error.to_string().contains("GiB") && error.to_string().contains("default"), "{error}");
}

#[test]
fn the_observer_can_cancel_at_every_stage() {
    use Stage::*;
    let (data, _) = counts(300);
    for stage in [
        Preprocess,
        Neighbors,
        Kernels,
        Grouping,
        Count,
        KernelFusion,
        HullAdmm,
        FusionAdmm,
        Assign,
        Polish,
    ] {
        let stop = move |event: &Event| {
            if *event == Event::Began(stage) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        assert!(
            matches!(Mpssc::default().observer(stop).fit(&data), Err(Error::Cancelled)),
            "{stage}"
        );
    }
}
