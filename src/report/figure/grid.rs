//! A heat map or a dot plot, with named rows and columns.

use maud::{Markup, html};

use super::svg::{Entry, FONT, Svg, tenths};
use crate::report::legend::Key;
use crate::report::page::Span;
use crate::report::palette::{GRAY, Ramp};
use crate::report::text;

/// The width that a grid fills before its columns stop narrowing and it scrolls.
const ROOM: f64 = 1140.0;
const HALF_ROOM: f64 = 540.0;
/// The narrowest column that still has room for its name.
const NARROWEST: f64 = 13.0;
/// The thickness of the colour strip beside the names, and the gap on each side of it.
const STRIP: f64 = 6.0;
const GAP: f64 = 4.0;

/// The name of a row or column, and the colour of the group that it belongs to.
pub(crate) struct Heading {
    pub(crate) name: String,
    pub(crate) color: String,
}

impl From<&Key> for Heading {
    fn from(key: &Key) -> Self {
        Self { name: key.name.clone(), color: key.color.clone() }
    }
}

/// A cell that is not empty.
pub(crate) struct Cell {
    /// From 0 to 1.
    pub(crate) shade: f64,
    pub(crate) mark: Mark,
    /// Shown under the pointer.
    pub(crate) detail: String,
}

pub(crate) enum Mark {
    /// A filled cell, with this written in it where it fits.
    Tile(String),
    /// A disc with this share of the largest one's area.
    Dot(f64),
}

/// A figure's frame.
pub(crate) struct Grid {
    pub(crate) rows: Vec<Heading>,
    pub(crate) columns: Vec<Heading>,
    pub(crate) ramp: Ramp,
}

impl Grid {
    /// How much of the page it needs to be legible.
    pub(crate) fn span(&self) -> Span {
        let width = margin(&self.rows) + 34.0 * self.columns.len() as f64;
        if width <= HALF_ROOM { Span::Half } else { Span::Whole }
    }

    /// Draws rows of counts, each shaded by its share of its row.
    pub(crate) fn draw_counts(&self, counts: &[Vec<usize>]) -> Svg {
        self.draw("heat-map", |row, column| {
            let count = Some(counts[row][column]).filter(|&count| count > 0)?;
            let share = count as f64 / counts[row].iter().sum::<usize>() as f64;
            let detail = format!("{} ({})", text::count(count), text::percent(share));
            Some(Cell { shade: share, mark: Mark::Tile(text::count(count)), detail })
        })
    }

    /// Draws dots, above a key to their sizes if those differ.
    pub(crate) fn draw_dots(
        &self,
        cell: impl Fn(usize, usize) -> Option<Cell>,
        sized: bool,
    ) -> Svg {
        let entry = |share: f64| Entry {
            radius: radius(share, self.cell_size()),
            color: GRAY.to_owned(),
            name: text::percent(share),
        };
        self.draw("dot-plot", cell)
            .with_entries([0.1, 0.5, 1.0].map(entry).into_iter().filter(|_| sized))
    }

    fn cell_size(&self) -> [f64; 2] {
        let room = if self.span() == Span::Half { HALF_ROOM } else { ROOM };
        let width = ((room - margin(&self.rows)) / self.columns.len() as f64).floor();
        let width = width.clamp(NARROWEST, 120.0);
        [width, (400.0 / self.rows.len() as f64).clamp(16.0, 0.75 * width.max(32.0)).floor()]
    }

    fn draw(&self, kind: &'static str, cell: impl Fn(usize, usize) -> Option<Cell>) -> Svg {
        let (rows, columns) = (self.rows.len() as f64, self.columns.len() as f64);
        let (left, [width, height]) = (margin(&self.rows), self.cell_size());
        let upright = longest(&self.columns) < width;
        let top = if upright { FONT + STRIP + 3.0 * GAP } else { margin(&self.columns) };
        let x = |column: usize| column as f64 * width;
        let y = |row: usize| row as f64 * height;
        let beyond_strip = -(STRIP + 2.0 * GAP);
        let content = html! {
            g transform={ "translate(" (left) " " (top) ")" } {
                @for (row, heading) in self.rows.iter().enumerate() {
                    rect x=(-STRIP - GAP) y=(y(row)) width=(STRIP) height=(height - 1.0)
                        fill=(heading.color) {}
                    text x=(beyond_strip) y=(y(row) + height / 2.0) dy=".32em"
                        text-anchor="end" { (heading.name) }
                }
                @for (column, heading) in self.columns.iter().enumerate() {
                    @let middle = x(column) + width / 2.0;
                    rect x=(x(column)) y=(-STRIP - GAP) width=(width - 1.0) height=(STRIP)
                        fill=(heading.color) {}
                    @if upright {
                        text x=(middle) y=(beyond_strip - 1.0) text-anchor="middle" {
                            (heading.name)
                        }
                    } @else {
                        text transform="rotate(-90)" x=(-beyond_strip) y=(middle) dy=".32em" {
                            (heading.name)
                        }
                    }
                }
                g.cells {
                    path d={ "M0 0H" (columns * width - 1.0) "V" (rows * height - 1.0) "H0" }
                        fill="#f8f9fb" {}
                    @for row in 0..self.rows.len() { @for column in 0..self.columns.len() {
                        @if let Some(cell) = cell(row, column) {
                            (self.draw_cell(&cell, [x(column), y(row)], [width, height]))
                        }
                    } }
                }
            }
        };
        Svg { kind, width: left + columns * width, height: top + rows * height, content }
    }

    fn draw_cell(&self, cell: &Cell, [x, y]: [f64; 2], [width, height]: [f64; 2]) -> Markup {
        let (color, middle) = (self.ramp.at(cell.shade), [x + width / 2.0, y + height / 2.0]);
        html! { @match &cell.mark {
            &Mark::Dot(share) => {
                circle cx=(middle[0]) cy=(middle[1]) r=(radius(share, [width, height])) fill=(color) {
                    title { (cell.detail) }
                }
            }
            Mark::Tile(label) => {
                rect x=(x) y=(y) width=(width - 1.0) height=(height - 1.0) fill=(color) {
                    title { (cell.detail) }
                }
                @if 0.85 * FONT * text::width(label) < width {
                    @let class = (cell.shade > 0.55).then_some("light");
                    text class=[class] x=(middle[0]) y=(middle[1] + 3.5) { (label) }
                }
            }
        } }
    }
}

fn radius(share: f64, [width, height]: [f64; 2]) -> f64 {
    tenths(share.sqrt() * (width.min(height) / 2.0).min(9.0))
}

fn longest(headings: &[Heading]) -> f64 {
    FONT * headings.iter().map(|heading| text::width(&heading.name)).fold(0.0, f64::max)
}

/// The room that names need when they run towards the cells.
fn margin(headings: &[Heading]) -> f64 {
    longest(headings).ceil() + STRIP + 3.0 * GAP
}
