//! Simulated data, marker genes and the HTML report.

mod markers;
#[cfg(feature = "report")]
mod report;
mod simulate;

use simlearn::simulate::Simulated;

/// Runs a job on a pool of this many threads.
fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

fn labels_of(simulated: &Simulated) -> Vec<Option<usize>> {
    simulated.labels().iter().copied().map(Some).collect()
}
