use crate::support::{CELLS, Study, column};

#[test]
fn every_method_labels_the_unknown_samples() {
    let study = Study::new();
    for method in ["default", "published", "svm", "label-propagation", "semi-pnmf", "self-training"]
    {
        let run =
            study.succeed(&format!("classify counts.csv --labels known.csv --method {method}"));
        assert!(run.stdout.starts_with("sample,class,confidence\nc0,"), "{method}");
        let classes = column(&run.stdout, 1).into_iter().zip(&study.types);
        let right = classes.filter(|(class, truth)| *class == format!("t{truth}")).count();
        assert!(right > CELLS * 8 / 10, "{method}: {right}");
        let confidences = column(&run.stdout, 2).into_iter().filter(|field| !field.is_empty());
        assert!(confidences.map(|field| field.parse().unwrap()).all(|p| (0.0..=1.0).contains(&p)));
    }
}

#[test]
fn parameters_reach_the_method() {
    let study = Study::new();
    let run = study.succeed("classify counts.csv --labels known.csv --lambda 0.625 --ridge 0.375");
    assert!(run.stderr.contains("= 0.625") && run.stderr.contains("= 0.375"), "{}", run.stderr);
    for options in ["svm --cost", "svm --width", "label-propagation --alpha", "semi-pnmf --beta"] {
        study.fail(
            &format!("classify counts.csv --labels known.csv --method {options} -1"),
            1,
            "must be",
        );
    }
}

#[test]
fn an_estimate_markers_and_a_report_come_on_request() {
    let study = Study::new();
    let run = study.succeed(
        "classify counts.csv --labels known.csv --estimate --markers m.csv --report r.html",
    );
    assert!(run.stderr.contains("over 24 known samples"), "{}", run.stderr);
    assert!(column(&study.read("m.csv"), 0).contains(&"t2"));
    assert!(study.read("r.html").contains("cross-validated accuracy"));
}

#[test]
fn labels_that_cannot_serve_are_refused() {
    let study = Study::new();
    study.fail("classify counts.csv --labels absent.csv", 1, "nor is there a file of that name");
    study.write("one.csv", "c0,t0\nc1,t0\n");
    study.fail("classify counts.csv --labels one.csv", 1, "too few");
    study.write("wide.csv", "sample,sex,stage\nc0,f,I\nc1,m,II\n");
    study.fail("classify counts.csv --labels wide.csv", 1, "--label-column");
    let run = study.succeed("classify counts.csv --labels wide.csv --label-column stage");
    assert_eq!(column(&run.stdout, 1)[..2], ["I", "II"]);
}
