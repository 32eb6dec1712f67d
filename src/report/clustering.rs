//! The page about a clustering.

use maud::{Markup, html};

use super::depth::Depth;
use super::figure::{self, Axis, Chart, Grid, Heading};
use super::genes::{Genes, WEAK_AUC};
use super::legend::{Key, Legend};
use super::page::{Fact, Page, Span, bar_cell, card, color_bar};
use super::palette::{self, Ramp};
use super::{Classes, Report, text};
use crate::Result;
use crate::cluster::Clustering;
use crate::linalg::{arg_max, quantile};
use crate::metrics::Agreement;
use crate::preprocess::Scale;

const CHART_HEIGHT: f64 = 220.0;

impl Report<'_> {
    /// The page about a clustering of the data, which it compares with the `truth` if given.
    ///
    /// # Errors
    ///
    /// If the parts disagree on the number of samples or genes, or the observer cancels.
    pub fn clustering(&self, found: &Clustering, truth: Option<Classes<'_>>) -> Result<String> {
        self.check(found.labels(), truth)?;
        let numbers: Vec<String> =
            (0..found.cluster_count()).map(|number| number.to_string()).collect();
        let clusters = Legend::new(found.labels(), &numbers);
        let truth =
            truth.map(|truth| Legend::new(truth.labels, truth.names).colored_like(&clusters));
        let truth = truth.as_ref().filter(|truth| truth.group_count() > 0);
        // A fit of an embedding says nothing of the data's scale.
        let read_data =
            found.model().is_some_and(|model| model.transform().gene_count() == self.data.ncols());
        let scaling = self.scaling_or(found.scale().filter(|_| read_data));
        let genes = self.genes(found.labels(), scaling)?;
        let atlas = self.atlas(found.features(), scaling, &clusters)?;

        let similarity = similarity(found, &clusters);
        let cards = html! {
            @let map = atlas.map.by_group(&clusters, |_| false);
            (card(Span::Half, "Clusters", &atlas.caption(self.data.nrows()), map))
            @if let Some(truth) = truth {
                @let caption = "The same map. Each class has the colour of its matching cluster.";
                (card(Span::Half, "True classes", caption, atlas.with_legend(truth, |_| false)))
            } @else { (similarity) }
            (genes.heat_map(&clusters, "cluster"))
            (self.cluster_table(&clusters, truth, &genes))
            @if let Some(truth) = truth { (agreement(&clusters, truth)) (similarity) }
            div.pair { (count_scores(found)) (kernel_weights(found.kernel_weights())) }
        };

        let mut headlines = self.size();
        headlines.push(Fact::new("clusters", text::count(found.cluster_count())));
        headlines.extend(Fact::unassigned(found.labels()));
        if let Some(truth) = truth {
            headlines.extend(
                Agreement::of(truth.labels(), found.labels())?.into_iter().flat_map(scores),
            );
        }
        let mut notices = self.notices.clone();
        notices.extend(found.notices().iter().map(ToString::to_string));
        notices.extend(clusters.omission("clusters"));
        notices.extend(truth.and_then(|truth| truth.omission("true classes")));
        let settings = [self.settings.clone(), settings(found, genes.markers.scale())].concat();
        Ok(Page { job: "Clustering", title: &self.title, headlines, notices, cards, settings }
            .render())
    }

    fn cluster_table(&self, clusters: &Legend, truth: Option<&Legend>, genes: &Genes) -> Markup {
        let (largest, all) = (clusters.largest() as f64, clusters.labelled() as f64);
        // The sum of logs or z-scores is no depth.
        let has_total = genes.markers.scale() == Scale::Counts;
        let table = html! { div.scroll { table {
            thead { tr {
                th { "Cluster" } th.number { "Samples" } th {} th.number { "Share" }
                @if has_total { th.number { "Counts" } }
                th.number { "Genes" }
                @if truth.is_some() { th { "Main true class" } }
                th { "Markers" }
            } }
            tbody { @for key in clusters.keys() { tr {
                @let (size, depth) = (key.members.len(), Depth::of(&self.data, &key.members));
                td { (key.tag()) }
                (bar_cell(&text::count(size), size as f64 / largest, &key.color))
                td.number { (text::percent(size as f64 / all)) }
                @if has_total { td.number { (text::count(depth.total.round() as usize)) } }
                td.number { (text::count(depth.detected as usize)) }
                @if let Some(truth) = truth { td { (main_class(key, truth)) } }
                (genes.list(key.label))
            } } }
        } } };
        let depth = if has_total { "Counts and genes detected" } else { "The genes above zero" };
        let caption =
            format!("{depth} are medians per sample. Faint markers have an AUC under {WEAK_AUC}.");
        card(Span::Whole, "Size and depth", &caption, table)
    }
}

/// The commonest true class among a cluster's samples that have one.
fn main_class(cluster: &Key, truth: &Legend) -> Markup {
    let Some(main) = truth.commonest(&cluster.members) else { return html! {} };
    let labelled = cluster.members.iter().filter(|&&sample| truth.labels()[sample].is_some());
    let share = truth.tally(&cluster.members)[main] as f64 / labelled.count() as f64;
    html! { (truth.keys()[main].tag()) " " span.weak { (text::percent(share)) } }
}

fn scores(agreement: Agreement) -> [Fact; 2] {
    [
        Fact::new("adjusted Rand index", format!("{:.3}", agreement.adjusted_rand_index)),
        Fact::new("NMI (geometric)", format!("{:.3}", agreement.normalized_mutual_information)),
    ]
}

