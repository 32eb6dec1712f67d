//! Which samples hold too little to be kept.

use super::droplets::droplets;
use super::scale::{FEWEST_GENES, Scale};
use super::survey::SampleFacts;
use crate::data::Data;
use crate::{Context, Notice};

/// Whether a sample has a label, and so is never left out for what it holds.
pub(crate) type Labelled<'a> = &'a (dyn Fn(usize) -> bool + Sync);

/// The samples that are kept, in input order. `scales` has one for each part of the data.
pub(super) fn screen(
    data: &Data<'_>,
    facts: &[SampleFacts],
    scales: &[Scale],
    min_genes: Option<usize>,
    labelled: Labelled<'_>,
    cx: &Context,
) -> Vec<usize> {
    let (mut kept, mut empty, mut shallow) = (Vec::new(), 0, 0);
    let mut is_shallow: Vec<bool> =
        facts.iter().map(|sample| sample.detected < min_genes.unwrap_or(0)).collect();
    for (part, &scale) in data.parts().zip(scales) {
        let allows_blank = data.ncols() < FEWEST_GENES;
        let (held, blank): (Vec<usize>, Vec<usize>) =
            part.partition(|&i| allows_blank || !facts[i].blank);
        if min_genes.is_none() && scale == Scale::Counts && !allows_blank {
            droplets(data, facts, held.clone()).into_iter().for_each(|i| is_shallow[i] = true);
        }
        let before = kept.len() + held.len();
        kept.extend(held.into_iter().filter(|&i| !is_shallow[i] || labelled(i)));
        shallow += before - kept.len();
        empty += blank.into_iter().filter(|&i| !labelled(i)).count();
    }
    if empty > 0 {
        cx.notify(Notice::EmptySamples(empty));
    }
    if shallow > 0 {
        let fewest = kept.iter().map(|&i| facts[i].detected).min();
        cx.notify(Notice::EmptyDroplets {
            samples: shallow,
            min_genes: fewest.or(min_genes).unwrap_or(0),
        });
    }
    kept
}
