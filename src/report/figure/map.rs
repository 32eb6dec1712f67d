//! Samples as dots in a plane.

use maud::{Markup, html};

use super::svg::{HALF_WIDTH, Svg};
use crate::linalg::quantile;
use crate::report::legend::{Key, Legend};
use crate::report::palette::{GRAY, Ramp};
use crate::report::text;

/// The figure's size, in units fine enough for whole-number coordinates.
const SIZE: [f64; 2] = [1000.0, 860.0];
const MARGIN: f64 = 44.0;
/// The size of a number on the map, and of a longer name.
const NUMBER_FONT: f64 = 28.0;
const NAME_FONT: f64 = 21.0;
/// On a map of no more dots than this, each one counts, and no name should hide any.
const FEW_DOTS: usize = 500;
/// The number of colours that a ramp is drawn in.
const SHADES: usize = 20;
/// The turns in which mixed groups are drawn.
const TURNS: usize = 16;

struct Dot {
    sample: usize,
    at: [f64; 2],
}

/// The samples that are drawn, and where.
pub(crate) struct Map {
    dots: Vec<Dot>,
}

impl Map {
    /// Fits the points into the figure, keeping their proportions. Those not finite are left out.
    pub(crate) fn new(samples: &[usize], points: &[[f64; 2]]) -> Self {
        let mut dots: Vec<Dot> = (samples.iter().zip(points))
            .filter(|(_, at)| at[0].is_finite() && at[1].is_finite())
            .map(|(&sample, &[x, y])| Dot { sample, at: [x, -y] })
            .collect();
        let along = |axis: usize| dots.iter().map(move |dot| dot.at[axis]);
        let low = [0, 1].map(|axis| along(axis).fold(f64::MAX, f64::min));
        let span = [0, 1].map(|axis| along(axis).fold(f64::MIN, f64::max) - low[axis]);
        let [across, down] = [0, 1].map(|axis| span[axis] / (SIZE[axis] - 2.0 * MARGIN));
        let unit = across.max(down).max(f64::MIN_POSITIVE);
        for dot in &mut dots {
            dot.at = [0, 1].map(|axis| {
                (SIZE[axis] / 2.0 + (dot.at[axis] - low[axis] - span[axis] / 2.0) / unit).round()
            });
        }
        Self { dots }
    }

    /// The number of samples drawn.
    pub(crate) fn len(&self) -> usize {
        self.dots.len()
    }

    /// Coloured and named by group, with a ring around the samples that are `ringed`.
    pub(crate) fn by_group(&self, legend: &Legend, ringed: impl Fn(usize) -> bool) -> Svg {
        let mut groups: Vec<(&Key, Vec<&Dot>)> =
            legend.keys().iter().map(|key| (key, Vec::new())).collect();
        let mut others = Vec::new();
        for dot in &self.dots {
            legend.place(dot.sample).map_or(&mut others, |place| &mut groups[place].1).push(dot);
        }
        // Small groups are drawn last, on top.
        groups.retain(|(_, dots)| !dots.is_empty());
        groups.sort_by_key(|(_, dots)| std::cmp::Reverse(dots.len()));
        let brief = legend.keys().iter().all(|key| key.name.len() <= 3);
        let mut names = Names { map: self, brief, taken: Vec::new() };
        self.frame(html! {
            (scatter(others, GRAY))
            @for (key, dots) in &groups {
                @let rings = || dots.iter().copied().filter(|dot| ringed(dot.sample));
                g.group {
                    title { (key.name) ": " (text::count(key.members.len())) " samples" }
                    (scatter(dots.iter().copied(), &key.color))
                    @if rings().next().is_some() {
                        path.known d=(outline(rings()))
                            stroke-width=(1.25 * self.diameter() + 2.0) {}
                        (scatter(rings(), &key.color))
                    }
                }
            }
            g.names font-size=(names.font()) {
                @for (key, dots) in &groups { (names.place(key, dots)) }
            }
        })
    }

    /// Coloured by groups that lie among each other. They are drawn in turns, so that none hides
    /// the rest.
    pub(crate) fn mixed(&self, legend: &Legend) -> Svg {
        self.frame(html! { @for turn in self.dots.chunks(self.len().div_ceil(TURNS).max(1)) {
            @for (place, key) in legend.keys().iter().enumerate() {
                (scatter(turn.iter().filter(|dot| legend.place(dot.sample) == Some(place)), &key.color))
            }
        } })
        .with_keys(legend.keys())
    }

