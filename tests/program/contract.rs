//! What holds for every command: `info`, exit statuses and outputs.

use serde_json::{Value, json};

use crate::support::{CELLS, Study};

#[test]
fn info_gives_the_shape_the_sum_and_the_missing_values() {
    let study = Study::new();
    study.write("small.tsv", "id\ta\tb\tc\nX\t1\tNA\t0\nY\t2.5\t4\t8\n");
    let facts = |options: &str| {
        let text = study.succeed(&format!("info small.tsv --json {options}")).stdout;
        let facts: Value = serde_json::from_str(&text).unwrap();
        Value::from_iter(["samples", "genes", "sum", "missing"].map(|key| facts[key].clone()))
    };
    assert_eq!(facts(""), json!([3, 2, 15.5, 1]));
    assert_eq!(facts("--samples-in rows"), json!([2, 3, 15.5, 1]));
    assert!(study.succeed("info small.tsv").stdout.contains("3 (a, b, c)"));
}

#[test]
fn mistakes_in_the_options_exit_with_2() {
    let study = Study::new();
    study.fail("", 2, "Usage");
    study.fail("cluster counts.csv -k 3 --resolution 1", 2, "cannot be used with");
    study.fail("cluster counts.csv --threads 0", 2, "--threads");
    study.fail("classify counts.csv", 2, "--labels");
    study.fail("cluster counts.csv --method kmeans --genes 50", 2, "--genes has no effect");
}

#[test]
fn errors_exit_with_1_and_say_what_to_do() {
    let study = Study::new().with_file("ranger2.h5");
    study.fail("cluster absent.h5ad", 1, "absent.h5ad");
    study.fail("cluster counts.csv -k 91", 1, "from 1 to 90");
    study.fail("info ranger2.h5", 1, "--genome");
    study.succeed("info ranger2.h5 --genome mm10");
    study.write("marks.csv", "id;a\nX;1,234\n");
    study.fail("info marks.csv", 1, "--decimal");
    assert!(study.succeed("info marks.csv --decimal comma").stdout.contains("sum 1.234"));
}

#[test]
fn an_output_that_cannot_serve_is_refused_before_the_work() {
    let study = Study::new();
    let (counts, truth) = (study.read("counts.csv"), study.read("truth.csv"));
    for (options, message) in [
        ("-o ./counts.csv", "also an input"),
        ("--truth truth.csv --markers truth.csv", "also an input"),
        ("-o out.csv --report out.csv", "another output"),
        ("--report absent/r.html", "absent/r.html"),
    ] {
        let run = study.fail(&format!("cluster counts.csv {options}"), 1, message);
        assert!(run.stdout.is_empty() && run.stderr.starts_with("error"), "{options}");
    }
    assert_eq!((study.read("counts.csv"), study.read("truth.csv")), (counts, truth));
}

#[test]
fn a_failed_run_leaves_the_old_output() {
    let study = Study::new();
    study.write("out.csv", "old");
    study.fail("cluster counts.csv -k 91 -o out.csv", 1, "from 1 to 90");
    assert_eq!(study.read("out.csv"), "old");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let study = Study::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = study.command("cluster counts.csv --quiet --markers m.csv");
    let output = command.stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    assert!(study.path("m.csv").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_labels_are_written_even_if_the_report_fails() {
    let study = Study::new();
    study.fail("cluster counts.csv -o out.csv --report /dev/full", 1, "the result was written");
    assert_eq!(study.read("out.csv").lines().count(), CELLS + 1);
}

#[test]
fn a_warning_is_printed_even_when_quiet() {
    let study = Study::new();
    study.write("bare.csv", &study.read("counts.csv").replacen("gene", "", 1));
    let said = study.succeed("cluster bare.csv --quiet").stderr;
    assert!(said.starts_with("warning") && said.contains("customary"), "{said}");
}

#[test]
fn a_dash_reads_standard_input() {
    let study = Study::new();
    let counts = std::fs::File::open(study.path("counts.csv")).unwrap();
    let output = study.command("cluster -").stdin(counts).output().unwrap();
    assert_eq!(output.stdout, study.succeed("cluster counts.csv").stdout.as_bytes());
}
