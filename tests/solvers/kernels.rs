//! The dense kernels and the neighbour penalty.

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use simlearn::context::Notice;
use simlearn::faer::{Mat, mat};
use simlearn::kernel::{DenseKernels, GaussianKernels, KernelBuilder, KernelSet, neighbor_penalty};
use simlearn::matrix::Groups;

use crate::support::*;

/// The paper's kernel, straight from its formula.
fn plain_kernel(x: &Mat<f64>, k: usize, sigma: f64) -> Mat<f64> {
    let n = x.nrows();
    let d = Mat::from_fn(n, n, |i, j| (x.row(i) - x.row(j)).norm_l2());
    let radius = |i| {
        let mut sorted = d.col_as_slice(i).to_vec();
        sorted.sort_by(f64::total_cmp);
        sorted[1..k.min(n)].iter().sum::<f64>() / (k.min(n) - 1) as f64
    };
    let m: Vec<f64> = (0..n).map(radius).collect();
    let mut kernel = Mat::from_fn(n, n, |i, j| {
        let s = sigma * (m[i] + m[j]) / 2.0;
        (-d[(i, j)].powi(2) / (2.0 * s * s)).exp() / s
    });
    for _ in 0..40 {
        let sums: Vec<f64> = kernel.col_iter().map(|column| column.sum()).collect();
        kernel = Mat::from_fn(n, n, |i, j| kernel[(i, j)] / (sums[i] * sums[j]).sqrt());
    }
    kernel
}

#[track_caller]
fn assert_doubly_stochastic(kernels: &dyn KernelSet) {
    for kernel in (0..kernels.count()).map(|index| member(kernels, index)) {
        assert_close(kernel.as_ref(), kernel.transpose(), 0.0);
        for column in kernel.col_iter() {
            assert!(column.iter().all(|&entry| entry >= 0.0));
            assert_abs_diff_eq!(column.sum(), 1.0, epsilon = 1.001e-6);
        }
    }
}

/// The same kernels, recomputed and stored.
fn both(x: &Mat<f64>) -> [Box<dyn KernelSet>; 2] {
    let recomputed = few_kernels(x);
    let stored = DenseKernels::new((0..4).map(|l| member(&*recomputed, l)).collect()).unwrap();
    [recomputed, Box::new(stored)]
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn kernels_are_symmetric_and_doubly_stochastic(
        n in 2..40_usize, distinct in 1..40_usize, genes in 1..6_usize, seed: u64,
    ) {
        let order: Vec<usize> = (0..n).map(|i| i % distinct).collect();
        let x = permute_rows(noise(distinct, genes, seed).as_ref(), &order);
        let cx = cx();
        assert_doubly_stochastic(&*GaussianKernels::default().build(x.as_ref(), &cx).unwrap());
        prop_assert_eq!(cx.notices(), []);
    }

    #[test]
    fn mixing_and_inner_products_are_those_of_the_members(n in 2..40_usize, seed: u64) {
        let (weights, p) = ([0.5, 0.0, -1.0, 2.0], similarity(n, 2, !seed));
        for kernels in both(&blobs(n, 3, seed)) {
            let products = kernels.inner_products(p.as_ref()).unwrap();
            let mut sum = Mat::zeros(n, n);
            for (l, weight) in weights.into_iter().enumerate() {
                let kernel = member(&*kernels, l);
                prop_assert!((products[l] - inner(kernel.as_ref(), p.as_ref())).abs() < 1e-12);
                sum += weight * kernel;
            }
            assert_close(kernels.mix(&weights).unwrap().as_ref(), sum.as_ref(), 1e-14);
        }
    }

    #[test]
    fn restricting_multiplies_by_h_on_both_sides(m in 1..12_usize, extra in 1..20_usize, seed: u64) {
        let (groups, h) = uneven_groups(m + extra, m, seed);
        for kernels in both(&blobs(m + extra, 3, seed)) {
            let restricted = kernels.restrict(&groups).unwrap();
            let unchanged = kernels.restrict(&Groups::singletons(m + extra)).unwrap();
            for l in 0..4 {
                let kernel = member(&*kernels, l);
                let expected = h.transpose() * &kernel * &h;
                assert_close(member(&*restricted, l).as_ref(), expected.as_ref(), 1e-14);
                assert_close(member(&*unchanged, l).as_ref(), kernel.as_ref(), 0.0);
            }
        }
    }

    #[test]
    fn affinities_become_doubly_stochastic(n in 2..20_usize, power in -150..150, seed: u64) {
        let (kernel, scale) = (similarity(n, 2, seed), noise(n, 1, seed));
        let affinity = Mat::from_fn(n, n, |i, j| {
            10_f64.powi(power) * kernel[(i, j)] * (scale[(i, 0)] + scale[(j, 0)]).exp()
        });
        let found = DenseKernels::from_affinities(&[affinity.as_ref()], &cx()).unwrap();
        assert_doubly_stochastic(&found);
        assert_close(member(&found, 0).as_ref(), kernel.as_ref(), 1e-5);
    }
}

