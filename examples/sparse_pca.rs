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

    for component in solution.point().leading_eigenvectors(2)?.col_iter() {
        let used: Vec<usize> = (0..SENSORS).filter(|&j| component[j].abs() > 0.1).collect();
        println!("a component on sensors {used:?}");
    }
    println!("within {:.1e} of the optimum", solution.convergence().relative_gap());
    Ok(())
}
