//! A heat map with named rows and columns.

use maud::{Markup, html};

use crate::report::legend::Key;
use crate::report::page::Span;
use crate::report::palette::Ramp;
use crate::report::text;

/// The width that a grid fills before its columns stop narrowing and it scrolls.
const ROOM: f64 = 1140.0;
const HALF_ROOM: f64 = 540.0;
const FONT: f64 = 12.0;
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
    /// Written in the cell, where it fits.
    pub(crate) label: Option<String>,
    /// Shown under the pointer.
    pub(crate) detail: String,
}

/// A heat map's frame.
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
    pub(crate) fn draw_counts(&self, counts: &[Vec<usize>]) -> Markup {
        self.draw(|row, column| {
            let count = Some(counts[row][column]).filter(|&count| count > 0)?;
            let share = count as f64 / counts[row].iter().sum::<usize>() as f64;
            let detail = format!("{} ({})", text::count(count), text::percent(share));
            Some(Cell { shade: share, label: Some(text::count(count)), detail })
        })
    }

    pub(crate) fn draw(&self, cell: impl Fn(usize, usize) -> Option<Cell>) -> Markup {
        let (rows, columns) = (self.rows.len() as f64, self.columns.len() as f64);
        let room = if self.span() == Span::Half { HALF_ROOM } else { ROOM };
        let left = margin(&self.rows);
        let width = ((room - left) / columns).floor().clamp(NARROWEST, 120.0);
        let height = (400.0 / rows).floor().clamp(16.0, 0.75 * width.max(32.0)).floor();
        let upright = longest(&self.columns) < width;
        let top = if upright { FONT + STRIP + 3.0 * GAP } else { margin(&self.columns) };
        let x = |column: usize| column as f64 * width;
        let y = |row: usize| row as f64 * height;
        let size = [width - 1.0, height - 1.0];
        let beyond_strip = -(STRIP + 2.0 * GAP);
        html! {
            div.scroll { svg.grid width=(left + columns * width) height=(top + rows * height) {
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
                            fill=(self.ramp.at(0.0)) {}
                        @for row in 0..self.rows.len() { @for column in 0..self.columns.len() {
                            @if let Some(cell) = cell(row, column) {
                                (self.draw_cell(&cell, [x(column), y(row)], size))
                            }
                        } }
                    }
                }
            } }
        }
    }

    fn draw_cell(&self, cell: &Cell, [x, y]: [f64; 2], [width, height]: [f64; 2]) -> Markup {
        let label = cell.label.as_ref().filter(|label| 0.85 * FONT * text::width(label) <= width);
        html! {
            rect x=(x) y=(y) width=(width) height=(height) fill=(self.ramp.at(cell.shade)) {
                title { (cell.detail) }
            }
            @if let Some(label) = label {
                @let class = (cell.shade > 0.55).then_some("light");
                text class=[class] x=(x + width / 2.0) y=(y + height / 2.0 + 4.0) { (label) }
            }
        }
    }
}

fn longest(headings: &[Heading]) -> f64 {
    FONT * headings.iter().map(|heading| text::width(&heading.name)).fold(0.0, f64::max)
}

/// The room that names need when they run towards the cells.
fn margin(headings: &[Heading]) -> f64 {
    longest(headings).ceil() + STRIP + 3.0 * GAP
}
