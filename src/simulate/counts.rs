//! Sparse counts like those of droplet sequencing.

use rand::RngExt;
use rand::seq::{SliceRandom, index};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::Simulated;
use crate::Result;
use crate::context::random_stream;
use crate::error::{check_count, check_enough, check_memory, check_parameter, check_positive};
use crate::linalg::pieces;
use crate::linalg::simd::vectorised;
use crate::matrix::SparseMatrix;

/// The standard deviation of the genes' log abundances.
const GENE_SPREAD: f64 = 1.5;
/// The standard deviation of the samples' log depths.
const DEPTH_SPREAD: f64 = 0.4;
/// r in the negative binomial's variance μ + μ²/r. A whole number keeps its probabilities rational.
const SHAPE: i32 = 4;
/// The samples that one task draws, from a random stream of its own.
const PIECE: usize = 64;
/// The pieces drawn before they are appended, so that the matrix is never held twice.
const WAVE: usize = 128;
const ADVICE: &str = "ask for fewer samples or genes";

/// Negative binomial counts from distinct cell types, as a sparse `f32` matrix.
///
/// Gene abundances are log-normal (σ = 1.5). In each type a random tenth of the genes is raised
/// or lowered by the factor exp(su), where s is the separation and u is uniform on (1, 3). A
/// sample's depth is log-normal (σ = 0.4) and is shared among the genes by their abundance in its
/// type. A count of mean μ has variance μ + μ²/4. The types come in random order.
///
/// One type, or a separation of 0, gives data with no structure.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    samples: usize,
    genes: usize,
    types: Types,
    separation: f64,
    depth: f64,
    batches: usize,
    batch_effect: f64,
}

#[derive(Clone, Debug, PartialEq)]
enum Types {
    Equal(usize),
    Shares(Vec<f64>),
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            samples: 3000,
            genes: 2000,
            types: Types::Equal(8),
            separation: 1.0,
            depth: 2000.0,
            batches: 1,
            batch_effect: 0.0,
        }
    }
}

impl Counts {
    /// Sets the number of samples. The default is 3,000.
    #[must_use]
    pub fn samples(mut self, samples: usize) -> Self {
        self.samples = samples;
        self
    }

    /// Sets the number of genes. The default is 2,000.
    #[must_use]
    pub fn genes(mut self, genes: usize) -> Self {
        self.genes = genes;
        self
    }

    /// Makes this many types of equal size. The default is 8.
    #[must_use]
    pub fn types(mut self, types: usize) -> Self {
        self.types = Types::Equal(types);
        self
    }

    /// Makes one type for each share, with sizes in these proportions.
    #[must_use]
    pub fn shares(mut self, shares: impl Into<Vec<f64>>) -> Self {
        self.types = Types::Shares(shares.into());
        self
    }

    /// Sets how far the types differ, from 0 to 10. At the default, 1, they are clearly distinct;
    /// near 0.2 they overlap.
    #[must_use]
    pub fn separation(mut self, separation: f64) -> Self {
        self.separation = separation;
        self
    }

    /// Sets the median total count of a sample, from 1 to 10⁶. The default is 2,000.
    #[must_use]
    pub fn depth(mut self, depth: f64) -> Self {
        self.depth = depth;
        self
    }

    /// Puts sample i in batch i mod `batches`. Each of several batches multiplies each gene by a
    /// log-normal factor of its own, whose σ is `effect`, from 0 to 10.
    #[must_use]
    pub fn batches(mut self, batches: usize, effect: f64) -> Self {
        (self.batches, self.batch_effect) = (batches, effect);
        self
    }

