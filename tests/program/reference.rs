//! Labelling one file from another, or from a saved model.

use crate::support::{CELLS, Study, column};

/// Adds `new.csv`: the same cells under other names, with the genes reversed and in capitals.
fn study() -> Study {
    let study = Study::new();
    let counts = study.read("counts.csv");
    let (header, genes) = counts.split_once('\n').unwrap();
    let genes = Vec::from_iter(genes.lines().rev()).join("\n").to_uppercase();
    study.write("new.csv", &format!("{}\n{genes}", header.replace(",c", ",new")));
    study
}

fn right(study: &Study, table: &str) -> usize {
    let classes = column(table, 1).into_iter().zip(&study.types);
    classes.filter(|(class, truth)| *class == format!("t{truth}")).count()
}

#[test]
fn a_reference_and_its_saved_model_give_the_same_table() {
    let study = study();
    let direct = study.succeed("classify new.csv --reference counts.csv --labels truth.csv");
    assert_eq!(column(&direct.stdout, 0), Vec::from_iter((0..CELLS).map(|i| format!("new{i}"))));
    assert!(right(&study, &direct.stdout) >= CELLS - 2);

    study.succeed("classify counts.csv --labels truth.csv --save-model m.model");
    assert_eq!(study.succeed("classify new.csv --model m.model").stdout, direct.stdout);
}

#[test]
fn a_saved_model_holds_no_sample_names() {
    let study = study();
    study.write("new.csv", &study.read("new.csv").replace(",new", ",patient-"));
    study.succeed("cluster new.csv -k 3 --save-model m.model");
    let model = std::fs::read(study.path("m.model")).unwrap();
    let holds = |text: &str| model.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(holds("G299") && !holds("patient"));
}

#[test]
fn a_saved_clustering_gives_new_samples_its_clusters() {
    let study = study();
    let fitted = study.succeed("cluster counts.csv -k 3 --save-model m.model");
    let applied = study.succeed("classify new.csv --model m.model");
    assert_eq!(column(&applied.stdout, 1), column(&fitted.stdout, 1));
}

#[test]
fn cross_validation_in_the_reference_is_not_passed_off_as_accuracy() {
    let study = study();
    let run = study.succeed(
        "classify new.csv --reference counts.csv --labels truth.csv --estimate --report r.html",
    );
    assert!(run.stderr.contains("known samples of the reference"), "{}", run.stderr);
    assert!(!study.read("r.html").contains("cross-validated accuracy"));
}

#[test]
fn probabilities_and_key_genes_come_as_tables() {
    let study = study();
    study.succeed("classify new.csv --reference counts.csv --labels truth.csv --probabilities p.csv --key-genes k.csv");
    let (chances, genes) = (study.read("p.csv"), study.read("k.csv"));
    assert!(chances.starts_with("sample,t0,t1,t2,novelty\nnew0,"), "{chances}");
    for row in chances.lines().skip(1) {
        let sum: f64 = row.split(',').skip(1).map(|field| field.parse::<f64>().unwrap()).sum();
        assert!((sum - 1.0).abs() < 1e-3, "{row}");
    }
    assert!(genes.starts_with("class,rank,gene,importance\nt0,1,g"), "{genes}");
}

#[test]
fn a_placeholder_is_not_learned_as_a_class() {
    let study = study();
    for (word, option) in [("Unknown", ""), ("-1", ""), ("later", "--unknown later")] {
        let rest = String::from_iter((24..CELLS).map(|cell| format!("c{cell},{word}\n")));
        study.write("marked.csv", &(study.read("known.csv") + &rest));
        let run = study.succeed(&format!("classify counts.csv --labels marked.csv -q {option}"));
        assert!(right(&study, &run.stdout) > CELLS * 8 / 10, "{word}");
        assert_eq!(run.stderr.contains(word), option.is_empty(), "{}", run.stderr);
    }
    let run = study.succeed("classify counts.csv --labels marked.csv -q");
    assert!(run.stderr.contains("nothing was predicted"), "{}", run.stderr);
}

#[test]
fn what_cannot_be_applied_is_refused() {
    let study = study();
    study.succeed("classify counts.csv --labels truth.csv --save-model m.model");
    study.write("other.csv", &study.read("counts.csv").replace("\ng", "\nprobe"));
    study.fail("classify other.csv --model m.model", 1, "too few genes in common");
    study.fail("classify new.csv --model counts.csv", 1, "not a saved simlearn model");
    study.fail("classify new.csv --model m.model -o m.model", 1, "also an input");
    study.fail(
        "classify new.csv --reference counts.csv --labels truth.csv --save-model counts.csv",
        1,
        "also an input",
    );
    study.fail("classify new.csv --reference counts.csv", 2, "--labels");
    for option in ["--labels truth.csv", "--ridge 1", "--method svm", "--save-model n.model"] {
        study.fail(&format!("classify new.csv --model m.model {option}"), 2, "cannot be used with");
    }
}

#[test]
fn an_embedding_can_stand_for_the_genes() {
    let study = Study::new().with_file("current.h5ad");
    study.write("ends.csv", "a,first\ne,last\n");
    study
        .succeed("classify current.h5ad --labels ends.csv --embedding X_umap --save-model m.model");
    let run = study.succeed("classify current.h5ad --model m.model --embedding X_umap");
    let classes = column(&run.stdout, 1);
    assert_eq!([classes[0], classes[4]], ["first", "last"]);
    study.fail("classify current.h5ad --model m.model", 1, "expected 2, found 4");
}
