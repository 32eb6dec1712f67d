//! What every classifier owes its user, and what sets the default and the published one apart.

use simlearn::classify::{RidgeSelfTraining, SscLrr, SubspaceSelfTraining};
use simlearn::context::{Notice, Stage};
use simlearn::distance::{Cosine, Distance, Euclidean, Pearson, RankMagnitude};
use simlearn::faer::{Mat, MatRef};
use simlearn::simulate::Counts;

use crate::lrr::AllNoise;
use crate::support::{first, methods, normal, share_right, tumours};

#[test]
fn clear_classes_are_found_in_fitted_and_new_samples() {
    let x = tumours(75, 120, 3, 4.0);
    for method in methods() {
        let found = method.fit(x.subrows(0, 45), &first(12, 45, 3)).unwrap();
        assert_eq!(share_right(found.labels(), 3), 1.0, "{method:?}");
        assert!(found.confidences()[12..].iter().all(|c| (0.34..1.0).contains(c)), "{method:?}");
        let new = found.model().predict(x.subrows(45, 30)).unwrap();
        assert_eq!(share_right(new.labels(), 3), 1.0, "{method:?}");
        let alone = found.model().predict(x.subrows(50, 1)).unwrap();
        assert_eq!(alone.labels(), [Some(2)], "{method:?}");
    }
}

#[test]
fn classes_keep_their_numbers_and_have_their_key_genes() {
    let mut x = tumours(45, 120, 3, 4.0);
    x.col_mut(0).fill(7.0);
    let names = [usize::MAX, 3, 40];
    let known: Vec<_> = first(9, 45, 3).iter().map(|class| class.map(|c| names[c])).collect();
    let found = SscLrr::default().fit(&x, &known).unwrap();
    assert_eq!(found.classes(), [3, 40, usize::MAX]);
    assert_eq!(found.labels()[42..], names.map(Some));
    for (name, planted) in names.into_iter().zip([1..5, 5..10, 10..15]) {
        let leading = &found.key_genes(name)[..planted.len()];
        assert!(leading.iter().all(|key| planted.contains(&key.gene)), "{leading:?}");
    }
    assert!(found.key_genes(0).is_empty());
}

#[test]
fn published_key_genes_are_those_that_are_noisy_in_the_class() {
    let mut x = tumours(80, 600, 2, 8.0);
    (0..80).step_by(2).for_each(|i| (100..200).for_each(|j| x[(i, j)] *= 2.0));
    let found = SscLrr::published().folds(2).fit(&x, &first(20, 80, 2)).unwrap();
    let leading = &found.key_genes(0)[..10];
    assert!(leading.iter().all(|key| (100..200).contains(&key.gene)), "{leading:?}");
}

#[test]
fn labels_do_not_depend_on_the_number_of_threads() {
    let x = tumours(60, 150, 4, 1.5);
    for method in methods() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| method.fit(&x, &first(20, 60, 4)).unwrap())
        });
        assert_eq!((one.labels(), one.confidences()), (three.labels(), three.confidences()));
    }
}

#[test]
fn unlabelled_samples_help() {
    let (x, known) = (tumours(300, 400, 3, 1.8), first(9, 300, 3));
    let alone = SscLrr::default().fit(x.subrows(0, 9), &known[..9]).unwrap();
    let supervised = share_right(alone.model().predict(&x).unwrap().labels(), 3);
    for method in [SscLrr::default(), SscLrr::published().folds(3)] {
        let taught = share_right(method.fit(&x, &known).unwrap().labels(), 3);
        assert!(taught > supervised + 0.1, "{taught} against {supervised}");
    }
}

#[test]
fn a_few_telling_genes_are_found_among_many() {
    let x = tumours(120, 2000, 2, 2.0);
    let found = SscLrr::default().fit(&x, &first(60, 120, 2)).unwrap();
    assert!(share_right(&found.labels()[60..], 2) > 0.95);
}

