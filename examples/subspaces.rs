//! Subspace clustering with outliers: points on three planes in 40 dimensions, and five strays.
//!
//! `cargo run --release --example subspaces`

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use simlearn::Context;
use simlearn::cluster::Mpssc;
use simlearn::faer::Mat;
use simlearn::kernel::DenseKernels;
use simlearn::lrr::Lrr;

const INLIERS: usize = 90;

fn main() -> simlearn::Result<()> {
    // Point i lies on plane i mod 3, and the last five anywhere. All have length 1.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut random =
        |rows, columns| Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0));
    let planes: [Mat<f64>; 3] = [random(2, 40), random(2, 40), random(2, 40)];
    let mut x = Mat::zeros(INLIERS + 5, 40);
    for i in 0..x.nrows() {
        let point = if i < INLIERS { random(1, 2) * &planes[i % 3] } else { random(1, 40) };
        x.subrows_mut(i, 1).copy_from(&point / point.norm_l2());
    }

    let found = Lrr::default().lambda(0.5).solve(x.as_ref())?;
    let strays: Vec<usize> = (0..x.nrows()).filter(|&i| found.outlier_scores()[i] > 0.5).collect();
    println!("outliers: {strays:?}");

    // Points of one plane represent one another, so spectral clustering finds the planes.
    let affinity = found.affinity()?;
    let inliers: Vec<usize> = (0..x.nrows()).filter(|i| !strays.contains(i)).collect();
    let among =
        Mat::from_fn(inliers.len(), inliers.len(), |i, j| affinity[(inliers[i], inliers[j])]);
    let kernels = DenseKernels::from_affinities(&[among.as_ref()], &Context::default())?;
    let clusters = Mpssc::spectral().clusters(3).fit_kernels(&kernels)?;
    println!("planes of the first nine: {:?}", &clusters.labels()[..9]);

    // A new point is placed without solving again.
    let extension = found.extension()?;
    let new = random(1, 2) * &planes[1];
    let z = extension.place(new.as_ref())?.factor * extension.basis().transpose();
    let weight_on = |plane| (plane..INLIERS).step_by(3).map(|i| z[(0, i)].abs()).sum::<f64>();
    println!("a new point's weight on each plane: {:.2?}", [0, 1, 2].map(weight_on));
    Ok(())
}
