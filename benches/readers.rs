//! The readers, on one simulated count matrix saved in each format.

use std::fmt::Write as _;
use std::io::Write as _;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use flate2::Compression;
use flate2::write::GzEncoder;
use hdf5_pure::{AttrValue, DeflateLevel, FileBuilder};
use simlearn::matrix::{MatrixRef, Row};
use simlearn::simulate::Counts;

const CELLS: usize = 4000;
const GENES: usize = 10_000;
/// About what h5py chooses for arrays of this length.
const CHUNK: u64 = 10_000;

fn rows(matrix: MatrixRef<'_>) -> Vec<Row> {
    let mut rows = vec![Row::default(); matrix.nrows()];
    rows.iter_mut().enumerate().for_each(|(cell, row)| matrix.read_row(cell, row));
    rows
}

fn matrix_market(rows: &[Row], entries: usize) -> String {
    let mut text = "%%MatrixMarket matrix coordinate integer general\n".to_owned();
    writeln!(text, "{GENES} {CELLS} {entries}").unwrap();
    for (cell, row) in (1..).zip(rows) {
        row.iter().for_each(|(gene, count)| writeln!(text, "{} {cell} {count}", gene + 1).unwrap());
    }
    text
}

fn csv(matrix: MatrixRef<'_>) -> String {
    let mut text = "gene".to_owned();
    (0..CELLS).for_each(|cell| write!(text, ",c{cell}").unwrap());
    for (gene, counts) in matrix.to_dense().unwrap().col_iter().enumerate() {
        write!(text, "\ng{gene}").unwrap();
        counts.iter().for_each(|&count| write!(text, ",{}", count as u32).unwrap());
    }
    text
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn h5ad(rows: &[Row], deflate: Option<DeflateLevel>) -> Vec<u8> {
    let entries = || rows.iter().flat_map(Row::iter);
    let mut starts = vec![0];
    rows.iter().for_each(|row| starts.push(starts[starts.len() - 1] + row.iter().len() as i32));
    let indices: Vec<i32> = entries().map(|(gene, _)| gene as i32).collect();
    let mut file = FileBuilder::new();
    let mut matrix = file.create_group("X");
    matrix.set_attr("encoding-type", AttrValue::String("csr_matrix".into()));
    matrix.create_dataset("indptr").with_i32_data(&starts);
    for (name, values) in [("indices", indices), ("data", entries().map(|e| e.1 as i32).collect())]
    {
        let array = matrix.create_dataset(name).with_i32_data(&values).with_chunks(&[CHUNK]);
        deflate.into_iter().for_each(|level| _ = array.with_deflate(level));
    }
    file.add_group(matrix.finish());
    for (table, count) in [("obs", CELLS), ("var", GENES)] {
        let names: Vec<String> = (0..count).map(|number| format!("{table}{number}")).collect();
        let mut group = file.create_group(table);
        group.set_attr("_index", AttrValue::String("_index".into()));
        group
            .create_dataset("_index")
            .with_vlen_strings(&Vec::from_iter(names.iter().map(|n| &**n)));
        file.add_group(group.finish());
    }
    file.finish().unwrap()
}

fn readers(criterion: &mut Criterion) {
    let cells = Counts::default().samples(CELLS).genes(GENES).generate(0).unwrap();
    let rows = rows(cells.matrix().as_ref());
    let entries = rows.iter().map(|row| row.iter().len()).sum();
    let (market, table) = (matrix_market(&rows, entries), csv(cells.matrix().as_ref()));
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("read");
    group.sample_size(10).throughput(Throughput::Elements(entries as u64));
    for (name, bytes) in [
        ("plain.h5ad", h5ad(&rows, None)),
        ("gzip.h5ad", h5ad(&rows, Some(DeflateLevel::Four))),
        ("counts.mtx.gz", gzipped(&market)),
        ("counts.mtx", market.into_bytes()),
        ("counts.csv.gz", gzipped(&table)),
        ("counts.csv", table.into_bytes()),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| simlearn::io::read(&path).unwrap()));
    }
}

criterion_group!(benches, readers);
criterion_main!(benches);