#[test]
fn confidence_follows_accuracy() {
    for shift in [0.0, 0.8, 1.2, 3.0] {
        let found =
            SscLrr::default().fit(&tumours(400, 60, 3, shift), &first(150, 400, 3)).unwrap();
        let confidence = found.confidences()[150..].iter().sum::<f64>() / 250.0;
        let accuracy = share_right(&found.labels()[150..], 3);
        assert!((confidence - accuracy).abs() < 0.1, "{confidence} against {accuracy}");
    }
}

#[test]
fn labels_that_mean_nothing_give_little_confidence() {
    for (samples, known) in [(100, 50), (100, 20), (40, 10)] {
        let found = SscLrr::default().fit(&normal(samples, 3000, 5), &first(known, samples, 2));
        let sure = found.unwrap().confidences()[known..].iter().filter(|&&c| c >= 0.9).count();
        assert!(10 * sure <= samples - known, "{sure} of {samples} are sure");
    }
}

#[test]
fn a_class_between_two_others_is_predicted() {
    let x = Mat::from_fn(90, 1, |i, _| 10.0 * (i % 3) as f64) + normal(90, 1, 0);
    let found = SscLrr::default().fit(&x, &first(9, 90, 3)).unwrap();
    assert_eq!(share_right(found.labels(), 3), 1.0);
}

#[test]
fn cell_types_transfer_among_many_sparse_cells() {
    let cells = Counts::default().samples(11_000).genes(300).types(5).generate(0).unwrap();
    let truth: Vec<_> = cells.labels().iter().copied().map(Some).collect();
    let mut known = truth.clone();
    known[110..].fill(None);
    let found = SscLrr::default().fit(cells.matrix(), &known).unwrap();
    for labels in [found.labels(), found.model().predict(cells.matrix()).unwrap().labels()] {
        assert!(simlearn::metrics::accuracy(&truth, labels).unwrap() > 0.99);
    }
    let markers = simlearn::markers::MarkerSearch::default().find(cells.matrix(), &truth).unwrap();
    for class in 0..5 {
        let gene = found.key_genes(class)[0].gene;
        let auc = |gene| markers.compare(class, gene).map_or(0.0, |marker| marker.auc);
        assert!((0..300).filter(|&other| auc(other) > auc(gene)).count() < 5);
    }
}

#[test]
fn components_give_the_classes_that_genes_give() {
    let (x, known) = (tumours(90, 150, 3, 4.0), first(12, 90, 3));
    let [genes, components] =
        [90, 89].map(|most| SscLrr::default().genes_up_to(most).fit(&x, &known).unwrap());
    assert_eq!(genes.labels(), components.labels());
    assert_ne!(genes.confidences(), components.confidences());
    assert!((components.key_genes(2)[0].importance - 4.0).abs() < 1.0);
}

#[derive(Debug)]
struct Farthest;

impl Distance for Farthest {
    fn pairwise(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> simlearn::Result<Mat<f64>> {
        Ok(-Euclidean.pairwise(a, b)?)
    }
}

#[test]
fn distances_can_be_replaced() {
    let (x, known, published) =
        (tumours(40, 120, 2, 4.0), first(20, 40, 2), SubspaceSelfTraining::default);
    let right = |classifier| {
        let found = SscLrr::default().classifier(classifier).folds(2).fit(&x, &known).unwrap();
        share_right(&found.labels()[20..], 2)
    };
    assert_eq!(right(published().distances(Cosine, Pearson)), 1.0);
    assert_eq!(right(published().distances(RankMagnitude, RankMagnitude)), 1.0);
    assert!(right(published().distances(Farthest, Farthest)) < 0.6);
}

#[test]
fn the_representation_solver_can_be_replaced() {
    let (x, known) = (tumours(30, 120, 2, 4.0), first(10, 30, 2));
    let published = SubspaceSelfTraining::default().solver(AllNoise);
    let found = SscLrr::default().classifier(published).fit(&x, &known).unwrap();
    assert_eq!(found.labels(), known, "Z = 0 favours no class");
    assert_eq!(found.notices(), [Notice::IterationLimit(Stage::Lrr), Notice::Undecided(20)]);
    let default = RidgeSelfTraining::default().solver(AllNoise);
    let found = SscLrr::default().classifier(default).fit(&x, &known).unwrap();
    assert_eq!(found.convergence().unwrap().iterations(), 0);
}
