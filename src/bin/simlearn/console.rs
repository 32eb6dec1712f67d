//! Standard error: the summary, and a progress bar where that is a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use simlearn::context::{Event, Notice, Observer};

use crate::failure::Failure;

#[derive(Clone)]
pub(crate) struct Console {
    quiet: bool,
    bar: ProgressBar,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        if !bar.is_hidden() {
            bar.set_style(style(SPINNER));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { quiet, bar }
    }

    /// A line of the summary.
    pub(crate) fn say(&self, topic: &str, text: impl Display) {
        if !self.quiet {
            self.print(line(topic, text));
        }
    }

    /// Warnings are printed even when quiet.
    pub(crate) fn notes<'a>(&self, notices: impl IntoIterator<Item = &'a Notice>) {
        let shown = notices.into_iter().filter(|notice| notice.is_warning() || !self.quiet);
        shown.for_each(|notice| self.print(notice_line(notice)));
    }

    pub(crate) fn error(&self, failure: &Failure) {
        self.print(format_args!("error: {failure}"));
        if let Some(advice) = failure.advice() {
            self.print(format_args!("help: {advice}"));
        }
    }

    /// Names the work that starts now, whose length is not known.
    pub(crate) fn doing(&self, work: impl Display) {
        self.bar.set_style(style(SPINNER));
        self.bar.set_message(work.to_string());
    }

    /// Takes the bar off the screen while something else is printed.
    pub(crate) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub(crate) fn finish(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints even when quiet. A closed standard error must not stop the job.
    pub(crate) fn print(&self, text: impl Display) {
        _ = self.aside(|| writeln!(io::stderr(), "{text}"));
    }
}

impl Observer for Console {
    fn observe(&self, event: &Event) -> ControlFlow<()> {
        match *event {
            _ if self.bar.is_hidden() => {}
            Event::Began(stage) => self.doing(stage),
            Event::Progress { stage, done, total } => {
                self.bar.set_style(style(BAR));
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
                self.bar.set_message(stage.to_string());
            }
            Event::Iteration { stage, iteration, relative_gap: Some(gap) } => {
                self.doing(format_args!("{stage}: iteration {iteration}, gap {gap:.1e}"));
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

const SPINNER: &str = "{spinner} {elapsed:>4}  {wide_msg}";
const BAR: &str = "{spinner} {elapsed:>4}  {bar:24}  {wide_msg}";

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid")
}

/// A topic and its text, in two columns.
pub(crate) fn line(topic: &str, text: impl Display) -> String {
    format!("{topic:<11}{text}")
}

pub(crate) fn notice_line(notice: &Notice) -> String {
    let advice = match notice {
        Notice::EmptyDroplets { .. } | Notice::Outliers(_) => "; --min-genes 0 keeps them",
        _ => "",
    };
    line(if notice.is_warning() { "warning" } else { "note" }, format_args!("{notice}{advice}"))
}

/// The first items of a list. Control characters in them are shown, not obeyed.
pub(crate) fn preview(items: &[impl Display], most: usize) -> String {
    let shown: Vec<String> = items.iter().take(most).map(ToString::to_string).collect();
    let text = shown.join(", ") + if items.len() > most { ", …" } else { "" };
    let visible =
        |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(visible).collect()
}
