//! Each block of the published method at 250 and 1,000 samples, beside one eigendecomposition of
//! that size, and the default solvers beside the published iterations at the same gaps.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use simlearn::Context;
use simlearn::faer::{Mat, Side};
use simlearn::fusion_admm::{FusionProblem, FusionSolver, PairwiseAdmm, ReweightedAdmm};
use simlearn::hull_admm::{ConvexHullAdmm, HullProblem, HullSolver};
use simlearn::kernel::{GaussianKernels, KernelBuilder, neighbor_penalty};
use simlearn::kernel_fusion::{EntropyWeights, Penalties, learn};
use simlearn::projection::{capped_simplex, fantope};

const CLUSTERS: usize = 8;
const GENES: usize = 2000;

/// Overlapping round clusters.
fn features(n: usize) -> Mat<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let centres = Mat::from_fn(CLUSTERS, GENES, |_, _| 0.5 * normal());
    Mat::from_fn(n, GENES, |i, j| centres[(i % CLUSTERS, j)] + normal())
}

fn blocks(criterion: &mut Criterion, n: usize) {
    let (x, cx) = (features(n), Context::default());
    let build = || GaussianKernels::default().build(x.as_ref(), &cx).unwrap();
    let (kernels, equal) = (build(), [1.0 / 55.0; 55]);
    let mean = kernels.mix(&equal).unwrap();
    let sparsity = 1e-4 * neighbor_penalty(mean.as_ref(), 10).unwrap();
    let hull = HullProblem::new(mean.as_ref(), CLUSTERS, 0.1, sparsity.as_ref()).unwrap();
    let penalties = Penalties::new(CLUSTERS, 0.1, sparsity.clone(), 0.2).unwrap();
    let step_2 = |solver: &ConvexHullAdmm| {
        learn(&*kernels, &penalties, &EntropyWeights, solver, 20, &cx).unwrap()
    };
    let (default, cold) = (ConvexHullAdmm::default(), ConvexHullAdmm::published().tolerance(1e-6));
    let learned = step_2(&default);
    // The paper's μ at 250 samples, and the same total penalty at other sizes.
    let mu = 1e-4 * (250.0 / n as f64).powi(2);
    let fusion = FusionProblem::from_embedding(learned.embedding(), mu, &vec![1; n]).unwrap();
    let step_3 = |solver: &dyn FusionSolver| solver.solve(&fusion, &cx).unwrap();

    let mut group = criterion.benchmark_group(format!("n={n}"));
    group.sampling_mode(SamplingMode::Flat);
    let mut time = |name: &str, job: &dyn Fn()| {
        group.bench_function(name, |bencher| bencher.iter(job));
    };
    time("eigendecomposition", &|| keep(mean.self_adjoint_eigen(Side::Lower).unwrap()));
    time("capped simplex", &|| keep(capped_simplex(x.col_as_slice(0), CLUSTERS as f64).unwrap()));
    time("fantope", &|| keep(fantope(mean.as_ref(), CLUSTERS as f64).unwrap()));
    time("55 kernels: build", &|| keep(build()));
    time("55 kernels: mix", &|| keep(kernels.mix(&equal).unwrap()));
    time("55 kernels: inner products", &|| keep(kernels.inner_products(mean.as_ref()).unwrap()));
    time("hull ADMM", &|| keep(default.solve(&hull, None, &cx).unwrap()));
    time("step 2", &|| keep(step_2(&default)));
    time("step 3", &|| keep(step_3(&ReweightedAdmm::default())));
    if n <= 250 {
        time("hull ADMM, published", &|| keep(cold.solve(&hull, None, &cx).unwrap()));
        time("step 2, published", &|| keep(step_2(&cold)));
        time("step 3, published", &|| keep(step_3(&PairwiseAdmm::default())));
    }
}

fn keep<T>(result: T) {
    std::hint::black_box(result);
}

fn solvers(criterion: &mut Criterion) {
    blocks(criterion, 250);
    blocks(criterion, 1000);
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500));
    targets = solvers
}
criterion_main!(benches);
