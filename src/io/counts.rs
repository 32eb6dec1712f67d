//! The counts that an `.h5ad` file keeps beside its processed values.

use super::{Dataset, Reader, Study};
use crate::Notice;
use crate::matrix::Row;

/// How near a matrix is to counts, by its first rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rawness {
    /// It has negative values, so a zero no longer means that a gene is off.
    Centred,
    Normalised,
    Counts,
}

impl Rawness {
    const ROWS: usize = 100;

    fn of(data: &Dataset) -> Self {
        let (matrix, mut row, mut least) = (data.matrix.as_ref(), Row::default(), Self::Counts);
        for sample in 0..matrix.nrows().min(Self::ROWS) {
            matrix.read_row(sample, &mut row);
            least = row.iter().fold(least, |least, (_, value)| match value {
                ..0.0 => Self::Centred,
                _ if value.fract() > 0.0 => least.min(Self::Normalised),
                _ => least,
            });
        }
        least
    }
}

impl Study {
    /// The same samples from another matrix of their `.h5ad` files, if each has one that is nearer
    /// to counts than the one that was read: a layer with `count` or `umi` in its name, `raw` or
    /// `X`. Marker genes and depths are best taken from that. Its genes may be others.
    pub fn counts(&self) -> Option<Self> {
        let inputs = self.inputs().iter().map(counts_of).collect::<Option<_>>()?;
        let study = Self::join(inputs).ok()?;
        match self.batches() {
            Some(batches) => study.with_batches(batches.clone()).ok(),
            None => Some(study),
        }
    }
}

/// A layer that cannot be read is passed over, since the one in hand will do.
fn counts_of(data: &Dataset) -> Option<Dataset> {
    let others = data.notes.iter().find_map(|notice| match notice {
        Notice::OtherLayers(names) => Some(names),
        _ => None,
    })?;
    let is_counts =
        |name: &&String| ["count", "umi"].iter().any(|word| name.to_lowercase().contains(word));
    let fixed = others.iter().filter(|name| ["X", "raw"].contains(&name.as_str()));
    let (mut best, mut rawness) = (None, Rawness::of(data));
    for name in others.iter().filter(is_counts).chain(fixed) {
        if rawness < Rawness::Counts
            && let Ok(layer) = Reader::default().layer(name).read(&data.files[0])
            && Rawness::of(&layer) > rawness
        {
            rawness = Rawness::of(&layer);
            best = Some(Dataset { notes: vec![Notice::CountsLayer(name.clone())], ..layer });
        }
    }
    best
}
