//! What Cell Ranger's folders and `.h5` files share: features of several kinds and genomes.

use std::collections::BTreeSet;

use super::{Dataset, Fault, Format, Reader};
use crate::matrix::Matrix;
use crate::notice::Notice;

const GENE_EXPRESSION: &str = "Gene Expression";

/// The features of a matrix. All but the names are empty where the file does not give them.
#[derive(Default)]
pub(super) struct Features {
    pub(super) names: Vec<String>,
    pub(super) symbols: Vec<String>,
    pub(super) kinds: Vec<String>,
    pub(super) genomes: Vec<String>,
}

impl Features {
    /// The data set of the features of one kind and one genome.
    pub(super) fn select(
        self,
        format: Format,
        mut matrix: Matrix,
        barcodes: Vec<String>,
        options: &Reader,
    ) -> Result<Dataset, Fault> {
        let mut keep = vec![true; self.names.len()];
        let kinds = distinct(self.kinds.iter());
        let default = kinds.iter().find(|kind| *kind == GENE_EXPRESSION);
        let kind = options.feature_type.as_ref().or(default).cloned();
        if let Some(kind) = &kind {
            if !kinds.contains(kind) {
                return Err(Fault::not_found("feature type", kind, kinds));
            }
            keep.iter_mut().zip(&self.kinds).for_each(|(keep, other)| *keep = other == kind);
        }
        let kept = self.genomes.iter().zip(&keep).filter(|(_, keep)| **keep);
        if let Some(genome) = choose_genome(distinct(kept.map(|(genome, _)| genome)), options)? {
            keep.iter_mut().zip(&self.genomes).for_each(|(keep, other)| *keep &= *other == genome);
        }
        matrix.retain_columns(|column| keep[column]);
        let kept = |names: Vec<String>| {
            names.into_iter().zip(&keep).filter_map(|(name, keep)| keep.then_some(name)).collect()
        };
        let mut data = Dataset::new(format, matrix, barcodes, kept(self.names));
        data.prefer_symbols(kept(self.symbols));
        if let Some(kind) = kind.filter(|_| kinds.len() > 1) {
            let others = kinds.into_iter().filter(|other| *other != kind);
            data.notes.push(Notice::OtherFeatureTypes(others.collect()));
        }
        Ok(data)
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    names.filter(|name| !name.is_empty()).collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

/// The genome that was asked for, or the only one, or `None` if the file names none.
pub(super) fn choose_genome(
    mut available: Vec<String>,
    options: &Reader,
) -> Result<Option<String>, Fault> {
    match &options.genome {
        Some(genome) if available.contains(genome) => Ok(Some(genome.clone())),
        Some(genome) => Err(Fault::not_found("genome", genome, available)),
        None if available.len() > 1 => Err(Fault::SeveralGenomes(available)),
        None => Ok(available.pop()),
    }
}
