//! Delimited tables and GCT.

use simlearn::Notice;
use simlearn::io::{Decimal, Evidence, LabelFile, Reader, SamplesIn};
use simlearn::matrix::Matrix;

use crate::support::{Folder, assert_refused, gzipped, read, read_with, rows, strings};

const CLEAN: &str = "gene,s1,s2,s3\nCD3E,0,1234.5,3\nLYZ,12,0,-0.25\nNKG7,0,0,8\n";
const VALUES: [[f64; 3]; 3] = [[0.0, 12.0, 0.0], [1234.5, 0.0, 0.0], [3.0, -0.25, 8.0]];

#[track_caller]
fn assert_like_clean(case: &str, bytes: impl AsRef<[u8]>) {
    let data = read(bytes).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(rows(&data), VALUES, "{case}");
    assert_eq!(data.samples, ["s1", "s2", "s3"], "{case}");
    assert_eq!(data.genes, ["CD3E", "LYZ", "NKG7"], "{case}");
}

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

/// Puts a column after the names.
fn with_column(cells: [&str; 4]) -> String {
    each_line(|number, line| line.replacen(',', &format!(",{},", cells[number]), 1))
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let utf16 = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    assert_like_clean("UTF-16LE", utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_like_clean("UTF-16BE", utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    assert_like_clean("byte-order mark", format!("\u{feff}{CLEAN}"));
    assert_like_clean("CRLF", CLEAN.replace('\n', "\r\n"));
    assert_like_clean("CR", CLEAN.replace('\n', "\r"));
    assert_like_clean("no last line end", CLEAN.trim_end());
    assert_like_clean("gzip", gzipped(CLEAN));
    assert_like_clean("bgzip", [gzipped(&CLEAN[..20]), gzipped(&CLEAN[20..])].concat());
}

#[test]
fn delimiters_quotes_and_decimal_marks_change_nothing() {
    for delimiter in [",", "\t", ";", "|", " ", "   ", ", ", " \t"] {
        assert_like_clean(delimiter, CLEAN.replace(',', delimiter));
    }
    assert_like_clean("quotes", each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))));
    assert_like_clean("trailing delimiter", CLEAN.replace('\n', ",\n"));
    assert_like_clean("leading delimiter", each_line(|_, line| format!(",{line}")));
    let continental = CLEAN.replace(',', ";").replace('.', ",");
    assert_like_clean("decimal commas", &continental);
    assert_like_clean("grouped by points", continental.replace("1234", "1.234"));
    assert_like_clean("grouped by commas", CLEAN.replace("1234.5", "\"1,234.5\""));
    assert_like_clean("exponents", CLEAN.replace("1234.5", "1.2345E+03").replace('-', "−"));
}

#[test]
fn what_surrounds_the_table_changes_nothing() {
    assert_like_clean("R", CLEAN.replace("gene,", ""));
    assert_like_clean("pandas", CLEAN.replace("gene", ""));
    assert_like_clean(
        "titles",
        format!("Counts, 2024,,\nby lab 3\n\n# a comment, 1, 2, 3\n{CLEAN}"),
    );
    assert_like_clean("sep=", format!("sep=,\n{CLEAN}"));
    assert_like_clean("header as comment", format!("#{CLEAN}"));
    assert_like_clean("empty rows", CLEAN.replace('\n', "\n,,,\n\n"));
    assert_like_clean("footer", format!("{CLEAN}Total,12,1234.5,10.75\nmade by hand\n"));
    assert_like_clean("GEO", format!("!Sample_title,x,y,z\n{CLEAN}!series_matrix_table_end\n"));
    assert_like_clean("repeated header", CLEAN.replace("LYZ", "gene,s1,s2,s3\nLYZ"));
    let numbers = ["", "0", "1", "2"];
    assert_like_clean("row numbers", each_line(|row, line| format!("{},{line}", numbers[row])));
}

#[test]
fn columns_that_describe_the_genes_are_not_values() {
    assert_like_clean("text", with_column(["about", "\"T, cell\nreceptor\"", "a 5\" gel", ""]));
    assert_like_clean("numbers", with_column(["Entrez_Gene_Id", "916", "4069", "4818"]));
    let counted =
        read("Geneid\tChr\tStart\tEnd\tLength\ts1\ts2\nA\t1\t10\t90\t80\t5\t6\n").unwrap();
    assert_eq!(rows(&counted), [[5.0], [6.0]]);
    let left_out = Notice::AnnotationColumns(strings(&["Chr", "Start", "End", "Length"]));
    assert!(counted.notes().contains(&left_out));
    assert_eq!(read(with_column(["symbol", "A", "", "C"])).unwrap().genes, ["A", "LYZ", "C"]);
}

#[test]
fn missing_values_are_nan_and_repeated_names_are_kept() {
    let data = read("id,x,x,y\ng,NA,,1\ng,2,3,#N/A\nh,4,5,6\n").unwrap();
    assert_eq!(
        (&data.samples, &data.genes),
        (&strings(&["x", "x", "y"]), &strings(&["g", "g", "h"]))
    );
    assert_eq!(format!("{:?}", rows(&data)), "[[NaN, 2.0, 4.0], [NaN, 3.0, 5.0], [1.0, NaN, 6.0]]");
}

