#![cfg(feature = "io")]

use std::path::PathBuf;

use simlearn::cluster::Mpssc;
use simlearn::io;
use simlearn::metrics::Agreement;

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn real_studies_cluster_by_type() {
    let folder = PathBuf::from(std::env::var_os("SIMLEARN_DATA").expect("SIMLEARN_DATA is set"));
    let sets = [
        ("batches/mesc_kolod", 0.95),
        ("batches/jurkat_293t_pca", 0.95),
        ("batches/panc8_hvg", 0.8),
        ("batches/villani_dc", 0.75),
        ("cohorts/tissues_gtex_hpa", 0.8),
    ];
    for (name, floor) in sets {
        let study = io::read_all([folder.join(format!("data/{name}.h5ad"))]).unwrap();
        let (types, batches) = (study.labels("label").unwrap(), study.labels("batch").unwrap());
        let study = study.with_batches(batches).unwrap();
        let found = Mpssc::default().clusters(types.classes().len()).fit(&study).unwrap();
        let ari =
            Agreement::of(types.codes(), found.labels()).unwrap().unwrap().adjusted_rand_index;
        assert!(ari > floor, "{name}: {ari}");
    }
}
