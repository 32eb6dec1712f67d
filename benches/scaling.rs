//! Seconds for each method on simulated counts of many shapes, on one thread and on two:
//! `cargo bench --bench scaling`. A number after `--` skips the inputs with more samples.

use std::time::Instant;

use simlearn::classify::SscLrr;
use simlearn::cluster::Mpssc;
use simlearn::markers::MarkerSearch;
use simlearn::matrix::Matrix;
use simlearn::simulate::Counts;

#[derive(Clone, Copy, Debug)]
enum Storage {
    Dense,
    Sparse,
}

/// Samples, genes, types and storage.
const SHAPES: [(usize, usize, usize, Storage); 11] = [
    (50, 2000, 2, Storage::Dense),
    (200, 55_000, 5, Storage::Dense),
    (500, 2000, 8, Storage::Sparse),
    (5000, 2000, 8, Storage::Dense),
    (5000, 20_000, 2, Storage::Sparse),
    (5000, 20_000, 60, Storage::Sparse),
    (10_000, 5000, 10, Storage::Sparse),
    (100_000, 30, 8, Storage::Dense),
    (100_000, 5000, 10, Storage::Sparse),
    (100_000, 5000, 60, Storage::Sparse),
    (1_000_000, 5000, 10, Storage::Sparse),
];

/// The best of a few runs, or the only one of a long job, on one thread and on two.
fn seconds<T>(job: impl Fn() -> simlearn::Result<T> + Sync) -> String {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let once = || {
            let start = Instant::now();
            pool.install(|| job().map(drop)).unwrap();
            start.elapsed().as_secs_f64()
        };
        let first = once();
        if first > 5.0 { first } else { first.min(once()) }
    };
    format!("{:.3} / {:.3}", on(1), on(2))
}

fn main() -> simlearn::Result<()> {
    let most = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(usize::MAX);
    println!("| samples × genes | types | cluster | published | classify | markers |");
    println!("|---|---|---|---|---|---|");
    for (samples, genes, types, storage) in SHAPES.into_iter().filter(|shape| shape.0 <= most) {
        let counts = Counts::default().samples(samples).genes(genes).types(types);
        let cells = counts.depth(1000.0).separation(0.7).generate(0)?;
        let dense: Matrix;
        let matrix = match storage {
            Storage::Sparse => cells.matrix(),
            Storage::Dense => {
                dense = cells.matrix().as_ref().to_dense()?.into();
                &dense
            }
        };
        let truth: Vec<Option<usize>> = cells.labels().iter().copied().map(Some).collect();
        let labelled = (samples / 100).max(10 * types);
        let known: Vec<_> = (0..samples).map(|i| truth[i].filter(|_| i < labelled)).collect();

        let cluster = seconds(|| Mpssc::default().fit(matrix));
        let published =
            if samples <= 500 { seconds(|| Mpssc::published().fit(matrix)) } else { String::new() };
        let classify = seconds(|| SscLrr::default().fit(matrix, &known));
        let markers = seconds(|| MarkerSearch::default().find(matrix, &truth));
        println!(
            "| {samples} × {genes}, {storage:?} | {types} | {cluster} | {published} | {classify} | {markers} |"
        );
    }
    Ok(())
}
