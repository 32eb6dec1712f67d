//! What a reader decided or left out.

use std::fmt;

use super::SamplesIn;
use super::error::{first_of, listed};

/// Something that a reader decided or left out, which its user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// An `.h5ad` file holds these matrices beside the one read.
    OtherLayers(Vec<String>),
    /// 10x data hold features of these types too, which were left out.
    OtherFeatureTypes(Vec<String>),
    /// Where the samples were taken to be, in a file that does not say.
    Orientation {
        /// The side.
        samples_in: SamplesIn,
        /// Why.
        evidence: Evidence,
    },
    /// This many lines of titles or comments above a table were skipped.
    Preamble(usize),
    /// A table has no header, so its columns were numbered.
    NoHeader,
    /// The columns of a table with these headings describe its rows, and are not values.
    AnnotationColumns(Vec<String>),
    /// The lines of a table that start like this are comments, totals or repeated headers.
    SkippedRows(Vec<String>),
    /// A file of labels lists these names, which no sample has.
    UnknownSamples(Vec<String>),
    /// A file of labels does not list these samples.
    UnlistedSamples(Vec<String>),
    /// The numbers in a `.cls` file count its class names from this one, which is 0, although
    /// they first appear in another order.
    NumberedClasses(String),
    /// These classes differ only in letter case, spaces or underscores, and were kept apart.
    AlikeClasses(Vec<String>),
}

/// What showed which side of a table has the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// The caller said so.
    Choice,
    /// The names in a file of labels.
    Labels,
    /// Names such as barcodes and Ensembl identifiers, or the numbers of names.
    Names,
    /// A heading such as `sample` or `class`.
    Header,
    /// Nothing did, and samples are columns by custom.
    Custom,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Choice => "as asked",
            Self::Labels => "going by the labels",
            Self::Names => "going by the names",
            Self::Header => "going by the header",
            Self::Custom => "as is customary",
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherLayers(names) => write!(f, "other layers in the file: {}", listed(names)),
            Self::OtherFeatureTypes(names) => {
                write!(f, "feature types left out: {}", listed(names))
            }
            Self::Orientation { samples_in, evidence } => {
                write!(f, "samples were taken from the {samples_in}, {evidence}")
            }
            Self::Preamble(lines) => write!(f, "lines skipped above the table: {lines}"),
            Self::NoHeader => f.write_str("the table has no header, so its columns were numbered"),
            Self::AnnotationColumns(names) => {
                write!(f, "columns not taken as values: {}", first_of(names, 8))
            }
            Self::SkippedRows(names) => {
                write!(f, "lines not taken as rows: {}", first_of(names, 3))
            }
            Self::UnknownSamples(names) => {
                write!(f, "labelled names that match no sample: {}", first_of(names, 3))
            }
            Self::UnlistedSamples(names) => {
                write!(f, "samples that the labels do not list: {}", first_of(names, 3))
            }
            Self::NumberedClasses(first) => write!(
                f,
                "label 0 was taken as {first:?}, as in GenePattern; GSEA gives that name to the first sample's label"
            ),
            Self::AlikeClasses(names) => {
                write!(f, "classes that look alike were kept apart: {}", listed(names))
            }
        }
    }
}
