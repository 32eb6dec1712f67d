//! The pages, read back as text.

use std::ops::ControlFlow;

use simlearn::Error;
use simlearn::classify::SscLrr;
use simlearn::cluster::{Clustering, Mpssc};
use simlearn::context::{Event, Stage};
use simlearn::data::Data;
use simlearn::faer::{Mat, mat};
use simlearn::markers::MarkerSearch;
use simlearn::preprocess::{PrincipalComponents, Scale, Scaling};
use simlearn::report::{Classes, Report};
use simlearn::simulate::{Counts, Simulated};

use crate::{labels_of, on_threads};

const HOSTILE: &str = "<script>\"a\" & <img src=x>";

fn cells() -> Simulated {
    Counts::default().samples(240).genes(300).shares([3.0, 2.0, 1.0]).generate(0).unwrap()
}

fn clustered() -> (Simulated, Clustering) {
    let cells = cells();
    let found = Mpssc::default().fit(cells.matrix()).unwrap();
    assert_eq!(found.cluster_sizes(), [120, 80, 40]);
    (cells, found)
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

/// Each stretch of text between `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    between(page, &format!("<h2>{heading}</h2>"), "</section>").first().expect(heading)
}

fn numbers(row: &str) -> Vec<&str> {
    between(row, "<td class=\"number\">", "<")
}

/// The dots of a map, by colour.
fn dots(map: &str) -> Vec<Vec<[f64; 2]>> {
    let dot =
        |text: &str| text.split_once(' ').map(|(x, y)| [x, y].map(|v| v.parse().unwrap())).unwrap();
    let paths = between(map, "class=\"dots\" d=\"", "\"");
    paths.into_iter().map(|path| between(path, "M", "h").into_iter().map(dot).collect()).collect()
}

fn assert_sound(page: &str) {
    for fault in ["<script", "<img", "<link", "url(", "@import", "://", "NaN", "inf\""] {
        assert!(!page.contains(fault), "{fault}");
    }
    let links = between(page, "href=\"", "\"");
    assert_eq!(links.len(), page.matches("<svg").count());
    assert!(links.iter().all(|link| link.starts_with("data:image/svg+xml,%3Csvg")));
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
}

#[test]
fn the_clustering_page_holds_the_result() {
    let (cells, found) = clustered();
    let (types, truth, genes) = (names("type ", 3), labels_of(&cells), names("G", 300));
    let report =
        Report::new(cells.matrix()).gene_names(&genes).setting("Seed", 7).notice("read twice");
    let page = report.clustering(&found, Some(Classes::new(&types, &truth).unwrap())).unwrap();
    assert_sound(&page);
    assert!(page.contains("<dt>adjusted Rand index</dt><dd>1.000</dd>"));
    assert!(section(&page, "Settings").contains("<dt>Seed</dt><dd>7</dd>"));
    assert!(section(&page, "Notices").contains("read twice"));
    let overlaps = between(section(&page, "Clusters against true classes"), "<title>", "<");
    assert_eq!(overlaps, ["120 (100%)", "80 (100%)", "40 (100%)"]);

    let x = cells.matrix().as_ref().to_dense().unwrap();
    let markers = MarkerSearch::default().find(&x, found.labels()).unwrap();
    let rows = between(section(&page, "Size and depth"), "<tr><td>", "</tr>");
    assert_eq!(rows.len(), 3);
    for (cluster, row) in rows.into_iter().enumerate() {
        let members = (0..240).filter(|&i| found.labels()[i] == Some(cluster));
        let mut totals: Vec<usize> = members.map(|i| x.row(i).sum() as usize).collect();
        totals.sort_unstable();
        assert_eq!(numbers(row)[0], totals.len().to_string());
        assert_eq!(numbers(row)[2].replace(',', ""), totals[totals.len() / 2].to_string());
        let best = format!(">{}<", genes[markers.of(cluster)[0].gene]);
        assert!(row.contains(&best) && row.contains(&types[cluster]));
        assert!(section(&page, "Marker genes").contains(&best));
    }
}

