//! Files from other projects, each with the shape and sum that its own readers give.

use std::path::PathBuf;

use approx::assert_relative_eq;
use simlearn::io::Reader;

use crate::support::rows;

#[test]
#[ignore = "needs SIMLEARN_DATA"]
fn every_file_has_its_listed_shape_and_sum() {
    let folder = PathBuf::from(std::env::var_os("SIMLEARN_DATA").unwrap()).join("formats");
    let list = std::fs::read_to_string(folder.join("FORMATS.tsv")).unwrap();
    assert!(list.lines().count() > 1);
    for line in list.lines().skip(1) {
        let [file, format, samples, genes, sum, _] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let genome = format.split_once("HDF5, group ").map(|(_, group)| group);
        let genome = genome.filter(|&group| group != "matrix");
        let reader = genome.into_iter().fold(Reader::default(), Reader::genome);
        let data = reader.read(folder.join(file)).unwrap();
        let shape = (samples.parse().unwrap(), genes.parse().unwrap());
        assert_eq!(data.matrix.as_ref().shape(), shape, "{file}");
        let found: f64 = rows(&data).iter().flatten().filter(|value| !value.is_nan()).sum();
        assert_relative_eq!(found, sum.parse::<f64>().unwrap(), max_relative = 1e-10);
    }
}
