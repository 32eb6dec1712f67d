//! The page about a classification.

use maud::{Markup, html};

use super::figure::{Axis, Chart, Grid, Heading, Map};
use super::genes::{Genes, PER_GROUP};
use super::legend::{Key, Legend};
use super::page::{Fact, Page, Span, bar_cell, card, color_bar};
use super::palette::{self, Ramp};
use super::{Classes, Report, text};
use crate::Result;
use crate::classify::Classification;
use crate::linalg::quantile;
use crate::metrics::ConfusionMatrix;
use crate::model::Predictions;

/// The bars of the histogram of confidences.
const BINS: usize = 20;
/// A prediction of at least this confidence counts as sure.
const SURE: f64 = 0.9;
/// The most samples listed as least certain.
const DOUBTFUL: usize = 10;

/// A classification beside the labels that it started from.
struct Outcome<'a> {
    /// The fit, unless the samples are new to it.
    fit: Option<&'a Classification>,
    labels: &'a [Option<usize>],
    confidences: &'a [f64],
    known: &'a [Option<usize>],
    classes: Legend<'a>,
}

impl Report<'_> {
    /// The page about a classification of the data from the `known` labels. It has a confusion
    /// matrix if the fit was asked for an [estimate](crate::classify::SscLrr::estimate).
    ///
    /// # Errors
    ///
    /// If the parts disagree on the number of samples or genes, a class has no name, or the
    /// observer cancels.
    pub fn classification(&self, found: &Classification, known: Classes<'_>) -> Result<String> {
        self.classes_page(found.predictions(), found.labels(), known, Some(found))
    }

    /// The page about a model's predictions for the data. It gives no accuracy, since one that was
    /// measured on the fitted samples need not hold for these.
    ///
    /// # Errors
    ///
    /// As [`classification`](Self::classification).
    pub fn predictions(&self, found: &Predictions) -> Result<String> {
        let (labels, none) = (found.to_labels(), vec![None; found.labels().len()]);
        self.classes_page(found, labels.codes(), Classes::new(labels.classes(), &none)?, None)
    }

    fn classes_page(
        &self,
        found: &Predictions,
        labels: &[Option<usize>],
        known: Classes<'_>,
        fit: Option<&Classification>,
    ) -> Result<String> {
        self.check(labels, Some(known))?;
        let (all, confidences) = (Classes::new(known.names, labels)?, found.confidences());
        let classes = Legend::new(all.labels, all.names);
        let outcome = Outcome { fit, labels, confidences, known: known.labels, classes };
        let (classes, scaling) =
            (&outcome.classes, self.scaling_or(fit.map(Classification::scale)));
        let genes = self.genes(labels, scaling)?;
        let atlas = self.atlas(None, scaling, classes)?;

        let by_class = atlas.with_legend(classes, |sample| known.labels[sample].is_some());
        let confusion = html! {
            @if let Some(estimate) = fit.and_then(Classification::estimate) { (confusion(estimate, classes)) }
        };
        let confidences = outcome.confidences();
        let any_predicted = !confidences.is_empty();
        let cards = html! {
            @let caption = atlas.caption(self.data.nrows()) + " Known samples have a dark ring.";
            (card(Span::Half, "Classes", &caption, by_class))
            @if any_predicted { (outcome.confidence_map(&atlas.map)) } @else { (confusion) }
            (outcome.class_table(&genes))
            (genes.heat_map(classes, "class"))
            @if any_predicted {
                (confusion)
                (histogram(&confidences))
                (outcome.doubtful(self.sample_names, known.names))
            }
        };

        let mut notices = self.notices.clone();
        notices.extend(found.notices().iter().map(ToString::to_string));
        notices.extend(classes.omission("classes"));
        let headlines = [self.size(), outcome.headlines()].concat();
        let settings = [self.settings.clone(), fit.map(settings).unwrap_or_default()].concat();
        Ok(Page { job: "Classification", title: &self.title, headlines, notices, cards, settings }
            .render())
    }
}

