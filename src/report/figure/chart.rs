//! Bars between two axes.

use std::ops::Range;

use maud::{Markup, html};

use super::svg::{Svg, tenths};
use crate::report::text;

const WIDTH: f64 = 540.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 24.0;
/// The room under the plot, for the ticks and the axis' name.
const FOOT: f64 = 44.0;

/// A named range, widened to round ticks.
pub(crate) struct Axis {
    name: &'static str,
    step: f64,
    /// Its two ends, in steps.
    ends: Range<f64>,
}

impl Axis {
    /// Covers the values with about six ticks, at 1, 2 or 5 times a power of ten.
    pub(crate) fn new(name: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_step_from(1e-6, name, values)
    }

    /// As [`new`](Self::new), with ticks at whole numbers.
    pub(crate) fn whole(name: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_step_from(1.0, name, values)
    }

    fn with_step_from(
        least: f64,
        name: &'static str,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let (low, high) = (values.into_iter())
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let rough = ((high - low) / 7.0).max(least);
        let power = 10_f64.powf(rough.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= rough).unwrap_or(10.0);
        let first = (low / step).floor();
        Self { name, step, ends: first..(high / step).ceil().max(first + 1.0) }
    }

    /// How far along the axis a value lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        (value / self.step - self.ends.start) / (self.ends.end - self.ends.start)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.ends.start.ceil() as i64..=self.ends.end as i64).map(|tick| tick as f64 * self.step)
    }

    fn label(&self, tick: f64) -> String {
        if self.step >= 1.0 && tick >= 0.0 {
            return text::count(tick as usize);
        }
        format!("{tick:.*}", (-self.step.log10() - 1e-9).ceil() as usize)
    }
}

/// A plot area.
pub(crate) struct Chart {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) height: f64,
}

impl Chart {
    /// Bars of this width, centred on the points, each in the colour that its x is given.
    pub(crate) fn bars(
        &self,
        points: &[[f64; 2]],
        width: f64,
        color: impl Fn(f64) -> String,
    ) -> Svg {
        self.frame(html! {
            @for &[x, y] in points {
                @let (left, right) = (self.left(x - 0.5 * width), self.left(x + 0.5 * width));
                rect x=(left) y=(self.top(y)) width=(tenths(right - left))
                    height=(tenths(self.top(0.0) - self.top(y))) fill=(color(x)) {
                        title { (y as f32) }
                    }
            }
        })
    }

    fn left(&self, x: f64) -> f64 {
        tenths(LEFT + self.x.share(x) * (RIGHT - LEFT))
    }

    fn top(&self, y: f64) -> f64 {
        tenths(TOP + (1.0 - self.y.share(y)) * (self.height - FOOT - TOP))
    }

    fn frame(&self, marks: Markup) -> Svg {
        let bottom = self.height - FOOT;
        let content = html! {
            @for tick in self.y.ticks() {
                path.rule d={ "M" (LEFT) " " (self.top(tick)) "H" (RIGHT) } {}
                text x=(LEFT - 7.0) y=(self.top(tick)) dy=".35em" text-anchor="end" {
                    (self.y.label(tick))
                }
            }
            g text-anchor="middle" {
                @for tick in self.x.ticks() {
                    text x=(self.left(tick)) y=(bottom + 18.0) { (self.x.label(tick)) }
                }
                text x=((LEFT + RIGHT) / 2.0) y=(bottom + 38.0) { (self.x.name) }
                text transform="rotate(-90)" x=(-(TOP + bottom) / 2.0) y="12" { (self.y.name) }
            }
            (marks)
        };
        Svg { kind: "chart", width: WIDTH, height: self.height + 4.0, content }
    }
}
