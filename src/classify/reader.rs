//! From a matrix to dense samples: their genes on the log scale, or their principal components.

use faer::Mat;
use rayon::prelude::*;

use super::Known;
use crate::context::Stage;
use crate::error::{check_enough, check_memory, check_shape};
use crate::linalg::{columns_mut, select_columns};
use crate::matrix::{MatrixRef, Row};
use crate::preprocess::{
    self, PANEL_GENES, Preprocessor, PrincipalComponents, Projector, Scale, Scaled, Scaler, Scaling,
};
use crate::{Context, Result};

/// On genes the representation costs the cube of the samples. More are reduced to components.
pub(super) const MOST_SAMPLES_ON_GENES: usize = 1000;
/// New samples are made dense in batches of about this many numbers.
const BATCH_NUMBERS: usize = 1 << 23;

/// Some samples of a matrix.
#[derive(Debug)]
pub(super) struct Batch {
    /// Their rows in the matrix.
    pub(super) samples: Vec<usize>,
    /// A column for each.
    pub(super) columns: Mat<f64>,
}

impl Batch {
    /// Duplicates get a column each, since their labels may differ.
    fn of(components: &preprocess::Features) -> Self {
        let (values, rows) = (components.values(), components.rows().iter().enumerate());
        let (samples, rows): (Vec<_>, Vec<_>) =
            rows.filter_map(|(i, row)| Some((i, (*row)?))).unzip();
        Self {
            samples,
            columns: Mat::from_fn(values.ncols(), rows.len(), |j, k| values[(rows[k], j)]),
        }
    }

    /// Keeps the samples that are marked.
    pub(super) fn retain(&mut self, marks: &[bool]) {
        let kept: Vec<usize> = (0..marks.len()).filter(|&k| marks[k]).collect();
        if kept.len() < marks.len() {
            self.columns = select_columns(&self.columns, &kept);
            self.samples = kept.iter().map(|&k| self.samples[k]).collect();
        }
    }

    /// What `given` says of these samples.
    pub(super) fn labels(&self, given: &[Option<usize>]) -> Vec<Option<usize>> {
        self.samples.iter().map(|&sample| given[sample]).collect()
    }

    pub(super) fn known(&self, given: &[Option<usize>]) -> Result<Known> {
        Known::new(&self.labels(given))
    }
}

/// Reads the fitted samples and new ones alike.
#[derive(Clone, Debug)]
pub(super) enum Reader {
    Genes(GeneReader),
    Components(Projector),
}

impl Reader {
    /// See [`SscLrr::genes_up_to`](super::SscLrr::genes_up_to).
    pub(super) fn fit(
        data: MatrixRef<'_>,
        scaling: Scaling,
        genes_up_to: Option<usize>,
        cx: &Context,
    ) -> Result<(Self, Batch)> {
        let panel = data.ncols() <= PANEL_GENES;
        if panel || data.nrows() <= genes_up_to.unwrap_or(MOST_SAMPLES_ON_GENES) {
            cx.begin(Stage::Preprocess)?;
            let scaled = scaling.fit(data, cx)?;
            if panel || genes_up_to.is_some() || scaled.scaler.scale() != Scale::Counts {
                let (reader, batch) = GeneReader::fit(data, scaled)?;
                return Ok((Self::Genes(reader), batch));
            }
        }
        let components = PrincipalComponents::default().scaling(scaling).apply(data, cx)?;
        let projector = components.projector().expect("fitted components have a projector");
        Ok((Self::Components(projector.clone()), Batch::of(&components)))
    }

    pub(super) fn scaler(&self) -> &Scaler {
        match self {
            Self::Genes(reader) => &reader.scaler,
            Self::Components(projector) => projector.scaler(),
        }
    }

    /// Hands over the samples that are not empty. `means` are those of the fitted batch.
    pub(super) fn read_new(
        &self,
        data: MatrixRef<'_>,
        means: &[f64],
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Genes(reader) => reader.read_new(data, means, take),
            Self::Components(projector) => {
                take(Batch::of(&projector.project(data, &Context::default())?))
            }
        }
    }
}

/// Every gene that varies.
#[derive(Clone, Debug)]
pub(super) struct GeneReader {
    scaler: Scaler,
    pub(super) genes: Vec<usize>,
    /// Each gene's place in `genes`.
    places: Vec<usize>,
}

impl GeneReader {
    fn fit(data: MatrixRef<'_>, scaled: Scaled) -> Result<(Self, Batch)> {
        let (samples, genes) = (scaled.samples, scaled.genes);
        check_enough("genes that vary", genes.len(), 1)?;
        let numbers = 2.0 * samples.len() as f64 * genes.len() as f64;
        check_memory("the dense features", numbers, "select fewer genes")?;
        let mut places = vec![0; data.ncols()];
        genes.iter().enumerate().for_each(|(place, &gene)| places[gene] = place);
        let mut columns = Mat::zeros(genes.len(), samples.len());
        columns_mut(&mut columns).zip(&samples).for_each_init(Row::default, |row, (out, &i)| {
            scaled.scaler.read_row(data, i, row);
            row.iter().for_each(|(gene, value)| out[places[gene]] = value);
        });
        Ok((Self { scaler: scaled.scaler, genes, places }, Batch { samples, columns }))
    }

    /// `means` stand in for missing values.
    fn read_new(
        &self,
        data: MatrixRef<'_>,
        means: &[f64],
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        check_shape("genes, as in the fitted data", self.places.len(), data.ncols())?;
        let all: Vec<usize> = (0..data.nrows()).collect();
        for samples in all.chunks(BATCH_NUMBERS.div_ceil(self.genes.len())) {
            let mut columns = Mat::zeros(self.genes.len(), samples.len());
            let read = |row: &mut Row, (out, &i): (&mut [f64], &usize)| {
                let kept =
                    self.scaler.read_new_row(data, i, row, |gene| means[self.places[gene]])?;
                row.iter().for_each(|(gene, value)| out[self.places[gene]] = value);
                Ok(kept)
            };
            let kept: Vec<Result<bool>> =
                columns_mut(&mut columns).zip(samples).map_init(Row::default, read).collect();
            let mut batch = Batch { samples: samples.to_vec(), columns };
            batch.retain(&kept.into_iter().collect::<Result<Vec<_>>>()?);
            take(batch)?;
        }
        Ok(())
    }
}
