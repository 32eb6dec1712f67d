//! The samples that a classifier is trained among.

use faer::Mat;

use super::Known;
use super::known::classes_in;
use super::outliers::far_from_classes;
use crate::linalg::select_columns;
use crate::matrix::Groups;
use crate::model::Normalizer;
use crate::preprocess::Features;
use crate::{Context, Notice, Result};

/// Every sample that was kept, with a row of its own even if it repeats another, since their labels
/// may differ.
#[derive(Debug)]
pub(super) struct Samples {
    /// The input sample of each row.
    pub(super) origins: Vec<usize>,
    pub(super) features: Features,
    pub(super) normalizer: Normalizer,
    pub(super) batches: Option<Groups>,
    pub(super) known: Known,
    /// The caller's number for each of the known classes.
    pub(super) classes: Vec<usize>,
}

impl Samples {
    pub(super) fn new(
        prepared: Features,
        on_genes: bool,
        given: &[Option<usize>],
        cx: &Context,
    ) -> Result<Self> {
        let row_of = |sample: usize| prepared.rows()[sample];
        let rows_of = |samples: &[usize]| Vec::from_iter(samples.iter().filter_map(|&i| row_of(i)));
        let columns_of = |samples: &[usize]| -> Mat<f64> {
            select_columns(&prepared.columns, &rows_of(samples))
        };
        let labels_of = |samples: &[usize]| Vec::from_iter(samples.iter().map(|&i| given[i]));

        let mut origins: Vec<usize> = (0..given.len()).filter(|&i| row_of(i).is_some()).collect();
        let mut columns = columns_of(&origins);
        let far = far_from_classes(&columns, &Known::new(&labels_of(&origins))?)?;
        if far.contains(&true) {
            origins = origins.iter().zip(&far).filter(|(_, far)| !**far).map(|(&i, _)| i).collect();
            cx.notify(Notice::Outliers(far.len() - origins.len()));
            columns = columns_of(&origins);
        }
        let (labels, normalizer) = (labels_of(&origins), Normalizer::fit(&columns, on_genes));
        normalizer.transform(&mut columns);
        Ok(Self {
            features: Features::from_columns(columns),
            normalizer,
            batches: prepared.batches().map(|batches| batches.among(&rows_of(&origins))),
            known: Known::new(&labels)?,
            classes: classes_in(&labels),
            origins,
        })
    }
}
