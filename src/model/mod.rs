//! What a fit leaves behind to label new samples: a [`Model`], which gives [`Predictions`].
//!
//! A clustering and a classification each have one. It is plain data, and with the `io` feature it
//! can be saved and loaded. A sample gets the class of its highest score s, with the confidence
//!
//! ```text
//! (1 − novelty) · exp(βs) / Σ exp(βsₖ)
//! ```
//!
//! where the novelty is the chance that it belongs to none of the classes, and β is the inverse
//! temperature.
//!
//! ```
//! use simlearn::data::Labels;
//! use simlearn::{SscLrr, simulate::Counts};
//!
//! let cells = Counts::default().samples(300).genes(400).types(3).generate(0)?;
//! let x = cells.matrix().as_ref().to_dense()?;
//! let types = Vec::from_iter(cells.labels().iter().map(|&class| ["B", "NK", "T"][class]));
//!
//! let known = Labels::from_names(types[..200].iter().copied());
//! let model = SscLrr::default().fit(x.subrows(0, 200), &known)?.model().clone();
//! let predictions = model.predict(x.subrows(200, 100))?;
//! assert_eq!(predictions.names().next(), Some(Some(types[200])));
//! # Ok::<(), simlearn::Error>(())
//! ```

mod anchors;
mod choice;
mod extent;
mod neighborhood;
mod normalizer;
mod novel_groups;
mod novelty;
mod predictions;
pub(crate) mod rule;

use std::sync::Arc;

use faer::MatRef;

pub(crate) use anchors::Anchors;
pub(crate) use choice::{Choice, check_scores};
pub(crate) use extent::Extents;
pub(crate) use normalizer::Normalizer;
pub use novel_groups::NovelGroup;
pub(crate) use novelty::{Novelty, Placed, Source};
pub(crate) use predictions::Classes;
pub use predictions::Predictions;
use rule::Rule;

use crate::data::Data;
use crate::preprocess::{Scaling, Transform};
use crate::{Context, Notice, Result};

/// The way from new samples to their classes or clusters. See the [module](self) for an example.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "ClassModel", alias = "ClusterModel")]
pub struct Model {
    pub(crate) transform: Transform,
    /// A clustering has none: its rule takes the features' profiles.
    pub(crate) normalizer: Option<Normalizer>,
    pub(crate) rule: Rule,
    pub(crate) inverse_temperature: f64,
    pub(crate) extents: Extents,
    pub(crate) anchors: Anchors,
    pub(crate) classes: Arc<Classes>,
}

impl Model {
    /// Returns the fitted way from samples to features, with its scale, genes and loadings.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// Returns the numbers of the classes or clusters, in order.
    pub fn classes(&self) -> &[usize] {
        &self.classes.numbers
    }

    /// Returns the name of each of the [`classes`](Self::classes), or else its number as text.
    pub fn class_names(&self) -> &[String] {
        &self.classes.names
    }

    /// Returns β, by which the scores are multiplied before the softmax.
    pub fn inverse_temperature(&self) -> f64 {
        self.inverse_temperature
    }

    /// Sets the scale or the screening of new data, as [`Transform::scaling`] does.
    #[must_use]
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { transform: self.transform.scaling(scaling), ..self }
    }

    /// Leaves new samples as they are, where it would correct them toward the fitted ones.
    #[must_use]
    pub fn without_correction(self) -> Self {
        Self { transform: self.transform.without_correction(), ..self }
    }

    /// Labels new samples, which may be on another scale and have their genes in another order.
    ///
    /// The samples of one call help each other, in the correction toward the fitted data and in
    /// judging what is novel. Nothing is kept from one call to the next.
    ///
    /// # Errors
    ///
    /// As [`Transform::transform`].
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Predictions> {
        self.predict_with(data, &Context::default())
    }

    /// As [`predict`](Self::predict), with an observer that is told of progress and can cancel.
    pub fn predict_with<'a>(&self, data: impl Into<Data<'a>>, cx: &Context) -> Result<Predictions> {
        let cx = &cx.clone();
        let features = self.transform.transform(data, cx)?;
        let (mut normalized, mut far) = (None, Vec::new());
        if let Some(normalizer) = &self.normalizer {
            far = normalizer.transform(normalized.insert((*features.columns).clone()));
        }
        let rows = normalized.as_ref().map_or_else(|| features.profiles(), |x| x.transpose());
        let scores = self.rule.score(rows)?;
        check_scores(&scores, rows.nrows(), self.classes().len())?;

        let (joined, anchors) = (self.anchors.after(rows), self.anchors.classes());
        let best = scores.row_iter().map(Choice::class_of);
        let classes: Vec<_> = best.chain(anchors.iter().copied().map(Some)).collect();
        let known: Vec<bool> = (0..classes.len()).map(|i| i >= rows.nrows()).collect();
        let placed = Placed { rows: joined.transpose(), classes: &classes, known: &known };
        let novelty = Novelty::of(&placed, &self.extents, Source::NewData, cx)?.with_foreign(&far);
        let mut predictions = Predictions::unassigned(features.rows().len(), &self.classes);
        self.enter(&mut predictions, features.samples(), &placed, scores.as_ref(), novelty, cx);
        Ok(predictions)
    }

    /// Enters the verdict on each row that is not known, and the notices. Row i is `samples[i]`,
    /// and any further rows are known.
    pub(crate) fn enter(
        &self,
        out: &mut Predictions,
        samples: &[usize],
        placed: &Placed<'_>,
        scores: MatRef<'_, f64>,
        novelty: Novelty,
        cx: &Context,
    ) {
        let (mut undecided, mut foreign) = (0, 0);
        for (row, &sample) in samples.iter().enumerate().filter(|&(row, _)| !placed.known[row]) {
            let Some(class) = placed.classes[row] else {
                undecided += 1;
                continue;
            };
            let odds = scores.row(row).iter().map(|score| score - scores[(row, class)]);
            let odds = odds.map(|lag| (self.inverse_temperature * lag).exp());
            out.set_odds(sample, odds, novelty.chances[row]);
            if novelty.foreign[row] { foreign += 1 } else { out.assign(sample, class) }
        }
        out.novel_groups = novelty.groups;
        for group in &mut out.novel_groups {
            cx.notify(Notice::NovelGroup {
                samples: group.samples.len(),
                nearest: self.class_names()[group.nearest].clone(),
            });
            group.nearest = self.classes()[group.nearest];
            group.samples.iter_mut().for_each(|row| *row = samples[*row]);
        }
        if foreign > 0 {
            cx.notify(Notice::OfNoClass(foreign));
        }
        if undecided > 0 {
            cx.notify(Notice::Undecided(undecided));
        }
        out.notices = cx.notices();
    }
}
