//! A figure that is whole without its page: it has its legend, and a link that saves it.

use maud::{Markup, PreEscaped, Render, html};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::report::legend::Key;
use crate::report::palette::Ramp;
use crate::report::text;

pub(crate) const STYLE: &str = include_str!("style.css");
/// The width of a figure on half of the page.
pub(super) const HALF_WIDTH: f64 = 560.0;
pub(super) const FONT: f64 = 12.0;
/// The height of a line of a legend.
const LINE: f64 = 18.0;
/// What would end or alter a `data:` address, or would grow when the page escapes it.
const RESERVED: &AsciiSet =
    &CONTROLS.add(b'"').add(b'#').add(b'%').add(b'&').add(b':').add(b'<').add(b'>').add(b'?');

pub(crate) struct Svg {
    /// The kind of figure, which is its class in the style sheet and the name of its file.
    pub(super) kind: &'static str,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) content: Markup,
}

impl Svg {
    /// Adds the groups' names below, each behind a dot of its colour.
    pub(crate) fn with_keys(self, keys: &[Key]) -> Self {
        let entry =
            |key: &Key| Entry { radius: 5.0, color: key.color.clone(), name: key.name.clone() };
        self.with_entries(keys.iter().map(entry))
    }

    /// Adds named dots below, in centred lines.
    pub(super) fn with_entries(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut entries = entries.into_iter().peekable();
        while entries.peek().is_some() {
            let (mut line, mut used) = (Vec::new(), 0.0);
            while let Some(entry) =
                entries.next_if(|e| used == 0.0 || used + e.width() <= self.width)
            {
                used += entry.width();
                line.push((used - entry.width(), entry));
            }
            self = self.with_line(
                used,
                html! { @for (x, Entry { radius, color, name }) in line {
                    circle cx=(x + 12.0) r=(radius) fill=(color) {}
                    text x=(x + 16.0 + radius) dy=".35em" { (name) }
                } },
            );
        }
        self
    }

    /// Adds below what the two ends of a ramp stand for.
    pub(crate) fn with_ramp(self, ramp: Ramp, low: &str, high: &str) -> Self {
        let [start, end] = [low, high].map(|end| (FONT * text::width(end)).round() + 6.0);
        self.with_line(start + 120.0 + end, html! {
            text x=(start - 6.0) dy=".35em" text-anchor="end" { (low) }
            @for step in (0..20).map(f64::from) {
                rect x=(start + 6.0 * step) y="-4" width="6.5" height="8" fill=(ramp.at(step / 19.0)) {}
            }
            text x=(start + 126.0) dy=".35em" { (high) }
        })
    }

    fn with_line(self, width: f64, line: Markup) -> Self {
        let (x, y) = (((self.width - width) / 2.0).max(0.0).round(), self.height + 0.7 * LINE);
        let content =
            html! { (self.content) g transform=(format!("translate({x} {y:.0})")) { (line) } };
        Self { width: self.width.max(width), height: self.height + LINE + 2.0, content, ..self }
    }

    fn element(&self, is_file: bool) -> Markup {
        let Self { kind, width, height, content } = self;
        html! {
            svg class=(kind) xmlns=[is_file.then_some("http://www.w3.org/2000/svg")] role="img"
                aria-label=(kind) width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                @if is_file { style { (PreEscaped(STYLE)) } }
                (content)
            }
        }
    }
}

impl Render for Svg {
    fn render(&self) -> Markup {
        // XML allows no control characters. A name's quotes are escaped, so the others may change.
        let file =
            self.element(true).into_string().replace(char::is_control, " ").replace('"', "'");
        html! {
            div.scroll { (self.element(false)) }
            a.save download={ (self.kind) ".svg" }
                href={ "data:image/svg+xml," (utf8_percent_encode(&file, RESERVED)) } { "Save SVG" }
        }
    }
}

/// A dot in a legend.
pub(super) struct Entry {
    pub(super) radius: f64,
    pub(super) color: String,
    pub(super) name: String,
}

impl Entry {
    fn width(&self) -> f64 {
        (FONT * text::width(&self.name)).round() + 20.0 + self.radius
    }
}

/// A coordinate to a tenth of a unit, which prints briefly.
pub(super) fn tenths(coordinate: f64) -> f64 {
    (10.0 * coordinate).round() / 10.0
}
