//! MPSSC's three steps called one by one, each with the certificate of its solver.
//!
//! `cargo run --release --example solvers`

use simlearn::convergence::Convergence;
use simlearn::faer::Mat;
use simlearn::fusion_admm::{FusionProblem, FusionSolver, ReweightedAdmm};
use simlearn::hull_admm::ConvexHullAdmm;
use simlearn::kernel::{GaussianKernels, KernelBuilder, neighbor_penalty};
use simlearn::kernel_fusion::{self, EntropyWeights, Penalties};
use simlearn::{Context, Result};

const SAMPLES: usize = 90;
const CLUSTERS: usize = 3;

fn main() -> Result<()> {
    // Sample i lies near axis i mod 3.
    let x = Mat::from_fn(SAMPLES, 10, |i, j| {
        4.0 * f64::from(i % CLUSTERS == j) + ((i * i + 7 * i * j + j) as f64).sin()
    });
    let cx = Context::default();

    let kernels = GaussianKernels::default().build(x.as_ref(), &cx)?;
    let mean = kernels.mix(&vec![1.0 / kernels.count() as f64; kernels.count()])?;

    let sparsity = 1e-4 * neighbor_penalty(mean.as_ref(), 10)?;
    let penalties = Penalties::new(CLUSTERS, 0.1, sparsity, 0.2)?;
    let solver = ConvexHullAdmm::default().tolerance(1e-8);
    let learned = kernel_fusion::learn(&*kernels, &penalties, &EntropyWeights, &solver, 20, &cx)?;
    println!("objective by round: {:.6?}", learned.objectives());
    show("P", learned.convergence());

    let problem = FusionProblem::from_embedding(learned.embedding(), 1e-4, &[1; SAMPLES])?;
    let fused = ReweightedAdmm::default().solve(&problem, &cx)?;
    show("X", fused.convergence());
    let first = fused.matrix().row(0);
    println!("X within a cluster: {:.4}; across two: {:.4}", first[CLUSTERS], first[1]);
    Ok(())
}

fn show(name: &str, report: Convergence) {
    let (iterations, gap) = (report.iterations(), report.relative_gap());
    println!("{name}: {:?} at iteration {iterations}, relative gap {gap:.1e}", report.status());
}
