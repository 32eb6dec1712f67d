//! Counts of known types, with an effect for each batch.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, LogNormal, Poisson};
use simlearn::Context;
use simlearn::cluster::Mpssc;
use simlearn::data::Data;
use simlearn::faer::{Mat, MatRef};
use simlearn::metrics::adjusted_rand_index;
use simlearn::preprocess::{Preparation, Prepared};

const GENES: usize = 500;

pub(crate) struct Cells {
    pub(crate) counts: Mat<f64>,
    pub(crate) types: Vec<usize>,
    pub(crate) batches: Vec<usize>,
}

impl Cells {
    /// Each batch has `size` cells of each type that `layout` lists for it by a letter. Its genes
    /// have factors whose logarithms have the standard deviation `effect`. Every seed has the same
    /// types.
    pub(crate) fn new(layout: &[&str], size: usize, effect: f64, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut rows, mut types, mut batches) = (Vec::new(), Vec::new(), Vec::new());
        for (batch, letters) in layout.iter().enumerate() {
            let factor = LogNormal::new(0.0, effect).unwrap();
            let factors: Vec<f64> = factor.sample_iter(&mut rng).take(GENES).collect();
            for kind in letters.bytes().map(|letter| usize::from(letter - b'a')) {
                for _ in 0..size {
                    let depth: f64 = LogNormal::new(0.0, 0.3).unwrap().sample(&mut rng);
                    let count = |gene: usize| {
                        let marker = if gene % 12 == kind { 6.0 } else { 1.0 };
                        let rate = depth * marker * factors[gene] * 200.0 / (gene + 50) as f64;
                        Poisson::new(rate).unwrap().sample(&mut rng)
                    };
                    rows.push((0..GENES).map(count).collect::<Vec<f64>>());
                    types.push(kind);
                    batches.push(batch);
                }
            }
        }
        Self { counts: Mat::from_fn(rows.len(), GENES, |i, j| rows[i][j]), types, batches }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let pick = |values: &[usize]| rows.iter().map(|&row| values[row]).collect();
        let counts = Mat::from_fn(rows.len(), GENES, |i, j| self.counts[(rows[i], j)]);
        Self { counts, types: pick(&self.types), batches: pick(&self.batches) }
    }

    pub(crate) fn data(&self) -> Data<'_> {
        Data::from(&self.counts).with_batches(&self.batches).unwrap()
    }

    pub(crate) fn prepare(&self) -> Prepared {
        Preparation::default().fit(self.data(), &Context::default()).unwrap()
    }

    pub(crate) fn ari(&self, method: &Mpssc) -> f64 {
        adjusted_rand_index(&self.types, method.fit(self.data()).unwrap().labels()).unwrap()
    }

    /// The mean of the rows of `features` that are of one type, in the batches that are `wanted`.
    pub(crate) fn center(
        &self,
        features: MatRef<'_, f64>,
        kind: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Mat<f64> {
        let rows = 0..self.types.len();
        let rows: Vec<_> =
            rows.filter(|&i| self.types[i] == kind && wanted(self.batches[i])).collect();
        Mat::from_fn(1, features.ncols(), |_, j| {
            rows.iter().map(|&i| features[(i, j)]).sum::<f64>() / rows.len() as f64
        })
    }
}

pub(crate) fn distance(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (a - b).norm_l2()
}
