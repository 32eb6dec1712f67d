//! The building blocks on real matrices, in units of one full faer decomposition of their size.
//!
//! `cargo bench --features io --bench blocks -- --quick FILTER`, where the filter is `work` or
//! `sweep`, or a part of any name. `SIMLEARN_DATA` names the folder that holds `data/cells`.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use simlearn::Context;
use simlearn::classify::SscLrr;
use simlearn::cluster::Mpssc;
use simlearn::faer::{Mat, MatRef, Side};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::io::Dataset;
use simlearn::kernel::{GaussianKernels, KernelBuilder};
use simlearn::lrr::Lrr;
use simlearn::projection::fantope;

/// Runs benchmarks, and keeps each one's best time.
struct Table {
    criterion: Criterion,
    /// The seconds of a decomposition, by size.
    units: BTreeMap<usize, f64>,
    /// Each benchmark's name, size and seconds.
    rows: Vec<(String, usize, f64)>,
}

impl Table {
    /// The best time, or `None` if the filter leaves the benchmark out.
    fn time<T>(&mut self, name: &str, job: impl Fn() -> T) -> Option<f64> {
        let mut best = f64::INFINITY;
        let mut group = self.criterion.benchmark_group("blocks");
        group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
            bencher.iter_custom(|runs| {
                let start = Instant::now();
                (0..runs).for_each(|_| drop(black_box(job())));
                let elapsed = start.elapsed();
                best = best.min(elapsed.as_secs_f64() / runs as f64);
                elapsed
            });
        });
        best.is_finite().then_some(best)
    }

    /// Times `job`, and a decomposition of the symmetric `like` unless one of its size is known.
    fn add<T>(&mut self, name: &str, like: MatRef<'_, f64>, job: impl Fn() -> T) {
        let n = like.nrows();
        let Some(seconds) = self.time(name, job) else { return };
        self.rows.push((name.to_owned(), n, seconds));
        if !self.units.contains_key(&n) {
            let decompose = || like.self_adjoint_eigen(Side::Lower).unwrap();
            let unit = self.time(&format!("{name}: one decomposition"), decompose);
            self.units.extend(unit.map(|seconds| (n, seconds)));
        }
    }

    fn print(&self) {
        println!("\n| work | seconds | decompositions |\n|---|---|---|");
        for (name, n, seconds) in &self.rows {
            let units = self.units.get(n).map_or(f64::NAN, |unit| seconds / unit);
            println!("| {name} | {seconds:.5} | {units:.3} |");
        }
    }
}

/// The columns centred, in descending order of variance.
fn variable_genes(mut x: Mat<f64>) -> Mat<f64> {
    for gene in x.col_iter_mut() {
        let mean = gene.as_ref().sum() / gene.nrows() as f64;
        gene.iter_mut().for_each(|value| *value -= mean);
    }
    let lengths: Vec<f64> = x.col_iter().map(|gene| gene.norm_l2()).collect();
    let mut order: Vec<usize> = (0..x.ncols()).collect();
    order.sort_by(|&a, &b| lengths[b].total_cmp(&lengths[a]));
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, order[j])])
}

fn unit_columns(x: MatRef<'_, f64>) -> Mat<f64> {
    let lengths: Vec<f64> = x.col_iter().map(|column| column.norm_l2()).collect();
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] / lengths[j])
}

/// The rows of `count` cells that are spread evenly over `all`.
fn spread(count: usize, all: usize) -> impl Fn(usize) -> usize {
    move |i| i * all / count
}

/// `count` cells, and the 2,000 most variable genes.
fn cells(genes: &Mat<f64>, count: usize) -> Mat<f64> {
    let row = spread(count, genes.nrows());
    Mat::from_fn(count, 2000, |i, j| genes[(row(i), j)])
}

fn work(table: &mut Table, zeisel: &Dataset, genes: &Mat<f64>, correlation: &Mat<f64>) {
    let among = |n: usize| correlation.get(..n, ..n);
    table
        .add("work: fantope, n = 2000, rank 5", among(2000), || fantope(among(2000), 5.0).unwrap());
    for n in [1000, 4000] {
        table.add(&format!("work: sparse PCA, n = {n}"), among(n), || {
            let problem = HullProblem::new(among(n), 5, 0.0, MatRef::from_repeated_ref(&0.1, n, n));
            let solver = ConvexHullAdmm::default().tolerance(1e-3);
            solver.solve(&problem.unwrap(), None, &Context::default()).unwrap()
        });
    }
    table.add("work: published method on zeisel", among(genes.nrows()), || {
        Mpssc::published().clusters(9).fit(&zeisel.matrix).unwrap()
    });

    let cells = cells(genes, 1000);
    let unit_cells = unit_columns(cells.transpose());
    table.add("work: LRR, 1000 × 2000", among(1000), || {
        Lrr::default().lambda(0.5).solve(unit_cells.transpose()).unwrap().convergence()
    });

    // On one thread the time is processor time. Every fifth cell's class is known.
    let (labels, row) = (zeisel.labels("label").unwrap(), spread(1000, genes.nrows()));
    let known: Vec<_> = (0..1000).map(|i| labels.codes()[row(i)].filter(|_| i % 5 == 0)).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    table.add("work: published classifier, 1000 × 2000, one thread", among(1000), || {
        pool.install(|| SscLrr::published().fit(&cells, &known).unwrap())
    });
}

/// Projects a correlation matrix, of which few eigenvalues stay, and a kernel, of which most do.
fn sweep(table: &mut Table, genes: &Mat<f64>, correlation: &Mat<f64>) {
    for n in [50, 100, 200, 500, 1000, 2000, 4000] {
        let correlation = correlation.get(..n, ..n);
        let kernel = LazyCell::new(|| {
            let builder = GaussianKernels::default().neighbors([10]).widths([1.0]);
            builder.build(cells(genes, n).as_ref(), &Context::default()).unwrap().mean().unwrap()
        });
        for rank in [1, 5, n / 5, n / 2] {
            let name = |matrix: &str| format!("sweep: n = {n}, rank {rank}, {matrix}");
            table.add(&name("correlation"), correlation, || {
                fantope(correlation, rank as f64).unwrap()
            });
            if n <= 2000 {
                let kernel = kernel.as_ref();
                table.add(&name("kernel"), correlation, || fantope(kernel, rank as f64).unwrap());
            }
        }
    }
}

fn main() {
    let Some(folder) = std::env::var_os("SIMLEARN_DATA").map(PathBuf::from) else {
        return eprintln!("set SIMLEARN_DATA to the folder that holds data/cells/zeisel.h5ad");
    };
    let zeisel = simlearn::io::read(folder.join("data/cells/zeisel.h5ad")).unwrap();
    let genes = variable_genes(zeisel.matrix.as_ref().to_dense().unwrap());
    let standardised = unit_columns(genes.as_ref());
    let products = standardised.transpose() * &standardised;
    let correlation = 0.5 * (&products + products.transpose());

    let criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(700))
        .configure_from_args();
    let mut table = Table { criterion, units: BTreeMap::new(), rows: Vec::new() };
    work(&mut table, &zeisel, &genes, &correlation);
    sweep(&mut table, &genes, &correlation);
    table.print();
}