    /// Draws the counts.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the matrix would not fit in memory.
    pub fn generate(&self, seed: u64) -> Result<Simulated> {
        self.check()?;
        let mut rng = random_stream(seed, 0);
        let sizes = self.sizes()?;
        let profiles = self.profiles(sizes.len(), &mut rng);
        let entries = profiles.iter().zip(&sizes).map(|(profile, &size)| {
            let detected = profile.iter().map(|share| 1.0 - zero_chance(self.depth * share));
            size as f64 * detected.sum::<f64>()
        });
        check_memory("the simulated counts", entries.sum(), ADVICE)?;
        let mut labels: Vec<usize> = (sizes.iter().enumerate())
            .flat_map(|(label, &size)| std::iter::repeat_n(label, size))
            .collect();
        labels.shuffle(&mut rng);
        let profiles = self.in_batches(profiles, &mut rng);

        let (mut row_starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for (wave, labels) in labels.chunks(WAVE * PIECE).enumerate() {
            let blocks: Vec<Block> = (pieces(labels.len(), PIECE).enumerate())
                .map(|(piece, part)| {
                    let mut rng = random_stream(seed, (1 + wave * WAVE + piece) as u64);
                    let batch = |i: usize| (wave * WAVE * PIECE + i) % self.batches;
                    self.draw(part.map(|i| &profiles[batch(i)][labels[i]][..]), &mut rng)
                })
                .collect();
            for block in blocks {
                row_starts.extend(block.row_ends.iter().map(|end| columns.len() + end));
                columns.extend(block.columns);
                values.extend(block.values);
            }
        }
        let matrix = SparseMatrix::from_csr(self.genes, row_starts, columns, values)?;
        Ok(Simulated { matrix: matrix.into(), labels })
    }

    fn check(&self) -> Result<()> {
        let &Self { samples, genes, separation, depth, .. } = self;
        check_enough("samples", samples, 1)?;
        check_count("the number of genes", genes, u32::MAX as usize)?;
        let types = match &self.types {
            Types::Equal(types) => *types,
            Types::Shares(shares) => shares.len(),
        };
        check_count("the number of types", types, samples)?;
        let in_range = (0.0..=10.0).contains(&separation);
        check_parameter("the separation", separation, in_range, "from 0 to 10")?;
        check_parameter("the depth", depth, (1.0..=1e6).contains(&depth), "from 1 to 1000000")?;
        check_count("the number of batches", self.batches, samples)?;
        let effect = self.batch_effect;
        check_parameter(
            "the batch effect",
            effect,
            (0.0..=10.0).contains(&effect),
            "from 0 to 10",
        )?;
        let numbers =
            (types as f64 * self.batches as f64 + 4.0) * genes as f64 + 8.0 * samples as f64;
        check_memory("the simulated counts", numbers, ADVICE)
    }

    /// Rounding the running total of the shares makes the sizes add up.
    fn sizes(&self) -> Result<Vec<usize>> {
        let shares = match &self.types {
            Types::Equal(types) => &vec![1.0; *types],
            Types::Shares(shares) => shares,
        };
        shares.iter().try_for_each(|&share| check_positive("a type's share", share))?;
        let total: f64 = shares.iter().sum();
        let (mut reached, mut placed) = (0.0, 0);
        (shares.iter())
            .map(|share| {
                reached += share;
                let size = ((reached / total * self.samples as f64).round() as usize)
                    .saturating_sub(placed);
                placed += size;
                check_enough("samples in the rarest type", size, 1).map(|()| size)
            })
            .collect()
    }

    /// Each gene's share of the counts, in each type.
    fn profiles(&self, types: usize, rng: &mut ChaCha8Rng) -> Vec<Vec<f64>> {
        let common: Vec<f64> = (0..self.genes).map(|_| log_normal(GENE_SPREAD, rng)).collect();
        let profile = |_| {
            let mut profile = common.clone();
            for gene in index::sample(rng, self.genes, self.genes.div_ceil(10)) {
                let direction = if rng.random() { 1.0 } else { -1.0 };
                profile[gene] *= (direction * self.separation * rng.random_range(1.0..3.0)).exp();
            }
            as_shares(profile)
        };
        (0..types).map(profile).collect()
    }

    /// The profiles as they are in each batch.
    fn in_batches(&self, profiles: Vec<Vec<f64>>, rng: &mut ChaCha8Rng) -> Vec<Vec<Vec<f64>>> {
        if self.batches == 1 {
            return vec![profiles];
        }
        let batch = |_| {
            let factors: Vec<_> =
                (0..self.genes).map(|_| log_normal(self.batch_effect, rng)).collect();
            let scaled =
                |profile: &Vec<f64>| profile.iter().zip(&factors).map(|(a, b)| a * b).collect();
            profiles.iter().map(scaled).map(as_shares).collect()
        };
        (0..self.batches).map(batch).collect()
    }

    /// Draws one sample for each profile, inverting each count's distribution at a uniform number.
    fn draw<'a>(&self, profiles: impl Iterator<Item = &'a [f64]>, rng: &mut ChaCha8Rng) -> Block {
        let mut block = Block::default();
        let (mut bits, mut excess) = (vec![0_u32; self.genes], vec![0.0; self.genes]);
        let mut detected = vec![0_u32; self.genes];
        for profile in profiles {
            let depth = self.depth * log_normal(DEPTH_SPREAD, rng);
            rng.fill(&mut bits[..]);
            // Most counts are zero, which one vectorised pass settles.
            vectorised!(
                for ((excess, &bits), share) in excess.iter_mut().zip(&bits).zip(profile) {
                    *excess = f64::from(bits) / (1_u64 << 32) as f64 - zero_chance(depth * share);
                }
            );
            let mut len = 0;
            for (gene, &excess) in excess.iter().enumerate() {
                detected[len] = gene as u32;
                len += usize::from(excess > 0.0);
            }
            block.columns.extend_from_slice(&detected[..len]);
            block.values.extend(detected[..len].iter().map(|&gene| {
                positive_count(depth * profile[gene as usize], excess[gene as usize])
            }));
            block.row_ends.push(block.columns.len());
        }
        block
    }
}

/// Consecutive rows of the matrix.
#[derive(Default)]
struct Block {
    row_ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

fn as_shares(mut amounts: Vec<f64>) -> Vec<f64> {
    let total: f64 = amounts.iter().sum();
    amounts.iter_mut().for_each(|amount| *amount /= total);
    amounts
}

fn log_normal(spread: f64, rng: &mut ChaCha8Rng) -> f64 {
    (spread * rng.sample::<f64, _>(StandardNormal)).exp()
}

/// P(0) = (r/(r + μ))ʳ.
#[inline(always)]
fn zero_chance(mean: f64) -> f64 {
    (f64::from(SHAPE) / (f64::from(SHAPE) + mean)).powi(SHAPE)
}

/// The first k at which P(1) + … + P(k) reaches `excess`, by P(k + 1) = P(k)·q(k + r)/(k + 1)
/// with q = μ/(r + μ).
fn positive_count(mean: f64, mut excess: f64) -> f32 {
    let shape = f64::from(SHAPE);
    let q = mean / (shape + mean);
    let (mut count, mut chance) = (0.0, zero_chance(mean));
    // Rounding can leave some excess beyond the tail, where the chance underflows.
    while excess > 0.0 && chance.is_normal() {
        chance *= q * (count + shape) / (count + 1.0);
        excess -= chance;
        count += 1.0;
    }
    count as f32
}
