//! Simulated data, marker genes and the HTML report.

mod markers;
mod simulate;

/// Runs a job on a pool of this many threads.
fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
