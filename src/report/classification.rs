//! The page about a classification.

use maud::{Markup, html};

use super::atlas::Atlas;
use super::figure::{Axis, Chart, Grid, Heading, Map};
use super::genes::{Genes, PER_GROUP};
use super::legend::{Key, Legend};
use super::page::{Fact, Page, Span, bar_cell, card};
use super::palette::{self, Ramp};
use super::{Classes, Report, text};
use crate::Result;
use crate::classify::Classification;
use crate::linalg::quantile;
use crate::metrics::ConfusionMatrix;
use crate::model::Predictions;
use crate::preprocess::Scaling;

/// The bars of the histogram of confidences.
const BINS: usize = 20;
/// A prediction of at least this confidence counts as sure.
const SURE: f64 = 0.9;
/// The most samples listed as least certain.
const DOUBTFUL: usize = 10;
const NO_ACCURACY: &str = "the classes were learned from other data, so the accuracy on these samples \
                           is not known; check each class's markers";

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

        let by_class = atlas.map.by_group(classes, |sample| known.labels[sample].is_some());
        let batches = self.batch_legend();
        let [batch_map, make_up] = atlas.batch_cards(classes, "class", batches.as_ref());
        let novel = self.novel_groups(found, &atlas, scaling)?;
        let confusion = html! {
            @if let Some(estimate) = fit.and_then(Classification::estimate) { (confusion(estimate, classes)) }
        };
        let confidences = outcome.confidences();
        let any_predicted = !confidences.is_empty();
        let cards = html! {
            @let rings = if fit.is_some() { " Known samples have a dark ring." } else { "" };
            @let caption = atlas.caption(self.data.nrows()) + rings;
            (card(Span::Half, "Classes", &caption, by_class.with_keys(classes.keys())))
            @if any_predicted { (outcome.confidence_map(&atlas.map)) } @else { (confusion) }
            (novel) (batch_map) (make_up)
            (outcome.class_table(&genes))
            (genes.dot_plot(classes, "class"))
            @if any_predicted {
                (confusion)
                (histogram(&confidences))
                (outcome.doubtful(self.sample_names, known.names))
            }
        };

        let mut notices = self.notices.clone();
        notices.extend(found.notices().iter().map(ToString::to_string));
        notices.extend(fit.is_none().then(|| NO_ACCURACY.to_owned()));
        notices.extend(classes.omission("classes"));
        let headlines = [self.size(), outcome.headlines()].concat();
        let settings = [self.settings.clone(), fit.map(settings).unwrap_or_default()].concat();
        Ok(Page { job: "Classification", title: &self.title, headlines, notices, cards, settings }
            .render())
    }

    /// The cards about groups of samples that seem to be of no known class, with their own markers.
    fn novel_groups(&self, found: &Predictions, atlas: &Atlas, scaling: Scaling) -> Result<Markup> {
        let groups = found.novel_groups();
        if groups.is_empty() {
            return Ok(html! {});
        }
        let mut labels = vec![None; found.labels().len()];
        for (number, group) in groups.iter().enumerate() {
            group.samples.iter().for_each(|&sample| labels[sample] = Some(number));
        }
        let rest =
            |(own, class): (&Option<usize>, &Option<usize>)| own.or(class.and(Some(groups.len())));
        let compared = Vec::from_iter(labels.iter().zip(found.labels()).map(rest));
        let unmarked = Self { markers: None, ..self.clone() };
        let (genes, legend) = (unmarked.genes(&compared, scaling)?, Legend::numbered(labels));
        let name = |class| {
            found
                .classes()
                .iter()
                .position(|&own| own == class)
                .map(|at| text::name(&found.class_names()[at]))
        };
        let table = html! { div.scroll { table {
            thead { tr { th { "Group" } th.number { "Samples" } th { "Most like" } th { "Markers" } } }
            tbody { @for key in legend.keys() { tr {
                td { (key.tag()) }
                td.number { (text::count(key.members.len())) }
                td { (name(groups[key.label].nearest).unwrap_or_default()) }
                (genes.list(key.label))
            } } }
        } } };
        let place =
            "Groups of like samples that fit none of the classes. All other samples are grey.";
        let what = "Each may be a type that the labels lack, or poor samples. Its markers help to name it.";
        Ok(html! {
            (card(Span::Half, "Samples of no known class", place, atlas.map.by_group(&legend, |_| false)))
            (card(Span::Half, "Groups of no known class", what, table))
        })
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
        let mut facts = vec![Fact::new("classes", text::count(self.classes.group_count()))];
        facts.extend(
            self.fit.map(|_| Fact::new("known", text::count(self.known.iter().flatten().count()))),
        );
        facts.push(Fact::new("predicted", text::count(self.confidences().len())));
        facts.extend(Fact::unassigned(self.labels));
        let accuracy = self
            .fit
            .and_then(Classification::estimate)
            .map(|estimate| text::percent(estimate.accuracy()));
        facts.extend(
            accuracy.map(|accuracy| Fact::new("cross-validated accuracy on the known", accuracy)),
        );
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
                @if self.fit.is_some() {
                    td.number { (text::count(size - predicted)) }
                    td.number { (text::count(predicted)) }
                }
                td.number {
                    @if predicted > 0 { (format!("{:.2}", quantile(&mut confidences, 0.5))) }
                }
                @if let Some(fit) = self.fit {
                    // The fit's genes need not be those that the markers were taken from.
                    @let fitted = fit.model().transform().gene_names().map(|names| names.symbols());
                    td.genes { @for gene in fit.key_genes(key.label).iter().take(PER_GROUP) {
                        span { (fitted.map_or_else(|| genes.name(gene.gene), |names| text::name(&names[gene.gene]))) }
                    } }
                } @else { (genes.list(key.label)) }
            } }
        };
        let table = html! { div.scroll { table {
            thead { tr {
                th { "Class" } th.number { "Samples" } th {}
                @if self.fit.is_some() { th.number { "Known" } th.number { "Predicted" } }
                th.number { "Confidence" } th { @if self.fit.is_some() { "Key genes" } @else { "Markers" } }
            } }
            tbody { @for key in self.classes.keys() { (row(key)) } }
        } } };
        let caption = "The median confidence of each class's predictions, and the genes that set \
                       it apart.";
        card(Span::Whole, "Classes and key genes", caption, table)
    }

    fn confidence_map(&self, map: &Map) -> Markup {
        let caption = "The estimated chance that each prediction is right. Other samples are grey.";
        let figure = map.by_value(Ramp::CONFIDENCE, |sample| self.confidence(sample));
        card(
            Span::Half,
            "Confidence",
            caption,
            figure.with_ramp(Ramp::CONFIDENCE, "confidence 0", "1"),
        )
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
         (columns). Accuracy is {}, and balanced accuracy {}. Samples from another batch may fare worse.",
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
