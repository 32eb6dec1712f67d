//! Telling cells from the empty droplets of an unfiltered count matrix.
//!
//! Depth alone cannot: real cells can be as shallow. Droplets outnumber the cells, and are all
//! draws from one ambient profile, which is a mixture of the cells' profiles (Lun et al., 2019).
//! Shallow barcodes that differ among themselves, or have genes of their own, are cells.

use rayon::prelude::*;

use super::survey::SampleFacts;
use crate::data::Data;
use crate::linalg::arg_max;
use crate::linalg::simd::sum;
use crate::matrix::Row;

/// Droplets outnumber cells at least this many times. In real runs it is ten times or more.
const MAJORITY: usize = 2;
/// Droplets show under this share of the genes of a good cell.
const SHALLOW: f64 = 0.25;
/// Barcodes that mostly show this many genes pass every usual filter, and are cells.
const CELL_GENES: usize = 500;
/// The commonest genes, over which barcodes are compared with draws from one profile.
const COMMON_GENES: usize = 200;
/// The most that droplets' counts vary beyond such draws. Real cells of one type mostly give more.
const EXCESS_VARIANCE: f64 = 0.4;
/// The majority that is allowed all of that. A smaller one is more likely to be cells, and is
/// allowed less in proportion.
const SURE_MAJORITY: f64 = 80.0;
/// A gene is the shallow barcodes' own beyond this many times its share in the cells.
const OWN_FOLD: f64 = 5.0;
/// The most of the ambient profile that may be such genes, as those of burst red cells are.
const OWN_SHARE: f64 = 0.2;
/// A barcode this many standard deviations from the ambient profile is a cell among droplets.
const UNLIKE: f64 = 4.0;
/// The barcodes from which a profile is taken.
const MOST_READ: usize = 20_000;

/// The empty droplets among `barcodes`, which are rows of counts and none of them blank.
pub(super) fn droplets(
    data: &Data<'_>,
    facts: &[SampleFacts],
    mut barcodes: Vec<usize>,
) -> Vec<usize> {
    barcodes.par_sort_unstable_by_key(|&i| (facts[i].detected, facts[i].fingerprint));
    let genes: Vec<usize> = barcodes.iter().map(|&i| facts[i].detected).collect();
    let Some(cut) = shallow_count(&genes) else { return Vec::new() };
    let (shallow, cells) = barcodes.split_at(cut);
    // Any cells among the shallow barcodes are their deepest, so those say nothing of the ambient.
    let ambient = Profile::of(data, &shallow[..=holding(&genes[..cut], 0.5)]);
    let allowed = EXCESS_VARIANCE * (cut as f64 / cells.len() as f64 / SURE_MAJORITY).min(1.0);
    if ambient.excess_variance() > allowed
        || ambient.own_share(&Profile::of(data, cells)) > OWN_SHARE
    {
        return Vec::new();
    }
    let surprise = Surprise::of(&ambient.shares());
    let is_droplet = |row: &mut Row, &barcode: &usize| {
        read_counts(data, barcode, row);
        (surprise.deviations(row).abs() < UNLIKE).then_some(barcode)
    };
    shallow.par_iter().map_init(Row::default, is_droplet).flatten().collect()
}

/// How many barcodes lie below the emptiest stretch between the median one and a good cell, if
/// those are a shallow majority. `genes` are the numbers that they show, in rising order.
fn shallow_count(genes: &[usize]) -> Option<usize> {
    let median = *genes.get(genes.len() / 2).filter(|&&median| median < CELL_GENES)? as f64;
    // The many droplets hardly move the depth above which the last tenth of all entries lie.
    let highest = SHALLOW * genes[holding(genes, 0.9)] as f64;
    let lowest = median.max(highest / 10.0);
    let below = |limit: f64| genes.partition_point(|&count| (count as f64) < limit);
    let limit = |step: usize| lowest * (2.0 * highest / lowest).powf(step as f64 / 32.0);
    let crowd = |step| (below(limit(step) * 1.25) - below(limit(step) / 1.25)) as f64;
    let count = below(limit(arg_max((0..=32).map(|step| -crowd(step)))));
    (median <= highest && count >= MAJORITY * (genes.len() - count)).then_some(count)
}

