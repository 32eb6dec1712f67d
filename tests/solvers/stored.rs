//! Settings and results survive serde.

use serde::Serialize;
use serde::de::DeserializeOwned;
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem};
use simlearn::kernel_fusion::{EqualWeights, KernelFusion, Penalties};
use simlearn::lrr::{Extension, Lrr, LrrAdmm};

use crate::support::*;

fn restored<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[test]
fn restored_settings_solve_the_same_problem_the_same_way() {
    let kernels = few_kernels(&blobs(18, 3, 2));
    let penalties = Penalties::published(&*kernels, 3).unwrap().with_ridge(0.3);
    let solver = ConvexHullAdmm::published().tolerance(0.0).max_iterations(2);
    let settings = KernelFusion::default().weighting(EqualWeights).solver(solver);
    let expected = settings.solve(&*kernels, &penalties).unwrap();
    let found = restored(&restored(&settings).solve(&*kernels, &restored(&penalties)).unwrap());
    assert_eq!((found.weights(), found.convergence().iterations()), (&[0.25; 4][..], 2));
    assert_close(found.similarity(), expected.similarity(), 1e-12);

    let s = similarity(18, 3, 2);
    let solution =
        HullProblem::new(s.as_ref(), 3, 0.0, penalties.sparsity()).unwrap().solve().unwrap();
    assert_close(restored(&solution).matrix(), solution.matrix(), 1e-12);
}

#[test]
fn a_restored_extension_places_samples_and_a_damaged_one_refuses() {
    let (x, new) = (noise(12, 20, 1), noise(3, 20, 2));
    let lrr = Lrr::default().lambda(0.2).solver(LrrAdmm::default().tolerance(1e-9));
    let expected = lrr.solve(x.as_ref()).unwrap().extension().unwrap();
    let found = restored(&restored(&lrr).solve(x.as_ref()).unwrap().extension().unwrap());
    let place = |extension: &Extension| extension.place(new.as_ref()).map(|placed| placed.factor);
    assert_close(place(&found).unwrap().as_ref(), place(&expected).unwrap().as_ref(), 1e-9);

    let mut stored = serde_json::to_value(&expected).unwrap();
    stored["sigma"].as_array_mut().unwrap().pop();
    assert!(place(&serde_json::from_value(stored.clone()).unwrap()).is_err());
    stored["axes"]["rows"] = 99.into();
    assert!(serde_json::from_value::<Extension>(stored).is_err());
}

#[test]
fn settings_with_a_part_of_ones_own_are_refused_rather_than_stored_without_it() {
    assert!(serde_json::to_string(&ConvexHullAdmm::default().projection(Diagonal)).is_err());
}
