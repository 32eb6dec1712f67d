//! A similarity matrix in blocks.

use maud::{Markup, html};

use super::tenths;
use crate::report::legend::Key;
use crate::report::palette::Ramp;
use crate::report::text;

const SIDE: f64 = 440.0;
/// The room for the names and the colour strip, above the matrix and on its left.
const EDGE: f64 = 34.0;
/// A larger matrix is averaged down to this many rows, about one for each pixel of the figure.
const MOST_ROWS: usize = 300;
const SHADES: usize = 24;

/// Draws `value(a, b)`, from 0 to 1, for the items of each key's block, in the order given.
pub(crate) fn similarity(
    keys: &[Key],
    blocks: &[Vec<usize>],
    ramp: Ramp,
    value: impl Fn(usize, usize) -> f64,
) -> Markup {
    let order = blocks.concat();
    let rows = order.len().min(MOST_ROWS);
    let items = |row: usize| &order[row * order.len() / rows..(row + 1) * order.len() / rows];
    let shade = |row, column| {
        let pairs = items(row).iter().flat_map(|&a| items(column).iter().map(move |&b| (a, b)));
        let mean = pairs.map(|(a, b)| value(a, b)).sum::<f64>()
            / (items(row).len() * items(column).len()) as f64;
        (mean.clamp(0.0, 1.0) * SHADES as f64).round() as usize
    };
    // One path for each shade, made of the runs of that shade in each row.
    let mut paths = vec![String::new(); SHADES + 1];
    for row in 0..rows {
        let shades: Vec<usize> = (0..rows).map(|column| shade(row, column)).collect();
        let mut column = 0;
        for run in shades.chunk_by(|a, b| a == b) {
            paths[run[0]].push_str(&format!("M{column} {row}h{}", run.len()));
            column += run.len();
        }
    }
    let darker = paths.iter().enumerate().skip(1).filter(|(_, path)| !path.is_empty());
    html! {
        svg.similarity viewBox={
            (-EDGE) " " (-EDGE) " " (SIDE + 2.0 * EDGE) " " (SIDE + EDGE + 2.0)
        }
            role="img" aria-label="Similarity matrix" {
            rect width=(SIDE) height=(SIDE) fill=(ramp.at(0.0)) {}
            g transform={ "scale(" (SIDE / rows.max(1) as f64) ") translate(0 .5)" } {
                @for (shade, path) in darker {
                    path d=(path) stroke=(ramp.at(shade as f64 / SHADES as f64)) {}
                }
            }
            (edges(keys, blocks, SIDE / order.len().max(1) as f64))
        }
    }
}

/// Each block's colour on both edges, and its name where the one before leaves room.
fn edges(keys: &[Key], blocks: &[Vec<usize>], unit: f64) -> Markup {
    let (mut start, mut named_to, mut edges) = (0.0, f64::MIN, Vec::new());
    for (key, block) in keys.iter().zip(blocks).filter(|(_, block)| !block.is_empty()) {
        let length = unit * block.len() as f64;
        let (middle, reach) = (tenths(start + length / 2.0), 6.0 * text::width(&key.name).max(1.0));
        let named = middle - reach >= named_to;
        edges.push(html! {
            g fill=(key.color) {
                title { (key.name) }
                rect x=(tenths(start)) y="-10" width=(tenths(length)) height="7" {}
                rect x="-10" y=(tenths(start)) width="7" height=(tenths(length)) {}
            }
            @if named {
                text x=(middle) y="-15" text-anchor="middle" { (key.name) }
                text x="-14" y=(middle) dy=".35em" text-anchor="end" { (key.name) }
            }
        });
        if named {
            named_to = middle + reach + 2.0;
        }
        start += length;
    }
    html! { @for edge in edges { (edge) } }
}
