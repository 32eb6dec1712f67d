//! The genes that mark each cluster or class.
//!
//! Each group is compared with all other labelled samples, gene by gene, on the log scale of
//! [`Scaling`]. Genes are ranked by how specific they are:
//!
//! ```text
//! specificity = (2·AUC − 1) · |m − m′|/(m + m′)
//! AUC = P(x > y) + ½P(x = y)    for x from the group and y from the others,
//! ```
//!
//! where m and m′ are the means of x and y above the gene's least value. The AUC says how well a
//! gene tells the group apart. The contrast says how nearly it is off elsewhere, which demotes the
//! genes that every cell has, such as the ribosome's.
//!
//! The AUC is computed exactly, from rank sums. Values that agree to 11 digits are ties. There are
//! no p-values: clusters found in the same data would make them far too small.
//!
//! Sparse data stay sparse. Working memory is an eighth of the stored entries, or 256 MB if that
//! is more, plus 24 bytes for each pair of a group and a gene.
//!
//! ```
//! use simlearn::markers::MarkerSearch;
//! use simlearn::simulate::Counts;
//!
//! let cells = Counts::default().samples(200).genes(300).types(3).generate(0)?;
//! let labels: Vec<_> = cells.labels().iter().copied().map(Some).collect();
//! let markers = MarkerSearch::default().top(5).find(cells.matrix(), &labels)?;
//! let best = markers.of(0)[0];
//! assert!(best.auc > 0.9 && best.log_fold_change > 1.0);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod columns;
mod ranks;

use std::cmp::Ordering;
use std::f64::consts::LOG2_E;

use rayon::prelude::*;

use crate::Result;
use crate::context::{Context, Notice, Observer, Stage};
use crate::data::Data;
use crate::error::{check_enough, check_memory, check_parameter, check_shape};
use crate::preprocess::{Logged, Scale, Scaling};
use columns::{Columns, MOST_GROUPS};
use ranks::GeneSummary;

/// A batch of genes may always hold this many entries, which is 256 MB.
const AFFORDABLE_ENTRIES: usize = 1 << 25;

/// How one gene differs between a group and the other labelled samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// The gene's column.
    pub gene: usize,
    /// From −1 to 1, which is for a gene that is on throughout the group and off everywhere else.
    pub specificity: f64,
    /// The chance that a sample of the group has more of the gene than another sample, with ties
    /// counting half.
    pub auc: f64,
    /// Cohen's d: the difference of the means over the pooled standard deviation.
    pub effect_size: f64,
    /// The difference of the mean log values: in base 2 for counts and intensities, and in the
    /// data's own units where they came transformed.
    pub log_fold_change: f64,
    /// The group's mean on the log scale.
    pub mean: f64,
    /// The share of the group's samples in which the gene is above zero.
    pub share: f64,
    /// That share among the other samples.
    pub share_elsewhere: f64,
}

/// The settings of a search for marker genes.
#[derive(Clone, Debug)]
pub struct MarkerSearch {
    top: usize,
    scaling: Scaling,
    context: Context,
}

impl Default for MarkerSearch {
    fn default() -> Self {
        Self { top: 25, scaling: Scaling::default(), context: Context::default() }
    }
}

impl MarkerSearch {
    /// Sets the most markers listed for a group. The default is 25.
    #[must_use]
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// Sets how the data reach log scale. By default their scale is detected.
    #[must_use]
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.scaling = scaling;
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Compares the groups in `labels`, which has a number below 65,536 for each row of `data`,
    /// or `None` to leave that sample out.
    ///
    /// # Errors
    ///
    /// If the labels do not fit the rows or none is given, a value is infinite, the table would not
    /// fit in memory, or the observer cancels.
    pub fn find<'a>(&self, data: impl Into<Data<'a>>, labels: &[Option<usize>]) -> Result<Markers> {
        self.find_in(data.into(), labels, &self.context.clone())
    }

    /// As [`find`](Self::find), as a part of the job that `cx` belongs to.
    pub(crate) fn find_in(
        &self,
        data: Data<'_>,
        labels: &[Option<usize>],
        cx: &Context,
    ) -> Result<Markers> {
        check_shape("labels, one for each sample", data.nrows(), labels.len())?;
        check_enough("markers to list", self.top, 1)?;
        let sizes = group_sizes(labels)?;
        let numbers = 3.0 * sizes.len() as f64 * data.ncols() as f64;
        check_memory("the marker table", numbers, "compare fewer groups")?;
        cx.begin(Stage::Markers)?;
        let logged = Logged::fit(data, self.scaling.unscreened(), &|i| labels[i].is_some(), cx)?;
        let (data, columns) = (&logged.data, Columns::new(&logged, labels));
        let mut genes = Vec::with_capacity(data.ncols());
        for batch in columns.batches(AFFORDABLE_ENTRIES) {
            genes.extend(columns.map(batch, |gene, entries| {
                logged.used[gene].then(|| GeneSummary::of(entries, &sizes))
            }));
            cx.progress(Stage::Markers, genes.len(), data.ncols())?;
        }
        let samples = sizes.iter().sum();
        let mut markers = Markers { scale: logged.scale(), samples, sizes, genes, top: Vec::new() };
        markers.top = (0..markers.group_count())
            .into_par_iter()
            .map(|group| markers.best(group, self.top))
            .collect();
        Ok(markers)
    }
}