/// The position at which the running sum passes a share of the whole.
fn holding(counts: &[usize], share: f64) -> usize {
    let mut remaining = share * counts.iter().sum::<usize>() as f64;
    let passes = |&count: &usize| {
        remaining -= count as f64;
        remaining <= 0.0
    };
    counts.iter().position(passes).unwrap_or(0)
}

/// No count is taken to pass the barcode's number of genes, so that one entry weighs little.
fn read_counts(data: &Data<'_>, barcode: usize, row: &mut Row) {
    data.read_row(barcode, row);
    row.retain(|_, count| count > 0.0);
    let most = row.values.len() as f64;
    row.values.iter_mut().for_each(|count| *count = count.min(most));
}

/// The pooled counts of some barcodes.
struct Profile {
    /// Σx for each gene.
    counts: Vec<f64>,
    /// Σx(x − 1) for each gene: the pairs of reads within a barcode that are both of that gene.
    matches: Vec<f64>,
    /// All pairs of reads within a barcode.
    pairs: f64,
}

impl Profile {
    fn of(data: &Data<'_>, barcodes: &[usize]) -> Self {
        let (zeros, mut row) = (vec![0.0; data.ncols()], Row::default());
        let mut profile = Self { counts: zeros.clone(), matches: zeros, pairs: 0.0 };
        for &barcode in barcodes.iter().step_by(barcodes.len().div_ceil(MOST_READ).max(1)) {
            read_counts(data, barcode, &mut row);
            for (gene, count) in row.iter() {
                profile.counts[gene] += count;
                profile.matches[gene] += count * (count - 1.0);
            }
            let total = sum(&row.values);
            profile.pairs += total * (total - 1.0);
        }
        profile
    }

    /// Each gene's share p, with half a read added so that none is zero.
    fn shares(&self) -> Vec<f64> {
        let total = sum(&self.counts) + 0.5 * self.counts.len() as f64;
        self.counts.iter().map(|count| (count + 0.5) / total).collect()
    }

    /// The root mean square of variance/mean − 1 over the common genes, beyond what chance gives.
    /// Among draws from one profile it is 0, since a pair of reads is then of one gene with chance p².
    fn excess_variance(&self) -> f64 {
        let mut genes: Vec<_> =
            self.counts.iter().zip(&self.matches).filter(|gene| *gene.0 > 0.0).collect();
        genes.sort_by(|a, b| b.0.total_cmp(a.0));
        genes.truncate(COMMON_GENES);
        let total = sum(&self.counts);
        let square = |&(&reads, &matches): &(&f64, &f64)| {
            (matches / reads - self.pairs * reads / total.powi(2)).powi(2)
        };
        // Chance adds 2·pairs/total² on average, and twice that is allowed for.
        let chance = 4.0 * self.pairs / total.powi(2);
        (genes.iter().map(square).sum::<f64>() / genes.len() as f64 - chance).max(0.0).sqrt()
    }

    fn own_share(&self, cells: &Self) -> f64 {
        let pairs = self.shares().into_iter().zip(cells.shares());
        pairs.map(|(own, cells)| (own - OWN_FOLD * cells).max(0.0)).sum()
    }
}

/// −ln p of each gene, with its mean and variance over reads drawn from p.
struct Surprise {
    genes: Vec<f64>,
    mean: f64,
    variance: f64,
}

impl Surprise {
    fn of(shares: &[f64]) -> Self {
        let genes: Vec<f64> = shares.iter().map(|share| -share.ln()).collect();
        let moment = |power| shares.iter().zip(&genes).map(|(p, s)| p * s.powi(power)).sum::<f64>();
        let (mean, variance) = (moment(1), moment(2) - moment(1).powi(2));
        Self { genes, mean, variance }
    }

    /// How far a barcode's summed surprise lies from that of a draw of its depth.
    fn deviations(&self, row: &Row) -> f64 {
        let excess: f64 = row.iter().map(|(gene, x)| x * (self.genes[gene] - self.mean)).sum();
        excess / (self.variance * sum(&row.values)).sqrt().max(f64::MIN_POSITIVE)
    }
}
