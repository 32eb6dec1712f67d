//! What each step of the default clustering adds, as mean ARI over a folder of labelled `.h5ad`
//! files: `cargo bench --features io --bench ablation -- FOLDER`.

use simlearn::cluster::Mpssc;
use simlearn::io;
use simlearn::kernel::NeighborKernels;
use simlearn::kernel_fusion::EqualWeights;
use simlearn::kmeans::KMeans;
use simlearn::metrics::adjusted_rand_index;
use simlearn::neighbors::{Metric, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(folder) = std::env::args().skip(1).find(|word| !word.starts_with('-')) else {
        eprintln!("give a folder of .h5ad files that have a column named label");
        return Ok(());
    };
    let all = Mpssc::default;
    let one_view = NeighborKernels::default().views([View::new(50, Metric::Euclidean)]);
    let variants = [
        ("nothing", all()),
        ("all views but one", all().kernels(one_view)),
        ("learned weights", all().weighting(EqualWeights)),
        ("Step 2", all().without_similarity()),
        ("Step 3", all().without_refiner()),
        ("Steps 2 and 3", all().without_similarity().without_refiner()),
        ("the choice among four partitions", all().assigner(KMeans::default())),
        ("the polish", all().without_polish()),
        ("the search for distinct populations", all().without_merge()),
    ];
    let mut sums = vec![[0.0; 2]; variants.len()];
    let mut runs = 0.0;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|ending| ending != "h5ad") {
            continue;
        }
        let data = io::read(path)?;
        let truth = data.labels("label")?;
        runs += 1.0;
        for ((_, method), sums) in variants.iter().zip(&mut sums) {
            let given = method.clone().clusters(truth.classes().len());
            for (method, sum) in [&given, method].iter().zip(sums) {
                *sum += adjusted_rand_index(truth.codes(), method.fit(&data.matrix)?.labels())?;
            }
        }
    }
    println!("| left out | count given | count chosen |\n|---|---|---|");
    for ((name, _), [given, chosen]) in variants.iter().zip(sums) {
        println!("| {name} | {:.3} | {:.3} |", given / runs, chosen / runs);
    }
    Ok(())
}
