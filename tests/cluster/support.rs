//! Data with known clusters, and scores against them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use simlearn::cluster::{Clustering, Mpssc};
use simlearn::faer::Mat;
use simlearn::matrix::{MatrixRef, SparseMatrix};
use simlearn::metrics::adjusted_rand_index;
use simlearn::simulate::Counts;

pub(crate) fn noise(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// Unit Gaussians around centres `gap` along an axis each. Sample i is of cluster i mod `clusters`.
pub(crate) fn blobs(
    rows: usize,
    columns: usize,
    clusters: usize,
    gap: f64,
) -> (Mat<f64>, Vec<usize>) {
    let truth: Vec<usize> = (0..rows).map(|i| i % clusters).collect();
    let mut points = noise(rows, columns, 1);
    truth.iter().enumerate().for_each(|(i, &cluster)| points[(i, cluster)] += gap);
    (points, truth)
}

/// Dense counts of 400 genes from three types.
pub(crate) fn counts(samples: usize) -> (Mat<f64>, Vec<usize>) {
    let cells = Counts::default().samples(samples).genes(400).types(3).generate(2).unwrap();
    (cells.matrix().as_ref().to_dense().unwrap(), cells.labels().to_vec())
}

pub(crate) fn sparse(dense: &Mat<f64>) -> SparseMatrix<f64> {
    let (rows, columns) = dense.shape();
    let entries =
        (0..rows).flat_map(|i| (0..columns).map(move |j| (i as u32, j as u32, dense[(i, j)])));
    let entries: Vec<_> = entries.filter(|entry| entry.2 != 0.0).collect();
    SparseMatrix::from_triplets(rows, columns, &entries).unwrap()
}

pub(crate) fn pick_rows(matrix: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
}

/// The ARI over as many leading samples as have a truth.
pub(crate) fn ari(truth: &[usize], found: &Clustering) -> f64 {
    adjusted_rand_index(truth, &found.labels()[..truth.len()]).unwrap()
}

pub(crate) fn both_methods() -> [Mpssc; 2] {
    [Mpssc::default(), Mpssc::published()]
}

pub(crate) fn labels<'a>(method: &Mpssc, data: impl Into<MatrixRef<'a>>) -> Vec<Option<usize>> {
    method.fit(data).unwrap().labels().to_vec()
}

pub(crate) fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
