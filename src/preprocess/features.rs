//! What preprocessing gives: the features, and the map that gives them for new samples.

use std::fmt::Debug;
use std::sync::Arc;

use faer::MatRef;
use rayon::prelude::*;

use super::distinct::Distinct;
use super::outliers::outliers;
use super::{Scale, Scaled, Scaler, Scaling};
use crate::context::{Context, Notice, Stage};
use crate::error::{check_enough, check_finite, check_memory, check_shape};
use crate::linalg::simd::dot;
use crate::matrix::{DenseMatrix, MatrixRef, Row};
use crate::{Error, Result};

/// The most components in the profiles.
const PROFILE_COMPONENTS: usize = 30;
/// A covariance needs about this many samples for each dimension.
const SAMPLES_PER_COMPONENT: usize = 8;
/// The samples that one task maps.
const PIECE: usize = 256;

/// A fitted map from a sample on the log scale to its features.
pub(super) trait RowMap: Debug + Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// Whether the features are principal components, in order.
    fn gives_components(&self) -> bool;

    /// A gene's mean, which stands in for a new sample's missing value.
    fn gene_mean(&self, gene: usize) -> f64;

    /// Writes the features of `row` into a zeroed `out`, and may spoil `row`.
    fn map(&self, row: &mut Row, out: &mut [f64]);
}

/// The features of the distinct samples of a matrix.
#[derive(Clone, Debug)]
pub struct Features {
    values: DenseMatrix<f64>,
    profiles: Option<DenseMatrix<f64>>,
    rows: Vec<Option<usize>>,
    projector: Option<Projector>,
}

impl Features {
    /// Takes one row for each sample, as the result of a caller's own step.
    ///
    /// # Errors
    ///
    /// If a value is not finite.
    pub fn new(values: MatRef<'_, f64>) -> Result<Self> {
        check_finite("the feature matrix", values)?;
        let rows = (0..values.nrows()).map(Some).collect();
        Ok(Self { values: values.into(), profiles: None, rows, projector: None })
    }

    /// The features, one row for each distinct sample that was kept.
    pub fn values(&self) -> MatRef<'_, f64> {
        self.values.as_ref()
    }

    /// The same rows in the form that suits means and covariances.
    ///
    /// Of principal components these are the first min(30, n/8), and from 30 components on each
    /// row is scaled to unit length. Other features are as they are.
    pub fn profiles(&self) -> MatRef<'_, f64> {
        self.profiles.as_ref().unwrap_or(&self.values).as_ref()
    }

    /// Each input sample's row in [`values`](Self::values). Duplicates share one, and a sample
    /// that was left out has none.
    pub fn rows(&self) -> &[Option<usize>] {
        &self.rows
    }

    /// The scale that the input was on, unless the features are a caller's own.
    pub fn scale(&self) -> Option<Scale> {
        self.projector.as_ref().map(|projector| projector.scaler.scale())
    }

    /// The map that gives new samples these features, unless they are a caller's own.
    pub fn projector(&self) -> Option<&Projector> {
        self.projector.as_ref()
    }

    /// Fits a map to the distinct samples, and once more if that shows outliers among them.
    pub(super) fn fit<M: RowMap + 'static>(
        data: MatrixRef<'_>,
        scaling: Scaling,
        cx: &Context,
        fit_map: impl Fn(&Scaled, &[usize]) -> Result<M>,
    ) -> Result<Self> {
        cx.begin(Stage::Preprocess)?;
        let scaled = scaling.fit(data, cx)?;
        let mut distinct = Distinct::of(data, &scaled, cx);
        check_enough("distinct samples", distinct.samples.len(), 2)?;
        let attempt = |samples: &[usize]| {
            let map = fit_map(&scaled, samples)?;
            let read = |i: usize, row: &mut Row| {
                scaled.scaler.read_row(data, samples[i], row);
                Ok(true)
            };
            Ok::<_, Error>((map_rows(&map, samples.len(), read, cx)?.values, map))
        };
        let (mut values, mut map) = attempt(&distinct.samples)?;
        let outliers = outliers(values.as_ref());
        if !outliers.is_empty() {
            cx.notify(Notice::Outliers(distinct.remove(&outliers)));
            drop(values);
            (values, map) = attempt(&distinct.samples)?;
        }
        let profile_width = map.gives_components().then(|| {
            let supported = (distinct.samples.len() / SAMPLES_PER_COMPONENT).max(2);
            supported.min(PROFILE_COMPONENTS).min(map.width())
        });
        let projector = Projector { scaler: scaled.scaler, map: Arc::new(map), profile_width };
        projector.features(values, distinct.places)
    }
}

