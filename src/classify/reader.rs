//! From a matrix to dense samples on the log scale.

use faer::Mat;
use rayon::prelude::*;

use super::Known;
use crate::error::{check_enough, check_memory, check_shape};
use crate::linalg::{columns_mut, select_columns};
use crate::matrix::{MatrixRef, Row};
use crate::preprocess::{Scale, Scaler, Scaling};
use crate::{Context, Result};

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

/// Every gene that varies.
#[derive(Clone, Debug)]
pub(super) struct Reader {
    scaler: Scaler,
    pub(super) genes: Vec<usize>,
    /// Each gene's place in `genes`.
    places: Vec<usize>,
}

impl Reader {
    pub(super) fn fit(
        data: MatrixRef<'_>,
        scaling: Scaling,
        cx: &Context,
    ) -> Result<(Self, Batch)> {
        let scaled = scaling.fit(data, cx)?;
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

    pub(super) fn scale(&self) -> Scale {
        self.scaler.scale()
    }

    /// Hands over the samples that are not empty. `means` stand in for missing values.
    pub(super) fn read_new(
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
