//! Seeded inputs, and plain versions of the formulas to compare with.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::test_runner::{Config, RngSeed};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use simlearn::faer::{Mat, MatRef, Side};
use simlearn::kernel::{GaussianKernels, KernelBuilder, KernelSet};
use simlearn::matrix::Groups;
use simlearn::projection::{ExactProjection, FantopePoint, Projection, fantope};
use simlearn::{Context, Result};

pub(crate) fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn cx() -> Context {
    Context::default()
}

pub(crate) fn noise(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// Points in four dimensions around `clusters` centres; sample i is in cluster i mod `clusters`.
pub(crate) fn blobs(n: usize, clusters: usize, seed: u64) -> Mat<f64> {
    let (centres, spread) = (noise(clusters, 4, !seed), noise(n, 4, seed));
    Mat::from_fn(n, 4, |i, j| 2.5 * centres[(i % clusters, j)] + spread[(i, j)])
}

/// Four kernels, from narrow to wide.
pub(crate) fn few_kernels(x: &Mat<f64>) -> Box<dyn KernelSet> {
    let builder = GaussianKernels::default().neighbors([3, 6]).widths([0.7, 1.5]);
    builder.build(x.as_ref(), &cx()).unwrap()
}

pub(crate) fn member(kernels: &dyn KernelSet, index: usize) -> Mat<f64> {
    let weights: Vec<f64> = (0..kernels.count()).map(|l| f64::from(l == index)).collect();
    kernels.mix(&weights).unwrap()
}

pub(crate) fn similarity(n: usize, clusters: usize, seed: u64) -> Mat<f64> {
    few_kernels(&blobs(n, clusters, seed)).mix(&[0.25; 4]).unwrap()
}

/// Leading eigenvectors of a clustered similarity.
pub(crate) fn embedding(n: usize, clusters: usize, seed: u64) -> Mat<f64> {
    let eigen = similarity(n, clusters, seed).self_adjoint_eigen(Side::Lower).unwrap();
    eigen.U().subcols(n - clusters, clusters).to_owned()
}

pub(crate) fn inner(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> f64 {
    Mat::from_fn(a.nrows(), a.ncols(), |i, j| a[(i, j)] * b[(i, j)]).sum()
}

pub(crate) fn eigenvalues(matrix: MatRef<'_, f64>) -> Vec<f64> {
    matrix.self_adjoint_eigenvalues(Side::Lower).unwrap()
}

/// Points of the Fantope on the way from `near` to a random one, so that some are nearly optimal.
pub(crate) fn rivals(near: MatRef<'_, f64>, rank: usize, seed: u64) -> [Mat<f64>; 4] {
    let far = fantope(noise(near.nrows(), near.nrows(), seed).as_ref(), rank as f64).unwrap();
    [0.0, 1e-3, 0.1, 1.0].map(|share| (1.0 - share) * near + share * &far)
}

pub(crate) fn shuffled(n: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..n).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order
}

pub(crate) fn permute_rows(matrix: MatRef<'_, f64>, order: &[usize]) -> Mat<f64> {
    Mat::from_fn(order.len(), matrix.ncols(), |i, j| matrix[(order[i], j)])
}

pub(crate) fn permute(matrix: MatRef<'_, f64>, order: &[usize]) -> Mat<f64> {
    Mat::from_fn(order.len(), order.len(), |i, j| matrix[(order[i], order[j])])
}

/// `count` groups of uneven sizes, and their matrix H.
pub(crate) fn uneven_groups(n: usize, count: usize, seed: u64) -> (Groups, Mat<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let group = |i| if i < count { i } else { rng.random_range(0..count) };
    let groups = Groups::new((0..n).map(group).collect()).unwrap();
    let h = Mat::from_fn(n, count, |i, a| {
        f64::from(groups.membership()[i] == a) / (groups.sizes()[a] as f64).sqrt()
    });
    (groups, h)
}

#[track_caller]
pub(crate) fn assert_close(found: MatRef<'_, f64>, expected: MatRef<'_, f64>, slack: f64) {
    let error = (found - expected).norm_max();
    assert!(found.is_all_finite() && error <= slack, "entries differ by up to {error:e}");
}

#[track_caller]
pub(crate) fn assert_in_fantope(p: MatRef<'_, f64>, rank: f64) {
    assert_close(p, p.transpose(), 0.0);
    let values = eigenvalues(p);
    assert!(values.iter().all(|value| (-1e-10..=1.0 + 1e-10).contains(value)), "{values:?}");
    assert!((values.iter().sum::<f64>() - rank).abs() < 1e-10, "{values:?}");
}

/// Runs `job` on a pool of its own.
pub(crate) fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

/// The exact projection, counting its calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counting(Arc<AtomicUsize>);

impl Counting {
    /// The calls since the last time that this was asked.
    pub(crate) fn take(&self) -> usize {
        self.0.swap(0, Ordering::Relaxed)
    }
}

impl Projection for Counting {
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint> {
        self.0.fetch_add(1, Ordering::Relaxed);
        ExactProjection.project(matrix, rank)
    }
}

/// Projects on the diagonal matrices of the Fantope.
#[derive(Debug)]
pub(crate) struct Diagonal;

impl Projection for Diagonal {
    fn project(&self, matrix: MatRef<'_, f64>, rank: f64) -> Result<FantopePoint> {
        let n = matrix.nrows();
        let diagonal = Mat::from_fn(n, n, |i, j| if i == j { matrix[(i, i)] } else { 0.0 });
        FantopePoint::new(fantope(diagonal.as_ref(), rank)?)
    }
}
