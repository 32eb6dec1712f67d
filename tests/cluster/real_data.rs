//! Accuracy and stability on labelled single-cell data.

use std::path::PathBuf;

use simlearn::cluster::Mpssc;
use simlearn::io::{self, Dataset, Labels};
use simlearn::metrics::{Normalizer, adjusted_rand_index, normalized_mutual_information};

use crate::support::{labels, on_threads, pick_rows};

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("SIMLEARN_DATA").expect("SIMLEARN_DATA is set"))
        .join("data/cells")
}

fn load(path: PathBuf) -> (Dataset, Labels) {
    let data = io::read(path).unwrap();
    let truth = data.labels("label").unwrap();
    (data, truth)
}

fn all_sets() -> impl Iterator<Item = (Dataset, Labels)> {
    let paths = folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "h5ad")).map(load)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn the_published_method_reaches_its_published_scores_and_the_default_matches_it() {
    let mut leads = Vec::new();
    for (name, published) in [("treutlein", 0.801), ("buettner", 0.834), ("pollen", 0.936)] {
        let (data, truth) = load(folder().join(name).with_extension("h5ad"));
        let [paper, default] = [Mpssc::published(), Mpssc::default()]
            .map(|method| labels(&method.clusters(truth.classes().len()), &data.matrix));
        let nmi =
            normalized_mutual_information(truth.codes(), &paper, Normalizer::Geometric).unwrap();
        let [paper, default] =
            [paper, default].map(|found| adjusted_rand_index(truth.codes(), &found).unwrap());
        println!("{name}: published NMI {nmi:.3} and ARI {paper:.3}, default ARI {default:.3}");
        assert!(nmi > published - 0.05, "{name}");
        leads.push(default - paper);
    }
    assert!(mean(&leads) > -0.02);
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn the_default_is_accurate_and_stable() {
    for (given, floor) in [(true, 0.68), (false, 0.66)] {
        let (mut accuracy, mut between_seeds) = (Vec::new(), Vec::new());
        for (data, truth) in all_sets() {
            let method = Mpssc::default();
            let method = if given { method.clusters(truth.classes().len()) } else { method };
            let found = on_threads(2, || labels(&method, &data.matrix));
            assert_eq!(on_threads(1, || labels(&method, &data.matrix)), found);

            let backwards: Vec<usize> = (0..found.len()).rev().collect();
            let dense = data.matrix.as_ref().to_dense().unwrap();
            assert!(labels(&method, &pick_rows(&dense, &backwards)).iter().eq(found.iter().rev()));

            accuracy.push(adjusted_rand_index(truth.codes(), &found).unwrap());
            for seed in 1..=2 {
                let other = labels(&method.clone().seed(seed), &data.matrix);
                between_seeds.push(adjusted_rand_index(&found, &other).unwrap());
            }
        }
        let (accuracy, between_seeds) = (mean(&accuracy), mean(&between_seeds));
        println!("count given: {given}; ARI {accuracy:.3}; between seeds {between_seeds:.3}");
        assert!(accuracy >= floor && between_seeds >= 0.95);
    }
}
