//! Accuracy and stability on labelled single-cell data.

use std::path::PathBuf;

use simlearn::cluster::Mpssc;
use simlearn::io::{self, Dataset, Labels};
use simlearn::metrics::{Normalizer, adjusted_rand_index, normalized_mutual_information};
use simlearn::preprocess::{Preparation, PrincipalComponents};
use simlearn::{Context, Notice};

use crate::support::{labels, on_threads, pick_rows};

fn folder(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SIMLEARN_DATA").expect("SIMLEARN_DATA is set"))
        .join("data")
        .join(name)
}

fn load(path: PathBuf) -> (Dataset, Labels) {
    let data = io::read(path).unwrap();
    let truth = data.labels("label").unwrap();
    (data, truth)
}

fn all_sets(name: &str) -> impl Iterator<Item = (Dataset, Labels)> {
    let paths = folder(name).read_dir().unwrap().map(|entry| entry.unwrap().path());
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
        let (data, truth) = load(folder("cells").join(name).with_extension("h5ad"));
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

/// The mean over the true types of ten samples or more of their F1 with the best of all clusters.
fn type_recovery(truth: &Labels, levels: &[&[Option<usize>]]) -> f64 {
    let best = |class: usize| {
        let members =
            Vec::from_iter((0..levels[0].len()).filter(|&i| truth.codes()[i] == Some(class)));
        let f1 = |labels: &&[Option<usize>]| {
            let (mut inside, mut all) = (vec![0; labels.len()], vec![0; labels.len()]);
            members.iter().filter_map(|&i| labels[i]).for_each(|cluster| inside[cluster] += 2);
            labels.iter().flatten().for_each(|&cluster| all[cluster] += 1);
            let f1 = inside
                .iter()
                .zip(all)
                .map(|(&both, all)| both as f64 / (all + members.len()) as f64);
            f1.fold(0.0, f64::max)
        };
        (members.len() >= 10).then(|| levels.iter().map(f1).fold(0.0, f64::max))
    };
    mean(&Vec::from_iter((0..truth.classes().len()).filter_map(best)))
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn the_default_holds_its_scores() {
    // ARI with the count chosen and given, and recovery at the usual level and at any.
    for (name, expected) in
        [("tissues", [0.629, 0.691, 0.687, 0.761]), ("cells", [0.698, 0.746, 0.775, 0.823])]
    {
        let scores = |(data, truth): (Dataset, Labels)| {
            let found = Mpssc::default().fit(&data).unwrap();
            let given = labels(&Mpssc::default().clusters(truth.classes().len()), &data.matrix);
            let levels = [found.labels(), found.coarse().labels(), found.fine().labels()];
            let ari = |labels| adjusted_rand_index(truth.codes(), labels).unwrap();
            [
                ari(levels[0]),
                ari(&given),
                type_recovery(&truth, &levels[..1]),
                type_recovery(&truth, &levels),
            ]
        };
        let sets: Vec<[f64; 4]> = all_sets(name).map(scores).collect();
        let means =
            [0, 1, 2, 3].map(|k| mean(&Vec::from_iter(sets.iter().map(|scores| scores[k]))));
        println!("{name}: {means:.3?}");
        assert!(
            means.iter().zip(expected).all(|(&found, expected)| found > expected - 0.02),
            "{name}: {means:.3?}"
        );
    }
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn threads_and_row_order_change_no_label() {
    for (data, _) in all_sets("tissues") {
        let (method, dense) = (Mpssc::default(), data.matrix.as_ref().to_dense().unwrap());
        let found = on_threads(3, || labels(&method, &data.matrix));
        let backwards = pick_rows(&dense, &Vec::from_iter((0..found.len()).rev()));
        assert!(on_threads(1, || labels(&method, &backwards)).iter().eq(found.iter().rev()));
    }
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn real_types_are_stable_and_cuts_through_one_are_not() {
    let (data, truth) = load(folder("cells").join("zheng_sorted10.h5ad"));
    let dense = data.matrix.as_ref().to_dense().unwrap();
    let stability = |types: &[&str], clusters| {
        let name = |i: usize| truth.classes()[truth.codes()[i].unwrap()].as_str();
        let cells = pick_rows(
            &dense,
            &Vec::from_iter((0..dense.nrows()).filter(|&i| types.contains(&name(i)))),
        );
        let found = Mpssc::default().clusters(clusters).stability(true).fit(&cells).unwrap();
        mean(found.stability().unwrap().clusters())
    };
    let (types, cuts) = (
        stability(&["CD19+ B", "CD56+ NK", "CD14+ Monocyte"], 3),
        stability(&["CD8+/CD45RA+ Naive Cytotoxic"], 4),
    );
    println!("three types {types:.2}, one type in four {cuts:.2}");
    assert!(types > 0.95 && cuts < 0.6, "{types} and {cuts}");
}

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn no_real_sample_is_taken_for_a_droplet() {
    let assert_all_kept = |data: simlearn::Data<'_>| {
        let (steps, cx) =
            (Preparation::from(PrincipalComponents::default().components(2)), Context::default());
        steps.fit(data, &cx).unwrap();
        assert!(!cx.notices().iter().any(|notice| matches!(notice, Notice::EmptyDroplets { .. })));
    };
    let folders = ["cells", "tissues", "batches", "tumours", "cohorts"];
    folders.into_iter().flat_map(all_sets).for_each(|(data, _)| assert_all_kept((&data).into()));

    let (data, truth) = load(folder("cells").join("kidney_young.h5ad"));
    let dense = data.matrix.as_ref().to_dense().unwrap();
    for pair in (0..truth.classes().len()).flat_map(|b| (0..b).map(move |a| [Some(a), Some(b)])) {
        let rows = Vec::from_iter((0..dense.nrows()).filter(|&i| pair.contains(&truth.codes()[i])));
        assert_all_kept((&pick_rows(&dense, &rows)).into());
    }
}