impl Outcome<'_> {
    /// The confidence of a sample whose class was predicted.
    fn confidence(&self, sample: usize) -> Option<f64> {
        let predicted = self.known[sample].is_none() && self.labels[sample].is_some();
        predicted.then(|| self.confidences[sample])
    }

    fn confidences(&self) -> Vec<f64> {
        (0..self.known.len()).filter_map(|sample| self.confidence(sample)).collect()
    }

    fn headlines(&self) -> Vec<Fact> {
        let mut facts = vec![
            Fact::new("classes", text::count(self.classes.group_count())),
            Fact::new("known", text::count(self.known.iter().flatten().count())),
            Fact::new("predicted", text::count(self.confidences().len())),
        ];
        facts.extend(Fact::unassigned(self.labels));
        let accuracy = self
            .fit
            .and_then(Classification::estimate)
            .map(|estimate| text::percent(estimate.accuracy()));
        facts.extend(accuracy.map(|accuracy| Fact::new("cross-validated accuracy", accuracy)));
        facts
    }

    fn class_table(&self, genes: &Genes) -> Markup {
        let largest = self.classes.largest() as f64;
        let row = |key: &Key| {
            let mut confidences: Vec<f64> =
                key.members.iter().filter_map(|&sample| self.confidence(sample)).collect();
            let (size, predicted) = (key.members.len(), confidences.len());
            html! { tr {
                td { (key.tag()) }
                (bar_cell(&text::count(size), size as f64 / largest, &key.color))
                td.number { (text::count(size - predicted)) }
                td.number { (text::count(predicted)) }
                td.number {
                    @if predicted > 0 { (format!("{:.2}", quantile(&mut confidences, 0.5))) }
                }
                td.genes {
                    @for gene in self.fit.iter().flat_map(|fit| fit.key_genes(key.label)).take(PER_GROUP) {
                        span { (genes.name(gene.gene)) }
                    }
                }
            } }
        };
        let table = html! { div.scroll { table {
            thead { tr {
                th { "Class" } th.number { "Samples" } th {} th.number { "Known" }
                th.number { "Predicted" } th.number { "Confidence" } th { "Key genes" }
            } }
            tbody { @for key in self.classes.keys() { (row(key)) } }
        } } };
        let caption = "The median confidence of each class's predictions, and the genes that set \
                       it apart for the classifier.";
        card(Span::Whole, "Classes and key genes", caption, table)
    }

    fn confidence_map(&self, map: &Map) -> Markup {
        let caption = "The estimated chance that each prediction is right. Other samples are grey.";
        let figure = map.by_value(Ramp::CONFIDENCE, |sample| self.confidence(sample));
        let bar = color_bar(Ramp::CONFIDENCE, "confidence 0", "1");
        card(Span::Half, "Confidence", caption, html! { (figure) (bar) })
    }

    fn doubtful(&self, sample_names: Option<&[String]>, class_names: &[String]) -> Markup {
        let (labels, confidences) = (self.labels, self.confidences);
        let mut samples: Vec<usize> =
            (0..self.known.len()).filter(|&sample| self.confidence(sample).is_some()).collect();

        samples.sort_by(|&a, &b| confidences[a].total_cmp(&confidences[b]));
        let name = |sample: usize| {
            sample_names
                .map_or_else(|| format!("sample {sample}"), |names| text::name(&names[sample]))
        };
        let table = html! { div.scroll { table {
            thead { tr { th { "Sample" } th { "Class" } th.number { "Confidence" } th {} } }
            tbody { @for &sample in samples.iter().take(DOUBTFUL) { tr {
                @let confidence = confidences[sample];
                td { (name(sample)) }
                @let color = Ramp::CONFIDENCE.at(confidence);
                td {
                    @if let Some(place) = self.classes.place(sample) {
                        (self.classes.keys()[place].tag())
                    } @else if let Some(class) = labels[sample] {
                        (text::name(&class_names[class]))
                    }
                }
                (bar_cell(&format!("{confidence:.2}"), confidence, &color))
            } } }
        } } };
        card(Span::Half, "Least certain samples", "The predictions to check first.", table)
    }
}

fn histogram(confidences: &[f64]) -> Markup {
    let width = 1.0 / BINS as f64;
    let mut bars: [[f64; 2]; BINS] = std::array::from_fn(|bin| [(bin as f64 + 0.5) * width, 0.0]);
    for confidence in confidences {
        bars[((confidence * BINS as f64) as usize).min(BINS - 1)][1] += 1.0;
    }
    let chart = Chart {
        x: Axis::new("confidence", [0.0, 1.0]),
        y: Axis::whole("samples", bars.iter().map(|bar| bar[1]).chain([0.0])),
        height: 300.0,
    };
    let sure = confidences.iter().filter(|&&confidence| confidence >= SURE).count();
    let share = text::percent(sure as f64 / confidences.len() as f64);
    let caption = format!("{share} of the predictions have a confidence of {SURE} or more.");
    card(
        Span::Half,
        "Spread of the confidences",
        &caption,
        chart.bars(&bars, 0.92 * width, |x| Ramp::CONFIDENCE.at(x)),
    )
}

fn confusion(estimate: &ConfusionMatrix<Option<usize>>, classes: &Legend) -> Markup {
    let keys = classes.keys();
    let mut columns: Vec<Heading> = keys.iter().map(Heading::from).collect();
    let mut predictions: Vec<Option<usize>> = keys.iter().map(|key| Some(key.label)).collect();
    if estimate.classes().contains(&None) {
        columns.push(Heading { name: "unassigned".to_owned(), color: palette::GRAY.to_owned() });
        predictions.push(None);
    }
    let row = |key: &Key| {
        predictions.iter().map(|predicted| estimate.count(&Some(key.label), predicted)).collect()
    };
    let counts: Vec<Vec<usize>> = keys.iter().map(row).collect();
    let grid = Grid { rows: keys.iter().map(Heading::from).collect(), columns, ramp: Ramp::BLUE };
    let caption = format!(
        "The class of {} known samples (rows) against the one predicted with their labels hidden \
         (columns). Accuracy is {}, and balanced accuracy {}.",
        text::count(estimate.total()),
        text::percent(estimate.accuracy()),
        text::percent(estimate.balanced_accuracy()),
    );
    card(grid.span(), "Cross-validated confusion matrix", &caption, grid.draw_counts(&counts))
}

fn settings(found: &Classification) -> Vec<Fact> {
    let mut facts = vec![Fact::new("Scale of the data", found.scale())];
    let parameters: Vec<String> = found.parameters().iter().map(ToString::to_string).collect();
    if !parameters.is_empty() {
        facts.push(Fact::new("Parameters", parameters.join(", ")));
    }
    if !found.trials().is_empty() {
        facts.push(Fact::new("Settings tried", found.trials().len()));
    }
    facts.extend(found.convergence().map(|solve| Fact::solver("Low-rank solver", solve)));
    facts
}
