//! Files written by anndata and h5py; see `files/make.py`.

use simlearn::Notice;
use simlearn::io::{self, Dataset, Format, Reader, SamplesIn};
use simlearn::matrix::Matrix;

use crate::support::{COUNTS, assert_refused, fixture, rows, strings};

fn layer(name: &str) -> Dataset {
    Reader::default().layer(name).read(fixture("current.h5ad")).unwrap()
}

#[test]
fn every_generation_of_h5ad_gives_the_matrix_labels_and_embedding() {
    for name in ["current.h5ad", "v0.7.h5ad", "v0.6.h5ad"] {
        let data = io::read(fixture(name)).unwrap();
        assert_eq!(rows(&data), COUNTS, "{name}");
        assert!(matches!(data.matrix, Matrix::Sparse32(_)), "{name}");
        assert_eq!(data.samples, ["a", "b", "c", "d", "e"], "{name}");
        let types = data.labels("type").unwrap();
        assert_eq!(types.classes(), ["B cell", "T cell"], "{name}");
        assert_eq!(types.codes(), [Some(1), Some(0), None, Some(1), Some(0)], "{name}");
        assert_eq!(data.embeddings().unwrap(), ["X_umap"], "{name}");
        assert_eq!(data.embedding("X_umap").unwrap()[(3, 1)], 0.7, "{name}");
    }
}

#[test]
fn every_storage_gives_the_same_matrix() {
    for name in ["csc", "plain", "big_endian", "tiles", "shuffled", "lzf", "checksummed"] {
        assert_eq!(rows(&layer(name)), COUNTS, "{name}");
    }
}

#[test]
fn values_that_single_precision_would_change_are_kept_in_double() {
    assert_eq!(rows(&layer("tenths")), COUNTS.map(|row| row.map(|count| count / 10.0)));
    assert_eq!(rows(&layer("large")), COUNTS.map(|row| row.map(|count| count * 16_777_217.0)));
    assert!(matches!(layer("lzf").matrix, Matrix::Dense32(_)));
}

#[test]
fn x_is_the_default_and_the_other_layers_are_named() {
    let data = io::read(fixture("current.h5ad")).unwrap();
    let [Notice::OtherLayers(others)] = data.notes() else { panic!("{:?}", data.notes()) };
    assert!(others.contains(&"raw".into()) && others.contains(&"csc".into()));
    assert_eq!(rows(&layer("raw")), COUNTS.map(|row| row[..3].to_vec()));
    assert_eq!(layer("obsm/X_umap").genes, ["X_umap_1", "X_umap_2"]);
    assert_refused(Reader::default().layer("counts").read(fixture("current.h5ad")), "\"raw\"");
}

#[test]
fn genes_take_their_symbols_and_repeats_are_kept() {
    assert_eq!(layer("X").genes, ["CD3E", "LYZ", "ENSG3", "LYZ"]);
    assert_eq!(layer("X").gene_ids.unwrap()[..2], ["ENSG1", "ENSG2"]);
}

#[test]
fn numbers_and_flags_serve_as_labels() {
    let data = layer("X");
    let batches = data.labels("batch").unwrap();
    assert_eq!(batches.classes(), ["2", "10"]);
    assert_eq!(batches.codes(), [Some(0), Some(1), None, Some(0), Some(1)]);
    assert_eq!(data.labels("sorted").unwrap().classes(), ["False", "True"]);
    assert_refused(data.labels("Type"), "\"type\", \"batch\", \"sorted\"");
}

#[test]
fn a_shape_that_the_file_cannot_fill_is_refused() {
    let result = Reader::default().layer("overstated").read(fixture("current.h5ad"));
    assert_refused(result, "claims more values than are stored");
}

#[test]
fn choices_that_the_format_cannot_honour_are_refused() {
    let path = fixture("current.h5ad");
    assert_refused(Reader::default().samples_in(SamplesIn::Columns).read(&path), "always in rows");
    assert_refused(Reader::default().genome("hg19").read(&path), "no genome \"hg19\"");
}

#[test]
fn several_genomes_need_a_choice() {
    assert_refused(io::read(fixture("ranger2.h5")), "several genomes: \"hg19\", \"mm10\"");
    assert_refused(io::read(fixture("ranger3.h5")), "several genomes: \"GRCh38\", \"mm10\"");
    let mouse = Reader::default().genome("mm10").read(fixture("ranger2.h5")).unwrap();
    assert_eq!(mouse.format(), Format::TenxH5);
    assert_eq!(rows(&mouse), COUNTS.map(|row| row.map(|count| 2.0 * count)));
}

#[test]
fn only_gene_expression_is_read_unless_another_type_is_asked_for() {
    let genes = Reader::default().genome("GRCh38").read(fixture("ranger3.h5")).unwrap();
    assert_eq!(rows(&genes), COUNTS.map(|row| [row[0], row[3]]));
    assert_eq!(genes.genes, ["CD3E", "LYZ"]);
    assert_eq!(genes.notes(), [Notice::OtherFeatureTypes(strings(&["Antibody Capture"]))]);
    let proteins = Reader::default().feature_type("Antibody Capture").read(fixture("ranger3.h5"));
    assert_eq!(rows(&proteins.unwrap()), COUNTS.map(|row| [row[1]]));
}

#[test]
fn numbered_keys_half_floats_and_strings_of_every_storage_are_read() {
    for name in ["numbered.h5ad", "strings.h5ad"] {
        let data = io::read(fixture(name)).unwrap();
        assert_eq!(rows(&data), COUNTS, "{name}");
        assert_eq!((&data.samples[4][..], &data.genes[1][..]), ("e", "LYZ"), "{name}");
    }
    let data = Reader::default().layer("counts").read(fixture("numbered.h5ad")).unwrap();
    assert_eq!(rows(&data)[1][0], 14.0);
    assert_eq!(data.embedding("X_umap").unwrap()[(3, 1)], 0.7);
    let codes = [Some(1), Some(0), None, Some(1), Some(0)];
    assert_eq!(data.labels("type/fine").unwrap().codes(), codes);
}

#[test]
fn counts_are_found_beside_processed_values() {
    let study = |layer| Reader::default().layer(layer).read_all([fixture("current.h5ad")]).unwrap();
    let counts = study("tenths").counts().unwrap();
    assert_eq!(rows(&counts.inputs()[0]), COUNTS);
    assert_eq!(counts.inputs()[0].notes(), [Notice::CountsLayer("X".into())]);
    assert!(study("X").counts().is_none());
}