#[test]
fn numbers_serve_as_names_where_the_header_shows_it() {
    let data = read(",101,102\n7157,5,6\n1956,7,8\n").unwrap();
    assert_eq!(
        (&data.samples, &data.genes),
        (&strings(&["101", "102"]), &strings(&["7157", "1956"]))
    );
    let bare = read("0.5 1.5\n2.5 3.5\n").unwrap();
    assert_eq!(rows(&bare), [[0.5, 2.5], [1.5, 3.5]]);
    assert!(bare.notes().contains(&Notice::Unnamed { samples: true, genes: true }));
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    assert_refused(read(CLEAN.replace("12,", "twelve,")), "line 3: \"twelve\" in column 2");
    assert_refused(read(CLEAN.replace(",0,8", ",8")), "line 4: expected 4 fields, found 3");
    assert_refused(read(CLEAN.replace(",8", ",8,9")), "line 4: expected 4 fields, found 5");
    assert_refused(read(CLEAN.replace(",s3", "")), "line 1: the header has 3 fields");
    assert_refused(read("week,1,2\nCD3E,5,6\n"), "line 1: these numbers could be values or");
    assert_refused(read("s1,s2\n1,2\n3,4\n"), "could be values or the rows' names");
    assert_refused(read(b"id,s1\nA,1\nM\xfcller,2\n"), "line 3: the text is not UTF-8");
    assert_refused(read(b"PK\x03\x04\0\0"), "not text");
    assert_refused(read("\n"), "empty");
}

#[test]
fn a_mark_that_could_group_thousands_needs_a_choice() {
    for (text, point, comma) in [("1,234", 1234.0, 1.234), ("1.234", 1.234, 1234.0)] {
        let table = format!("id\ts1\ts2\nA\t{text}\t7\n");
        assert_refused(read(&table), &format!("line 2: the mark in \"{text}\""));
        let first = |mark| rows(&read_with(Reader::default().decimal(mark), &table).unwrap())[0][0];
        assert_eq!((first(Decimal::Point), first(Decimal::Comma)), (point, comma));
    }
    assert_eq!(rows(&read("id\ts1\ts2\nA\t7.125\t8.250\n").unwrap()), [[7.125], [8.25]]);
}

#[test]
fn samples_are_columns_unless_something_shows_otherwise() {
    let folder = Folder::new();
    let labels = LabelFile::read(folder.file("labels", "sample,class\nLYZ,x\n")).unwrap();
    let (rows, columns) = (SamplesIn::Rows, SamplesIn::Columns);
    let plain = Reader::default;
    for (reader, table, samples_in, evidence) in [
        (plain(), &CLEAN[4..], columns, Evidence::Custom),
        (plain(), CLEAN, columns, Evidence::Header),
        (plain().samples_in(rows), CLEAN, rows, Evidence::Choice),
        (plain().samples_like(&labels), CLEAN, rows, Evidence::Labels),
        (plain(), "cell_id,A,B\nc1,1,2\n", rows, Evidence::Header),
        (plain(), ",A,B\nAAACCTGAGAAACCAT-1,1,2\n", rows, Evidence::Names),
        (plain(), "sample,TCGA-01,TCGA-02\nTP53,1,2\n", columns, Evidence::Names),
    ] {
        let data = read_with(reader, table).unwrap();
        assert_eq!(data.notes(), [Notice::Orientation { samples_in, evidence }]);
        let height = table.lines().count() - 1;
        assert_eq!(
            if samples_in == rows { data.matrix.nrows() } else { data.matrix.ncols() },
            height
        );
    }
}

#[test]
fn a_table_of_samples_may_hold_their_labels() {
    let data = read("id,A,IDS,class\np1,1,2,1\np2,3,4,0\n").unwrap();
    assert_eq!(rows(&data), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(data.labels("class").unwrap().codes(), [Some(1), Some(0)]);
}

#[test]
fn a_sparse_table_of_many_blocks_stays_sparse_and_in_order() {
    let (samples, genes) = (400, 8000);
    let value =
        |sample: usize, gene: usize| if (sample * 7 + gene * 3) % 23 < 2 { gene + 1 } else { 0 };
    let mut text = (0..samples).fold("id,about".to_owned(), |text, s| text + &format!(",s{s}"));
    for gene in 0..genes {
        text += &format!("\ng{gene},\"two\nlines\"");
        (0..samples).for_each(|sample| text += &format!(",{}", value(sample, gene)));
    }
    let data = read(&text).unwrap();
    assert!(matches!(data.matrix, Matrix::Sparse32(_)));
    assert_eq!(data.genes[genes - 1], "g7999");
    let expected = (0..samples).map(|s| Vec::from_iter((0..genes).map(|g| value(s, g) as f64)));
    assert!(rows(&data).into_iter().eq(expected));
    assert_refused(read(text + "x"), &format!("line {}:", 2 * genes));
}

#[test]
fn gct_is_read_in_both_versions() {
    let gct = format!("#1.2\n3,3\n{}", with_column(["Description", "na", "1", "x y"]));
    assert_like_clean("1.2", gct.replace(',', "\t"));
    assert_like_clean(
        "padded by a spreadsheet",
        gct.replace("#1.2\n3,3", "#1.2,,,,\n3,3,,,").replace(',', "\t"),
    );
    assert_refused(read(&gct), "parted by tabs");
    let gct = gct.replace(',', "\t");
    assert_refused(read(gct.replace("\n3\t3", "\n4\t3")), "promises 4 rows, but has 3");
    assert_refused(read(gct.replace("\n3\t3", "\n3\t4000000000")), "promises 4000000000 samples");

    let table = with_column(["entrez", "1", "2", "3"]).replace("\nCD3E", "\ndose,,5,-666,10\nCD3E");
    let gct = format!("#1.3\n3,3,1,1\n{table}").replace(',', "\t");
    assert_like_clean("1.3", &gct);
    assert_eq!(read(&gct).unwrap().labels("dose").unwrap().codes(), [Some(0), None, Some(1)]);
}
