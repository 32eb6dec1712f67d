//! Text files: delimited tables, GCT and Matrix Market.

mod blocks;
mod entries;
mod fields;
mod gct;
mod layout;
mod market;
mod name_files;
mod number;
mod orientation;
mod table;

use std::path::Path;

pub(super) use blocks::{Block, Text};
pub(super) use fields::{Line, commonest, delimiter, is_comment};
pub(super) use name_files::{contents, is_matrix};

use super::error::InFile;
use super::{Dataset, FileError, Reader};

pub(super) fn read(path: &Path, options: &Reader) -> Result<Dataset, FileError> {
    let text = Text::open(path).in_file(path)?;
    let first = text.head.records().next().unwrap_or_default();
    if first.to_ascii_lowercase().contains("%matrixmarket") {
        market::read(path, text, options)
    } else if matches!(first.trim_matches(['"', ',', ';', '\t', ' ']), "#1.2" | "#1.3") {
        gct::read(text, options).in_file(path)
    } else {
        table::read(text, options).in_file(path)
    }
}
