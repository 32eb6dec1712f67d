//! The page about a clustering.

use maud::{Markup, html};

use super::atlas::Atlas;
use super::depth::Depths;
use super::figure::{Grid, Heading, nesting};
use super::genes::{Genes, WEAK};
use super::legend::{Key, Legend};
use super::page::{Fact, Page, Span, bar_cell, card};
use super::palette::Ramp;
use super::{Classes, Report, text};
use crate::Result;
use crate::cluster::Clustering;
use crate::metrics::Agreement;
use crate::preprocess::Scale;

/// Below this mean Jaccard index a cluster should not be reported as a type (Hennig, 2007).
const UNSTABLE: f64 = 0.6;

impl Report<'_> {
    /// The page about a clustering of the data, which it compares with the `truth` if given.
    ///
    /// # Errors
    ///
    /// If the parts disagree on the number of samples or genes, or the observer cancels.
    pub fn clustering(&self, found: &Clustering, truth: Option<Classes<'_>>) -> Result<String> {
        self.check(found.labels(), truth)?;
        let clusters = Legend::numbered(found.labels());
        let truth =
            truth.map(|truth| Legend::new(truth.labels, truth.names).colored_like(&clusters));
        let truth = truth.as_ref().filter(|truth| truth.group_count() > 0);
        // A fit of an embedding says nothing of the data's scale.
        let read_data =
            found.model().is_some_and(|model| model.transform().gene_count() == self.data.ncols());
        let scaling = self.scaling_or(found.scale().filter(|_| read_data));
        let genes = self.genes(found.labels(), scaling)?;
        let atlas = self.atlas(found.features(), scaling, &clusters)?;

        let depths = Depths::of(&self.data, self.symbols(), &clusters);
        let table = Table {
            clusters: &clusters,
            truth,
            genes: &genes,
            depths,
            stability: found.stability().map(|all| all.clusters()),
        };
        let batches = self.batch_legend();
        let [batch_map, make_up] = atlas.batch_cards(&clusters, "cluster", batches.as_ref());
        let cards = html! {
            @let map = atlas.map.by_group(&clusters, |_| false);
            (card(Span::Half, "Clusters", &atlas.caption(self.data.nrows()), map))
            (batch_map)
            @if let Some(truth) = truth {
                @let caption = "The same map. Each class has the colour of its matching cluster.";
                @let map = atlas.map.by_group(truth, |_| false).with_keys(truth.keys());
                (card(Span::Half, "True classes", caption, map))
            }
            (stability(found, &atlas)) (make_up) (levels(found, &clusters))
            (genes.dot_plot(&clusters, "cluster"))
            (table.card())
            @if let Some(truth) = truth { (agreement(&clusters, truth)) }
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
        notices.extend(genes.markers.notice().map(|notice| notice.to_string()));
        notices.extend(table.dying());
        notices.extend(batches.and_then(|batches| batches.omission("batches")));
        notices.extend(clusters.omission("clusters"));
        notices.extend(truth.and_then(|truth| truth.omission("true classes")));
        let settings = [self.settings.clone(), settings(found, genes.markers.scale())].concat();
        Ok(Page { job: "Clustering", title: &self.title, headlines, notices, cards, settings }
            .render())
    }
}

/// What is listed for each cluster.
struct Table<'a> {
    clusters: &'a Legend<'a>,
    truth: Option<&'a Legend<'a>>,
    genes: &'a Genes<'a>,
    depths: Depths,
    stability: Option<&'a [f64]>,
}

impl Table<'_> {
    /// The sum of logs or z-scores is no depth.
    fn has_counts(&self) -> bool {
        self.genes.markers.scale() == Scale::Counts
    }

    /// A notice of the clusters that look like dying cells.
    fn dying(&self) -> Option<String> {
        let clusters = self.clusters.keys().iter().zip(&self.depths.groups);
        let dying =
            clusters.filter(|(_, depth)| self.has_counts() && self.depths.looks_dying(depth));
        let names = Vec::from_iter(dying.map(|(key, _)| key.name.as_str())).join(", ");
        (!names.is_empty()).then(|| format!(
            "clusters that may be dying cells, with few genes and a high mitochondrial share: {names}"
        ))
    }

    fn card(&self) -> Markup {
        let Self { clusters, truth, genes, depths, stability } = self;
        let (largest, all) = (clusters.largest() as f64, clusters.labelled() as f64);
        let has_mitochondria = self.has_counts() && depths.has_mitochondria();
        let table = html! { div.scroll { table {
            thead { tr {
                th { "Cluster" } th.number { "Samples" } th {} th.number { "Share" }
                @if self.has_counts() { th.number { "Counts" } }
                th.number { "Genes" }
                @if has_mitochondria { th.number { "Mitochondrial" } }
                @if stability.is_some() { th.number { "Stability" } }
                @if truth.is_some() { th { "Main true class" } }
                th { "Markers" }
            } }
            tbody { @for (key, depth) in clusters.keys().iter().zip(&depths.groups) { tr {
                @let size = key.members.len();
                td { (key.tag()) }
                (bar_cell(&text::count(size), size as f64 / largest, &key.color))
                td.number { (text::percent(size as f64 / all)) }
                @if self.has_counts() { td.number { (text::count(depth.total.round() as usize)) } }
                td.number { (text::count(depth.detected as usize)) }
                @if has_mitochondria {
                    @let is_dying = depths.looks_dying(depth);
                    td.number.flag[is_dying] { @if is_dying { "dying? " } (text::percent(depth.mitochondrial)) }
                }
                @if let Some(figure) = stability.map(|clusters| clusters[key.label]) {
                    td.number.flag[figure < UNSTABLE] { (format!("{figure:.2}")) }
                }
                @if let Some(truth) = truth { td { (main_class(key, truth)) } }
                (genes.list(key.label))
            } } }
        } } };
        let depth =
            if self.has_counts() { "Counts and genes detected" } else { "The genes above zero" };
        let caption = format!(
            "{depth} are medians per sample. Faint markers have a specificity under {WEAK}; point at \
             a marker for its figures."
        );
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

fn stability(found: &Clustering, atlas: &Atlas) -> Markup {
    let Some(stability) = found.stability() else { return html! {} };
    let caption = format!(
        "How well each sample's cluster comes back when the clustering is repeated on subsamples. A \
         cluster under {UNSTABLE} should not be reported as a type."
    );
    let map = atlas.map.by_value(Ramp::CONFIDENCE, |sample| stability.samples()[sample]);
    card(Span::Half, "Stability", &caption, map.with_ramp(Ramp::CONFIDENCE, "stability 0", "1"))
}

fn levels(found: &Clustering, clusters: &Legend) -> Markup {
    let [coarse, fine] =
        [found.coarse(), found.fine()].map(|level| Legend::numbered(level.labels()));
    let (fewest, most) = (coarse.group_count(), fine.group_count());
    if fewest == most {
        return html! {};
    }
    let omission =
        fine.omission("fine clusters").map(|text| format!(" There are gaps, since {text}."));
    let caption = format!(
        "The clusters merge into {fewest} coarse ones, and split into {most} fine ones, which may be \
         stretches of a continuum. A fine cluster's width is its share of its row."
    );
    card(
        Span::Half,
        "Levels",
        &(caption + &omission.unwrap_or_default()),
        nesting([&coarse, clusters, &fine]),
    )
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
    facts.extend(
        found.similarity_convergence().map(|solve| Fact::solver("Similarity solver", solve)),
    );
    facts.extend(
        found.refinement_convergence().map(|solve| Fact::solver("Refinement solver", solve)),
    );
    facts
}
