//! Which samples a page's maps show, and where.

use faer::MatRef;
use maud::Markup;
use rand::seq::SliceRandom;

use super::figure::{Map, make_up};
use super::legend::Legend;
use super::page::{Span, card};
use super::text;
use crate::Result;
use crate::context::{Context, Stage};
use crate::layout::{FEWEST_TO_LAY_OUT, map_of};
use crate::preprocess::Features;

/// More dots than this only hide each other.
const MOST_DOTS: usize = 20_000;
/// However rare a group is, this many of its samples are drawn.
const FEWEST_PER_GROUP: usize = 40;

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
        let samples = choose(legend, |sample| coordinates[(sample, 0)].is_finite(), cx);
        Self::at(&samples, coordinates, format!("Coordinates from {}.", text::name(name)))
    }

    /// Lays out the features. The labels choose the samples, and have no say in where they go.
    pub(super) fn of(features: &Features, legend: &Legend, cx: &Context) -> Result<Self> {
        let samples = choose(legend, |sample| features.rows()[sample].is_some(), cx);
        let source = if samples.len() >= FEWEST_TO_LAY_OUT && features.profiles().ncols() > 2 {
            "A UMAP-like layout: neighbours stay close, but long distances mean little."
        } else {
            "The first two principal components."
        };
        Ok(Self::at(&samples, map_of(features, &samples, cx)?.as_ref(), source.to_owned()))
    }

    fn at(samples: &[usize], places: MatRef<'_, f64>, source: String) -> Self {
        let points = Vec::from_iter(samples.iter().map(|&i| [places[(i, 0)], places[(i, 1)]]));
        Self { map: Map::new(samples, &points), source }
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

    /// The cards of the map by batch and of each `group`'s make-up, if there are several batches.
    pub(super) fn batch_cards(
        &self,
        groups: &Legend,
        group: &str,
        batches: Option<&Legend>,
    ) -> [Markup; 2] {
        let Some(batches) = batches.filter(|batches| batches.group_count() > 1) else {
            return Default::default();
        };
        let mixing = "The same map. Batches should mix wherever they hold the same kind of sample.";
        let shares = format!(
            "Each batch's share of each {group}. A {group} of one batch alone is either peculiar to \
             that batch, or a batch effect that is left."
        );
        [
            card(Span::Half, "Batches", mixing, self.map.mixed(batches)),
            card(Span::Half, "Make-up by batch", &shares, make_up(groups, batches)),
        ]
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
