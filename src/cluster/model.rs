//! The model of a clustering: linear discriminant analysis on its profiles.

use super::discriminant::Scatter;
use crate::Result;
use crate::model::rule::Rule;
use crate::model::{Anchors, Classes, Extents, Model};
use crate::preprocess::{Features, Transform};

/// `labels` has a cluster for each row of the features, and uses every number below `clusters`.
pub(super) fn fit(
    transform: Transform,
    features: &Features,
    labels: &[usize],
    clusters: usize,
) -> Result<Model> {
    let discriminant = Scatter::of(features.profiles()).discriminant(labels, clusters)?;
    let known: Vec<_> = labels.iter().copied().map(Some).collect();
    Ok(Model {
        transform,
        normalizer: None,
        rule: Rule::Linear(discriminant.into()),
        // The discriminant's scores are log probabilities already.
        inverse_temperature: 1.0,
        extents: Extents::fit(features.profiles(), &known, clusters),
        anchors: Anchors::draw(features.profiles(), &known),
        classes: Classes::new((0..clusters).collect(), None),
    })
}
