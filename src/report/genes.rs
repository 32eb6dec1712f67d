//! Marker genes on the page.

use std::borrow::Cow;

use maud::{Markup, html};

use super::figure::{Cell, Grid, Heading, Mark};
use super::legend::{Key, Legend};
use super::page::{Span, card};
use super::palette::Ramp;
use super::text;
use crate::markers::{Marker, Markers};

const HEADING: &str = "Marker genes";
/// The markers of a group that the dot plot chooses among.
const CANDIDATES: usize = 25;
/// The dot plot shares this many columns among the groups, and gives each at least one.
const COLUMNS: usize = 80;
/// The most genes shown for one group, in the dot plot and in a list.
pub(super) const PER_GROUP: usize = 8;
/// A gene that is less specific than this is drawn faint in lists.
pub(super) const WEAK: f64 = 0.2;

/// Markers and the names of their genes.
pub(super) struct Genes<'a> {
    pub(super) markers: Cow<'a, Markers>,
    pub(super) names: Option<&'a [String]>,
}

impl Genes<'_> {
    pub(super) fn name(&self, gene: usize) -> String {
        self.names.map_or_else(|| format!("gene {gene}"), |names| text::name(&names[gene]))
    }

    /// A table cell with a group's best markers.
    pub(super) fn list(&self, group: usize) -> Markup {
        html! { td.genes { @for marker in self.markers.of(group).iter().take(PER_GROUP) {
            span.weak[marker.specificity < WEAK] title=(describe(marker)) { (self.name(marker.gene)) }
        } } }
    }

    /// The dot plot of a few markers from each group, which is called a `group`.
    pub(super) fn dot_plot(&self, legend: &Legend, group: &str) -> Markup {
        let keys = legend.keys();
        let columns = self.columns(keys);
        if columns.is_empty() {
            let caption = format!("No gene is higher in one {group} than in the others.");
            return card(Span::Whole, HEADING, &caption, html! {});
        }
        let heading = |column: &Column| Heading {
            name: self.name(column.gene),
            color: column.key.color.clone(),
        };
        let grid = Grid {
            rows: keys.iter().map(Heading::from).collect(),
            columns: columns.iter().map(heading).collect(),
            ramp: Ramp::HEAT,
        };
        // Where a gene is above zero in nearly every sample, as on arrays, shares say nothing.
        let sized = columns.iter().any(|column| column.share_elsewhere < 0.5);
        let dot = |row: usize, column: usize| {
            let Column { gene, lowest, highest, .. } = columns[column];
            let marker = self.markers.compare(keys[row].label, gene)?;
            let shade = (marker.mean - lowest) / (highest - lowest).max(f64::MIN_POSITIVE);
            let share =
                Some(if sized { marker.share } else { 1.0 }).filter(|&share| share > 0.01)?;
            let detail = format!("{}, mean {:.2}", text::percent(marker.share), marker.mean);
            Some(Cell { shade, mark: Mark::Dot(share), detail })
        };
        let size =
            if sized { ", and its size the share of samples with the gene above zero" } else { "" };
        let caption = format!(
            "The genes most specific to each {group}, above a strip of its colour. A dot's colour is \
             the mean log expression, scaled gene by gene{size}."
        );
        let figure =
            grid.draw_dots(dot, sized).with_ramp(Ramp::HEAT, "lowest mean", "highest mean");
        card(Span::Whole, HEADING, &caption, figure)
    }

    /// Each group's best markers that are not shown yet. Those that peak in it come first, since
    /// related groups share the others.
    fn columns<'k>(&self, keys: &'k [Key]) -> Vec<Column<'k>> {
        let each = (COLUMNS / keys.len().max(1)).clamp(1, PER_GROUP);
        let mut columns: Vec<Column> = Vec::new();
        for key in keys {
            let column = |&Marker { gene, mean, share_elsewhere, .. }: &Marker| {
                let means = || {
                    keys.iter().filter_map(|key| Some(self.markers.compare(key.label, gene)?.mean))
                };
                let (lowest, highest) =
                    (means().fold(mean, f64::min), means().fold(mean, f64::max));
                Column {
                    gene,
                    key,
                    lowest,
                    highest,
                    share_elsewhere,
                    peaks_elsewhere: highest > mean,
                }
            };
            let mut best: Vec<Column> =
                self.markers.of(key.label).iter().take(CANDIDATES).map(column).collect();
            best.retain(|new| columns.iter().all(|shown| shown.gene != new.gene));
            best.sort_by_key(|column| column.peaks_elsewhere);
            columns.extend(best.into_iter().take(each));
        }
        columns
    }
}

/// A gene in the dot plot: the group that it marks, and the range of all groups' means.
struct Column<'a> {
    gene: usize,
    key: &'a Key,
    lowest: f64,
    highest: f64,
    share_elsewhere: f64,
    peaks_elsewhere: bool,
}

fn describe(marker: &Marker) -> String {
    let (inside, outside) = (text::percent(marker.share), text::percent(marker.share_elsewhere));
    format!(
        "specificity {:.2}, AUC {:.2}; in {inside} against {outside}",
        marker.specificity, marker.auc
    )
}
