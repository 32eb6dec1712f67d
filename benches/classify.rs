//! Low-rank representation beside the inexact augmented Lagrangian method, and the default
//! classifier beside its representation and a Gram product. With `SIMLEARN_DATA` set and the
//! feature `io`, the first comparison also runs on two real sets.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use simlearn::faer::linalg::solvers::DenseSolveCore;
use simlearn::faer::{Mat, Side};
use simlearn::lrr::{Lrr, LrrAdmm};
use simlearn::simulate::{Counts, Simulated};
use simlearn::{Mpssc, SscLrr};

/// Sample i is in class i mod 10, and a tenth of the genes are raised in each class.
fn tumours(samples: usize, genes: usize) -> Mat<f64> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut noise = || -> f64 { StandardNormal.sample(&mut rng) };
    Mat::from_fn(samples, genes, |i, j| f64::from(i % 10 == j % 10) + noise())
}

/// Centred genes, and samples of unit length.
fn standardised(x: &Mat<f64>) -> Mat<f64> {
    let means: Vec<f64> = x.col_iter().map(|gene| gene.sum() / x.nrows() as f64).collect();
    let centred = Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] - means[j]);
    let lengths: Vec<f64> = centred.row_iter().map(|sample| sample.norm_l2()).collect();
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| centred[(i, j)] / lengths[i])
}

/// Algorithm 1 of Liu, Lin and Yu (2010) with λ = 1, on samples as columns. It returns Z as soon
/// as `done` accepts it, given the iterations so far.
fn inexact_alm(x: &Mat<f64>, mut done: impl FnMut(usize, &Mat<f64>) -> bool) -> Mat<f64> {
    let (genes, n) = x.shape();
    let gram = x.transpose() * x;
    let inverse = (&gram + Mat::<f64>::identity(n, n)).llt(Side::Lower).unwrap().inverse();
    let (mut z, mut y2) = (Mat::<f64>::zeros(n, n), Mat::<f64>::zeros(n, n));
    let (mut e, mut y1) = (Mat::<f64>::zeros(genes, n), Mat::<f64>::zeros(genes, n));
    let mut mu = 1e-6;
    for iteration in 1..=1000 {
        let svd = (&z + &y2 / mu).thin_svd().unwrap();
        let shrunk = Mat::from_fn(n, n, |i, k| svd.U()[(i, k)] * (svd.S()[k] - 1.0 / mu).max(0.0));
        let j = shrunk * svd.V().transpose();
        z = &inverse * (&gram + x.transpose() * (&y1 / mu - &e) + &j - &y2 / mu);
        let unexplained = x - x * &z;
        e = &unexplained + &y1 / mu;
        for mut column in e.col_iter_mut() {
            column *= (1.0 - 1.0 / (mu * column.norm_l2())).max(0.0);
        }
        y1 += mu * (unexplained - &e);
        y2 += mu * (&z - j);
        mu = f64::min(1.1 * mu, 1e10);
        if done(iteration, &z) {
            return z;
        }
    }
    panic!("the augmented Lagrangian method did not reach the objective");
}

/// Both solvers come within 10⁻⁶ of the optimum. The plain one is told when it has, for free.
fn solvers(criterion: &mut Criterion, name: &str, logged: &Mat<f64>) {
    let rows = standardised(logged);
    let x = rows.transpose().to_owned();
    let solve = || Lrr::default().solve(rows.as_ref()).unwrap();
    let target = solve().convergence().lower_bound() * (1.0 + 1e-6);
    let mut needed = None;

    let mut group = criterion.benchmark_group(format!("lrr/{name}"));
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("admm", |bench| bench.iter(|| solve().coefficients()));
    group.bench_function("inexact_alm", |bench| {
        let needed = *needed.get_or_insert_with(|| iterations_to(target, &x));
        bench.iter(|| inexact_alm(&x, |iteration, _| iteration == needed));
    });
}

fn iterations_to(target: f64, x: &Mat<f64>) -> usize {
    let mut needed = 0;
    inexact_alm(x, |iteration, z| {
        needed = iteration;
        let noise: f64 = (x - x * z).col_iter().map(|column| column.norm_l2()).sum();
        z.singular_values().unwrap().iter().sum::<f64>() + noise <= target
    });
    needed
}

fn representation(criterion: &mut Criterion) {
    solvers(criterion, "100x2000", &tumours(100, 2000));
    #[cfg(feature = "io")]
    if let Ok(folder) = std::env::var("SIMLEARN_DATA") {
        for name in ["gcm", "nakayama"] {
            let data = simlearn::io::read(format!("{folder}/data/tumours/{name}.h5ad")).unwrap();
            let x = data.matrix.as_ref().to_dense().unwrap();
            let logged = Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)].max(1.0).log2());
            solvers(criterion, name, &logged);
        }
    }
}

fn many_genes(criterion: &mut Criterion) {
    let x = tumours(200, 55_000);
    let features = standardised(&x);
    let known: Vec<_> = (0..200).map(|i| (i < 40).then_some(i % 10)).collect();
    let lrr = Lrr::default().solver(LrrAdmm::default().tolerance(1e-3));

    let mut group = criterion.benchmark_group("classify/200x55000");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("gram", |bench| bench.iter(|| &x * x.transpose()));
    group.bench_function("lrr", |bench| bench.iter(|| lrr.solve(features.as_ref()).unwrap()));
    group.bench_function("default", |bench| {
        bench.iter(|| SscLrr::default().fit(&x, &known).unwrap())
    });
}

fn many_cells(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("classify/cells");
    group.sampling_mode(SamplingMode::Flat);
    for samples in [10_000, 100_000] {
        group.bench_function(samples.to_string(), |bench| {
            let cells = Counts::default().samples(samples).types(10).generate(0).unwrap();
            let mut known: Vec<_> = cells.labels().iter().copied().map(Some).collect();
            known[samples / 100..].fill(None);
            bench.iter(|| SscLrr::default().fit(cells.matrix(), &known).unwrap());
        });
    }
}

/// A model's work beside the clustering of the same cells, and the estimate beside a fit.
fn labelled_cells(criterion: &mut Criterion) {
    let cells = |samples| Counts::default().samples(samples).types(10).generate(0).unwrap();
    let truth = |cells: &Simulated| Vec::from_iter(cells.labels().iter().copied().map(Some));

    let mut group = criterion.benchmark_group("classify/labelled");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("predict_100000", |bench| {
        let (reference, query) = (cells(10_000), cells(100_000));
        let found = SscLrr::default().fit(reference.matrix(), &truth(&reference)).unwrap();
        bench.iter(|| found.model().predict(query.matrix()).unwrap());
    });
    group.bench_function("cluster_100000", |bench| {
        let query = cells(100_000);
        bench.iter(|| Mpssc::default().fit(query.matrix()).unwrap());
    });
    for (name, estimate) in [("fit_200000", false), ("estimate_200000", true)] {
        group.bench_function(name, |bench| {
            let cells = cells(200_000);
            let mut known = truth(&cells);
            known[100_000..].fill(None);
            bench
                .iter(|| SscLrr::default().estimate(estimate).fit(cells.matrix(), &known).unwrap());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = representation, many_genes, many_cells, labelled_cells
}
criterion_main!(benches);
