//! Text as everyday tools write it.

use std::io::Write;

use simlearn::Notice;
use simlearn::io::{self, Dataset, Evidence, LabelFile, Reader, SamplesIn};

use crate::support::{Folder, assert_refused, gzipped, read, read_with, rows, strings};

const GENES: [&str; 6] = ["CD3E", "MS4A1", "NKG7", "B2M", "KRT18", "S100A9"];
const BARCODES: [&str; 3] = ["AAACCTGAGAAACCAT-1", "AAACCTGAGAAACCGC-1", "TTTGTCATCTTTAGTC-1"];

/// The count of a gene in a sample, of which a third are zero.
fn count(sample: usize, gene: usize) -> usize {
    (sample + gene) % 3 * (1 + gene)
}

/// A header, then 30 genes in 3 samples between the fields that `front` and `back` give.
fn by_gene(
    header: &str,
    front: impl Fn(usize) -> String,
    back: impl Fn(usize) -> String,
) -> String {
    let row =
        |g| format!("{}\t{}\t{}\t{}{}\n", front(g), count(0, g), count(1, g), count(2, g), back(g));
    format!("{header}\n{}", String::from_iter((0..30).map(row)))
}

fn gene(number: usize) -> String {
    format!("{}{}", GENES[number % 6], number / 6)
}

fn nothing(_: usize) -> String {
    String::new()
}

fn counts(genes: usize) -> Vec<Vec<f64>> {
    (0..3).map(|sample| (0..genes).map(|gene| count(sample, gene) as f64).collect()).collect()
}

#[track_caller]
fn assert_counts(text: impl AsRef<[u8]>) -> Dataset {
    let data = read(text).unwrap();
    assert_eq!((rows(&data), &data.genes[0]), (counts(30), &gene(0)));
    data
}

#[test]
fn lists_within_a_field_do_not_part_it() {
    let exons = |g| format!("{}\t1;1;1;1\t10;20;30;40\t15;25;35;45\t+;+;+;+\t{}", gene(g), 900 + g);
    let table = by_gene("Geneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\tc", exons, nothing);
    assert_counts(format!("# Program:featureCounts v2.0.3\n{table}"));
    assert_counts(table.replace('\t', ","));
    let lists = |g| format!("{}\t1|2|3|4|5|6|7|8", gene(g));
    assert_counts(by_gene("#1.2\n30\t3\nNAME\tDescription\ta\tb\tc", lists, nothing));
}

#[test]
fn counters_and_further_headers_are_left_out_with_a_note() {
    let table = |top: &str| by_gene(&format!("\ta\tb\tc{top}"), gene, nothing);
    for (text, skipped) in [
        (table("") + "__no_feature\t900\t900\t900\n", "__no_feature"),
        (table("\nN_unmapped\t900\t900\t900"), "N_unmapped"),
        (table("\ngroup\tB\tT\tNK"), "group"),
        (table("\ngene_id\tcount\tcount\tcount"), "gene_id"),
        (table("\ngene\t\t\t"), "gene"),
    ] {
        let data = assert_counts(text);
        assert_eq!(data.samples, ["a", "b", "c"]);
        assert!(data.notes().contains(&Notice::SkippedRows(strings(&[skipped]))), "{skipped}");
    }
}

#[test]
fn numbers_unlike_the_samples_are_left_out_under_any_heading() {
    let length = |g| format!("\t{}", 700 + 31 * g);
    let front = by_gene("gene\tbp\ta\tb\tc", |g| gene(g) + &length(g), nothing);
    assert!(assert_counts(front).notes().contains(&Notice::AnnotationColumns(strings(&["bp"]))));
    assert_counts(by_gene("gene\ta\tb\tc\tNCBI", gene, length));
    assert_counts(by_gene("gene\ta\tb\tc\tENTREZID", gene, |g| format!("\t{g}")));
    // Where the columns are genes, one of them may well be high in every sample.
    let cells = by_gene("cell\tA\tB\tC\tMALAT1", |g| format!("c{g}"), length);
    assert_eq!(read(cells).unwrap().genes, ["A", "B", "C", "MALAT1"]);
}

#[test]
fn the_shape_of_the_names_outweighs_a_heading() {
    let specimens = "sample\tAB-30-PA1-01\tAB-30-PA2-01\tAB-30-PA3-01";
    assert_counts(by_gene(specimens, gene, nothing));
    assert_counts(by_gene("sample\tp1\tp2\tp3", gene, nothing));
    assert_counts(by_gene("gene\ta\tb\tc\ttype", gene, |_| "\tprotein_coding".into()));
    let cells = format!(",{}\nCell_1,1,2,3,4,5,6\nCell_2,0,1,0,1,0,1\n", GENES.join(","));
    assert_eq!(read(&cells).unwrap().genes, GENES);
    assert_refused(read(format!("gene{cells}")), "the columns are named like genes");
    let barcoded = format!(",barcode,A,B\nx,{},1,2\ny,{},3,4\n", BARCODES[0], BARCODES[1]);
    assert_eq!(read(barcoded).unwrap().samples, ["x", "y"]);
}

