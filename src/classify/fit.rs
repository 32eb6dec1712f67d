//! The pipeline: prepare, select, train, assemble.

use faer::Mat;

use super::confidence::inverse_temperature;
use super::samples::Samples;
use super::search::Selection;
use super::settings::MOST_SAMPLES_ON_GENES;
use super::{Candidate, Classification, KeyGene, Known, Learned, SscLrr, key_genes};
use crate::context::Stage;
use crate::data::{AsLabels, Data};
use crate::error::{check_enough, check_memory, check_shape};
use crate::model::{
    Anchors, Choice, Classes, Extents, Model, Novelty, Placed, Predictions, Source,
};
use crate::preprocess::{Logged, PANEL_GENES, Preparation, Prepared, Scale, Transform};
use crate::{Context, Result};

/// The kind of columns that the data have.
#[derive(Clone, Copy, PartialEq)]
enum Columns {
    Genes,
    Coordinates,
}

impl SscLrr {
    /// Labels the rows of `data`. `given` is [`Labels`](crate::data::Labels), or a class number for
    /// each known sample and `None` for the others. It needs two classes, and one sample of each is
    /// enough. If every sample is known, the result's use is its [model](Classification::model).
    ///
    /// # Errors
    ///
    /// If fewer than two classes have a known sample that is not empty, `given` has the wrong
    /// length, a value is infinite, no gene varies, a parameter is out of range, the classifier
    /// cannot take this many samples, or the observer cancels.
    pub fn fit<'a>(
        &self,
        data: impl Into<Data<'a>>,
        given: &(impl AsLabels + ?Sized),
    ) -> Result<Classification> {
        self.classify(data.into(), Columns::Genes, given.codes(), given.class_names())
    }

    /// Labels the rows of a caller's own embedding, such as a batch-corrected one. Its principal
    /// components take the place of the preprocessing, and there are no key genes.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit).
    pub fn fit_embedding<'a>(
        &self,
        embedding: impl Into<Data<'a>>,
        given: &(impl AsLabels + ?Sized),
    ) -> Result<Classification> {
        self.classify(embedding.into(), Columns::Coordinates, given.codes(), given.class_names())
    }

    fn classify(
        &self,
        data: Data<'_>,
        columns: Columns,
        given: &[Option<usize>],
        names: Option<&[String]>,
    ) -> Result<Classification> {
        let cx = &self.context.clone();
        let (logged, Prepared { features, transform }) = self.prepare(data, columns, given, cx)?;
        let on_genes = transform.loadings().is_none() && self.preparation.stages.is_empty();
        let samples = Samples::new(features, on_genes, given, cx)?;

        let candidates = self.classifier.candidates(&samples.features, cx)?;
        let Selection { best, trials, held_out } =
            self.validation.select(&candidates, &samples.known, cx)?;
        let (learned, beta) = self.train(&candidates[best], &samples.known, held_out, cx)?;
        let estimate = match self.estimate {
            true => self.validation.estimate(&candidates, &samples.known, &samples.classes, cx)?,
            false => None,
        };

        let class_of = |i| (i, Choice::class_of(learned.scores.row(i)));
        let found = samples.known.with(samples.known.unlabelled().into_iter().map(class_of));
        let key_genes: Vec<Vec<KeyGene>> = match columns {
            Columns::Coordinates => vec![Vec::new(); found.class_count()],
            Columns::Genes if on_genes => {
                let evidence = learned.evidence.as_ref().unwrap_or(&samples.features.columns);
                key_genes::of_features(evidence, &found, transform.genes())
            }
            Columns::Genes => key_genes::of_data(&logged, &samples.origins, &found),
        };
        let model = assemble(transform, &samples, &learned, beta, names);
        Ok(Classification {
            predictions: predict_fitted(&model, &samples, &learned, &found, given, cx)?,
            model,
            key_genes,
            parameters: candidates[best].parameters().to_vec(),
            trials,
            estimate,
            convergence: learned.convergence,
        })
    }

    /// See [`genes_up_to`](Self::genes_up_to).
    fn prepare<'a>(
        &self,
        data: Data<'a>,
        columns: Columns,
        given: &[Option<usize>],
        cx: &Context,
    ) -> Result<(Logged<'a>, Prepared)> {
        let classes = self.check(&data, given)?;
        let mut preparation: Preparation = match columns {
            Columns::Genes => self.preparation.clone(),
            Columns::Coordinates => self.preparation.for_embedding(),
        };
        if !self.screens {
            preparation.scaling = preparation.scaling.unscreened();
        }
        // Platforms differ in contrast, which no shift corrects. The paper leaves it in.
        preparation.normalizes_genes = self.screens;
        let labelled = |i: usize| given[i].is_some();
        let logged = preparation.read(data, &labelled, cx)?;
        check_enough("genes that vary", logged.used.iter().filter(|&&used| used).count(), 1)?;
        let usual = if logged.scale() == Scale::Counts { 0 } else { MOST_SAMPLES_ON_GENES };
        let few = logged.samples.len() <= self.genes_up_to.unwrap_or(usual);
        let reduces =
            columns == Columns::Coordinates || !(few || logged.data.ncols() <= PANEL_GENES);
        preparation.components =
            preparation.components.filter(|_| reduces).map(|axes| axes.enough_for(classes));
        let prepared = preparation.reduce(&logged, &labelled, cx)?;
        Ok((logged, prepared))
    }

    /// Refuses what can be refused before the data are read, and counts the classes.
    fn check(&self, data: &Data<'_>, given: &[Option<usize>]) -> Result<usize> {
        check_shape("labels, one for each sample", data.nrows(), given.len())?;
        let classes = Known::new(given)?.class_count();
        let numbers = 6.0 * classes as f64 * (data.nrows() + data.ncols()) as f64;
        check_memory("the scores of all classes", numbers, "check that the labels are classes")?;
        self.validation.check()?;
        self.classifier.admit(data.nrows())?;
        Ok(classes)
    }

    /// Trains on all known labels, and fits the inverse temperature to scores of hidden ones.
    fn train(
        &self,
        chosen: &Candidate,
        known: &Known,
        held_out: Option<Mat<f64>>,
        cx: &Context,
    ) -> Result<(Learned, f64)> {
        cx.begin(Stage::Train)?;
        let learned = chosen.learn(known, cx)?;
        let held_out = match held_out {
            None if !learned.left_out => Some(self.validation.held_out(chosen, known, cx)?),
            held_out => held_out,
        };
        let held_out = held_out.as_ref().unwrap_or(&learned.scores);
        let beta = inverse_temperature(held_out.as_ref(), learned.scores(), known);
        Ok((learned, beta))
    }
}

