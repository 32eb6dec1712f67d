//! Every gene on the log scale as a feature, as the published method has it.

use super::features::RowMap;
use super::genes::gene_moments;
use super::{Features, Preprocessor, Scaling};
use crate::kernel::GaussianKernels;
use crate::matrix::{MatrixRef, Row};
use crate::{Context, Result};

/// The features are the genes that vary, in a dense matrix. Like the dense kernels that they are
/// meant for, they are refused above about 11,000 samples.
impl Preprocessor for Scaling {
    fn apply(&self, data: MatrixRef<'_>, cx: &Context) -> Result<Features> {
        Features::fit(data, *self, cx, |scaled, samples| {
            // Dense features go on to dense kernels, so refuse now what those would refuse.
            GaussianKernels::admit(samples.len())?;
            let mut columns = vec![0; data.ncols()];
            scaled.genes.iter().enumerate().for_each(|(column, &gene)| columns[gene] = column);
            let moments = gene_moments(data, &scaled.scaler, samples);
            let means = moments.iter().map(|gene| gene.mean).collect();
            Ok(AllGenes { columns, means, width: scaled.genes.len().max(1) })
        })
    }
}

#[derive(Debug)]
struct AllGenes {
    columns: Vec<usize>,
    means: Vec<f64>,
    width: usize,
}

impl RowMap for AllGenes {
    fn width(&self) -> usize {
        self.width
    }

    fn gives_components(&self) -> bool {
        false
    }

    fn gene_mean(&self, gene: usize) -> f64 {
        self.means[gene]
    }

    fn map(&self, row: &mut Row, out: &mut [f64]) {
        row.iter().for_each(|(gene, value)| out[self.columns[gene]] = value);
    }
}
