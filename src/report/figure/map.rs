//! Samples as dots in a plane.

use maud::{Markup, html};

use crate::linalg::quantile;
use crate::report::legend::{Key, Legend};
use crate::report::palette::{GREY, Ramp};
use crate::report::text;

/// The figure's size, in units fine enough for whole-number coordinates.
const SIZE: [f64; 2] = [1000.0, 860.0];
const MARGIN: f64 = 44.0;
/// The size of a number on the map, and of a longer name.
const NUMBER_FONT: f64 = 24.0;
const NAME_FONT: f64 = 19.0;
/// The number of colours that a ramp is drawn in.
const SHADES: usize = 20;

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
    pub(crate) fn by_group(&self, legend: &Legend, ringed: impl Fn(usize) -> bool) -> Markup {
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
        let mut names =
            Names { font: if brief { NUMBER_FONT } else { NAME_FONT }, taken: Vec::new() };
        self.frame(html! {
            (scatter(others, GREY))
            @for (key, dots) in &groups {
                @let rings = || dots.iter().copied().filter(|dot| ringed(dot.sample));
                g.group {
                    title { (key.name) ": " (text::count(key.members.len())) " samples" }
                    (scatter(dots.iter().copied(), &key.colour))
                    @if rings().next().is_some() {
                        path.known d=(outline(rings()))
                            stroke-width=(1.25 * self.diameter() + 2.0) {}
                        (scatter(rings(), &key.colour))
                    }
                }
            }
            g pointer-events="none" font-size=(names.font) {
                @for (key, dots) in &groups { (names.place(&key.name, dots)) }
            }
        })
    }

    /// Coloured by a value from 0 to 1, with the lowest on top, and grey where there is none.
    pub(crate) fn by_value(&self, ramp: Ramp, value: impl Fn(usize) -> Option<f64>) -> Markup {
        let shade =
            |dot: &Dot| value(dot.sample).map(|value| (value * SHADES as f64).round() as usize);
        let with = |wanted| self.dots.iter().filter(move |dot| shade(dot) == wanted);
        self.frame(html! {
            (scatter(with(None), GREY))
            @for step in (0..=SHADES).rev() {
                (scatter(with(Some(step)), &ramp.at(step as f64 / SHADES as f64)))
            }
        })
    }

    /// Dots shrink as they grow in number.
    fn diameter(&self) -> f64 {
        (85.0 / (self.len() as f64).cbrt()).clamp(3.0, 18.0).round()
    }

    fn frame(&self, content: Markup) -> Markup {
        html! {
            svg.map viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } stroke-width=(self.diameter())
                role="img" aria-label="Map of the samples" { (content) }
        }
    }
}

/// A line of no length with round ends is a dot, in a dozen bytes.
fn outline<'a>(dots: impl IntoIterator<Item = &'a Dot>) -> String {
    dots.into_iter().map(|Dot { at: [x, y], .. }| format!("M{x} {y}h0")).collect()
}

fn scatter<'a>(dots: impl IntoIterator<Item = &'a Dot>, colour: &str) -> Markup {
    let outline = outline(dots);
    html! { @if !outline.is_empty() { path.dots d=(outline) stroke=(colour) {} } }
}

/// The names written on a map so far.
struct Names {
    font: f64,
    taken: Vec<Name>,
}

struct Name {
    centre: [f64; 2],
    half_width: f64,
}

impl Names {
    /// Writes a name on its dots, or above them if it would hide them. Where another name is in
    /// the way it moves by a line or two, or is left out.
    fn place(&mut self, name: &str, dots: &[&Dot]) -> Markup {
        let (name, font) = (text::shorten(name, 28), self.font);
        let half_width = 0.5 * font * (text::width(&name) + 0.3);
        let median = |value: &dyn Fn(&Dot) -> f64| {
            quantile(&mut dots.iter().map(|dot| value(dot)).collect::<Vec<_>>(), 0.5)
        };
        let distance = |dot: &Dot, [x, y]: [f64; 2]| (dot.at[0] - x).hypot(dot.at[1] - y);
        // The median of a group in two islands lies between them, so take the dot nearest to it.
        let middle = [0, 1].map(|axis| median(&|dot| dot.at[axis]));
        let nearest =
            dots.iter().min_by(|a, b| distance(a, middle).total_cmp(&distance(b, middle)));
        let [x, y] = nearest.map_or(middle, |dot| dot.at);
        let spread = median(&|dot| distance(dot, [x, y]));
        let lift = if spread < 0.7 * font { 1.5 * spread + 0.8 * font } else { 0.0 };
        let x = x.clamp(half_width, SIZE[0] - half_width).round();
        let is_free = |y: &f64| {
            self.taken.iter().all(|other| {
                (other.centre[0] - x).abs() > other.half_width + half_width
                    || (other.centre[1] - y).abs() >= 1.1 * font
            })
        };
        let heights =
            [-lift, lift, -lift - 1.2 * font, lift + 1.2 * font].map(|shift| (y + shift).round());
        let Some(y) = heights.into_iter().find(is_free) else { return html! {} };
        self.taken.push(Name { centre: [x, y], half_width });
        html! { text x=(x) y=(y) dy=".35em" { (name) } }
    }
}
