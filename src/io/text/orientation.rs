//! Whether a table's samples are its rows or its columns.

use std::collections::HashSet;

use super::table::Table;
use crate::io::headings::{is_class_heading, is_gene_heading, is_sample_heading};
use crate::io::{Evidence, Reader, SamplesIn};

/// Goes by the strongest evidence there is.
pub(super) fn decide(table: &Table, options: &Reader) -> (SamplesIn, Evidence) {
    let side = |rows: usize, columns: usize| {
        (rows != columns).then_some(if rows > columns {
            SamplesIn::Rows
        } else {
            SamplesIn::Columns
        })
    };
    let known: HashSet<&str> = options.known_samples.iter().map(String::as_str).collect();
    let matches = |names: &[String]| names.iter().filter(|n| known.contains(n.as_str())).count();
    // Numbers match by chance: the rows or the columns may simply be numbered.
    let is_numbered = |names: &[String]| most(names, |name| name.parse::<u64>().is_ok());
    let both_numbered = is_numbered(&table.rows) && is_numbered(&table.columns);
    let signs = |samples: &[String], genes: &[String]| {
        usize::from(most(samples, is_sample_name)) + usize::from(most(genes, is_gene_id))
    };
    if let Some(side) = options.samples_in {
        (side, Evidence::Choice)
    } else if let Some(side) = side(matches(&table.rows), matches(&table.columns))
        && !both_numbered
    {
        (side, Evidence::Labels)
    } else if let Some(side) =
        side(signs(&table.rows, &table.columns), signs(&table.columns, &table.rows))
    {
        (side, Evidence::Names)
    } else if is_gene_heading(&table.corner) && !is_sample_heading(&table.corner) {
        (SamplesIn::Columns, Evidence::Header)
    } else if is_sample_heading(&table.corner)
        || table.annotations.iter().any(|column| is_class_heading(&column.name))
    {
        (SamplesIn::Rows, Evidence::Header)
    } else {
        (SamplesIn::Columns, Evidence::Custom)
    }
}

/// Whether over half of the first names pass a test.
pub(super) fn most(names: &[String], test: impl Fn(&str) -> bool) -> bool {
    let first = &names[..names.len().min(100)];
    2 * first.iter().filter(|name| test(name)).count() > first.len()
}

/// A cell barcode, or an accession of GEO, the Sequence Read Archive, TCGA or GTEx.
fn is_sample_name(name: &str) -> bool {
    name.split(|base| !"ACGT".contains(base)).any(|bases| bases.len() >= 12)
        || ["GSM", "SRR", "ERR", "TCGA", "GTEX"].iter().any(|prefix| name.starts_with(prefix))
}

/// An Ensembl identifier or an Affymetrix probe set.
fn is_gene_id(name: &str) -> bool {
    is_ensembl(name) || name.ends_with("_at")
}

pub(super) fn is_ensembl(name: &str) -> bool {
    name.starts_with("ENS") && name.bytes().filter(u8::is_ascii_digit).count() >= 11
}
