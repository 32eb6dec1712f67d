//! The frame of a page, and the parts that both pages use.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use super::figure::STYLE;
use super::text;
use crate::convergence::Convergence;

/// The browser may load nothing and run nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// A name and its value: a headline figure or a setting.
#[derive(Clone, Debug)]
pub(super) struct Fact {
    name: String,
    value: String,
}

impl Fact {
    pub(super) fn new(name: impl Into<String>, value: impl ToString) -> Self {
        Self { name: name.into(), value: value.to_string() }
    }

    /// The number of samples with no label, if there are any.
    pub(super) fn unassigned(labels: &[Option<usize>]) -> Option<Self> {
        let unassigned = labels.iter().filter(|label| label.is_none()).count();
        (unassigned > 0).then(|| Self::new("unassigned", text::count(unassigned)))
    }

    /// How far a solver got.
    pub(super) fn solver(name: &str, solve: Convergence) -> Self {
        let (gap, iterations) = (solve.relative_gap(), solve.iterations());
        Self::new(name, format!("relative duality gap {gap:.1e} at iteration {iterations}"))
    }
}

/// Everything on a page, from top to bottom.
pub(super) struct Page<'a> {
    pub(super) job: &'static str,
    pub(super) title: &'a str,
    pub(super) headlines: Vec<Fact>,
    pub(super) notices: Vec<String>,
    pub(super) cards: Markup,
    pub(super) settings: Vec<Fact>,
}

impl Page<'_> {
    pub(super) fn render(&self) -> String {
        let facts = |facts: &[Fact]| {
            html! {
                @for fact in facts { div { dt { (fact.name) } dd { (fact.value) } } }
            }
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width,initial-scale=1";
                    title { (self.title) " · " (self.job) }
                    style { (PreEscaped(include_str!("style.css"))) (PreEscaped(STYLE)) }
                }
                body {
                    header {
                        p.job { (self.job) }
                        h1 { (self.title) }
                        dl.headlines { (facts(&self.headlines)) }
                    }
                    main {
                        @if !self.notices.is_empty() {
                            section.wide.notices {
                                h2 { "Notices" }
                                ul { @for notice in &self.notices { li { (notice) } } }
                            }
                        }
                        (self.cards)
                        section.wide { h2 { "Settings" } dl.settings { (facts(&self.settings)) } }
                    }
                    footer { "Made by simlearn " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

/// How much of the page's width a card takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    /// Half, or all where no other card fits beside it.
    Half,
    Whole,
}

/// A figure or table under its heading and an explanation.
pub(super) fn card(span: Span, heading: &str, caption: &str, content: impl Render) -> Markup {
    html! {
        section.wide[span == Span::Whole] { h2 { (heading) } p.caption { (caption) } (content) }
    }
}

/// A table cell with a number and a bar of this share of the longest.
pub(super) fn bar_cell(number: &str, share: f64, color: &str) -> Markup {
    html! {
        td.number { (number) }
        td.bar { i style=(format!("width:{:.1}%;background:{color}", 100.0 * share)) {} }
    }
}
