//! What a job takes: borrowed matrices, with their genes' names and their samples' batches.

use std::ops::Range;
use std::sync::Arc;

use super::Genes;
use crate::Result;
use crate::error::{check_enough, check_shape};
use crate::matrix::{Groups, MatrixRef, Row};

/// Marks a column that stands for none of the genes.
const UNUSED: u32 = u32::MAX;

/// Samples by genes, in one matrix or in several stacked ones, none of which is copied.
///
/// Every job takes `impl Into<Data>`, so a bare matrix will do. Gene names let a fitted model find
/// its genes in other data, and batches are corrected for.
///
/// ```
/// use simlearn::data::{Data, Genes};
/// use simlearn::faer::mat;
///
/// let counts = mat![[5.0, 0.0], [0.0, 7.0], [4.0, 1.0]];
/// let data = Data::from(&counts).with_genes(Genes::new(["CD3E", "LYZ"]))?.with_batches(&[0, 0, 1])?;
/// assert_eq!(data.batches().unwrap().sizes(), [2, 1]);
/// # Ok::<(), simlearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Data<'a> {
    parts: Vec<Part<'a>>,
    ncols: usize,
    genes: Option<Arc<Genes>>,
    batches: Option<Arc<Groups>>,
}

#[derive(Clone, Debug)]
struct Part<'a> {
    matrix: MatrixRef<'a>,
    rows: Range<usize>,
    /// The gene that each column stands for, unless each stands for the gene of its own number.
    genes: Option<Arc<[u32]>>,
}

impl<'a, M: Into<MatrixRef<'a>>> From<M> for Data<'a> {
    fn from(matrix: M) -> Self {
        let matrix = matrix.into();
        let parts = vec![Part { matrix, rows: 0..matrix.nrows(), genes: None }];
        Self { parts, ncols: matrix.ncols(), genes: None, batches: None }
    }
}

impl<'a> From<&Data<'a>> for Data<'a> {
    fn from(data: &Self) -> Self {
        data.clone()
    }
}

impl<'a> Data<'a> {
    /// Names the genes.
    ///
    /// # Errors
    ///
    /// Unless there is a name for each column.
    pub fn with_genes(self, genes: impl Into<Arc<Genes>>) -> Result<Self> {
        let genes = genes.into();
        check_shape("names, one for each gene", self.ncols, genes.symbols().len())?;
        Ok(Self { genes: Some(genes), ..self })
    }

    /// Gives each sample the number of its batch.
    ///
    /// # Errors
    ///
    /// Unless there is one for each sample, below the number of samples.
    pub fn with_batches(self, batches: &[usize]) -> Result<Self> {
        check_shape("batches, one for each sample", self.nrows(), batches.len())?;
        Ok(Self { batches: Some(Arc::new(Groups::new(batches.to_vec())?)), ..self })
    }

    /// The number of samples.
    pub fn nrows(&self) -> usize {
        self.parts.last().map_or(0, |part| part.rows.end)
    }

    /// The number of genes.
    pub fn ncols(&self) -> usize {
        self.ncols
    }

    /// The genes' names, if they have any.
    pub fn genes(&self) -> Option<&Arc<Genes>> {
        self.genes.as_ref()
    }

    /// The samples' batches, if they have any.
    pub fn batches(&self) -> Option<&Groups> {
        self.batches.as_deref()
    }

    /// Fills `row` with the entries of one sample that are not zero, in its own matrix's order.
    ///
    /// # Panics
    ///
    /// If `sample` is not below [`nrows`](Self::nrows).
    pub fn read_row(&self, sample: usize, row: &mut Row) {
        let part = &self.parts[self.part_of(sample)];
        part.matrix.read_row(sample - part.rows.start, row);
        if let Some(genes) = &part.genes {
            row.retain_map(|column, value| (genes[column] != UNUSED, genes[column], value));
        }
    }

    /// The samples of each stacked matrix.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Range<usize>> {
        self.parts.iter().map(|part| part.rows.clone())
    }

    pub(crate) fn part_of(&self, sample: usize) -> usize {
        self.parts.partition_point(|part| part.rows.end <= sample)
    }

    /// The same samples over other genes: gene j is the present gene `positions[j]`, or is all zero.
    pub(crate) fn select_genes(&self, positions: &[Option<usize>]) -> Self {
        let mut selected = Self { ncols: positions.len(), genes: None, ..self.clone() };
        if positions.iter().copied().eq((0..self.ncols).map(Some)) {
            return selected;
        }
        let mut new = vec![UNUSED; self.ncols];
        positions.iter().zip(0..).for_each(|(old, j)| old.iter().for_each(|&old| new[old] = j));
        for part in &mut selected.parts {
            let renumber = |&old: &u32| if old == UNUSED { old } else { new[old as usize] };
            part.genes = Some(match &part.genes {
                Some(genes) => genes.iter().map(renumber).collect(),
                None => new.as_slice().into(),
            });
        }
        selected
    }

    /// Stacks data that have the same genes in the same order. Each keeps a scale of its own. The
    /// result has the first one's gene names, and no batches.
    ///
    /// # Errors
    ///
    /// If there are none, or their numbers of genes differ.
    pub fn stack(all: impl IntoIterator<Item = Self>) -> Result<Self> {
        let all: Vec<Self> = all.into_iter().collect();
        check_enough("matrices", all.len(), 1)?;
        let mut stacked = Self { parts: Vec::new(), batches: None, ..all[0].clone() };
        for data in all {
            check_shape("genes, as in the first matrix", stacked.ncols, data.ncols)?;
            for part in data.parts {
                let rows = stacked.nrows()..stacked.nrows() + part.rows.len();
                stacked.parts.push(Part { rows, ..part });
            }
        }
        Ok(stacked)
    }
}
