//! Matrix Market files, alone and in 10x folders.

use simlearn::io::{self, Format, Reader, SamplesIn};

use crate::support::{Folder, assert_refused, gzipped, read, read_with, rows};

/// Three genes by two cells.
const MATRIX: &str =
    "%%MatrixMarket matrix coordinate integer general\n%\n3 2 4\n3 1 5\n1 1 12\n2 2 7\n3 2 1\n";
const VALUES: [[f64; 3]; 2] = [[12.0, 0.0, 5.0], [0.0, 7.0, 1.0]];

fn matrix(banner: &str, body: &str) -> Vec<Vec<f64>> {
    rows(&read(format!("%%MatrixMarket matrix {banner}\n{body}")).unwrap())
}

#[test]
fn a_lone_file_has_genes_in_rows_and_numbers_for_names() {
    let data = read(MATRIX).unwrap();
    assert_eq!((rows(&data), data.format()), (VALUES.map(Vec::from).into(), Format::MatrixMarket));
    assert_eq!(data.samples, ["1", "2"]);
    let turned = read_with(Reader::default().samples_in(SamplesIn::Rows), MATRIX).unwrap();
    assert_eq!(rows(&turned), [[12.0, 0.0], [0.0, 7.0], [5.0, 1.0]]);
}

#[test]
fn every_real_form_of_the_specification_is_read() {
    assert_eq!(matrix("array real general", "3 2\n12\n0\n5\n0\n7e0\n1\n"), VALUES);
    assert_eq!(matrix("Coordinate Pattern General", "2 1 1\n\n2 1\n"), [[0.0, 1.0]]);
    let lower = "2 2 1\r\n 2\t1  .5\r\n";
    assert_eq!(matrix("coordinate real symmetric", lower), [[0.0, 0.5], [0.5, 0.0]]);
    assert_eq!(matrix("coordinate real skew-symmetric", lower), [[0.0, 0.5], [-0.5, 0.0]]);
    assert_eq!(matrix("coordinate real general", "1 1 2\n1 1 2\n1e+00 1 3\n"), [[5.0]]);
}

#[test]
fn whole_numbers_of_every_length_are_exact() {
    let numbers: Vec<u64> = (0..12).map(|digits| 987_654_321_098 / 10_u64.pow(digits)).collect();
    let entries = (1..).zip(&numbers).map(|(row, number)| format!("{row} 1 {number}\n"));
    let found =
        matrix("coordinate integer general", &format!("12 1 12\n{}", String::from_iter(entries)));
    assert_eq!(found, [Vec::from_iter(numbers.iter().map(|&number| number as f64))]);
}

#[test]
fn a_file_at_odds_with_its_header_is_refused() {
    assert_refused(read(MATRIX.replace("3 2 1\n", "")), "promises 4 entries, but has 3");
    assert_refused(
        read(MATRIX.replace("1 1 12", "0 1 12")),
        "line 5: row 0, column 1 lies outside",
    );
    assert_refused(read(MATRIX.replace("1 1 12", "1 1 1:")), "line 5: \"1 1 1:\" is not an entry");
    assert_refused(read(MATRIX.replace("integer", "complex")), "line 1: expected a real");
    assert_refused(read(MATRIX.replace("3 2 4", "4000000000 4000000000 4")), "it claims");
    let huge = MATRIX.replace("3 2 4", "4000000000 4000000000 90000000000");
    assert_refused(read(huge), "promises 90000000000 entries");
    assert_refused(read(&gzipped(MATRIX)[..40]), "damaged or cut off");
}

#[test]
fn a_folder_is_read_plain_or_gzipped_with_one_to_three_columns_of_genes() {
    let typed = "E1\tA\tGene Expression\nE2\tB\tAntibody Capture\nE3\tC\tGene Expression\n";
    for (name, features, genes) in [
        ("genes.tsv", "A\nB\nC\n", &["A", "B", "C"][..]),
        ("genes.tsv", "E1\tA\r\nE2\tB\r\nE3\tC", &["A", "B", "C"]),
        ("features.tsv", typed, &["A", "C"]),
    ] {
        for packed in [false, true] {
            let folder = Folder::new();
            for (name, text) in
                [("matrix.mtx", MATRIX), ("barcodes.tsv", "x-1\ny-1\n"), (name, features)]
            {
                match packed {
                    true => folder.file(&format!("{name}.gz"), gzipped(text)),
                    false => folder.file(name, text),
                };
            }
            let data = io::read(folder.path()).unwrap();
            assert_eq!((data.format(), data.files().len()), (Format::TenxFolder, 4));
            assert_eq!(data.samples, ["x-1", "y-1"]);
            assert_eq!(data.genes, genes);
            assert_eq!(rows(&data)[0].last(), Some(&5.0));
        }
    }
}

#[test]
fn names_beside_a_file_are_found_by_its_prefix_and_must_fit() {
    let folder = Folder::new();
    let path = folder.file("GSM1_matrix.mtx", MATRIX);
    folder.file("GSM1_barcodes.tsv", "p\nq\nr\n");
    let turned = io::read(&path).unwrap();
    assert_eq!((turned.matrix.nrows(), &turned.samples[2][..]), (3, "r"));
    folder.file("GSM1_barcodes.tsv", "p\n");
    assert_refused(io::read(&path), "GSM1_barcodes.tsv: it has 1 names, but the matrix needs 2");
    folder.file("GSM2_matrix.mtx", MATRIX);
    assert_refused(io::read(folder.path()), "\"GSM1_matrix.mtx\", \"GSM2_matrix.mtx\"");
}

#[test]
fn a_folder_of_genomes_needs_a_choice() {
    let folder = Folder::new();
    assert_refused(io::read(folder.path()), "no matrix.mtx");
    folder.file("hg19/matrix.mtx", MATRIX);
    assert_eq!(rows(&io::read(folder.path()).unwrap()), VALUES);
    folder.file("mm10/matrix.mtx", MATRIX.replace("12", "13"));
    assert_refused(io::read(folder.path()), "several genomes: \"hg19\", \"mm10\"");
    assert_eq!(rows(&Reader::default().genome("mm10").read(folder.path()).unwrap())[0][0], 13.0);
}
