//! Model files.
//!
//! `models` holds files that a release saved, with what they predicted. Every later release must
//! open them, so never replace one that was released. To write them for a new version of the format:
//!
//! ```sh
//! SIMLEARN_STORE_MODELS=1 cargo test --features io --test classify stored
//! ```

use std::path::{Path, PathBuf};

use simlearn::classify::SubspaceSelfTraining;
use simlearn::data::{Data, Genes, Labels};
use simlearn::distance::Cosine;
use simlearn::faer::Mat;
use simlearn::io::{self, Fault};
use simlearn::simulate::Counts;
use simlearn::{Model, Mpssc, SscLrr};

use crate::support::{first, methods, tumours};

/// Counts of three types, with the names of their genes and their types.
fn cells(samples: usize) -> (Mat<f64>, Genes, Labels) {
    let cells = Counts::default().samples(samples).genes(120).types(3).generate(0).unwrap();
    let genes = Genes::new((0..120).map(|gene| format!("Gene{gene}")));
    let types = Labels::from_names(cells.labels().iter().map(|&class| ["B", "NK", "T"][class]));
    (cells.matrix().as_ref().to_dense().unwrap(), genes, types)
}

fn saved(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    bytes
}

fn load(bytes: &[u8]) -> Result<Model, io::FileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Model::load(&file)
}

#[test]
fn a_saved_model_of_any_method_predicts_as_the_fitted_one() {
    let x = tumours(75, 120, 3, 3.0);
    let (old, new) = x.split_at_row(45);
    let fit = |method: SscLrr| method.fit(old, &first(24, 45, 3)).unwrap().model().clone();
    let cluster = |method: Mpssc| method.clusters(3).fit(old).unwrap().model().unwrap().clone();
    let clusterings = [Mpssc::default(), Mpssc::published()].map(cluster);
    for model in methods().into_iter().map(fit).chain(clusterings) {
        let loaded = load(&saved(&model)).unwrap();
        loaded.predict(old).unwrap();
        assert_eq!(loaded.predict(new).unwrap(), model.predict(new).unwrap());
    }
}

#[test]
fn a_model_finds_its_genes_by_name_and_gives_classes_by_name() {
    let (x, genes, types) = cells(150);
    let data = Data::from(&x).with_genes(genes).unwrap();
    let model = load(&saved(SscLrr::default().fit(&data, &types).unwrap().model())).unwrap();
    assert_eq!(model.class_names(), ["B", "NK", "T"]);

    let shouted = Genes::new((10..120).rev().map(|gene| format!("GENE{gene}")));
    let query = Data::from(x.get(.., 10..).reverse_cols()).with_genes(shouted).unwrap();
    let found = model.predict(query).unwrap();
    let truth = types.codes().iter().map(|code| Some(types.classes()[(*code)?].as_str()));
    assert!(found.names().zip(truth).filter(|(found, truth)| found == truth).count() >= 145);
    assert!(found.notices()[0].to_string().contains("lack 10 of"), "{:?}", found.notices());
}

#[test]
fn a_cut_altered_newer_or_foreign_file_is_refused() {
    let found = SscLrr::default().fit(&tumours(12, 8, 2, 3.0), &first(8, 12, 2)).unwrap();
    let whole = saved(found.model());
    for place in (0..30).chain((30..whole.len()).step_by(97)) {
        assert!(matches!(load(&whole[..place]).unwrap_err().fault(), Fault::Damaged(_)));
        let mut altered = whole.clone();
        altered[place] ^= 4;
        let error = load(&altered).unwrap_err();
        match place {
            ..16 => assert!(matches!(error.fault(), Fault::NotAModel)),
            16..20 => assert!(matches!(error.fault(), Fault::NewerModel { known: 1, .. })),
            _ => assert!(matches!(error.fault(), Fault::Damaged(_))),
        }
    }
}

#[test]
fn a_model_that_cannot_be_saved_leaves_the_old_file() {
    let own = SubspaceSelfTraining::default().distances(Cosine, Cosine);
    let found = SscLrr::default().classifier(own).fit(&tumours(12, 8, 2, 3.0), &first(8, 12, 2));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "old").unwrap();
    let error = found.unwrap().model().save(&file).unwrap_err();
    assert!(error.to_string().contains("cannot be saved"), "{error}");
    assert_eq!(std::fs::read(&file).unwrap(), b"old");
}

const KINDS: [&str; 3] = ["default", "published", "clusters"];

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/classify/models").join(name)
}

/// The table of a model's predictions for the stored query.
fn predictions(kind: &str) -> String {
    let (query, mut table) = (io::read(stored("query.csv")).unwrap(), Vec::new());
    let found = Model::load(stored(&format!("{kind}.model"))).unwrap().predict(&query).unwrap();
    let (labels, confidences) = (found.to_labels(), found.confidences());
    io::write_classes(&mut table, &query.samples, labels.classes(), labels.codes(), confidences)
        .unwrap();
    String::from_utf8(table).unwrap()
}

fn store() {
    let (x, genes, types) = cells(70);
    let line = |first: &str, fields: Vec<String>| format!("{first},{}\n", fields.join(","));
    let mut query = line("gene", (40..70).map(|cell| format!("cell{cell}")).collect());
    for (gene, counts) in genes.symbols().iter().zip(x.get(40.., ..).col_iter()) {
        query += &line(gene, counts.iter().map(f64::to_string).collect());
    }
    std::fs::write(stored("query.csv"), query).unwrap();

    let data = Data::from(x.subrows(0, 40)).with_genes(genes).unwrap();
    let known = Labels::from_names(
        types.codes()[..40].iter().flatten().map(|&c| types.classes()[c].as_str()),
    );
    let models = [
        SscLrr::default().fit(&data, &known).unwrap().model().clone(),
        SscLrr::published().fit(&data, &known).unwrap().model().clone(),
        Mpssc::default().clusters(3).fit(&data).unwrap().model().unwrap().clone(),
    ];
    for (kind, model) in KINDS.into_iter().zip(models) {
        model.save(stored(&format!("{kind}.model"))).unwrap();
        std::fs::write(stored(&format!("{kind}.csv")), predictions(kind)).unwrap();
    }
}

#[test]
fn stored_models_open_and_predict_as_they_did() {
    if std::env::var_os("SIMLEARN_STORE_MODELS").is_some() {
        store();
    }
    for kind in KINDS {
        let expected = std::fs::read_to_string(stored(&format!("{kind}.csv"))).unwrap();
        let found = predictions(kind);
        assert_eq!(found.lines().count(), 31);
        for pair in found.lines().zip(expected.lines()).skip(1) {
            let [found, expected] =
                <[&str; 2]>::from(pair).map(|row| row.rsplit_once(',').unwrap());
            let [now, then] = [found.1, expected.1].map(|field| field.parse().unwrap_or(0.0_f64));
            assert!(found.0 == expected.0 && (now - then).abs() < 0.01, "{kind}: {pair:?}");
        }
    }
}
