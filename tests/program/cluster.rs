use std::collections::BTreeSet;

use simlearn::metrics::adjusted_rand_index;

use crate::support::{CELLS, Study, column};

#[test]
fn clusters_go_to_standard_output_in_input_order_and_the_summary_beside_it() {
    let study = Study::new();
    let run = study.succeed("cluster counts.csv --truth truth.csv");
    assert!(run.stdout.starts_with("sample,cluster\n"));
    assert_eq!(column(&run.stdout, 0), Vec::from_iter((0..CELLS).map(|cell| format!("c{cell}"))));
    assert_eq!(adjusted_rand_index(&study.types, &column(&run.stdout, 1)).unwrap(), 1.0);
    for fact in ["90 (c0, c1, c2, …)", "300 (g0,", "counts\n", "3 (sizes 30, 30, 30)", "ARI 1.000"]
    {
        assert!(run.stderr.contains(fact), "{fact}: {}", run.stderr);
    }
    assert!(!run.stderr.contains(['\r', '\u{1b}']), "a progress bar needs a terminal");
}

#[test]
fn every_method_gives_the_count_asked_for() {
    let study = Study::new();
    for method in ["default", "published", "pssc", "sparse-spectral", "spectral", "kmeans"] {
        let run = study.succeed(&format!("cluster counts.csv -k 4 --method {method}"));
        assert_eq!(BTreeSet::from_iter(column(&run.stdout, 1)).len(), 4, "{method}");
    }
}

#[test]
fn neither_the_threads_nor_the_truth_change_the_clusters() {
    let study = Study::new();
    let one = study.succeed("cluster counts.csv -k 7 --seed 5 --threads 1");
    let two = study.succeed("cluster counts.csv -k 7 --seed 5 --threads 2 --truth truth.csv");
    assert_eq!(one.stdout, two.stdout);
}

#[test]
fn parameters_reach_the_method() {
    let study = Study::new();
    for method in ["default", "published"] {
        for option in ["--ridge", "--sparsity", "--entropy", "--fusion", "--resolution"] {
            study.fail(&format!("cluster counts.csv --method {method} {option} -1"), 1, "must be");
        }
    }
    for option in ["-k", "--genes", "--components", "--neighbors"] {
        study.fail(&format!("cluster counts.csv {option} 0"), 1, "is 0, but must be");
    }
    let run = study.succeed("cluster counts.csv --scale transformed");
    assert!(run.stderr.contains("already transformed"));
    study.fail("cluster counts.csv --min-genes 301", 1, "too few");
    study.fail("cluster counts.csv --groups 0", 2, "--groups");
}

#[test]
fn an_empty_sample_has_an_empty_field() {
    let study = Study::new();
    let counts = study.read("counts.csv").replace('\n', ",0\n").replacen(",0\n", ",blank\n", 1);
    study.write("counts.csv", &(counts + ",0"));
    let run = study.succeed("cluster counts.csv");
    assert!(run.stdout.ends_with("\nblank,\n"));
    assert!(run.stderr.contains("empty samples left unassigned: 1"));
}

#[test]
fn an_embedding_can_stand_for_the_matrix() {
    let study = Study::new().with_file("current.h5ad");
    let alone = study.succeed("cluster current.h5ad --embedding X_umap -k 2 --truth type");
    let clusters = column(&alone.stdout, 1);
    assert!(clusters[0] == clusters[1] && clusters[0] != clusters[4] && !clusters[2].is_empty());
    let with_genes = study.succeed("cluster current.h5ad --embedding X_umap -k 2 --markers m.csv");
    assert_eq!(with_genes.stdout, alone.stdout);
    assert!(study.read("m.csv").contains("CD3E"));
    study.fail("cluster current.h5ad --embedding X_pca", 1, "the file has \"X_umap\"");
}

#[test]
fn markers_and_a_report_are_written_with_names_kept_as_text() {
    let study = Study::new();
    study.write("counts.csv", &study.read("counts.csv").replace("\ng", "\n=<script>"));
    let run = study.succeed(
        "cluster counts.csv -q -o out.csv --markers m.csv --top-markers 4 --report r.html",
    );
    assert_eq!((&run.stdout[..], &run.stderr[..]), ("", ""));
    assert_eq!(study.read("out.csv").lines().count(), CELLS + 1);
    let markers = study.read("m.csv");
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(column(&markers, 0))), ["0", "1", "2"]);
    assert!(column(&markers, 2).iter().all(|gene| gene.starts_with("'=<script>")));
    assert_eq!(markers.lines().count(), 1 + 3 * 4);
    let page = study.read("r.html");
    assert!(page.contains("=&lt;script&gt;") && !page.contains("<script>"));
}

#[test]
fn the_demo_prints_its_scores() {
    let run = Study::new().succeed("demo --cells 300 --types 3");
    let ari: f64 = run.stdout.split([' ', ',']).find_map(|word| word.parse().ok()).unwrap();
    assert!(run.stdout.contains("ARI") && ari > 0.95, "{}", run.stdout);
}

#[test]
fn a_studys_results_come_back_from_anndata_and_from_its_table() {
    let study = Study::new();
    study.write("again.csv", &study.read("counts.csv").replace(",1,", ",2,"));
    let table = study.succeed("cluster counts.csv again.csv").stdout;
    study.write("out.csv", &table);
    let scores = study.succeed("cluster counts.csv again.csv --truth out.csv -o out.h5ad").stderr;
    assert!(scores.contains("ARI 1.000"), "{scores}");

    let data = simlearn::io::read(study.path("out.h5ad")).unwrap();
    let clusters = data.labels("cluster").unwrap();
    let names = clusters.codes().iter().map(|code| &clusters.classes()[code.unwrap()]);
    assert!(names.eq(column(&table, 1)));
    assert_eq!(data.samples[CELLS], "c0-again.csv");
    let map = data.embedding("X_umap").unwrap();
    assert!(map.shape() == (2 * CELLS, 2) && map.is_all_finite());
    study.fail("info counts.csv -o info.h5ad", 1, "only `cluster` and `classify`");
}

#[test]
fn an_empty_marker_table_says_what_to_do() {
    let run = Study::new().succeed("cluster counts.csv -k 1 -q --markers m.csv");
    assert!(run.stderr.contains("raise the resolution"), "{}", run.stderr);
}