/// The true classes are in the order of their main clusters, so that agreement is a diagonal.
fn agreement(clusters: &Legend, truth: &Legend) -> Markup {
    let mut classes: Vec<&Key> = truth.keys().iter().collect();
    classes.sort_by_cached_key(|class| clusters.commonest(&class.members));
    let counts: Vec<Vec<usize>> =
        classes.iter().map(|class| clusters.tally(&class.members)).collect();
    let grid = Grid {
        rows: classes.into_iter().map(Heading::from).collect(),
        columns: clusters.keys().iter().map(Heading::from).collect(),
        ramp: Ramp::BLUE,
    };
    let caption = "The samples of each true class (rows) in each cluster (columns), shaded by \
                   their share of the row.";
    card(grid.span(), "Clusters against true classes", caption, grid.draw_counts(&counts))
}

fn similarity(found: &Clustering, clusters: &Legend) -> Markup {
    // The cosine form takes out the sizes of the groups and of the clusters.
    let matrix = found.similarity();
    let cosine = |a: usize, b: usize| {
        matrix[(a, b)] / (matrix[(a, a)] * matrix[(b, b)]).sqrt().max(f64::MIN_POSITIVE)
    };
    let mut blocks = vec![Vec::new(); clusters.keys().len()];
    let mut members = vec![Vec::new(); found.groups().count()];
    for sample in 0..found.labels().len() {
        found.group_of(sample).into_iter().for_each(|group| members[group].push(sample));
    }
    for (group, members) in members.iter().enumerate() {
        if let Some(main) = clusters.commonest(members) {
            blocks[main].push(group);
        }
    }
    blocks.iter_mut().for_each(|block| chain(block, cosine));
    // A sparse kernel is far below 1 even between neighbours, so they set the darkest shade.
    let links = blocks.iter().flat_map(|block| block.windows(2));
    let typical =
        quantile(&mut links.map(|pair| cosine(pair[0], pair[1])).collect::<Vec<_>>(), 0.5);
    let darkest = if typical > 0.0 { typical } else { 1.0 };
    let figure =
        figure::similarity(clusters.keys(), &blocks, Ramp::BLUE, |a, b| cosine(a, b) / darkest);
    let rows = match found.groups() {
        groups if groups.count() == groups.sample_count() => "the samples".to_owned(),
        groups => format!("{} small groups of samples", text::count(groups.count())),
    };
    let caption = format!(
        "Among {rows}, ordered by cluster. Clean clusters are dark blocks with nothing between \
         them."
    );
    let bar = color_bar(Ramp::BLUE, "cosine 0", &format!("{darkest:.2}"));
    card(Span::Half, "Learned similarity", &caption, html! { (figure) (bar) })
}

/// Reorders the items so that each is followed by the most alike of those left.
fn chain(items: &mut [usize], likeness: impl Fn(usize, usize) -> f64) {
    for place in 1..items.len() {
        let next = arg_max(items[place..].iter().map(|&item| likeness(items[place - 1], item)));
        items.swap(place, place + next);
    }
}

fn count_scores(found: &Clustering) -> Markup {
    let scores = found.count_scores().iter().filter(|count| count.score.is_finite());
    let points: Vec<[f64; 2]> = scores.map(|count| [count.clusters as f64, count.score]).collect();
    if points.is_empty() {
        return html! {};
    }
    let best = arg_max(points.iter().map(|point| point[1]));
    let chart = Chart {
        x: Axis::whole("clusters", points.iter().map(|point| point[0])),
        y: Axis::new("score", points.iter().map(|point| point[1])),
        height: CHART_HEIGHT,
    };
    let mut caption =
        format!("The score of each count that was tried. The highest is at {}", points[best][0]);
    if points[best][0] as usize != found.cluster_count() {
        caption += &format!(", and revising those clusters left {}", found.cluster_count());
    }
    card(Span::Half, "Number of clusters", &(caption + "."), chart.curve(&points, best))
}

fn kernel_weights(weights: &[f64]) -> Markup {
    if weights.len() < 2 {
        return html! {};
    }
    let points: Vec<[f64; 2]> =
        weights.iter().zip(1..).map(|(&weight, kernel)| [f64::from(kernel), weight]).collect();
    let chart = Chart {
        x: Axis::places("kernel", weights.len()),
        y: Axis::new("weight", weights.iter().copied().chain([0.0])),
        height: CHART_HEIGHT,
    };
    let caption = "Each kernel's share of the mix from which the similarity was learned.";
    card(Span::Half, "Kernel weights", caption, chart.bars(&points, 0.8, |_| palette::group(0)))
}

fn settings(found: &Clustering, scale: Scale) -> Vec<Fact> {
    let count = if found.count_scores().is_empty() { "given" } else { "chosen from the data" };
    let mut facts =
        vec![Fact::new("Scale of the data", scale), Fact::new("Number of clusters", count)];
    facts.extend(
        found
            .features()
            .map(|features| Fact::new("Features", text::count(features.values().ncols()))),
    );
    facts.push(Fact::new("Kernels", found.kernel_weights().len()));
    facts.extend(
        found.similarity_convergence().map(|solve| Fact::solver("Similarity solver", solve)),
    );
    facts.extend(
        found.refinement_convergence().map(|solve| Fact::solver("Refinement solver", solve)),
    );
    facts
}