#[test]
fn the_map_keeps_distinct_types_apart() {
    let (cells, found) = clustered();
    let groups =
        dots(section(&Report::new(cells.matrix()).clustering(&found, None).unwrap(), "Clusters"));
    assert_eq!(groups.iter().map(Vec::len).collect::<Vec<_>>(), [120, 80, 40]);
    let distances = |a: usize, b: usize| {
        let others = &groups[b];
        groups[a].iter().flat_map(move |p| others.iter().map(|q| (p[0] - q[0]).hypot(p[1] - q[1])))
    };
    for (group, members) in groups.iter().enumerate() {
        let within = distances(group, group).sum::<f64>() / members.len().pow(2) as f64;
        assert!(within > 10.0 && distances(group, (group + 1) % 3).all(|across| across > within));
    }
}

#[test]
fn a_given_map_is_drawn_upright_and_in_proportion() {
    let (cells, found) = clustered();
    let corners = [[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]];
    let mut umap = Mat::from_fn(240, 2, |i, axis| corners[found.labels()[i].unwrap()][axis]);
    umap[(0, 1)] = f64::NAN;
    let page =
        Report::new(cells.matrix()).map("X_umap", umap.as_ref()).clustering(&found, None).unwrap();
    assert_sound(&page);
    let map = section(&page, "Clusters");
    assert!(map.contains("X_umap") && map.contains("239 of 240"));
    let [origin, right, above] = [0, 1, 2].map(|group| dots(map)[group][0]);
    assert!(right[0] > origin[0] && right[1] == origin[1] && above[0] == origin[0]);
    assert_eq!(right[0] - origin[0], 2.0 * (origin[1] - above[1]));
}

#[test]
fn a_large_input_is_sampled_alike_on_any_threads_and_keeps_its_rare_type() {
    let model = Counts::default().samples(30_000).genes(12).depth(300.0).separation(2.0);
    let cells = model.shares([0.999, 0.001]).generate(0).unwrap();
    let (types, known) = (names("type ", 2), labels_of(&cells));
    let found = SscLrr::default().fit(cells.matrix(), &known).unwrap();
    let known = Classes::new(&types, &known).unwrap();
    let page = |threads| {
        on_threads(threads, || Report::new(cells.matrix()).classification(&found, known).unwrap())
    };
    let drawn = page(1);
    assert_sound(&drawn);
    let groups = dots(section(&drawn, "Classes"));
    assert!((19_900..=20_000).contains(&groups[0].len()));
    assert_eq!(groups.last().unwrap().len(), 30);
    assert!(drawn == page(2));
}

#[test]
fn the_classification_page_holds_the_result() {
    let cells = cells();
    let (types, genes, samples) = (names("type ", 3), names("G", 300), names("S", 240));
    let mut known = labels_of(&cells);
    known[40..].fill(None);
    let found = SscLrr::default().estimate(true).fit(cells.matrix(), &known).unwrap();
    let report = Report::new(cells.matrix()).gene_names(&genes).sample_names(&samples);
    let page = report.classification(&found, Classes::new(&types, &known).unwrap()).unwrap();
    assert_sound(&page);
    assert!(page.contains("<dt>predicted</dt><dd>200</dd>"));
    let rows = between(section(&page, "Classes and key genes"), "<tr><td>", "</tr>");
    let diagonal = between(section(&page, "Cross-validated confusion matrix"), "<title>", "<");
    for (class, size) in [120, 80, 40].into_iter().enumerate() {
        let given = known.iter().filter(|&&label| label == Some(class)).count();
        assert_eq!(numbers(rows[class])[..3], [size, given, size - given].map(|n| n.to_string()));
        assert!(rows[class].contains(&format!(">{}<", genes[found.key_genes(class)[0].gene])));
        assert_eq!(diagonal[class], format!("{given} (100%)"));
    }
    let bars = between(section(&page, "Spread of the confidences"), "<title>", "<");
    assert_eq!(bars.iter().map(|bar| bar.parse::<usize>().unwrap()).sum::<usize>(), 200);
    let confidence = |&sample: &usize| found.confidences()[sample];
    let least = (40..240).min_by(|a, b| confidence(a).total_cmp(&confidence(b))).unwrap();
    assert_eq!(
        between(section(&page, "Least certain samples"), "<tr><td>", "<")[0],
        samples[least]
    );
}

