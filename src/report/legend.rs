//! The groups that a page shows, with their names and colours.

use std::borrow::Cow;
use std::cmp::Reverse;

use maud::{Markup, html};

use super::{palette, text};
use crate::linalg::arg_max;

/// Beyond this many groups the smallest are left out, so that no figure grows without bound.
const MOST_GROUPS: usize = 100;

/// One group.
pub(super) struct Key {
    pub(super) label: usize,
    pub(super) name: String,
    pub(super) color: String,
    /// Its samples, in input order.
    pub(super) members: Vec<usize>,
}

impl Key {
    /// The name behind a dot of its colour.
    pub(super) fn tag(&self) -> Markup {
        html! { span.tag { i style={ "background:" (self.color) } {} (self.name) } }
    }
}

/// A labelling of the samples, ready to be drawn.
pub(super) struct Legend<'a> {
    labels: Cow<'a, [Option<usize>]>,
    /// Each label's place among the keys.
    places: Vec<Option<usize>>,
    keys: Vec<Key>,
    groups: usize,
}

impl<'a> Legend<'a> {
    /// Every label must be below the number of names. Groups with no sample get no key.
    pub(super) fn new(labels: impl Into<Cow<'a, [Option<usize>]>>, names: &[String]) -> Self {
        let labels = labels.into();
        let mut members = vec![Vec::new(); names.len()];
        for (sample, label) in labels.iter().enumerate() {
            label.iter().for_each(|&label| members[label].push(sample));
        }
        let mut shown: Vec<usize> =
            (0..names.len()).filter(|&label| !members[label].is_empty()).collect();
        let groups = shown.len();
        shown.sort_by_key(|&label| Reverse(members[label].len()));
        shown.truncate(MOST_GROUPS);
        shown.sort_unstable();
        let (mut places, mut keys) = (vec![None; names.len()], Vec::new());
        for (place, label) in shown.into_iter().enumerate() {
            places[label] = Some(place);
            keys.push(Key {
                label,
                name: text::name(&names[label]),
                color: palette::group(place),
                members: std::mem::take(&mut members[label]),
            });
        }
        Self { labels, places, keys, groups }
    }

    /// Names the groups by their numbers.
    pub(super) fn numbered(labels: impl Into<Cow<'a, [Option<usize>]>>) -> Self {
        let labels = labels.into();
        let count = labels.iter().flatten().max().map_or(0, |last| last + 1);
        Self::new(labels, &Vec::from_iter((0..count).map(|number| number.to_string())))
    }

    /// Takes the colours from the palette's second half on, so that they differ from the clusters'.
    pub(super) fn colored_apart(mut self) -> Self {
        self.keys
            .iter_mut()
            .zip(palette::SECOND_HALF..)
            .for_each(|(key, at)| key.color = palette::group(at));
        self
    }

    /// Gives each group the colour of the group in `other` that it overlaps most, largest overlaps
    /// first, so that two maps look alike where the labellings agree. The rest get unused colours.
    pub(super) fn colored_like(mut self, other: &Legend) -> Self {
        let mut overlaps = Vec::new();
        for (own, key) in self.keys.iter().enumerate() {
            let tally = other.tally(&key.members).into_iter().enumerate();
            overlaps.extend(
                tally
                    .filter(|&(_, shared)| shared > 0)
                    .map(|(theirs, shared)| (Reverse(shared), own, theirs)),
            );
        }
        overlaps.sort_unstable();
        let mut colors = vec![None; self.keys.len()];
        for (_, own, theirs) in overlaps {
            if colors[own].is_none() && !colors.contains(&Some(theirs)) {
                colors[own] = Some(theirs);
            }
        }
        let mut unused = other.keys.len()..;
        for (key, color) in self.keys.iter_mut().zip(colors) {
            key.color = color.or_else(|| unused.next()).map(palette::group).unwrap_or_default();
        }
        self
    }

    pub(super) fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    pub(super) fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The place among the keys of a sample's group.
    pub(super) fn place(&self, sample: usize) -> Option<usize> {
        self.places[self.labels[sample]?]
    }

    /// How many of these samples each key has.
    pub(super) fn tally(&self, samples: &[usize]) -> Vec<usize> {
        let mut tally = vec![0; self.keys.len()];
        samples.iter().filter_map(|&sample| self.place(sample)).for_each(|place| tally[place] += 1);
        tally
    }

    /// The place of the key that has most of these samples, if any has one.
    pub(super) fn commonest(&self, samples: &[usize]) -> Option<usize> {
        let tally = self.tally(samples);
        let place = arg_max(tally.iter().map(|&count| count as f64));
        tally.get(place).is_some_and(|&count| count > 0).then_some(place)
    }

    /// The size of the largest group.
    pub(super) fn largest(&self) -> usize {
        self.keys.iter().map(|key| key.members.len()).max().unwrap_or(0)
    }

    /// The number of samples that have a label.
    pub(super) fn labelled(&self) -> usize {
        self.labels.iter().flatten().count()
    }

    /// The number of groups that have a sample, shown or not.
    pub(super) fn group_count(&self) -> usize {
        self.groups
    }

    /// A notice, if some of the groups, called `groups`, are left out.
    pub(super) fn omission(&self, groups: &str) -> Option<String> {
        (self.groups > MOST_GROUPS).then(|| {
            format!(
                "this page shows the {MOST_GROUPS} largest of {} {groups}",
                text::count(self.groups)
            )
        })
    }
}
