use std::io::Write;
use std::path::{Path, PathBuf};

use simlearn::io::{Dataset, FileError, Reader};
use tempfile::TempDir;

/// The matrix in every file of `files`.
pub(crate) const COUNTS: [[f64; 4]; 5] = [
    [0.0, 3.0, 0.0, 1.0],
    [7.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.0],
    [2.0, 5.0, 0.0, 9.0],
    [0.0, 0.0, 4.0, 0.0],
];

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/io/files").join(name)
}

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

pub(crate) fn read_with(reader: Reader, bytes: impl AsRef<[u8]>) -> Result<Dataset, FileError> {
    reader.read(Folder::new().file("input", bytes))
}

pub(crate) fn read(bytes: impl AsRef<[u8]>) -> Result<Dataset, FileError> {
    read_with(Reader::default(), bytes)
}

pub(crate) fn rows(data: &Dataset) -> Vec<Vec<f64>> {
    let dense = data.matrix.as_ref().to_dense().unwrap();
    dense.row_iter().map(|row| row.iter().copied().collect()).collect()
}

pub(crate) fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(result: Result<T, FileError>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

pub(crate) fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}
