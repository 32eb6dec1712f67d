//! What a reader decided or left out.

use std::fmt;

use super::error::listed;

/// Something that a reader decided or left out, which its user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// An `.h5ad` file holds these matrices beside the one read.
    OtherLayers(Vec<String>),
    /// These classes differ only in letter case, spacing or punctuation, and were kept apart.
    AlikeClasses(Vec<String>),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherLayers(names) => write!(f, "other layers in the file: {}", listed(names)),
            Self::AlikeClasses(names) => {
                write!(f, "classes that look alike were kept apart: {}", listed(names))
            }
        }
    }
}
