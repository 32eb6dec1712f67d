//! Several inputs in one run.

use std::fmt::Write;
use std::ops::Range;

use crate::support::{CELLS, Study, column};

const HALF: usize = CELLS / 2;

/// The fields of `counts.csv`, with a third of the genes tripled in the second half of the cells.
fn fields(study: &Study) -> Vec<Vec<String>> {
    let field = |gene: usize, cell: usize, text: &str| match text.parse::<u32>() {
        Ok(count) if gene.is_multiple_of(3) && cell > HALF => (3 * count).to_string(),
        _ => text.to_owned(),
    };
    let line = |(gene, line): (usize, &str)| {
        line.split(',').enumerate().map(|(cell, text)| field(gene, cell, text)).collect()
    };
    study.read("counts.csv").lines().enumerate().map(line).collect()
}

/// Saves some cells as a table, in which they are named from c0 on.
fn save_table(study: &Study, name: &str, cells: Range<usize>, rename: impl Fn(&str) -> String) {
    let fields = fields(study);
    let mut text = fields[0][..=cells.len()].join(",");
    for line in fields[1..].iter().rev() {
        write!(text, "\n{},{}", rename(&line[0]), line[1..][cells.clone()].join(",")).unwrap();
    }
    study.write(name, &text);
}

/// Saves some cells as a 10x folder, in which they are named from c0 on.
fn save_folder(study: &Study, name: &str, cells: Range<usize>) {
    let (fields, mut entries, mut genes) = (fields(study), Vec::new(), String::new());
    for (gene, line) in fields.iter().enumerate().skip(1) {
        writeln!(genes, "ENSG{gene:011}\t{}\tGene Expression", line[0]).unwrap();
        let counts = line[1..][cells.clone()].iter().zip(1..).filter(|(count, _)| *count != "0");
        entries.extend(counts.map(|(count, cell)| format!("{gene} {cell} {count}\n")));
    }
    let shape = format!("{} {} {}", fields.len() - 1, cells.len(), entries.len());
    let banner = "%%MatrixMarket matrix coordinate integer general";
    std::fs::create_dir_all(study.path(name)).unwrap();
    study.write(&format!("{name}/matrix.mtx"), &format!("{banner}\n{shape}\n{}", entries.concat()));
    study.write(&format!("{name}/features.tsv"), &genes);
    study.write(&format!("{name}/barcodes.tsv"), &fields[0][1..=cells.len()].join("\n"));
}

fn two_folders() -> Study {
    let study = Study::new();
    save_folder(&study, "runs/control", 0..HALF);
    save_folder(&study, "runs/treated/outs/filtered_feature_bc_matrix", HALF..CELLS);
    save_folder(&study, "runs/treated/outs/raw_feature_bc_matrix", 0..CELLS);
    study
}

fn assert_finds_types(study: &Study, table: &str) {
    let clusters: Vec<usize> = column(table, 1).iter().map(|x| x.parse().unwrap()).collect();
    assert_eq!(simlearn::metrics::adjusted_rand_index(&study.types, &clusters).unwrap(), 1.0);
}

#[test]
fn two_folders_give_the_labels_of_one_file_with_batches() {
    let study = two_folders();
    save_folder(&study, "all", 0..CELLS);
    let batches = (0..CELLS).map(|cell| format!("c{cell},day {}\n", cell / HALF));
    study.write("days.csv", &format!("sample,batch\n{}", String::from_iter(batches)));

    let apart = study.succeed("cluster runs/control runs/treated");
    let together = study.succeed("cluster all --batch days.csv");
    assert_eq!(column(&apart.stdout, 1), column(&together.stdout, 1));
    assert_finds_types(&study, &apart.stdout);
    assert!(together.stdout.starts_with("sample,cluster\n"));
    assert!(together.stderr.contains("batches    2 (day 0, day 1)"));
    assert!(apart.stdout.starts_with("sample,cluster,input\nc0,"));
    assert_eq!(column(&apart.stdout, 0)[HALF], "c0");
    assert_eq!(column(&apart.stdout, 2)[HALF - 1..=HALF], ["control", "treated"]);

    assert_eq!(study.succeed("cluster runs").stdout, apart.stdout);
    assert_ne!(study.succeed("cluster runs --no-correction").stdout, apart.stdout);
}

#[test]
fn formats_are_joined_by_identifier_or_symbol_in_any_order_and_case() {
    let study = two_folders();
    let id = |gene: &str| format!("ENSG{:011}.7", gene[1..].parse::<usize>().unwrap() + 1);
    let symbol =
        |gene: &str| if gene.ends_with('7') { format!("x{gene}") } else { gene.to_uppercase() };
    save_table(&study, "ids.csv", 0..30, id);
    save_table(&study, "symbols.csv", 30..HALF, symbol);
    let run =
        study.succeed("cluster ids.csv symbols.csv runs/treated --markers m.csv --report r.html");
    assert!(run.stderr.contains("genes      270 shared"), "{}", run.stderr);
    assert_finds_types(&study, &run.stdout);
}

#[test]
fn inputs_that_cannot_be_joined_are_refused() {
    let study = two_folders();
    save_table(&study, "other.csv", 0..HALF, |gene| format!("probe_{gene}"));
    let run = study.fail("cluster runs/control other.csv", 1, "other.csv: too few genes in common");
    assert!(run.stderr.contains("\"g0\"") && run.stderr.contains("\"probe_g299\""));
    study.fail("cluster runs runs/control", 1, "given twice");
    study.fail("cluster runs --batch donor", 1, "no label column \"donor\"");
    study.fail("cluster runs -o runs/control/barcodes.tsv", 1, "also an input");
}

#[test]
fn a_result_serves_as_labels_though_barcodes_repeat() {
    let study = two_folders();
    let clusters = study.succeed("cluster runs").stdout;
    study.write("some.csv", &Vec::from_iter(clusters.lines().take(HALF)).join("\n"));
    let classes = study.succeed("classify runs --labels some.csv").stdout;
    assert!(classes.starts_with("sample,class,confidence,input\n"));
    assert_eq!(column(&classes, 1), column(&clusters, 1));
    study.fail("classify runs --labels known.csv", 1, "several samples are called");
}

#[test]
fn a_column_of_labels_need_not_be_in_every_input() {
    let study = Study::new();
    let rows = |kind: &dyn Fn(usize) -> String| {
        String::from_iter((0..6).map(|i| format!("s{i},{}{},{}\n", kind(i), i % 2 * 9, i + 1)))
    };
    study.write("a.csv", &format!("sample,type,CD3E,LYZ\n{}", rows(&|i| format!("t{},", i % 2))));
    study.write("b.csv", &format!("sample,CD3E,LYZ\n{}", rows(&|_| String::new())));
    let run = study.succeed("info a.csv b.csv --samples-in rows --labels type");
    assert!(run.stdout.contains("samples    12") && run.stdout.contains("6 known; classes: 2"));
}
