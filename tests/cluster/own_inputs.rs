//! A caller's own affinities and embeddings, and new samples for a fitted model.

use simlearn::cluster::Mpssc;
use simlearn::faer::Mat;
use simlearn::kernel::{DenseKernels, SparseKernels};
use simlearn::lrr::Lrr;
use simlearn::metrics::accuracy;
use simlearn::preprocess::Scale;
use simlearn::simulate::Counts;
use simlearn::{Context, Error};

use crate::support::{ari, blobs, both_methods, noise, pick_rows, sparse};

/// Gaussian affinities among four blobs, with the small ones and the diagonal left out.
fn affinities(samples: usize) -> (Mat<f64>, Vec<usize>) {
    let (x, truth) = blobs(samples, 4, 4, 7.0);
    let affinity = |i: usize, j: usize| (-(x.row(i) - x.row(j)).squared_norm_l2() / 8.0).exp();
    let kept = |i, j| Some(affinity(i, j)).filter(|&a| a > 0.02 && i != j).unwrap_or(0.0);
    (Mat::from_fn(samples, samples, kept), truth)
}

#[test]
fn affinities_are_clustered_dense_or_sparse() {
    let cx = Context::default();
    for samples in [80, 400] {
        let (affinity, truth) = affinities(samples);
        let dense = DenseKernels::from_affinities(&[affinity.as_ref()], &cx).unwrap();
        let sparse = SparseKernels::from_affinities(&[sparse(&affinity).as_ref()], &cx).unwrap();
        for found in [Mpssc::default().fit_kernels(&dense), Mpssc::default().fit_kernels(&sparse)] {
            let found = found.unwrap();
            assert!(ari(&truth, &found) > 0.98, "{:?}", found.cluster_sizes());
            assert!(found.model().is_none());
        }
    }
}

#[test]
fn negative_or_unsymmetric_sparse_affinities_are_refused() {
    for (value, mirror, allowed) in [(-1.0, -1.0, "at least 0"), (0.5, 0.0, "symmetric")] {
        let (mut affinity, _) = affinities(20);
        (affinity[(2, 9)], affinity[(9, 2)]) = (value, mirror);
        let refused =
            SparseKernels::from_affinities(&[sparse(&affinity).as_ref()], &Context::default());
        let error = refused.unwrap_err();
        assert!(matches!(error, Error::Entry { row: 2, column: 9, .. }));
        assert!(error.to_string().contains(allowed));
    }
}

#[test]
fn a_low_rank_representation_clusters_subspaces() {
    let truth: Vec<usize> = (0..90).map(|i| i % 3).collect();
    let (bases, weights) = (noise(9, 40, 1), noise(90, 3, 2));
    let x = Mat::from_fn(90, 40, |i, j| {
        (0..3).map(|k| weights[(i, k)] * bases[(3 * truth[i] + k, j)]).sum::<f64>()
    });
    let affinity = Lrr::default().lambda(10.0).solve(x.as_ref()).unwrap().affinity().unwrap();
    let kernels = DenseKernels::from_affinities(&[affinity.as_ref()], &Context::default()).unwrap();
    assert_eq!(ari(&truth, &Mpssc::default().fit_kernels(&kernels).unwrap()), 1.0);
}

#[test]
fn an_embedding_is_never_taken_for_counts() {
    let (points, truth) = blobs(150, 120, 3, 14.0);
    let whole = Mat::from_fn(150, 120, |i, j| (10.0 * points[(i, j)] + 20.0).round().max(0.0));
    assert_eq!(Mpssc::default().fit(&whole).unwrap().scale(), Some(Scale::Counts));
    let found = Mpssc::default().fit_embedding(&whole).unwrap();
    assert_eq!((found.scale(), ari(&truth, &found)), (Some(Scale::Transformed), 1.0));
}

#[test]
fn a_model_labels_new_samples_and_doubts_a_mixture() {
    let cells =
        Counts::default().samples(240).genes(400).types(3).separation(0.5).generate(0).unwrap();
    let (all, truth) = (cells.matrix().as_ref().to_dense().unwrap(), cells.labels());
    let (old, new): (Vec<usize>, Vec<usize>) = (0..240).partition(|i| i % 2 == 0);
    for method in both_methods() {
        let found = method.clusters(3).fit(&pick_rows(&all, &old)).unwrap();
        let cluster_of =
            |label| found.labels()[old.iter().position(|&i| truth[i] == label).unwrap()];
        let model = found.model().unwrap();
        let predicted = model.predict(&pick_rows(&all, &new)).unwrap();
        let expected: Vec<_> = new.iter().map(|&i| cluster_of(truth[i])).collect();
        assert!(accuracy(&expected, predicted.labels()).unwrap() > 0.98);

        let [a, b] = [0, 1].map(|label| truth.iter().position(|&t| t == label).unwrap());
        let blends =
            Mat::from_fn(401, 400, |i, j| i as f64 * all[(a, j)] + (400 - i) as f64 * all[(b, j)]);
        let sure = |i: usize| model.predict(blends.subrows(i, 1)).unwrap().confidences()[0];
        assert!(sure(0) > 0.9 && sure(400) > 0.9 && (100..300).any(|i| sure(i) < 0.8));

        assert_eq!(model.predict(&Mat::<f64>::zeros(1, 400)).unwrap().labels(), [None]);
        assert!(matches!(model.predict(&noise(2, 399, 0)), Err(Error::Shape { .. })));
    }
}
