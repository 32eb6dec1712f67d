//! The two simulation models in the supplement of Park and Zhao (2018).

use std::f64::consts::PI;

use faer::Mat;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Simulated;
use crate::Result;
use crate::context::random_stream;
use crate::error::{check_count, check_enough, check_memory, check_non_negative, check_parameter};
use crate::linalg::{eigen, gram, product};

/// Model 1: clusters on an arc in a latent plane, seen through noisy genes with dropout.
///
/// Cluster l = 1…C is a unit normal around 10 + 10(cos, sin)(πl/C). Each informative gene mixes
/// the two coordinates with weights uniform on (0, 1), and every gene has normal noise. An entry x
/// then becomes zero with probability exp(−γx²).
///
/// The centres and sizes are those of the authors' script, behind their published scores; the
/// supplement's text puts the centres on a full circle.
#[derive(Clone, Debug, PartialEq)]
pub struct Circle {
    sizes: Vec<usize>,
    readout: Readout,
}

impl Default for Circle {
    fn default() -> Self {
        let readout = Readout { genes: 500, informative: 50, noise: 1.0, gamma: 0.01 };
        Self { sizes: vec![50, 50, 50, 70, 30], readout }
    }
}

impl Circle {
    const RADIUS: f64 = 10.0;

    /// Sets each cluster's number of samples. The default is 50, 50, 50, 70 and 30.
    #[must_use]
    pub fn sizes(mut self, sizes: impl Into<Vec<usize>>) -> Self {
        self.sizes = sizes.into();
        self
    }

    /// Sets the number of genes, p. The default is 500.
    #[must_use]
    pub fn genes(mut self, genes: usize) -> Self {
        self.readout.genes = genes;
        self
    }

    /// Sets the number of leading genes that differ between clusters, q. The default is 50.
    #[must_use]
    pub fn informative(mut self, genes: usize) -> Self {
        self.readout.informative = genes;
        self
    }

    /// Sets the standard deviation of each gene's noise, σ. The default is 1.
    #[must_use]
    pub fn noise(mut self, noise: f64) -> Self {
        self.readout.noise = noise;
        self
    }

    /// Sets γ. A smaller one drops more entries, and infinity none. The paper uses 0.01, the
    /// default, and 0.006.
    #[must_use]
    pub fn gamma(mut self, gamma: f64) -> Self {
        self.readout.gamma = gamma;
        self
    }

    /// Draws a dense matrix, with the samples in the order of their clusters.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the matrix would not fit in memory.
    pub fn generate(&self, seed: u64) -> Result<Simulated> {
        let smallest = self.sizes.iter().copied().min().unwrap_or(0);
        check_enough("samples in the smallest cluster", smallest, 1)?;
        self.readout.check(self.sizes.iter().map(|&size| size as f64).sum())?;
        let mut rng = random_stream(seed, 0);
        let labels: Vec<usize> = (self.sizes.iter().enumerate())
            .flat_map(|(label, &size)| std::iter::repeat_n(label, size))
            .collect();
        let latent = Mat::from_fn(labels.len(), 2, |i, axis| {
            let angle = PI * (labels[i] + 1) as f64 / self.sizes.len() as f64;
            let center = Self::RADIUS * (1.0 + [angle.cos(), angle.sin()][axis]);
            center + rng.sample::<f64, _>(StandardNormal)
        });
        let weights = Mat::from_fn(2, self.readout.informative, |_, _| rng.random::<f64>());
        let signal = product(latent.as_ref(), weights.as_ref());
        Ok(self.readout.observe(labels, |i, gene| signal[(i, gene)], &mut rng))
    }
}

/// Model 2: a Gaussian mixture whose centres differ in a few genes, with dropout.
///
/// The centres are σ times random orthonormal vectors over the informative genes. Each sample
/// picks a cluster at random, and every gene has unit normal noise. An entry x then becomes zero
/// with probability exp(−γx²).
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMixture {
    samples: usize,
    clusters: usize,
    signal: f64,
    readout: Readout,
}