fn assemble(
    transform: Transform,
    samples: &Samples,
    learned: &Learned,
    inverse_temperature: f64,
    names: Option<&[String]>,
) -> Model {
    let Samples { features, normalizer, known, classes, .. } = samples;
    Model {
        transform,
        normalizer: Some(normalizer.clone()),
        rule: learned.rule.clone(),
        inverse_temperature,
        extents: Extents::fit(features.values(), known.labels(), known.class_count()),
        anchors: Anchors::draw(features.values(), known.labels()),
        classes: Classes::new(classes.clone(), names),
    }
}

/// `found` is the known labels with each other sample's best class.
fn predict_fitted(
    model: &Model,
    samples: &Samples,
    learned: &Learned,
    found: &Known,
    given: &[Option<usize>],
    cx: &Context,
) -> Result<Predictions> {
    let known: Vec<bool> = samples.known.labels().iter().map(Option::is_some).collect();
    let placed = Placed { rows: samples.features.values(), classes: found.labels(), known: &known };
    let novelty =
        Novelty::of(&placed, &model.extents, Source::SameData(samples.batches.as_ref()), cx)?;
    let mut predictions = Predictions::unassigned(given.len(), &model.classes);
    model.enter(&mut predictions, &samples.origins, &placed, learned.scores(), novelty, cx);
    for (sample, label) in given.iter().enumerate() {
        label.iter().for_each(|&class| predictions.set_known(sample, class));
    }
    Ok(predictions)
}
