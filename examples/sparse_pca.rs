//! Sparse PCA (Vu et al., 2013): which of 300 sensors carry the two signals?
//!
//! `cargo run --release --example sparse_pca`

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use simlearn::faer::{Mat, MatRef};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem};

const READINGS: usize = 200;
const SENSORS: usize = 300;

fn main() -> simlearn::Result<()> {
    // Sensors 0 to 4 follow one signal, and 5 to 9 another. All have noise, and mean zero.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let signals = Mat::from_fn(READINGS, 2, |_, _| rng.random_range(-2.0..2.0));
    let x = Mat::from_fn(READINGS, SENSORS, |i, j| {
        rng.random_range(-2.0..2.0) + if j < 10 { signals[(i, j / 5)] } else { 0.0 }
    });
    let covariance: Mat<f64> = x.transpose() * &x / READINGS as f64;

    // The same penalty on every entry, above what noise alone gives a covariance.
    let penalty = MatRef::from_repeated_ref(&0.5, SENSORS, SENSORS);
    let problem = HullProblem::new(covariance.as_ref(), 2, 0.0, penalty)?;
    let solution = problem.solve_with(&ConvexHullAdmm::default().tolerance(1e-4))?;

    // P projects on the sparse subspace, so its entries link the sensors of one component.
    let p = solution.matrix();
    let used: Vec<usize> = (0..SENSORS).filter(|&j| p[(j, j)] > 0.01).collect();
    println!("the two components use sensors {used:?}");
    let linked: Vec<usize> = (0..SENSORS).filter(|&j| p[(0, j)].abs() > 0.05).collect();
    println!("of which {linked:?} move with sensor 0");
    println!("within {:.1e} of the optimum", solution.convergence().relative_gap());
    Ok(())
}