#[test]
fn users_text_stays_text() {
    let (cells, clusters) = clustered();
    let (types, genes, samples) = (names(HOSTILE, 3), names(HOSTILE, 300), names(HOSTILE, 240));
    let mut labels = labels_of(&cells);
    labels[40..].fill(None);
    let classes = SscLrr::default().estimate(true).fit(cells.matrix(), &labels).unwrap();
    let (known, umap) = (Classes::new(&types, &labels).unwrap(), Mat::zeros(240, 2));
    let report = Report::new(cells.matrix()).gene_names(&genes).sample_names(&samples);
    let report =
        report.title(HOSTILE).setting(HOSTILE, HOSTILE).notice(HOSTILE).map(HOSTILE, umap.as_ref());
    for page in [report.clustering(&clusters, Some(known)), report.classification(&classes, known)]
    {
        let page = page.unwrap();
        assert_sound(&page);
        assert!(page.contains("<h1>&lt;script&gt;&quot;a&quot; &amp; &lt;img src=x&gt;</h1>"));
        assert!(!page.contains("\"a\""));
    }
}

#[test]
fn many_groups_and_long_names_leave_the_page_small() {
    let cells = Counts::default().samples(260).genes(400).types(130).generate(0).unwrap();
    let found = Mpssc::default().clusters(130).fit(cells.matrix()).unwrap();
    let (long, truth) = (names(&"\"".repeat(5000), 400), labels_of(&cells));
    let report = Report::new(cells.matrix()).gene_names(&long);
    let page = report.clustering(&found, Some(Classes::new(&long, &truth).unwrap())).unwrap();
    assert_sound(&page);
    assert!(section(&page, "Notices").contains("the 100 largest of 130 clusters"));
    assert_eq!(between(section(&page, "Size and depth"), "<tr><td>", "</tr>").len(), 100);
}

