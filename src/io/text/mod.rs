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
pub(super) use fields::{DELIMITERS, Line, commonest};
pub(super) use name_files::contents;

use super::error::InFile;
use super::{Dataset, FileError, Reader};

pub(super) fn read(path: &Path, options: &Reader) -> Result<Dataset, FileError> {
    let text = Text::open(path).in_file(path)?;
    if market::is_market(text.head()) {
        market::read(path, text, options)
    } else if gct::is_gct(text.head()) {
        gct::read(text, options).in_file(path)
    } else {
        table::read(text, options).in_file(path)
    }
}
