//! Why a run failed, and which option would help.

use std::process::ExitCode;

use simlearn::io::{Fault, FileError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Method(#[from] simlearn::Error),
    #[error("cannot write to standard output: {0}")]
    StandardOutput(#[source] std::io::Error),
    #[error("this command writes text; only `cluster` and `classify` write .h5ad")]
    NoAnnData,
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{option} has no effect with --method {method}; it is for: {methods}")]
    Inapplicable { option: &'static str, method: String, methods: String },
    #[error("{0}")]
    Unused(&'static str),
    #[error("the result was written, but not the markers or the report: {0}")]
    AfterResult(#[source] Box<Self>),
}

impl Failure {
    /// 2 for a mistake in the options, as from clap, and otherwise 1.
    pub(crate) fn status(&self) -> ExitCode {
        ExitCode::from(if matches!(self, Self::Inapplicable { .. } | Self::Unused(_)) {
            2
        } else {
            1
        })
    }

    /// What to do next, where the library's message cannot name the option.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::File(error) => match error.fault() {
                Fault::Damaged(_) => "download or copy the file again",
                Fault::AmbiguousNumber { .. } => "give --decimal point or --decimal comma",
                Fault::NotAModel => {
                    "make one with --save-model, or give labelled data with --reference"
                }
                Fault::AmbiguousSides => "give --samples-in rows or --samples-in columns",
                Fault::AmbiguousClasses(_) => {
                    "give --label-column by-number or --label-column by-appearance"
                }
                Fault::NotFound { what: "feature type", .. } => "choose one with --feature-type",
                Fault::SeveralGenomes(_) => "choose one with --genome",
                Fault::SeveralColumns(_) => "choose one with --label-column",
                Fault::NoMatch { .. } => "spell the names alike, or check --samples-in",
                Fault::NotFound { what: "layer", available, .. } if !available.is_empty() => {
                    "choose one with --layer"
                }
                Fault::NotFound { what: "layer" | "embedding", available, .. }
                    if available.is_empty() =>
                {
                    "--layer and --embedding need an .h5ad file that has them"
                }
                Fault::NotFound { what: "label column", .. } => {
                    "nor is there a file of that name; give a column, or a table of sample,class"
                }
                _ => return None,
            },
            Self::Method(simlearn::Error::TooFew { .. } | simlearn::Error::Entry { .. }) => {
                "`simlearn info` shows how the input is read, with samples as rows"
            }

            Self::Threads(_) => "ask for fewer with --threads",
            _ => return None,
        })
    }
}
