//! Short rows of `f32` that stay in vector registers, for the loops that gather them.

use pulp::{Arch, Simd, WithSimd};

/// N numbers on whole cache lines. N is a multiple of 16.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes<const N: usize>(pub(crate) [f32; N]);

impl<const N: usize> Lanes<N> {
    pub(crate) const ZERO: Self = Self([0.0; N]);

    /// self + Σ factor·rows[index], over the entries.
    pub(crate) fn plus_gathered(
        self,
        entries: impl Iterator<Item = (usize, f32)>,
        rows: &[Self],
    ) -> Self {
        Arch::new().dispatch(Gather { sum: self, entries, rows })
    }

    /// rows[index] ← rows[index] + factor·self, for each entry.
    pub(crate) fn scatter(self, entries: impl Iterator<Item = (usize, f32)>, rows: &mut [Self]) {
        Arch::new().dispatch(Scatter { source: self, entries, rows });
    }

    #[inline(always)]
    fn add_scaled<S: Simd>(&mut self, simd: S, factor: f32, other: &Self) {
        let (sums, others) = (S::as_mut_simd_f32s(&mut self.0).0, S::as_simd_f32s(&other.0).0);
        for (sum, &other) in sums.iter_mut().zip(others) {
            *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), other, *sum);
        }
    }
}

struct Gather<'a, I, const N: usize> {
    sum: Lanes<N>,
    entries: I,
    rows: &'a [Lanes<N>],
}

impl<I: Iterator<Item = (usize, f32)>, const N: usize> WithSimd for Gather<'_, I, N> {
    type Output = Lanes<N>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Lanes<N> {
        // A single register's sum would wait for itself at each entry, so several take turns.
        let (mut sums, turns) = ([self.sum, Lanes::ZERO, Lanes::ZERO], if N == 16 { 3 } else { 1 });
        let mut entries = self.entries;
        'entries: loop {
            for sum in &mut sums[..turns] {
                let Some((index, factor)) = entries.next() else { break 'entries };
                sum.add_scaled(simd, factor, &self.rows[index]);
            }
        }
        let [mut sum, others @ ..] = sums;
        others[..turns - 1].iter().for_each(|other| sum.add_scaled(simd, 1.0, other));
        sum
    }
}

struct Scatter<'a, I, const N: usize> {
    source: Lanes<N>,
    entries: I,
    rows: &'a mut [Lanes<N>],
}

impl<I: Iterator<Item = (usize, f32)>, const N: usize> WithSimd for Scatter<'_, I, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let source = self.source;
        for (index, factor) in self.entries {
            self.rows[index].add_scaled(simd, factor, &source);
        }
    }
}

/// A score from a product p and a term t.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Score {
    /// t − p.
    Difference,
    /// tp.
    Product,
}

impl Score {
    #[inline(always)]
    pub(crate) fn of<S: Simd>(self, simd: S, product: S::f32s, term: S::f32s) -> S::f32s {
        match self {
            Self::Difference => simd.sub_f32s(term, product),
            Self::Product => simd.mul_f32s(term, product),
        }
    }

    #[inline(always)]
    pub(crate) fn of_one(self, product: f32, term: f32) -> f32 {
        self.of(pulp::Scalar::new(), product, term)
    }
}

/// For scores laid out in rows of N, each lane's two least, and the row of its least.
pub(crate) struct LaneMinima<const N: usize> {
    pub(crate) best: [f32; N],
    pub(crate) second: [f32; N],
    pub(crate) best_row: [f32; N],
}

impl<const N: usize> LaneMinima<N> {
    pub(crate) fn of(products: &[[f32; N]], terms: &[[f32; N]], score: Score) -> Self {
        Arch::new().dispatch(Minima { products, terms, score })
    }
}

struct Minima<'a, const N: usize> {
    products: &'a [[f32; N]],
    terms: &'a [[f32; N]],
    score: Score,
}

impl<const N: usize> WithSimd for Minima<'_, N> {
    type Output = LaneMinima<N>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> LaneMinima<N> {
        let (mut best, mut second) = ([f32::INFINITY; N], [f32::INFINITY; N]);
        let (mut best_row, mut row) = ([0.0; N], simd.splat_f32s(0.0));
        for (products, terms) in self.products.iter().zip(self.terms) {
            let (products, terms) = (S::as_simd_f32s(products).0, S::as_simd_f32s(terms).0);
            let best = S::as_mut_simd_f32s(&mut best).0;
            let second = S::as_mut_simd_f32s(&mut second).0;
            let best_row = S::as_mut_simd_f32s(&mut best_row).0;
            for k in 0..best.len() {
                let (new, old) = (self.score.of(simd, products[k], terms[k]), best[k]);
                second[k] = simd.min_f32s(second[k], simd.max_f32s(new, old));
                best_row[k] = simd.select_f32s(simd.less_than_f32s(new, old), row, best_row[k]);
                best[k] = simd.min_f32s(new, old);
            }
            row = simd.add_f32s(row, simd.splat_f32s(1.0));
        }
        LaneMinima { best, second, best_row }
    }
}
