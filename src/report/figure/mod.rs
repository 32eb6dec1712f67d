//! Figures in SVG. They know groups, points and values, and nothing of the methods.

mod bars;
mod chart;
mod grid;
mod map;
mod svg;

pub(super) use bars::{make_up, nesting};
pub(super) use chart::{Axis, Chart};
pub(super) use grid::{Cell, Grid, Heading, Mark};
pub(super) use map::Map;
pub(super) use svg::STYLE;
