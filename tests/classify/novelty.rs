//! Classes with no label, and labels that are unevenly spread.

use simlearn::faer::Mat;
use simlearn::simulate::Counts;
use simlearn::{Mpssc, Notice, Predictions, SscLrr};

use crate::support::{first, methods, normal, share_right, tumours};

/// The share of the samples of a class that have a confidence under a half.
fn doubted(found: &Predictions, class: usize, classes: usize) -> f64 {
    let members = found.confidences().iter().skip(class).step_by(classes);
    members.clone().filter(|&&confidence| confidence < 0.5).count() as f64 / members.count() as f64
}

/// The samples of the first three of four classes.
fn without_the_last(x: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(x.nrows() / 4 * 3, x.ncols(), |i, j| x[(i / 3 * 4 + i % 3, j)])
}

#[test]
fn a_class_with_no_label_is_doubted_and_pointed_out() {
    let known: Vec<_> = first(40, 120, 4).iter().map(|class| class.filter(|&c| c < 3)).collect();
    for method in methods() {
        let found = method.fit(&tumours(120, 120, 4, 4.0), &known).unwrap();
        let found = found.predictions();
        assert!(doubted(found, 3, 4) > 0.9, "{method:?}");
        assert!((0..3).all(|class| doubted(found, class, 4) < 0.2), "{method:?}");
        let [group] = found.novel_groups() else { panic!("{:?}", found.novel_groups()) };
        assert!(group.samples.iter().filter(|&&i| i % 4 == 3).count() >= 27);
        let is_named = |notice: &Notice| matches!(notice, Notice::NovelGroup { .. });
        assert!(found.notices().iter().any(is_named));
    }
}

#[test]
fn nothing_is_pointed_out_where_every_class_has_labels() {
    let found = SscLrr::default().fit(&tumours(200, 120, 4, 4.0), &first(40, 200, 4)).unwrap();
    assert_eq!(found.notices(), []);
    assert!((0..4).all(|class| doubted(found.predictions(), class, 4) < 0.1));
}

#[test]
fn the_models_of_both_jobs_doubt_a_class_that_they_never_saw() {
    let x = tumours(400, 120, 4, 4.0);
    let (old, new) = (without_the_last(&x.subrows(0, 280).to_owned()), x.subrows(280, 120));
    let classes = SscLrr::default().fit(&old, &first(210, 210, 3)).unwrap();
    let clusters = Mpssc::default().clusters(3).fit(&old).unwrap();
    for model in [classes.model(), clusters.model().unwrap()] {
        let found = model.predict(new).unwrap();
        assert!(doubted(&found, 3, 4) > 0.9, "{}", doubted(&found, 3, 4));
        assert!((0..3).all(|class| doubted(&found, class, 4) < 0.15));
    }
    let alone = |sample| classes.model().predict(new.subrows(sample, 1)).unwrap().confidences()[0];
    assert!(alone(0) > 0.5 && alone(3) < 0.5, "{} and {}", alone(0), alone(3));
}

#[test]
fn a_sample_like_no_class_gets_none() {
    let x = tumours(90, 120, 3, 8.0);
    let found = SscLrr::default().fit(&x, &first(90, 90, 3)).unwrap();
    let stranger = Mat::from_fn(1, 120, |_, j| 8.0 * f64::from(j / 5 == 9)) + normal(1, 120, 7);
    let predicted = found.model().predict(&stranger).unwrap();
    assert_eq!(
        (predicted.labels(), predicted.notices()),
        (&[None][..], &[Notice::OfNoClass(1)][..])
    );
    assert!(predicted.novelty()[0] > 0.999);
}

#[test]
fn probabilities_and_novelty_sum_to_one() {
    let found = SscLrr::default().fit(&tumours(90, 60, 3, 1.5), &first(30, 90, 3)).unwrap();
    let found = found.predictions();
    for (sample, row) in found.probabilities().row_iter().enumerate() {
        assert!((row.sum() + found.novelty()[sample] - 1.0).abs() < 1e-12);
        assert_eq!(row.max(), Some(found.confidences()[sample]));
        assert_eq!(row[found.labels()[sample].unwrap()], found.confidences()[sample]);
    }
}

#[test]
fn more_labels_for_one_class_do_not_drown_the_others() {
    let (x, even) = (tumours(240, 600, 4, 2.0), first(12, 240, 4));
    let lopsided: Vec<_> =
        (0..240).map(|i| even[i].or((i % 4 == 0 && i < 200).then_some(0))).collect();
    let [before, after] = [even, lopsided].map(|known| {
        let found = SscLrr::default().fit(&x, &known).unwrap();
        (12..240).filter(|&i| i % 4 > 0 && found.labels()[i] == Some(i % 4)).count() as f64 / 171.0
    });
    assert!(before > 0.5 && after > before - 0.05, "{after} against {before}");
}

#[test]
fn a_class_that_is_truly_common_keeps_its_samples() {
    let class = |i: usize| usize::from(i.is_multiple_of(10));
    let x = Mat::from_fn(300, 200, |i, j| 3.0 * f64::from(j / 5 == class(i))) + normal(300, 200, 2);
    let known: Vec<_> =
        (0..300).map(|i| (i < 30 || i < 200 && class(i) == 0).then(|| class(i))).collect();
    let found = SscLrr::default().fit(&x, &known).unwrap();
    assert!((200..300).filter(|&i| found.labels()[i] == Some(class(i))).count() >= 95);
}

#[test]
fn more_classes_get_more_components() {
    let cells = Counts::default().samples(1600).genes(800).types(80).generate(0).unwrap();
    let truth: Vec<_> = cells.labels().iter().copied().map(Some).collect();
    let known: Vec<_> = (0..1600).map(|i| truth[i].filter(|_| i < 800)).collect();
    let found = SscLrr::default().fit(cells.matrix(), &known).unwrap();
    assert!(found.model().transform().loadings().unwrap().ncols() > 80);
    assert!(simlearn::metrics::accuracy(&truth[800..], &found.labels()[800..]).unwrap() > 0.95);
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let (x, known) = (tumours(300, 20, 3, 1.0), first(45, 300, 3));
    let forward = SscLrr::default().fit(&x, &known).unwrap();
    let reversed = Vec::from_iter(known.iter().rev().copied());
    let backward = SscLrr::default().fit(x.reverse_rows(), &reversed).unwrap();
    assert!(share_right(forward.labels(), 3) < 1.0, "the test needs doubtful samples");
    assert!(forward.labels().iter().eq(backward.labels().iter().rev()));
    let mut pairs = forward.confidences().iter().zip(backward.confidences().iter().rev());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-4));
}
