//! Which samples a page's maps show, and where.

use faer::{Mat, MatRef};
use maud::{Markup, html};
use rand::seq::SliceRandom;

use super::figure::Map;
use super::layout::lay_out;
use super::legend::Legend;
use super::text;
use crate::Result;
use crate::context::{Context, Stage};
use crate::preprocess::{Features, Preparation, PrincipalComponents};

/// More dots than this only hide each other.
const MOST_DOTS: usize = 20_000;
/// However rare a group is, this many of its samples are drawn.
const FEWEST_PER_GROUP: usize = 40;
/// Fewer samples than this have no neighbourhoods to keep.
const FEWEST_TO_LAY_OUT: usize = 20;
const COMPONENTS: usize = 30;

/// A map, and where its coordinates came from.
pub(super) struct Atlas {
    pub(super) map: Map,
    source: String,
}

impl Atlas {
    /// Uses the first two columns of a caller's coordinates.
    pub(super) fn given(
        name: &str,
        coordinates: MatRef<'_, f64>,
        legend: &Legend,
        cx: &Context,
    ) -> Self {
        let samples = choose(legend, |_| true, cx);
        let points: Vec<_> =
            samples.iter().map(|&i| [coordinates[(i, 0)], coordinates[(i, 1)]]).collect();
        Self {
            map: Map::new(&samples, &points),
            source: format!("Coordinates from {}.", text::name(name)),
        }
    }

    /// Lays out the features. The labels choose the samples, and have no say in where they go.
    pub(super) fn of(features: &Features, legend: &Legend, cx: &Context) -> Result<Self> {
        let (rows, profiles) = (features.rows(), features.profiles());
        let samples = choose(legend, |sample| rows[sample].is_some(), cx);
        let chosen: Vec<usize> = samples.iter().filter_map(|&sample| rows[sample]).collect();
        let chosen = Mat::from_fn(chosen.len(), profiles.ncols(), |i, j| profiles[(chosen[i], j)]);
        let steps = Preparation::from(PrincipalComponents::of_embedding().components(COMPONENTS));
        let reduced = steps.fit(&chosen, cx)?.features;
        let components = reduced.values();
        let (places, source) = if components.nrows() >= FEWEST_TO_LAY_OUT && components.ncols() > 2
        {
            let source =
                "A UMAP-like layout: neighbours stay close, but long distances mean little.";
            (lay_out(components, cx)?, source)
        } else {
            let place =
                |row: faer::RowRef<'_, f64>| [row[0], row.iter().nth(1).copied().unwrap_or(0.0)];
            (components.row_iter().map(place).collect(), "The first two principal components.")
        };
        let points: Vec<_> =
            reduced.rows().iter().map(|row| row.map_or([f64::NAN; 2], |row| places[row])).collect();
        Ok(Self { map: Map::new(&samples, &points), source: source.to_owned() })
    }

    /// Says what the map of these many samples shows.
    pub(super) fn caption(&self, samples: usize) -> String {
        if self.map.len() == samples {
            return self.source.clone();
        }
        format!(
            "{} It shows {} of {} samples.",
            self.source,
            text::count(self.map.len()),
            text::count(samples)
        )
    }

    /// The map in a legend's colours, above their names.
    pub(super) fn with_legend(&self, legend: &Legend, ringed: impl Fn(usize) -> bool) -> Markup {
        html! {
            (self.map.by_group(legend, ringed)) p.legend {
                @for key in legend.keys() { (key.tag()) }
            }
        }
    }
}

/// A random choice of the samples that are `placed`, in which no group is too small to see.
fn choose(legend: &Legend, placed: impl Fn(usize) -> bool, cx: &Context) -> Vec<usize> {
    let mut samples: Vec<usize> =
        (0..legend.labels().len()).filter(|&sample| placed(sample)).collect();
    samples.shuffle(&mut cx.rng(Stage::Layout, 0));
    let (mut seen, mut seen_of) = (0, vec![0; legend.keys().len()]);
    samples.retain(|&sample| {
        seen += 1;
        let is_rare = legend.place(sample).is_some_and(|place| {
            seen_of[place] += 1;
            seen_of[place] <= FEWEST_PER_GROUP
        });
        is_rare || seen <= MOST_DOTS
    });
    samples
}
