//! Files of labels.

use simlearn::Notice;
use simlearn::io::{FileError, LabelFile, Labels};

use crate::support::{Folder, assert_refused, strings};

fn file(text: &str) -> Result<LabelFile, FileError> {
    LabelFile::read(Folder::new().file("labels", text))
}

fn labels(text: &str) -> Result<Labels, FileError> {
    file(text)?.labels(&strings(&["s1", "s2", "s3"]))
}

fn names(labels: &Labels) -> Vec<&str> {
    labels.codes().iter().map(|code| code.map_or("", |code| &labels.classes()[code])).collect()
}

#[test]
fn a_table_is_matched_by_name_however_it_is_saved() {
    for text in [
        "sample,class\ns3,B cell\ns2,NA\ns1,T cell\n",
        "s1,T cell\ns2,\ns3,B cell",
        "\u{feff}sample;class\r\n s1 ; T cell \r\n;\r\ns2;n/a\r\ns3;B\u{a0}cell\r\n",
        "Diagnoses of 2024\n\nid\tverdict\ns1\tT cell\ns2\ns3\tB cell\ns3\tB cell\n",
        "class,sample\nT cell,s1\n,s2\nB cell,s3\n",
        "\"x\"\n\"s1\" \"T cell\"\n\"s2\" NA\n\"s3\" \"B cell\"\n",
        "\"\",\"name\",\"kind\"\n\"1\",\"s1\",\"T cell\"\n\"2\",\"s2\",NA\n\"3\",\"s3\",\"B cell\"\n",
        "sample,class,confidence\ns1,T cell,0.9\ns2,,\ns3,B cell,1\n",
    ] {
        let labels = labels(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(names(&labels), ["T cell", "", "B cell"], "{text:?}");
        assert_eq!(labels.notes(), [], "{text:?}");
    }
}

#[test]
fn neither_a_class_like_a_heading_nor_row_numbers_mislead() {
    let cohort = labels("s1,control\ns2,patient\ns3,control\n").unwrap();
    assert_eq!(names(&cohort), ["control", "patient", "control"]);
    let numbered = file(",sample,class\n1,2,x\n2,9,y\n").unwrap();
    assert_eq!(names(&numbered.labels(&strings(&["1", "2"])).unwrap()), ["", "x"]);
}

#[test]
fn unmatched_names_and_alike_classes_are_reported() {
    let labels = labels("s9,aml\ns1,AML\ns2,aml\n").unwrap();
    assert_eq!(names(&labels), ["AML", "aml", ""]);
    let expected = [
        Notice::AlikeClasses(strings(&["AML", "aml"])),
        Notice::UnknownSamples(strings(&["s9"])),
        Notice::UnlistedSamples(strings(&["s3"])),
    ];
    assert_eq!(labels.notes(), expected);
}

#[test]
fn what_cannot_be_matched_is_refused() {
    assert_refused(labels("sample,class\nS.1,x\n"), "like \"S.1\", and the matrix like \"s1\"");
    assert_refused(labels("s1,x\ns1,y\n"), "\"s1\" is listed with two different classes");
    assert_refused(labels("s1,x\ns2,y\ns3,T cell, CD4\n"), "line 3: expected 2 fields, found 3");
    assert_refused(labels("x\ny\nx\n"), "expected two columns");
}

#[test]
fn a_repeated_sample_name_matters_only_where_it_is_labelled() {
    let samples = strings(&["a", "a", "b"]);
    assert_eq!(names(&file("b,x\n").unwrap().labels(&samples).unwrap()), ["", "", "x"]);
    assert_refused(file("a,x\n").unwrap().labels(&samples), "several samples are called \"a\"");
}

#[test]
fn several_columns_need_a_choice() {
    let table = file("sample,sex,stage\ns1,f,II\n").unwrap();
    let samples = strings(&["s1"]);
    assert_refused(table.labels(&samples), "could hold the classes: \"sex\", \"stage\"");
    assert_eq!(names(&table.column("stage").labels(&samples).unwrap()), ["II"]);
}

#[test]
fn a_cls_file_labels_the_samples_in_order() {
    for line in ["AML ALL AML", "0 1 0", "m\tl\tm"] {
        let labels = labels(&format!("3 2 1\n# AML ALL\n{line}\n")).unwrap();
        assert_eq!((names(&labels), labels.notes()), (vec!["AML", "ALL", "AML"], &[][..]));
    }
    let disputed = "#a comment\n3 2 1\n#AML ALL\n1 0 0\n";
    assert_refused(labels(disputed), "\"AML\" could be the class of label 0");
    for (reading, classes) in
        [("by-number", ["ALL", "AML", "AML"]), ("by-appearance", ["AML", "ALL", "ALL"])]
    {
        let chosen = file(disputed).unwrap().column(reading);
        assert_eq!(names(&chosen.labels(&strings(&["a", "b", "c"])).unwrap()), classes);
    }
    assert_refused(labels("3 2 1\n# AML ALL\n0 1\n"), "promises 3 labels");
    assert_refused(labels("2 2 1\n# AML ALL\n0 1\n"), "2 labels, but the matrix has 3");
    assert_refused(labels("#numeric\n#dose\n1 2 3\n"), "measurements, not classes");
}