#[test]
fn the_default_is_the_55_kernels_of_the_paper() {
    for n in [5, 45] {
        let x = blobs(n, 3, 1);
        let kernels = GaussianKernels::default().build(x.as_ref(), &cx()).unwrap();
        assert_eq!((kernels.size(), kernels.count()), (n, 55));
        for l in 0..55 {
            let expected = plain_kernel(&x, 10 + 2 * (l / 5), 1.0 + 0.25 * (l % 5) as f64);
            assert_close(member(&*kernels, l).as_ref(), expected.as_ref(), 2e-6);
        }
    }
}

#[test]
fn scale_offset_and_layout_change_no_kernel() {
    // Multiples of 1/1024 survive the offset exactly.
    let x = blobs(30, 3, 2);
    let x = Mat::from_fn(30, 4, |i, j| (1024.0 * x[(i, j)]).round() / 1024.0);
    let expected = member(&*few_kernels(&x), 0);
    for changed in [1e-300 * &x, 1e-150 * &x, 1e150 * &x, 1e300 * &x, &x + Mat::full(30, 4, 1e12)] {
        assert_close(member(&*few_kernels(&changed), 0).as_ref(), expected.as_ref(), 2e-6);
    }
    let by_rows = x.transpose().to_owned();
    let builder = GaussianKernels::default().neighbors([3]).widths([0.7]);
    let kernels = builder.build(by_rows.transpose(), &cx()).unwrap();
    assert_close(member(&*kernels, 0).as_ref(), expected.as_ref(), 1e-12);
}

#[test]
fn far_samples_cost_the_others_no_accuracy() {
    for (far_rows, distance) in [(0..1, 1e30), (0..20, 1e9)] {
        let mut x = blobs(30, 3, 3);
        far_rows.for_each(|i| x[(i, 0)] += distance);
        let kernels = few_kernels(&x);
        assert_doubly_stochastic(&*kernels);
        assert_close(member(&*kernels, 3).as_ref(), plain_kernel(&x, 6, 1.5).as_ref(), 2e-6);
    }
}

#[test]
fn more_duplicates_than_neighbours_form_a_block() {
    let order: Vec<usize> = (0..20).map(|i| if i < 8 { 0 } else { i }).collect();
    let kernel = member(&*few_kernels(&permute_rows(blobs(20, 2, 4).as_ref(), &order)), 3);
    assert_close(kernel.get(..8, ..8), Mat::full(8, 8, 0.125).as_ref(), 1e-6);
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let x = noise(70, 9000, 5);
    let [one, three] = [1, 3].map(|threads| {
        on_threads(threads, || {
            let kernels = few_kernels(&x);
            let mixed = kernels.mix(&[0.1, 0.2, 0.3, 0.4]).unwrap();
            (kernels.inner_products(mixed.as_ref()).unwrap(), mixed)
        })
    });
    assert_eq!(one, three);
}

#[test]
fn affinities_without_a_scaling_stay_finite_and_are_reported() {
    for n in [3, 200] {
        let star = Mat::from_fn(n, n, |i, j| f64::from((i == 0) != (j == 0)));
        let cx = cx();
        let kernels = DenseKernels::from_affinities(&[star.as_ref()], &cx).unwrap();
        assert!(member(&kernels, 0).is_all_finite());
        assert!(matches!(cx.notices()[..], [Notice::UnsettledScaling { error }] if error > 0.1));
    }
}

#[test]
fn a_sample_without_affinities_is_similar_to_itself() {
    let affinity = mat![[0.0, 5.0, 0.0], [5.0, 0.0, 0.0], [0.0, 0.0, 0.0]];
    let kernels = DenseKernels::from_affinities(&[affinity.as_ref()], &cx()).unwrap();
    let expected = mat![[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    assert_close(member(&kernels, 0).as_ref(), expected.as_ref(), 1e-6);
}

#[test]
fn the_neighbour_penalty_spares_the_most_similar_others() {
    let s = mat![[9.0, 3.0, 1.0], [3.0, 9.0, 2.0], [1.0, 2.0, 9.0]];
    let penalty = |neighbors| neighbor_penalty(s.as_ref(), neighbors).unwrap();
    let one = mat![[1.0, 0.01, 1.0], [0.01, 1.0, 0.505], [1.0, 0.505, 1.0]];
    let all = Mat::from_fn(3, 3, |i, j| if i == j { 1.0 } else { 0.01 });
    assert_close(penalty(0).as_ref(), Mat::full(3, 3, 1.0).as_ref(), 0.0);
    assert_close(penalty(1).as_ref(), one.as_ref(), 1e-15);
    assert_close(penalty(10).as_ref(), all.as_ref(), 1e-15);
}
