//! Marker genes on the page.

use std::borrow::Cow;

use maud::{Markup, html};

use super::figure::{Cell, Grid, Heading};
use super::legend::Legend;
use super::page::{Span, card, colour_bar};
use super::palette::Ramp;
use super::text;
use crate::markers::{Marker, Markers};

/// The heat map shares this many columns among the groups, and gives each at least one.
const COLUMNS: usize = 80;
/// The most genes shown for one group, in the heat map and in a list.
pub(super) const PER_GROUP: usize = 8;
/// A gene with a lower AUC is drawn faint in lists.
const WEAK_AUC: f64 = 0.7;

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
            span.weak[marker.auc < WEAK_AUC] title=(describe(marker)) { (self.name(marker.gene)) }
        } } }
    }

    /// The heat map of each group's best markers that no earlier group has taken.
    pub(super) fn heat_map(&self, legend: &Legend, group: &str) -> Markup {
        let keys = legend.keys();
        let each = (COLUMNS / keys.len().max(1)).clamp(1, PER_GROUP);
        let (mut genes, mut columns) = (Vec::new(), Vec::new());
        for key in keys {
            let best = self.markers.of(key.label).iter().map(|marker| marker.gene);
            for gene in best.filter(|gene| !genes.contains(gene)).take(each).collect::<Vec<_>>() {
                genes.push(gene);
                columns.push(Heading { name: self.name(gene), colour: key.colour.clone() });
            }
        }
        if genes.is_empty() {
            let caption = format!("No gene is higher in one {group} than in the others.");
            return card(Span::Whole, "Marker genes", &caption, html! {});
        }
        let compare =
            |row: usize, column: usize| self.markers.compare(keys[row].label, genes[column]);
        let ranges: Vec<[f64; 2]> = (0..genes.len())
            .map(|column| {
                let means = (0..keys.len())
                    .filter_map(|row| compare(row, column))
                    .map(|marker| marker.mean);
                means
                    .fold([f64::MAX, f64::MIN], |[low, high], mean| [low.min(mean), high.max(mean)])
            })
            .collect();
        let grid =
            Grid { rows: keys.iter().map(Heading::from).collect(), columns, ramp: Ramp::HEAT };
        let figure = grid.draw(|row, column| {
            let (marker, [low, high]) = (compare(row, column)?, ranges[column]);
            let shade = (marker.mean - low) / (high - low).max(f64::MIN_POSITIVE);
            Some(Cell { shade, count: None, detail: describe(&marker) })
        });
        let caption = format!(
            "The genes that best tell each {group} from the rest, by AUC; the strip under a gene has \
             the colour of its {group}. A cell is the mean log expression, scaled gene by gene."
        );
        let bar = colour_bar(Ramp::HEAT, "lowest mean", "highest mean");
        card(Span::Whole, "Marker genes", &caption, html! { (figure) (bar) })
    }
}

fn describe(marker: &Marker) -> String {
    let (inside, outside) = (text::percent(marker.share), text::percent(marker.share_elsewhere));
    format!("AUC {:.2}, d {:.1}; in {inside} against {outside}", marker.auc, marker.effect_size)
}