fn group_sizes(labels: &[Option<usize>]) -> Result<Vec<usize>> {
    check_enough("labelled samples", labels.iter().flatten().count(), 1)?;
    let last = labels.iter().flatten().copied().max().unwrap_or(0);
    check_parameter(
        "a label",
        last as f64,
        last < MOST_GROUPS,
        format_args!("below {MOST_GROUPS}"),
    )?;
    let mut sizes = vec![0; last + 1];
    labels.iter().flatten().for_each(|&group| sizes[group] += 1);
    Ok(sizes)
}

/// Every gene compared in every group, and the best genes of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Markers {
    scale: Scale,
    samples: usize,
    sizes: Vec<usize>,
    /// `None` for a constant gene.
    genes: Vec<Option<GeneSummary>>,
    top: Vec<Vec<Marker>>,
}

impl Markers {
    /// One more than the largest label.
    pub fn group_count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of genes in the data.
    pub fn gene_count(&self) -> usize {
        self.genes.len()
    }

    /// The scale that the data were taken to be on.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The group's genes that are higher in it, by AUC and in the mean, the most specific first.
    /// There are none for a group that holds no sample, or every sample.
    pub fn of(&self, group: usize) -> &[Marker] {
        self.top.get(group).map_or(&[], Vec::as_slice)
    }

    /// Why a group that has samples has no markers, if there is one.
    pub fn notice(&self) -> Option<Notice> {
        let groups = self.sizes.iter().zip(&self.top).filter(|(size, _)| **size > 0);
        match groups.filter(|(_, top)| top.is_empty()).count() {
            0 => None,
            _ if self.sizes.contains(&self.samples) => Some(Notice::OneGroup),
            groups => Some(Notice::NoMarkers(groups)),
        }
    }

    /// Any gene in any group. It is `None` for a constant gene, for a group that holds no sample or
    /// every sample, and out of range.
    pub fn compare(&self, group: usize, gene: usize) -> Option<Marker> {
        let summary = self.genes.get(gene)?.as_ref()?;
        let size = *self.sizes.get(group).filter(|&&size| 0 < size && size < self.samples)?;
        let tally = summary.groups[group];
        let (n, inside) = (self.samples as f64, size as f64);
        let outside = n - inside;
        let difference = tally.deviation / inside + tally.deviation / outside;
        // The floor keeps d finite for a gene that is constant on both sides.
        let within = summary.squares - difference * tally.deviation;
        let variance = within.max(1e-12 * summary.squares) / (n - 2.0).max(1.0);
        let auc = (tally.rank_sum - 0.5 * inside * (inside + 1.0)) / (inside * outside);
        let mean = summary.mean + tally.deviation / inside;
        let heights = 2.0 * (mean - summary.least) - difference;
        let contrast = if heights > 0.0 { (difference.abs() / heights).min(1.0) } else { 0.0 };
        Some(Marker {
            gene,
            specificity: (2.0 * auc - 1.0) * contrast,
            auc,
            effect_size: if variance > 0.0 { difference / variance.sqrt() } else { 0.0 },
            log_fold_change: difference * if self.scale == Scale::Counts { LOG2_E } else { 1.0 },
            mean,
            share: tally.expressing as f64 / inside,
            share_elsewhere: (summary.expressing - tally.expressing) as f64 / outside,
        })
    }

    fn best(&self, group: usize, top: usize) -> Vec<Marker> {
        let is_raised = |marker: &Marker| marker.auc > 0.5 && marker.log_fold_change > 0.0;
        let genes = (0..self.gene_count()).filter_map(|gene| self.compare(group, gene));
        let mut raised = Vec::from_iter(genes.filter(is_raised));
        let merit = |marker: &Marker| (marker.specificity, marker.effect_size);
        raised.sort_by(|a, b| merit(b).partial_cmp(&merit(a)).unwrap_or(Ordering::Equal));
        raised.truncate(top);
        raised.shrink_to_fit();
        raised
    }
}
