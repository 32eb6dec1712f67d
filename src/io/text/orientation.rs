//! Whether a table's samples are its rows or its columns.

use std::collections::HashSet;

use crate::io::annotations::Column;
use crate::io::headings::{is_class_heading, is_gene_heading, is_sample_heading};
use crate::io::names::{are_symbols, dotted, is_gene_id, is_sample_name, most};
use crate::io::{Evidence, Fault, Reader, SamplesIn};

/// The names around a matrix.
#[derive(Default)]
pub(super) struct Sides {
    /// The heading above the names of the rows.
    pub(super) corner: String,
    pub(super) rows: Vec<String>,
    pub(super) columns: Vec<String>,
    /// The columns that describe the rows.
    pub(super) annotations: Vec<Column>,
}

impl Sides {
    /// Goes by the strongest evidence there is.
    pub(super) fn orient(&self, options: &Reader) -> Result<(SamplesIn, Evidence), Fault> {
        let known: HashSet<String> =
            options.known_samples.iter().map(|name| dotted(name)).collect();
        // Numbers match by chance: the rows or the columns may simply be numbered.
        let is_numbered = |names: &[String]| most(names, |name| name.parse::<u64>().is_ok());
        let labels = self
            .favoured(|samples, _| samples.iter().filter(|n| known.contains(&dotted(n))).count())
            .filter(|_| !(is_numbered(&self.rows) && is_numbered(&self.columns)));
        let accessions = self.favoured(|samples, genes| {
            usize::from(most(samples, is_sample_name)) + usize::from(most(genes, is_gene_id))
        });
        let symbols = self.favoured(|samples, genes| are_symbols(genes, samples).into());
        let of_samples = |c: &Column| is_class_heading(&c.name) || most(&c.values, is_sample_name);
        let has_sample_corner = is_sample_heading(&self.corner);
        let has_gene_corner = is_gene_heading(&self.corner) && !has_sample_corner;
        Ok(match (options.samples_in, labels, accessions, symbols) {
            (Some(side), ..) => (side, Evidence::Choice),
            (_, Some(side), ..) => (side, Evidence::Labels),
            (.., None, Some(SamplesIn::Rows)) if has_gene_corner => {
                return Err(Fault::AmbiguousSides);
            }
            (.., Some(side), _) | (.., Some(side)) => (side, Evidence::Names),
            _ if has_gene_corner => (SamplesIn::Columns, Evidence::Header),
            _ if has_sample_corner || self.annotations.iter().any(of_samples) => {
                (SamplesIn::Rows, Evidence::Header)
            }
            _ => (SamplesIn::Columns, Evidence::Custom),
        })
    }

    /// The side for which `signs(samples, genes)` is greater.
    fn favoured(&self, signs: impl Fn(&[String], &[String]) -> usize) -> Option<SamplesIn> {
        let (rows, columns) = (signs(&self.rows, &self.columns), signs(&self.columns, &self.rows));
        let side = if rows > columns { SamplesIn::Rows } else { SamplesIn::Columns };
        (rows != columns).then_some(side)
    }
}
