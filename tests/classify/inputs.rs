//! Awkward input to the classifiers.

use simlearn::classify::{RidgeSelfTraining, SscLrr, SubspaceSelfTraining};
use simlearn::context::Notice;
use simlearn::faer::{Mat, MatRef};
use simlearn::matrix::{MatrixRef, SparseMatrix};
use simlearn::preprocess::Scale;
use simlearn::simulate::Counts;

use crate::support::{assert_refused, first, methods, normal, share_right, tumours};

#[test]
fn one_known_sample_is_enough_for_a_class() {
    for method in methods() {
        for known in [3, 5] {
            let found =
                method.clone().estimate(true).fit(&tumours(30, 40, 3, 6.0), &first(known, 30, 3));
            let found = found.unwrap();
            assert_eq!(share_right(found.labels(), 3), 1.0, "{method:?}");
            assert_eq!(
                found.estimate().map(|confusion| confusion.total()),
                (known == 5).then_some(4)
            );
        }
    }
}

#[test]
fn known_labels_come_back_even_where_the_data_disagree() {
    let known = first(30, 30, 2);
    for method in methods() {
        let found = method.fit(&tumours(30, 40, 3, 6.0), &known).unwrap();
        assert_eq!((found.labels(), found.confidences()), (&known[..], &[1.0; 30][..]));
    }
}

#[test]
fn the_smallest_inputs_work() {
    let known = [Some(0), Some(1), None];
    for method in methods() {
        for genes in [1, 2, 200] {
            let x = Mat::from_fn(3, genes, |i, j| [-1.5, 2.5, 2.4][i] * (1.0 + j as f64).sin());
            assert_eq!(method.fit(x.subrows(0, 2), &known[..2]).unwrap().labels(), &known[..2]);
            let found = method.fit(&x, &known).unwrap();
            assert!(found.labels()[2].is_some(), "{genes} genes, {method:?}");
        }
    }
    let x = Mat::from_fn(3, 1, |i, _| [-1.5, 2.5, 2.4][i]);
    assert_eq!(SscLrr::default().fit(&x, &known).unwrap().labels()[2], Some(1));
}

#[test]
fn what_cannot_be_learned_from_is_refused() {
    let (x, method, known) = (tumours(6, 20, 2, 3.0), SscLrr::default(), first(4, 6, 2));
    assert_refused(method.fit(&x, &[None; 6]), "samples of known class: found 0");
    assert_refused(method.fit(&x, &first(4, 6, 1)), "classes among the known samples: found 1");
    assert_refused(method.fit(&x, &known[..5]), "expected 6, found 5");
    assert_refused(method.fit(x.subrows(0, 0), &[]), "need at least 2");
    assert_refused(method.fit(x.subcols(0, 0), &known), "too few genes");
    assert_refused(method.fit(&Mat::full(6, 20, 1.5), &known), "genes that vary");
    assert_refused(method.clone().folds(1).fit(&x, &known), "folds is 1");
    let ridge = |classifier| method.clone().classifier(classifier).fit(&x, &known);
    assert_refused(ridge(RidgeSelfTraining::default().ridges([f64::NAN])), "ridge is NaN");
    assert_refused(ridge(RidgeSelfTraining::default().lambdas([-1.0])), "λ is -1");
    assert_refused(ridge(RidgeSelfTraining::default().lambdas([])), "settings to search");
    let published = SubspaceSelfTraining::default().orders([[2.0, 0.0]]);
    assert_refused(method.clone().classifier(published).fit(&x, &known), "order is 0");

    let (model, mut broken) = (method.fit(&x, &known).unwrap().model().clone(), x.clone());
    broken[(4, 7)] = f64::INFINITY;
    assert_refused(method.fit(&broken, &known), "row 4, column 7");
    assert_refused(model.predict(&broken), "row 4, column 7");
    assert_refused(model.predict(x.subcols(0, 19)), "expected 20, found 19");
}

#[test]
fn a_dense_method_refuses_many_samples_before_reading_them() {
    let unread = |samples| MatRef::from_repeated_ref(&f64::INFINITY, samples, 20_000);
    let fit = |samples| SscLrr::published().fit(unread(samples), &first(10, samples, 2));
    assert_refused(fit(100_000), "GiB of memory");
    assert_refused(fit(100_000), "the default classifier");
    assert_refused(fit(5001), "at most 5000");
}

