//! Fusing one's own kernels: three ways to compare 60 customers, of which one says nothing.
//!
//! `cargo run --release --example own_kernels`

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use simlearn::Context;
use simlearn::faer::Mat;
use simlearn::kernel::DenseKernels;
use simlearn::kernel_fusion::{KernelFusion, Penalties};
use simlearn::kmeans::KMeans;

const CUSTOMERS: usize = 60;

fn main() -> simlearn::Result<()> {
    // Customer i is of kind i mod 3. Each measure is that kind plus noise of its own size.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let affinities = [0.2, 0.3, 3.0].map(|noise: f64| {
        let measure = |i| ((i % 3) as f64 + noise * rng.random_range(-1.0..1.0)) / (1.0 + noise);
        let x: Vec<f64> = (0..CUSTOMERS).map(measure).collect();
        Mat::from_fn(CUSTOMERS, CUSTOMERS, |i, j| (-4.0 * (x[i] - x[j]).powi(2)).exp())
    });
    let cx = Context::default();
    let kernels = DenseKernels::from_affinities(&affinities.each_ref().map(Mat::as_ref), &cx)?;

    // A smaller entropy penalty lets the weights differ more.
    let penalties = Penalties::published(&kernels, 3)?.with_entropy(0.1);
    let fused = KernelFusion::default().solve(&kernels, &penalties)?;
    println!("kernel weights: {:.2?}", fused.weights());

    let kinds = KMeans::default().fit(fused.embedding(), 3, &cx)?;
    println!("kinds of the first nine: {:?}", &kinds.labels()[..9]);
    Ok(())
}