/// Gives new samples the features of a fit.
#[derive(Clone, Debug)]
pub struct Projector {
    scaler: Scaler,
    map: Arc<dyn RowMap>,
    profile_width: Option<usize>,
}

impl Projector {
    pub(crate) fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The features of new samples, which have the fitted genes in the fitted order and on the
    /// same scale. Sample i is row i, or has no row if it is empty.
    ///
    /// # Errors
    ///
    /// If the number of genes differs, or a value is infinite or a negative count.
    pub fn project<'a>(&self, data: impl Into<MatrixRef<'a>>, cx: &Context) -> Result<Features> {
        let data = data.into();
        check_shape("genes, as in the fitted data", self.scaler.gene_count(), data.ncols())?;
        let read = |sample: usize, row: &mut Row| {
            self.scaler.read_new_row(data, sample, row, |gene| self.map.gene_mean(gene))
        };
        let Mapped { values, kept } = map_rows(&*self.map, data.nrows(), read, cx)?;
        let rows = kept.iter().enumerate().map(|(row, kept)| kept.then_some(row)).collect();
        self.clone().features(values, rows)
    }

    fn features(self, values: DenseMatrix<f64>, rows: Vec<Option<usize>>) -> Result<Features> {
        let profiles = self.profile_width.map(|width| profiles(&values, width)).transpose()?;
        Ok(Features { values, profiles, rows, projector: Some(self) })
    }
}

struct Mapped {
    values: DenseMatrix<f64>,
    kept: Vec<bool>,
}

/// Maps `count` rows. `read` fetches one, and says whether it holds enough to keep.
fn map_rows(
    map: &dyn RowMap,
    count: usize,
    read: impl Fn(usize, &mut Row) -> Result<bool> + Sync,
    cx: &Context,
) -> Result<Mapped> {
    let width = map.width();
    let advice = "the default method keeps 50 numbers for each sample";
    check_memory("the dense features", count as f64 * width as f64, advice)?;
    let (mut values, mut kept) = (vec![0.0; count * width], vec![false; count]);
    let piece = PIECE.min(count.div_ceil(8)).max(1);
    let pieces = values.par_chunks_mut(piece * width).zip(kept.par_chunks_mut(piece));
    let tally = cx.tally(Stage::Preprocess, count.div_ceil(piece));
    let outcomes = pieces.enumerate().map(|(index, (values, kept))| {
        let mut row = Row::default();
        for (i, (out, kept)) in values.chunks_exact_mut(width).zip(kept).enumerate() {
            *kept = read(index * piece + i, &mut row)?;
            map.map(&mut row, out);
        }
        tally.count()
    });
    outcomes.find_first(Result::is_err).transpose()?;
    Ok(Mapped { values: DenseMatrix::from_rows(count, width, values)?, kept })
}

/// In many dimensions a sample's distance from the centre mostly tells its depth, and its
/// direction tells its type. In few dimensions both tell the type.
fn profiles(components: &DenseMatrix<f64>, width: usize) -> Result<DenseMatrix<f64>> {
    let (n, available) = components.as_ref().shape();
    let mut values = vec![0.0; n * width];
    values.par_chunks_mut(width).enumerate().with_min_len(PIECE).for_each(|(i, out)| {
        out.copy_from_slice(&components.row(i)[..width]);
        let length = dot(out, out).sqrt();
        if available >= PROFILE_COMPONENTS && length > 0.0 {
            out.iter_mut().for_each(|value| *value /= length);
        }
    });
    DenseMatrix::from_rows(n, width, values)
}
