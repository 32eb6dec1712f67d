//! Bars that are cut into parts.

use maud::{Markup, html};

use super::svg::{FONT, HALF_WIDTH, Svg, tenths};
use crate::report::legend::{Key, Legend};
use crate::report::palette::GRAY;
use crate::report::text;

/// The height that the rows of a figure share, as long as each keeps room for its name.
const ROOM: f64 = 440.0;
const LOWEST: f64 = 15.0;

/// A bar for each group and one for all samples, cut by the shares that the `parts` have in it.
pub(crate) fn make_up(groups: &Legend, parts: &Legend) -> Svg {
    let all = Vec::from_iter(groups.keys().iter().flat_map(|key| key.members.iter().copied()));
    let rows = groups.keys().iter().map(|key| (key.name.as_str(), &key.members));
    let rows = Vec::from_iter(rows.chain([("all", &all)]));
    let left =
        (FONT * rows.iter().map(|row| text::width(row.0)).fold(0.0, f64::max)).round() + 10.0;
    let step = (ROOM / rows.len() as f64).clamp(LOWEST, 30.0).floor();
    let content = html! { @for (row, (name, members)) in rows.iter().enumerate() {
        @let y = row as f64 * step + if row + 1 == rows.len() { 6.0 } else { 0.0 };
        text x=(left - 8.0) y=(y + step / 2.0) dy=".25em" text-anchor="end" { (name) }
        @let x = |count: usize| tenths((HALF_WIDTH - left) * count as f64 / members.len() as f64);
        @let mut before = 0;
        @for (part, count) in parts.keys().iter().zip(parts.tally(members)).filter(|part| part.1 > 0) {
            rect x=(tenths(left + x(before))) y=(y) width=(x(count)) height=(step - 3.0) fill=(part.color) {
                title { (text::count(count)) }
            }
            @let () = before += count;
        }
    } };
    let height = rows.len() as f64 * step + 6.0;
    Svg { kind: "make-up", width: HALF_WIDTH, height, content }.with_keys(parts.keys())
}

/// A row for each group of the middle level, between the coarse group that holds it and the fine
/// groups that it holds, whose widths are their shares of it.
pub(crate) fn nesting([coarse, groups, fine]: [&Legend; 3]) -> Svg {
    let mut rows =
        Vec::from_iter(groups.keys().iter().map(|key| (coarse.commonest(&key.members), key)));
    rows.sort_by_key(|row| row.0);
    let step = (ROOM / rows.len() as f64).clamp(LOWEST, 30.0).floor();
    let (top, column, left) = (20.0, 80.0, 176.0);
    let block = |key: &Key, color: &str, [x, width]: [f64; 2], [row, rows]: [usize; 2]| -> Markup {
        let (y, height) = (top + row as f64 * step, rows as f64 * step - 2.0);
        html! {
            rect x=(tenths(x)) y=(y) width=(tenths(width)) height=(height) fill=(color) opacity=".5" {
                title { (key.name) ": " (text::count(key.members.len())) " samples" }
            }
            @if 0.85 * FONT * text::width(&key.name) < width {
                text x=(tenths(x + width / 2.0)) y=(y + height / 2.0) dy=".35em" { (key.name) }
            }
        }
    };
    let content = html! { g.cells {
        @for (x, name) in [(40.0, "coarse"), (128.0, "cluster"), ((left + HALF_WIDTH) / 2.0, "fine")] {
            text.soft x=(x) y="11" { (name) }
        }
        @for (row, &(parent, key)) in rows.iter().enumerate() {
            @if let Some(place) = parent.filter(|_| row == 0 || rows[row - 1].0 != parent) {
                @let siblings = rows.iter().filter(|other| other.0 == parent).count();
                (block(&coarse.keys()[place], GRAY, [0.0, column], [row, siblings]))
            }
            (block(key, &key.color, [column + 8.0, column], [row, 1]))
            @let mut x = left;
            @for (child, count) in fine.keys().iter().zip(fine.tally(&key.members)).filter(|part| part.1 > 0) {
                @let width = (HALF_WIDTH - left) * count as f64 / key.members.len() as f64;
                (block(child, &key.color, [x, (width - 2.0).max(0.5)], [row, 1]))
                @let () = x += width;
            }
        }
    } };
    Svg { kind: "levels", width: HALF_WIDTH, height: top + rows.len() as f64 * step, content }
}
