//! What Cell Ranger's folders and `.h5` files share: features of several kinds and genomes.

use std::collections::BTreeSet;

use super::{Dataset, Fault, Reader};
use crate::notice::Notice;

pub(super) const GENE_EXPRESSION: &str = "Gene Expression";

/// Keeps the features of one kind and one genome. Either list is empty where the file has none.
pub(super) fn select(
    data: &mut Dataset,
    kinds: &[String],
    genomes: &[String],
    options: &Reader,
) -> Result<(), Fault> {
    let mut others = distinct(kinds.iter());
    let kind = options.feature_type.as_deref().or((others.len() > 1).then_some(GENE_EXPRESSION));
    if let Some(kind) = kind {
        let place = others.iter().position(|other| other == kind);
        others.remove(place.ok_or(Fault::not_found("feature type", kind, others.clone()))?);
        data.notes.extend((!others.is_empty()).then_some(Notice::OtherFeatureTypes(others)));
    }
    let is_wanted = |gene: &usize| kind.is_none_or(|kind| kinds[*gene] == kind);
    let present = (0..genomes.len()).filter(is_wanted).map(|gene| &genomes[gene]);
    let genome = choose_genome(distinct(present), options)?;
    data.retain_genes(|gene| is_wanted(&gene) && genome.iter().all(|name| genomes[gene] == *name));
    Ok(())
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