    /// Coloured by a value from 0 to 1, with the lowest on top, and grey where there is none.
    pub(crate) fn by_value(&self, ramp: Ramp, value: impl Fn(usize) -> Option<f64>) -> Svg {
        let shade =
            |dot: &Dot| value(dot.sample).map(|value| (value * SHADES as f64).round() as usize);
        let with = |wanted| self.dots.iter().filter(move |dot| shade(dot) == wanted);
        self.frame(html! {
            (scatter(with(None), GRAY))
            @for step in (0..=SHADES).rev() {
                (scatter(with(Some(step)), &ramp.at(step as f64 / SHADES as f64)))
            }
        })
    }

    /// Dots shrink as they grow in number.
    fn diameter(&self) -> f64 {
        (85.0 / (self.len() as f64).cbrt()).clamp(3.5, 18.0).ceil()
    }

    fn frame(&self, dots: Markup) -> Svg {
        let scale = HALF_WIDTH / SIZE[0];
        let content = html! { g transform={ "scale(" (scale) ")" } stroke-width=(self.diameter()) { (dots) } };
        Svg { kind: "map", width: HALF_WIDTH, height: (scale * SIZE[1]).round(), content }
    }
}

/// A line of no length with round ends is a dot, in a dozen bytes.
fn outline<'a>(dots: impl IntoIterator<Item = &'a Dot>) -> String {
    dots.into_iter().map(|Dot { at: [x, y], .. }| format!("M{x} {y}h0")).collect()
}

fn scatter<'a>(dots: impl IntoIterator<Item = &'a Dot>, color: &str) -> Markup {
    let outline = outline(dots);
    html! { @if !outline.is_empty() { path.dots d=(outline) stroke=(color) {} } }
}

/// The names written on a map so far.
struct Names<'a> {
    map: &'a Map,
    /// Whether they are all as short as numbers.
    brief: bool,
    taken: Vec<Area>,
}

/// A rectangle, by its centre and its reach along each axis.
#[derive(Clone, Copy)]
struct Area {
    center: [f64; 2],
    reach: [f64; 2],
}

impl Area {
    fn meets(self, other: Self) -> bool {
        let gap = |axis: usize| (self.center[axis] - other.center[axis]).abs();
        (0..2).all(|axis| gap(axis) < self.reach[axis] + other.reach[axis])
    }
}

impl Names<'_> {
    fn font(&self) -> f64 {
        if self.brief { NUMBER_FONT } else { NAME_FONT }
    }

    /// Writes a name at its dots, moved up or down until it is clear of other names and hides few
    /// dots. A name with no room, or a long one that would hide many, is left to the legend.
    fn place(&mut self, key: &Key, dots: &[&Dot]) -> Markup {
        let (name, font) = (text::shorten(&key.name, 28), self.font());
        let reach = [0.5 * text::width(&name) + 0.35, 0.66].map(|reach| (font * reach).round());
        let [x, y] = middle(dots);
        let x = x.clamp(reach[0], SIZE[0] - reach[0]).round();
        let spare = if self.map.len() <= FEW_DOTS { 0 } else { dots.len() / 10 };
        let hidden = |area: &Area| {
            let reach = [self.map.diameter() / 2.0; 2];
            self.map.dots.iter().filter(|dot| area.meets(Area { center: dot.at, reach })).count()
        };
        let best = (0..=6)
            .flat_map(|step| [-0.5, 0.5].map(|lines| y + lines * f64::from(step) * font))
            .filter(|y| (reach[1]..SIZE[1] - reach[1]).contains(y))
            .map(|y| Area { center: [x, y.round()], reach })
            .filter(|area| !self.taken.iter().any(|other| area.meets(*other)))
            .min_by_key(|area| hidden(area).max(spare))
            .filter(|area| self.brief || hidden(area) <= 2 * spare);
        self.taken.extend(best);
        html! { @if let Some(Area { center: [x, y], reach: [across, down] }) = best {
            rect x=(x - across) y=(y - down) width=(2.0 * across) height=(2.0 * down) rx=(down)
                stroke=(key.color) {}
            text x=(x) y=(y) dy=".35em" { (name) }
        } }
    }
}

/// The dot nearest to the median. The median itself can lie between two islands.
fn middle(dots: &[&Dot]) -> [f64; 2] {
    let along = |axis: usize| dots.iter().map(|dot| dot.at[axis]).collect::<Vec<_>>();
    let median = [0, 1].map(|axis| quantile(&mut along(axis), 0.5));
    let distance = |[x, y]: &[f64; 2]| (x - median[0]).hypot(y - median[1]);
    let places = dots.iter().map(|dot| dot.at);
    places.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(median)
}
