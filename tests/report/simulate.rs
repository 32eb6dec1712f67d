//! The simulators against the moments that their models imply.

use approx::assert_abs_diff_eq;
use simlearn::Error;
use simlearn::faer::Mat;
use simlearn::matrix::Matrix;
use simlearn::simulate::{Circle, Counts, Simulated, SparseMixture};

use crate::on_threads;

fn dense(simulated: &Simulated) -> Mat<f64> {
    simulated.matrix().as_ref().to_dense().unwrap()
}

fn sizes(simulated: &Simulated) -> Vec<usize> {
    let labels = simulated.labels();
    let size = |label| labels.iter().filter(|&&other| other == label).count();
    (0..=*labels.iter().max().unwrap()).map(size).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// Each type's mean of each gene.
fn centres(simulated: &Simulated) -> Mat<f64> {
    let (x, sizes) = (dense(simulated), sizes(simulated));
    let mut centres = Mat::zeros(sizes.len(), x.ncols());
    for (i, &label) in simulated.labels().iter().enumerate() {
        (0..x.ncols())
            .for_each(|gene| centres[(label, gene)] += x[(i, gene)] / sizes[label] as f64);
    }
    centres
}

#[test]
fn counts_depend_on_the_seed_and_not_on_the_threads() {
    let model = Counts::default().samples(9000).genes(20).depth(30.0);
    let draw = |threads, seed| dense(&on_threads(threads, || model.generate(seed).unwrap()));
    let x = draw(1, 3);
    assert!(x == draw(3, 3));
    assert!(x != draw(1, 4));
    assert!(x.subrows(0, 64) != x.subrows(8192, 64));
}

#[test]
fn types_have_the_sizes_asked_for() {
    let model = Counts::default().samples(5000).genes(10).depth(10.0);
    let rare = model.clone().shares([60.0, 39.0, 1.0]).generate(0).unwrap();
    assert!(matches!(rare.matrix(), Matrix::Sparse32(_)));
    assert_eq!(sizes(&rare), [3000, 1950, 50]);
    assert!(!rare.labels().is_sorted());
    let many = sizes(&model.types(60).generate(0).unwrap());
    assert!(many.len() == 60 && many.iter().all(|size| (83..=84).contains(size)));
}

#[test]
fn counts_have_the_stated_depth_and_dispersion() {
    let model = Counts::default().samples(4000).genes(200).types(1).depth(1000.0);
    let x = dense(&model.generate(1).unwrap());
    // With log-normal depth d, E d = median·exp(σ²/2) and E d²/(E d)² = exp σ².
    let spread = 0.4_f64.powi(2).exp();
    assert_abs_diff_eq!(x.sum() / 4000.0, 1000.0 * spread.sqrt(), epsilon = 25.0);
    // E x(x − 1)/(E x)² is 1 for a Poisson count, and 1 + 1/r times the depth's ratio here.
    let ratios = x
        .col_iter()
        .filter(|gene| gene.sum() > 4000.0)
        .map(|gene| mean(gene.iter().map(|x| x * (x - 1.0))) / mean(gene.iter().copied()).powi(2));
    assert_abs_diff_eq!(mean(ratios), 1.25 * spread, epsilon = 0.03);
}

#[test]
fn separation_sets_how_far_the_types_differ() {
    let changed_genes = |separation| {
        let model = Counts::default().samples(2000).genes(200).types(2).separation(separation);
        let centres = centres(&model.generate(2).unwrap());
        let changes = centres.col_iter().map(|gene| (gene[0] / gene[1]).ln().abs());
        changes.filter(|&change| change > 0.7).count()
    };
    assert_eq!(changed_genes(0.0), 0);
    assert!((30..=40).contains(&changed_genes(1.0)));
}

#[test]
fn the_circle_model_puts_its_centres_on_an_arc() {
    assert_eq!(sizes(&Circle::default().generate(0).unwrap()), [50, 50, 50, 70, 30]);
    let model = Circle::default().sizes([200; 5]).genes(500).informative(400);
    let centres = centres(&model.gamma(f64::INFINITY).generate(0).unwrap());
    for (l, centre) in centres.row_iter().enumerate() {
        // The weights average ½.
        let angle = std::f64::consts::TAU * (l + 1) as f64 / 10.0;
        let expected = 10.0 + 5.0 * (angle.cos() + angle.sin());
        assert_abs_diff_eq!(centre.subcols(0, 400).sum() / 400.0, expected, epsilon = 0.8);
        assert!(centre.subcols(400, 100).norm_max() < 0.35);
    }
}

#[test]
fn the_mixture_model_has_orthogonal_centres_of_the_given_length() {
    let model = SparseMixture::default().samples(6000).clusters(3).genes(20).informative(10);
    let centres = centres(&model.gamma(f64::INFINITY).generate(0).unwrap());
    let products = &centres * centres.transpose();
    assert!((products - Mat::<f64>::identity(3, 3) * 25.0).norm_max() < 0.8);
    assert!(centres.subcols(10, 10).norm_max() < 0.1);
}

#[test]
fn entries_drop_out_by_their_square() {
    for gamma in [0.1, 0.6] {
        let x = dense(&SparseMixture::default().signal(0.0).gamma(gamma).generate(0).unwrap());
        let zeros = mean(x.col_iter().flat_map(|gene| gene.iter()).map(|&x| f64::from(x == 0.0)));
        // E exp(−γx²) for a standard normal x.
        assert_abs_diff_eq!(zeros, (1.0 + 2.0 * gamma).powf(-0.5), epsilon = 0.003);
    }
}

#[test]
fn impossible_settings_are_refused() {
    let counts = Counts::default;
    let refusals = [
        (counts().types(0).generate(0), "the number of types"),
        (counts().samples(5).generate(0), "the number of types"),
        (counts().genes(0).generate(0), "the number of genes"),
        (counts().shares([1.0, -1.0]).generate(0), "share"),
        (counts().shares([1.0, 1e-9]).generate(0), "rarest type"),
        (counts().separation(f64::NAN).generate(0), "separation"),
        (counts().depth(0.0).generate(0), "depth"),
        (Circle::default().sizes([]).generate(0), "smallest cluster"),
        (Circle::default().genes(10).generate(0), "informative"),
        (Circle::default().noise(-1.0).generate(0), "noise"),
        (Circle::default().gamma(0.0).generate(0), "γ"),
        (SparseMixture::default().clusters(51).generate(0), "clusters"),
    ];
    for (result, cause) in refusals {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
    simlearn::memory::set_limit(16 << 30);
    for samples in [100_000_000, usize::MAX] {
        assert!(matches!(counts().samples(samples).generate(0), Err(Error::TooLarge { .. })));
        let mixture = SparseMixture::default().samples(samples);
        assert!(matches!(mixture.generate(0), Err(Error::TooLarge { .. })));
    }
}
