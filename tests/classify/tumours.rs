//! Accuracy and confidence on ten real tumour sets.

use std::path::Path;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use simlearn::classify::SscLrr;

/// A prediction for a sample whose label was hidden.
struct Outcome {
    right: bool,
    confidence: f64,
}

/// Random splits in which one sample of each class and `share` of all are known. There are enough
/// to hide each sample about `times` times, since a split that hides few says little.
fn outcomes(method: &SscLrr, file: &Path, share: f64, times: f64) -> Vec<Outcome> {
    let data = simlearn::io::read(file).unwrap();
    let truth = data.labels("label").unwrap().codes().to_vec();
    let mut outcomes = Vec::new();
    for seed in 0..(times / (1.0 - share)).round() as u64 {
        let mut order: Vec<usize> = (0..truth.len()).collect();
        order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        let mut seen = std::collections::BTreeSet::new();
        let (mut order, rest): (Vec<_>, Vec<_>) =
            order.iter().partition(|&&i| seen.insert(truth[i]));
        order.extend(rest);
        let hidden: &[usize] = &order[seen.len().max((share * truth.len() as f64) as usize)..];
        let mut known = truth.clone();
        hidden.iter().for_each(|&i| known[i] = None);
        let found = method.fit(&data.matrix, &known).unwrap();
        outcomes.extend(hidden.iter().map(|&i| Outcome {
            right: found.labels()[i] == truth[i],
            confidence: found.confidences()[i],
        }));
    }
    outcomes
}

fn accuracy(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|outcome| outcome.right).count() as f64 / outcomes.len() as f64
}

fn folder() -> std::path::PathBuf {
    Path::new(&std::env::var_os("SIMLEARN_DATA").expect("SIMLEARN_DATA")).join("data/tumours")
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn the_default_is_accurate_and_knows_when() {
    let mut files: Vec<_> = folder().read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "h5ad"));
    for (share, least) in [(0.2, 0.80), (0.5, 0.855), (0.9, 0.875)] {
        let sets: Vec<_> =
            files.iter().map(|file| outcomes(&SscLrr::default(), file, share, 8.0)).collect();
        let mean = sets.iter().map(|set| accuracy(set)).sum::<f64>() / sets.len() as f64;
        println!("{share} known: {mean:.4}");
        assert!(mean >= least, "{mean} with {share} known");
        let (sure, unsure): (Vec<_>, Vec<_>) =
            sets.into_iter().flatten().partition(|outcome| outcome.confidence >= 0.9);
        assert!(accuracy(&sure) >= 0.9 && 2 * sure.len() >= unsure.len());
    }
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn the_published_method_comes_near_its_paper() {
    let found = accuracy(&outcomes(&SscLrr::published(), &folder().join("gcm.h5ad"), 0.9, 1.0));
    assert!(found >= 0.85, "{found}");
}