#[test]
fn empty_and_far_samples_are_left_unassigned() {
    let mut x = tumours(40, 120, 2, 4.0);
    x.row_mut(30).fill(0.0);
    x.row_mut(31).copy_from(1e3 * normal(1, 120, 9).row(0));
    let mut expected = first(40, 40, 2);
    expected[30..32].fill(None);
    for method in methods() {
        let found = method.fit(&x, &first(10, 40, 2)).unwrap();
        assert_eq!((found.labels(), &found.confidences()[30..32]), (&expected[..], &[0.0; 2][..]));
        assert_eq!(found.notices(), [Notice::EmptySamples(1), Notice::Outliers(1)]);
        assert_eq!(found.model().predict(&x).unwrap().labels(), expected, "{method:?}");
        assert_eq!(found.model().predict(x.subrows(30, 2)).unwrap().labels(), [None; 2]);
    }
}

#[test]
fn a_far_group_that_no_label_reaches_is_left_unassigned() {
    let x = Mat::from_fn(50, 2, |i, j| [[0.0, 0.0], [9.0, 0.0], [0.0, 70.0]][i / 20][j]);
    let known: Vec<_> = (0..50).map(|i| (i < 40 && i % 5 == 0).then_some(i / 20)).collect();
    let found = SscLrr::default().fit(&(x + normal(50, 2, 0)), &known).unwrap();
    assert_eq!(found.labels(), (0..50).map(|i| (i < 40).then_some(i / 20)).collect::<Vec<_>>());
}

#[test]
fn missing_values_are_filled_and_counted() {
    let mut x = tumours(30, 120, 2, 4.0);
    (0..30).for_each(|i| x[(i, 3 * i)] = f64::NAN);
    let found = SscLrr::default().fit(&x, &first(6, 30, 2)).unwrap();
    assert_eq!(found.notices(), [Notice::MissingValues(30)]);
    assert_eq!(share_right(found.labels(), 2), 1.0);
    assert_eq!(share_right(found.model().predict(&x).unwrap().labels(), 2), 1.0);
}

#[test]
fn units_offsets_and_constant_genes_change_nothing() {
    let (x, known) = (tumours(40, 60, 2, 1.2), first(12, 40, 2));
    let plain = SscLrr::default().fit(&x, &known).unwrap();
    let padded = Mat::from_fn(40, 200, |i, j| if j < 60 { x[(i, j)] } else { (j % 3) as f64 });
    for changed in [&x * 1e-150, &x * 1e150, &x + Mat::full(40, 60, 1e9), padded] {
        let found = SscLrr::default().fit(&changed, &known).unwrap();
        assert_eq!((found.labels(), found.scale()), (plain.labels(), Scale::Transformed));
    }
}

#[test]
fn duplicates_share_a_class() {
    let distinct = tumours(10, 120, 2, 4.0);
    let x = Mat::from_fn(60, 120, |i, j| distinct[(i % 10, j)]);
    for method in methods() {
        // Z sets all ten equally far apart, so classes of one size would tie exactly.
        let found = method.fit(&x, &first(5, 60, 2)).unwrap();
        assert_eq!(found.labels()[..50], found.labels()[10..], "{method:?}");
        assert!(found.labels().iter().all(Option::is_some), "{method:?}");
    }
}

#[test]
fn dense_and_sparse_counts_give_the_same_result() {
    for samples in [60, 1100] {
        let cells = Counts::default().samples(samples).genes(200).types(3).generate(0).unwrap();
        let known: Vec<_> = (0..samples).map(|i| (i < 20).then(|| cells.labels()[i])).collect();
        let dense = cells.matrix().as_ref().to_dense().unwrap();
        let [sparse, dense] = [cells.matrix().as_ref(), MatrixRef::from(&dense)]
            .map(|data| SscLrr::default().fit(data, &known).unwrap());
        assert_eq!(sparse.scale(), Scale::Counts);
        assert_eq!((sparse.labels(), sparse.confidences()), (dense.labels(), dense.confidences()));
    }
}

#[test]
fn nothing_is_genes_by_genes() {
    // A square of this many genes would take 320 GB.
    const GENES: u32 = 200_000;
    let entries: Vec<_> =
        (0..GENES).flat_map(|j| [0, 2].map(|i| (i + j % 2, j, 1.0 + (i * j % 3) as f32))).collect();
    let x = SparseMatrix::from_triplets(4, GENES as usize, &entries).unwrap();
    for method in methods() {
        assert_eq!(
            method.clone().genes_up_to(4).fit(&x, &first(2, 4, 2)).unwrap().labels(),
            first(4, 4, 2),
            "{method:?}"
        );
    }
}
