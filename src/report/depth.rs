//! How deeply each group's samples were measured, and whether they look like dying cells.

use rayon::prelude::*;

use super::legend::Legend;
use crate::data::Data;
use crate::linalg::quantile;
use crate::linalg::simd::sum;
use crate::matrix::Row;

/// The mitochondrial share above which cells are commonly filtered out.
const HIGH_SHARE: f64 = 0.1;

/// Medians over some samples, of the data as they came.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    pub(super) total: f64,
    /// The genes above zero.
    pub(super) detected: f64,
    /// The share of the total in mitochondrial genes.
    pub(super) mitochondrial: f64,
}

/// The depth of each key of a legend, and of all their samples.
pub(super) struct Depths {
    pub(super) groups: Vec<Depth>,
    all: Depth,
}

impl Depths {
    pub(super) fn of(data: &Data<'_>, genes: Option<&[String]>, legend: &Legend) -> Self {
        let marked = Vec::from_iter(genes.into_iter().flatten().map(|gene| is_mitochondrial(gene)));
        let measure = |row: &mut Row, &sample: &usize| {
            data.read_row(sample, row);
            row.retain(|_, value| value > 0.0);
            let (total, detected) = (sum(&row.values), row.values.len() as f64);
            row.retain(|gene, _| marked.get(gene) == Some(&true));
            Depth {
                total,
                detected,
                mitochondrial: sum(&row.values) / total.max(f64::MIN_POSITIVE),
            }
        };
        let samples: Vec<Vec<Depth>> = (legend.keys().iter())
            .map(|key| key.members.par_iter().map_init(Row::default, measure).collect())
            .collect();
        Self {
            groups: samples.iter().map(|group| median(group)).collect(),
            all: median(&samples.concat()),
        }
    }

    pub(super) fn has_mitochondria(&self) -> bool {
        self.groups.iter().any(|depth| depth.mitochondrial > 0.0)
    }

    /// A dying cell leaks its cytoplasm's RNA and keeps its mitochondria's, so it has fewer genes
    /// than the others and a far higher mitochondrial share.
    pub(super) fn looks_dying(&self, group: &Depth) -> bool {
        group.mitochondrial >= HIGH_SHARE.max(2.0 * self.all.mitochondrial)
            && group.detected < self.all.detected
    }
}

fn median(samples: &[Depth]) -> Depth {
    let of = |part: fn(&Depth) -> f64| quantile(&mut Vec::from_iter(samples.iter().map(part)), 0.5);
    Depth {
        total: of(|d| d.total),
        detected: of(|d| d.detected),
        mitochondrial: of(|d| d.mitochondrial),
    }
}

/// `MT-CO1` in people, `mt-Co1` in mice and `mt:CoI` in flies, perhaps behind a genome's name.
fn is_mitochondrial(symbol: &str) -> bool {
    let symbol = symbol.rsplit('_').next().unwrap_or(symbol);
    ["mt-", "mt:", "mt."]
        .iter()
        .any(|start| symbol.get(..3).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}