#[test]
fn tiny_and_awkward_inputs_get_a_page() {
    let mut gappy = cells().matrix().as_ref().to_dense().unwrap();
    gappy.row_mut(3).fill(0.0);
    gappy[(5, 5)] = f64::NAN;
    for (x, clusters) in [(mat![[1.0], [2.0]], 1), (mat![[1.0], [2.0]], 2), (gappy, 1)] {
        let found = Mpssc::default().clusters(clusters).fit(&x).unwrap();
        let unknown = vec![None; x.nrows()];
        let page =
            Report::new(&x).clustering(&found, Some(Classes::new(&[], &unknown).unwrap())).unwrap();
        assert_sound(&page);
        assert_eq!(
            dots(section(&page, "Clusters")).concat().len(),
            found.labels().iter().flatten().count()
        );
        assert_eq!(page.contains("<dt>unassigned</dt><dd>1</dd>"), x.nrows() > 2);
        assert!(found.notices().iter().all(|notice| page.contains(&notice.to_string())));
    }
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let (cells, found) = clustered();
    let (report, few, tall) = (Report::new(cells.matrix()), names("", 2), Mat::zeros(240, 1));
    let refusals = [
        (Report::new(&mat![[1.0]]).clustering(&found, None), "labels in the result"),
        (report.clone().gene_names(&few).clustering(&found, None), "gene names"),
        (report.clone().sample_names(&few).clustering(&found, None), "sample names"),
        (report.clone().map("", tall.as_ref()).clustering(&found, None), "columns in the map"),
        (report.clone().map("", tall.transpose()).clustering(&found, None), "rows of the map"),
        (report.clustering(&found, Some(Classes::new(&few, &[Some(1)]).unwrap())), "classes"),
    ];
    for (result, cause) in refusals {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(matches!(Classes::new(&few, &[Some(2)]), Err(Error::Parameter { .. })));
    let cancel = |event: &Event| match event {
        Event::Progress { stage: Stage::Layout, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    assert!(matches!(report.observer(cancel).clustering(&found, None), Err(Error::Cancelled)));
}

#[test]
fn the_page_takes_the_scale_of_the_fit_unless_given_one() {
    let (cells, as_is) = (cells(), Scaling::default().scale(Scale::Transformed));
    let method = Mpssc::default().preprocess(PrincipalComponents::default().scaling(as_is));
    let (found, report) = (method.fit(cells.matrix()).unwrap(), Report::new(cells.matrix()));
    assert!(report.clustering(&found, None).unwrap().contains("<dd>already transformed</dd>"));
    let page = report.scaling(Scaling::default()).clustering(&found, None).unwrap();
    assert!(page.contains("<dd>counts</dd>"));
}

#[test]
fn batches_get_a_map_and_each_clusters_make_up() {
    let (cells, found) = clustered();
    // The smallest cluster is all of the second day, and so is every fourth cell of the others.
    let mut seen = [0; 3];
    let days = Vec::from_iter(found.labels().iter().flatten().map(|&cluster| {
        seen[cluster] += 1;
        usize::from(cluster == 2 || seen[cluster] % 4 == 0)
    }));
    let report = Report::new(Data::from(cells.matrix()).with_batches(&days).unwrap());
    let (named, codes) = (names("day ", 2), Vec::from_iter(days.iter().copied().map(Some)));
    let with_names = report.clone().batches(Classes::new(&named, &codes).unwrap());
    for (report, name) in [(report, ">1<"), (with_names, ">day 1<")] {
        let page = report.clustering(&found, None).unwrap();
        assert_sound(&page);
        let map = section(&page, "Batches");
        assert!(dots(map).concat().len() == 240 && map.contains(name));
        let parts = between(section(&page, "Make-up by batch"), "<title>", "<");
        assert_eq!(parts, ["90", "30", "60", "20", "40", "150", "90"]);
    }
}

#[test]
fn a_cluster_of_dying_cells_is_flagged_and_one_that_is_only_rich_in_mitochondria_is_not() {
    let (cells, found) = clustered();
    let (x, mut genes) = (cells.matrix().as_ref().to_dense().unwrap(), names("G", 300));
    genes[0] = "mt-Co1".to_owned();
    let page = |last_gene: usize| {
        let x = Mat::from_fn(240, 300, |i, gene| match (found.labels()[i], gene) {
            (Some(2), 0) => (x.row(i).sum() / 2.0).round(),
            (Some(2), _) => f64::from(gene <= last_gene) * (x[(i, gene)] + 1.0),
            (_, 0) => 1.0,
            _ => x[(i, gene)],
        });
        Report::new(&x).gene_names(&genes).clustering(&found, None).unwrap()
    };
    assert!(section(&page(30), "Notices").contains("mitochondrial share: 2<"));
    assert_eq!(page(30).matches("dying? ").count(), 1);
    assert!(page(300).contains("Mitochondrial") && !page(300).contains("dying"));
}

#[test]
fn the_levels_and_the_stability_are_shown() {
    let cells = Counts::default().samples(900).genes(300).types(9).generate(0).unwrap();
    let found = Mpssc::default().stability(true).fit(cells.matrix()).unwrap();
    let page = Report::new(cells.matrix()).clustering(&found, None).unwrap();
    assert_sound(&page);
    let counts =
        [found.coarse().cluster_count(), found.cluster_count(), found.fine().cluster_count()];
    assert_eq!(between(section(&page, "Levels"), "<title>", "<").len(), counts.iter().sum());
    assert_eq!(dots(section(&page, "Stability")).concat().len(), 900);
    let rows = between(section(&page, "Size and depth"), "<tr><td>", "</tr>");
    let figures = found.stability().unwrap().clusters();
    assert!(rows.iter().zip(figures).all(|(row, figure)| row.contains(&format!(">{figure:.2}<"))));
}

#[test]
fn predictions_claim_no_accuracy_and_point_out_a_type_that_the_reference_lacks() {
    let cells = Counts::default().samples(800).genes(600).types(4).generate(0).unwrap();
    let x = cells.matrix().as_ref().to_dense().unwrap();
    let seen = Vec::from_iter((0..400).filter(|&i| cells.labels()[i] < 3));
    let reference = Mat::from_fn(seen.len(), 600, |i, gene| x[(seen[i], gene)]);
    let known = Vec::from_iter(seen.iter().map(|&i| Some(cells.labels()[i])));
    let fit = SscLrr::default().estimate(true).fit(&reference, &known).unwrap();
    let query = x.subrows(400, 400);
    let found = fit.model().predict(query).unwrap();
    let page = Report::new(query).predictions(&found).unwrap();
    assert_sound(&page);
    assert!(!page.to_lowercase().contains("cross-validated"));
    let rows = between(section(&page, "Groups of no known class"), "<tr><td>", "</tr>");
    let strangers = cells.labels()[400..].iter().filter(|&&label| label == 3).count();
    let listed: usize = rows.iter().map(|row| numbers(row)[0].parse::<usize>().unwrap()).sum();
    assert!(listed.abs_diff(strangers) <= strangers / 10, "{listed} of {strangers}");
    assert!(rows[0].contains("specificity"));
}
