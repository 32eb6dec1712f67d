//! Replaces one step of the clustering with a type of one's own, and tunes another.

use simlearn::cluster::{Count, CountRule, Mpssc};
use simlearn::grouping::GroupGraph;
use simlearn::hull_admm::ConvexHullAdmm;
use simlearn::simulate::Counts;
use simlearn::{Context, Result};

/// One cluster for each eigenvalue of the mean kernel above a threshold.
#[derive(Debug)]
struct LargeEigenvalues(f64);

impl CountRule for LargeEigenvalues {
    fn choose(&self, graph: &GroupGraph<'_>, _cx: &Context) -> Result<Count> {
        let large = graph.eigenvalues()?.iter().filter(|&&value| value > self.0).count();
        Ok(Count::new(large, Vec::new()))
    }
}

fn main() -> Result<()> {
    let cells = Counts::default().types(5).generate(0)?;
    let found = Mpssc::default()
        .count(LargeEigenvalues(0.95))
        .similarity(ConvexHullAdmm::default().tolerance(1e-8))
        .fit(cells.matrix())?;

    println!("{} clusters, of sizes {:?}", found.cluster_count(), found.cluster_sizes());
    if let Some(certificate) = found.similarity_convergence() {
        println!("duality gap {:.1e}", certificate.relative_gap());
    }
    Ok(())
}