#[test]
fn a_long_table_is_refused() {
    let rows = (0..18).map(|i| format!("{}\t{}\t{i}\n", 5000 + i / 6, GENES[i % 6]));
    assert_refused(
        read(format!("Cell_Index\tGene\tReads\n{}", String::from_iter(rows))),
        "long table",
    );
}

#[test]
fn a_comment_may_be_in_any_encoding() {
    assert_counts(
        [b"!Series_summary\t5 \xb5g\n", by_gene("ID_REF\ta\tb\tc", gene, nothing).as_bytes()]
            .concat(),
    );
}

#[test]
fn a_gct_gives_symbols_and_may_leave_a_last_value_out() {
    let gct = by_gene(
        "#1.2\n30\t3\nNAME\tDescription\ta\tb\tc",
        |g| format!("{g}_at\t{}", gene(g)),
        nothing,
    );
    assert_eq!(assert_counts(&gct).gene_ids.unwrap()[1], "1_at");
    assert!(rows(&read(gct.replacen("\t1\t2\n", "\t1\n", 1)).unwrap())[2][0].is_nan());
    assert_eq!(read(gct.replace("\n0_at", "\nTotal")).unwrap().genes.len(), 29);
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let mut packed = gzipped("id,a\n");
    let megabyte = gzipped(vec![b'7'; 1 << 20]);
    (0..5000).for_each(|_| packed.write_all(&megabyte).unwrap());
    assert_refused(read(packed), "it is longer than 128 MiB");
}

fn market(genes_in_rows: bool) -> String {
    let entries = (0..18).map(|i| (i / 6, i % 6)).map(|(s, g)| {
        let (row, column) = if genes_in_rows { (g, s) } else { (s, g) };
        format!("{} {} {}\n", row + 1, column + 1, count(s, g))
    });
    let shape = if genes_in_rows { "6 3" } else { "3 6" };
    format!(
        "%%MatrixMarket matrix coordinate integer general\n{shape} 18\n{}",
        String::from_iter(entries)
    )
}

fn list(header: &str, names: &[&str], line: impl Fn(usize, &str) -> String) -> String {
    (1..).zip(names).fold(header.to_owned(), |text, (i, name)| text + &line(i, name) + "\n")
}

fn plain(names: &[&str]) -> String {
    names.join("\n")
}

#[track_caller]
fn assert_named(names: [&str; 3], texts: [String; 3]) {
    let folder = Folder::new();
    let paths = Vec::from_iter(names.iter().zip(texts).map(|(name, text)| folder.file(name, text)));
    folder.file("README.txt", "Counts\nof three cells\nfrom blood\n");
    let data = io::read(&paths[0]).unwrap();
    assert_eq!(
        (rows(&data), &data.samples, &data.genes),
        (counts(6), &strings(&BARCODES), &strings(&GENES))
    );
    assert!(!data.notes().iter().any(Notice::is_warning), "{:?}", data.notes());
}

#[test]
fn the_files_that_fit_a_matrix_name_it_and_orient_it() {
    for names in [
        ["cells_x_genes.mtx", "cells_x_genes.barcodes.txt", "cells_x_genes.genes.txt"],
        ["quants_mat.mtx", "quants_mat_rows.txt", "quants_mat_cols.txt"],
        ["spliced.mtx", "barcodes.tsv", "features.tsv"],
        ["GSM1_matrix_a.mtx", "GSM1_barcodes_a.tsv", "GSM1_features_a.tsv"],
        ["E-MTAB-1.mtx", "E-MTAB-1.mtx_cols", "E-MTAB-1.mtx_rows"],
    ] {
        for genes_in_rows in [true, false] {
            assert_named(names, [market(genes_in_rows), plain(&BARCODES), plain(&GENES)]);
        }
    }
}

