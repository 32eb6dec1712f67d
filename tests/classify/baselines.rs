//! The baselines against their definitions.

use simlearn::Context;
use simlearn::classify::baselines::{LabelPropagation, SelfTraining, SemiPnmf, Svm};
use simlearn::classify::{Classifier, Features, Known, Learned, SscLrr};
use simlearn::faer::Mat;

use crate::support::{assert_refused, first, normal};

fn learn(classifier: &dyn Classifier, x: &Mat<f64>, labels: &[Option<usize>]) -> Learned {
    let (features, cx) = (Features::new(x.as_ref()).unwrap(), Context::default());
    let candidates = classifier.candidates(&features, &cx).unwrap();
    candidates[0].learn(&Known::new(labels).unwrap(), &cx).unwrap()
}

fn line(points: &[f64]) -> Mat<f64> {
    Mat::from_fn(points.len(), 1, |i, _| points[i])
}

#[test]
fn the_svm_of_two_points_has_its_closed_form() {
    let x = line(&[0.0, 1.0, 0.25]);
    let kernel = |d: f64| (-d * d / (2.0 * 0.7 * 0.7)).exp();
    for cost in [0.5, 100.0_f64] {
        let svm = Svm::default().widths([0.7]).costs([cost]);
        let learned = learn(&svm, &x, &[Some(0), Some(1), None]);
        let decision = cost.min(1.0 / (1.0 - kernel(1.0))) * (kernel(0.25) - kernel(0.75));
        assert!((learned.scores()[(2, 0)] - decision).abs() < 1e-5);
        assert!((learned.score(x.as_ref()).unwrap()[(2, 1)] + decision).abs() < 1e-5);
    }
}

#[test]
fn label_propagation_reaches_the_fixed_point_of_its_iteration() {
    let (x, labels) = (normal(12, 2, 0), first(5, 12, 3));
    let kernel =
        Mat::from_fn(12, 12, |i, j| (-(x.row(i) - x.row(j)).squared_norm_l2() / 2.0).exp());
    let kernel = kernel - Mat::<f64>::identity(12, 12);
    let steps = Mat::from_fn(12, 12, |i, j| kernel[(i, j)] / kernel.row(i).sum());
    for alpha in [0.0, 0.6] {
        let mut f = Mat::<f64>::zeros(12, 3);
        for _ in 0..2000 {
            let spread = &steps * &f;
            f = Mat::from_fn(12, 3, |i, c| match labels[i] {
                Some(class) => (1.0 - alpha) * f64::from(class == c) + alpha * spread[(i, c)],
                None => spread[(i, c)],
            });
        }
        let learned =
            learn(&LabelPropagation::default().widths([1.0]).alphas([alpha]), &x, &labels);
        assert!((learned.scores() - &f).norm_max() < 1e-8);
        assert!((learned.score(x.subrows(5, 7)).unwrap() - f.subrows(5, 7)).norm_max() < 1e-8);
    }
}

#[test]
fn a_piece_of_the_graph_without_labels_favours_no_class() {
    let x = line(&[0.0, 1.0, 0.1, 50.0, 50.1]);
    let learned = learn(&LabelPropagation::default(), &x, &first(2, 5, 2));
    assert!(learned.scores()[(2, 0)] > 0.99);
    assert_eq!(learned.scores().subrows(3, 2).norm_max(), 0.0);
}

#[test]
fn self_training_ends_trained_on_its_own_predictions() {
    let x = line(&[0.0, 10.0, 1.0, 2.0, 3.0, 4.0, 9.5]);
    let svm = Svm::default().widths([4.0]);
    let taught = learn(&SelfTraining::around(svm.clone()), &x, &first(2, 7, 2));
    let told = learn(&svm, &x, &[0, 1, 0, 0, 0, 0, 1].map(Some));
    assert!((taught.score(x.as_ref()).unwrap() - told.scores()).norm_max() < 1e-9);
    // The surest sample was labelled first, and the least sure one after the others had helped.
    let alone = learn(&svm, &x, &first(2, 7, 2));
    assert_eq!(taught.scores().row(2), alone.scores().row(2));
    assert!(taught.scores()[(5, 0)] > alone.scores()[(5, 0)] + 0.2);
}

#[test]
fn bad_parameters_are_refused() {
    let fit = |method: SscLrr| method.fit(&normal(6, 3, 0), &first(4, 6, 2));
    let base = SscLrr::default;
    assert_refused(fit(base().classifier(Svm::default().costs([0.0]))), "cost is 0");
    assert_refused(fit(base().classifier(Svm::default().widths([f64::NAN]))), "width is NaN");
    assert_refused(fit(base().classifier(LabelPropagation::default().alphas([1.0]))), "α is 1");
    assert_refused(fit(base().classifier(SemiPnmf::default().betas([-1.0]))), "β is -1");
    assert_refused(fit(base().classifier(SelfTraining::default().rounds(0))), "rounds is 0");
}
