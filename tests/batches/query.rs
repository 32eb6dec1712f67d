use simlearn::Context;
use simlearn::faer::Mat;
use simlearn::preprocess::Prepared;

use crate::support::{Cells, distance};

/// A reference of the types a to d.
struct Reference {
    cells: Cells,
    prepared: Prepared,
}

impl Reference {
    fn new() -> Self {
        let cells = Cells::new(&["abcd"], 150, 0.0, 0);
        Self { prepared: cells.prepare(), cells }
    }

    /// The query's features: uncorrected, and corrected.
    fn features(&self, query: &Cells) -> [Mat<f64>; 2] {
        let transform = &self.prepared.transform;
        [&transform.clone().without_correction(), transform].map(|transform| {
            transform.transform(query.data(), &Context::default()).unwrap().values().to_owned()
        })
    }

    /// How far a point is from a type, where 1 is the distance between two types.
    fn distance(&self, point: &Mat<f64>, kind: usize) -> f64 {
        let center = |kind| self.cells.center(self.prepared.features.values(), kind, |_| true);
        distance(point, &center(kind)) / distance(&center(0), &center(1))
    }
}

#[test]
fn each_batch_of_a_query_is_brought_to_the_reference() {
    let (reference, query) = (Reference::new(), Cells::new(&["abcd", "abd"], 100, 0.7, 1));
    let features = reference.features(&query);
    for (batch, kind) in [(0, 0), (0, 2), (1, 1), (1, 3)] {
        let [before, after] = features.each_ref().map(|features| {
            reference.distance(&query.center(features.as_ref(), kind, |b| b == batch), kind)
        });
        assert!(after < 0.12 && after < 0.5 * before, "from {before} to {after}");
    }
}

#[test]
fn more_of_the_same_data_hardly_moves() {
    let reference = Reference::new();
    for types in ["abcd", "ac", "b"] {
        let query = Cells::new(&[types], 100, 0.0, 2);
        let [before, after] = reference.features(&query);
        let moved = (&after - &before).norm_l2() / before.norm_l2();
        assert!(moved < 0.1, "{types}: {moved}");
    }
}

#[test]
fn a_few_samples_stay_where_they_are() {
    let (reference, query) = (Reference::new(), Cells::new(&["abcd"], 1, 0.7, 3));
    for rows in [&[2][..], &[0, 1, 2, 3]] {
        let [before, after] = reference.features(&query.select(rows));
        assert_eq!(before, after);
    }
}

#[test]
fn a_type_that_the_reference_lacks_is_not_pulled_onto_one_that_it_has() {
    let reference = Reference::new();
    for types in ["e", "ef", "ae", "abe", "abcde"] {
        let query = Cells::new(&[types], 100, 0.4, 4);
        let [_, after] = reference.features(&query);
        let center = query.center(after.as_ref(), 4, |_| true);
        let nearest = (0..4).map(|kind| reference.distance(&center, kind)).fold(9.0, f64::min);
        assert!(nearest > 0.4, "{types}: {nearest}");
    }
}