#[test]
fn name_files_may_have_headers_row_numbers_and_any_delimiter() {
    let names = ["count_matrix.mtx", "cell_metadata.csv", "all_genes.csv"];
    let cells = list("bc_wells,sample\n", &BARCODES, |_, name| format!("{name},a"));
    let genes = list("gene_id,gene_name,genome\n", &GENES, |i, name| format!("E{i},{name},hg38"));
    assert_named(names, [market(false), cells, genes]);
    for (header, line) in [
        ("\"x\"\n", (|i, name| format!("\"{i}\" \"{name}\"")) as fn(usize, &str) -> String),
        (",0\n", |i, name| format!("{},{name}", i - 1)),
        ("0\n", |_, name| name.to_owned()),
        ("V1\n", |_, name| name.to_owned()),
    ] {
        assert_named(
            names,
            [market(true), list(header, &BARCODES, line), list(header, &GENES, line)],
        );
    }
}

#[test]
fn a_name_may_hold_a_space_and_a_table_of_results_names_nothing() {
    let folder = Folder::new();
    let path = folder.file("counts.mtx", market(true));
    folder.file("out.csv", "sample,cluster\n1,0\n2,0\n3,0\n");
    assert_eq!(io::read(&path).unwrap().files(), std::slice::from_ref(&path));
    folder.file("cells.txt", "cell 1\ncell 2\ncell 3\n");
    assert_eq!(io::read(&path).unwrap().samples[2], "cell 3");
}

#[test]
fn another_matrix_keeps_its_names_and_an_unnamed_side_is_a_warning() {
    let folder = Folder::new();
    let path = folder.file("a_matrix.mtx", market(true));
    folder.file("b_matrix.mtx", market(true));
    folder.file("b_barcodes.tsv", plain(&BARCODES));
    folder.file("features.tsv", plain(&GENES));
    let data = io::read(path).unwrap();
    assert_eq!((&data.samples, &data.genes), (&strings(&["1", "2", "3"]), &strings(&GENES)));
    let warnings = Vec::from_iter(data.notes().iter().filter(|notice| notice.is_warning()));
    assert_eq!(warnings, [&Notice::Unnamed { samples: true, genes: false }]);
    let custom = Notice::Orientation { samples_in: SamplesIn::Columns, evidence: Evidence::Custom };
    assert!(read(market(true)).unwrap().notes().contains(&custom) && custom.is_warning());
}

#[test]
fn two_feature_types_are_never_pooled() {
    let folder = Folder::new();
    let path = folder.file("matrix.mtx", market(true));
    let kind = |i| if i < 5 { "Antibody Capture" } else { "Multiplexing Capture" };
    folder.file("features.tsv", list("", &GENES, |i, name| format!("E{i}\t{name}\t{}", kind(i))));
    assert_refused(io::read(&path), "\"Antibody Capture\", \"Multiplexing Capture\"");
    let tags = Reader::default().feature_type("Multiplexing Capture").read(&path).unwrap();
    assert_eq!((tags.genes, tags.gene_ids), (strings(&GENES[4..]), Some(strings(&["E5", "E6"]))));
}

fn classes(text: &str, samples: &[&str]) -> Vec<String> {
    let file = LabelFile::read(Folder::new().file("labels", text)).unwrap();
    let labels = file.labels(&strings(samples)).unwrap();
    labels.codes().iter().map(|code| code.map_or("", |c| &labels.classes()[c]).to_owned()).collect()
}

#[test]
fn metadata_and_result_tables_give_their_class_column() {
    for text in [
        "sample\tcelltype\na\td0\tB\nb\td1\tT\n",
        "sample\tcelltype\t\na\td0\tB\t\nb\td1\tT\t\n",
        "#Patient Identifier\tSample Identifier\tKind\n#STRING\tSTRING\tSTRING\n\
         PATIENT_ID\tSAMPLE_ID\tSUBTYPE\np\ta\tB\nq\tb\tT\n",
        "sample,cluster,coarse,fine,stability,input\na,B,0,3,0.91,one.h5\nb,T,0,4,1.00,two.h5\n",
        "sample,class,confidence,input\na,B,0.91,one.h5\nb,T,1.00,two.h5\n",
    ] {
        assert_eq!(classes(text, &["a", "b"]), ["B", "T"], "{text}");
    }
}

#[test]
fn names_that_r_has_dotted_still_match() {
    assert_eq!(classes("id,class\nA-1,x\n2 B,y\n", &["X2.B", "A.1"]), ["y", "x"]);
    assert_eq!(classes("id,class\nA.1,x\nX2.B,y\n", &["2 B", "A-1"]), ["y", "x"]);
    assert_eq!(classes("id,class\nCD4-,x\nB,y\n", &["CD4+", "B"]), ["", "y"]);
    let labels = LabelFile::read(Folder::new().file("labels", "id,class\nA-1,x\n")).unwrap();
    let data = read_with(Reader::default().samples_like(&labels), ",u,v\nA.1,1,2\n").unwrap();
    assert_eq!(data.samples, ["A.1"]);
}
