//! Figures in inline SVG. They know groups, points and values, and nothing of the methods.

mod chart;
mod grid;
mod map;
mod similarity;

pub(super) use chart::{Axis, Chart};
pub(super) use grid::{Cell, Grid, Heading};
pub(super) use map::Map;
pub(super) use similarity::similarity;

/// A coordinate to a tenth of a unit, which prints briefly.
fn tenths(coordinate: f64) -> f64 {
    (10.0 * coordinate).round() / 10.0
}