impl Default for SparseMixture {
    fn default() -> Self {
        let readout = Readout { genes: 1000, informative: 50, noise: 1.0, gamma: 0.6 };
        Self { samples: 500, clusters: 10, signal: 5.0, readout }
    }
}

impl SparseMixture {
    /// Sets the number of samples, n. The default is 500.
    #[must_use]
    pub fn samples(mut self, samples: usize) -> Self {
        self.samples = samples;
        self
    }

    /// Sets the number of clusters, C, at most that of the informative genes. The default is 10.
    #[must_use]
    pub fn clusters(mut self, clusters: usize) -> Self {
        self.clusters = clusters;
        self
    }

    /// Sets the number of genes, p. The default is 1,000.
    #[must_use]
    pub fn genes(mut self, genes: usize) -> Self {
        self.readout.genes = genes;
        self
    }

    /// Sets the number of leading genes that differ between clusters, q. The default is 50.
    #[must_use]
    pub fn informative(mut self, genes: usize) -> Self {
        self.readout.informative = genes;
        self
    }

    /// Sets the length of the centres, σ. The default is 5.
    #[must_use]
    pub fn signal(mut self, signal: f64) -> Self {
        self.signal = signal;
        self
    }

    /// Sets γ. A smaller one drops more entries, and infinity none. The paper uses 0.6, the
    /// default, and 0.1.
    #[must_use]
    pub fn gamma(mut self, gamma: f64) -> Self {
        self.readout.gamma = gamma;
        self
    }

    /// Draws a dense matrix.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the matrix would not fit in memory.
    pub fn generate(&self, seed: u64) -> Result<Simulated> {
        check_enough("samples", self.samples, 1)?;
        self.readout.check(self.samples as f64)?;
        check_count(
            "the number of clusters",
            self.clusters,
            self.readout.informative.min(self.samples),
        )?;
        check_non_negative("the signal", self.signal)?;
        let mut rng = random_stream(seed, 0);
        let gaussian = Mat::from_fn(self.clusters, self.readout.informative, |_, _| {
            rng.sample::<f64, _>(StandardNormal)
        });
        // With GGᵀ = UΛUᵀ, the rows of Λ^(−½)UᵀG are G's singular vectors.
        let spectrum = eigen(gram(gaussian.as_ref()).as_ref())?;
        let directions = product(spectrum.vectors.transpose(), gaussian.as_ref());
        let labels: Vec<usize> =
            (0..self.samples).map(|_| rng.random_range(0..self.clusters)).collect();
        let center = |i: usize, gene| {
            self.signal * directions[(labels[i], gene)] / spectrum.values[labels[i]].sqrt()
        };
        Ok(self.readout.observe(labels.clone(), center, &mut rng))
    }
}

/// What the models share: uninformative genes, noise and dropout.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Readout {
    genes: usize,
    informative: usize,
    noise: f64,
    gamma: f64,
}

impl Readout {
    fn check(&self, samples: f64) -> Result<()> {
        check_enough("genes", self.genes, 1)?;
        check_count("the number of informative genes", self.informative, self.genes)?;
        check_non_negative("the noise", self.noise)?;
        check_parameter("γ", self.gamma, self.gamma > 0.0, "above 0")?;
        let numbers = 2.0 * (samples + 1.0) * (self.genes as f64 + 2.0);
        check_memory("the simulated matrix", numbers, "simulate sparse counts instead")
    }

    fn observe(
        &self,
        labels: Vec<usize>,
        signal: impl Fn(usize, usize) -> f64,
        rng: &mut ChaCha8Rng,
    ) -> Simulated {
        let matrix = Mat::from_fn(labels.len(), self.genes, |i, gene| {
            let mean = if gene < self.informative { signal(i, gene) } else { 0.0 };
            let x = mean + self.noise * rng.sample::<f64, _>(StandardNormal);
            if rng.random::<f64>() < (-self.gamma * x * x).exp() { 0.0 } else { x }
        });
        Simulated { matrix: matrix.into(), labels }
    }
}
