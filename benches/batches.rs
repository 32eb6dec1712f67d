//! Seconds to cluster simulated counts in one batch and in many: `cargo bench --bench batches`.
//! A number after `--` skips the inputs with more samples.

use std::time::Instant;

use simlearn::cluster::Mpssc;
use simlearn::data::Data;
use simlearn::metrics::adjusted_rand_index;
use simlearn::simulate::Counts;

const SAMPLES: [usize; 3] = [20_000, 100_000, 1_000_000];
const BATCHES: [usize; 5] = [1, 2, 10, 20, 100];

fn main() -> simlearn::Result<()> {
    let most = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(usize::MAX);
    println!("| samples | batches | seconds | ARI |\n|---|---|---|---|");
    for samples in SAMPLES.into_iter().filter(|&samples| samples <= most) {
        for batches in BATCHES {
            let counts = Counts::default().samples(samples).genes(5000).types(10).depth(1000.0);
            let cells = counts.separation(0.7).batches(batches, 0.5).generate(0)?;
            let numbers: Vec<usize> = (0..samples).map(|sample| sample % batches).collect();
            let data = Data::from(cells.matrix()).with_batches(&numbers)?;
            let start = Instant::now();
            let found = Mpssc::default().fit(data)?;
            let seconds = start.elapsed().as_secs_f64();
            let ari = adjusted_rand_index(cells.labels(), found.labels())?;
            println!("| {samples} | {batches} | {seconds:.2} | {ari:.3} |");
        }
    }
    Ok(())
}
