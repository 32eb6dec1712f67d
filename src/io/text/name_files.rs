//! The files of names beside a Matrix Market file.

use std::path::{Path, PathBuf};

use super::blocks::Text;
use super::fields::Line;
use crate::io::dataset::numbered;
use crate::io::error::InFile;
use crate::io::features::Features;
use crate::io::headings::is_name_heading;
use crate::io::{Dataset, Fault, FileError, Format, Reader};
use crate::matrix::Matrix;
use crate::notice::Notice;

pub(in crate::io) fn contents(folder: &Path) -> std::io::Result<Vec<String>> {
    let names =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<String>>>()?;
    // macOS leaves a hidden `._matrix.mtx` in archives.
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

/// The files of names that lie beside a Matrix Market file.
pub(super) struct Names {
    barcodes: Option<NameFile>,
    features: Option<NameFile>,
}

/// The first three columns of a file. The second and third may be empty.
struct NameFile {
    path: PathBuf,
    columns: [Vec<String>; 3],
}

impl Names {
    /// Beside `GSM1_matrix.mtx.gz`, as GEO names it, they are `GSM1_barcodes.tsv.gz` and so on.
    pub(super) fn beside(matrix: &Path) -> Result<Self, FileError> {
        let name = matrix.file_name().unwrap_or_default().to_string_lossy();
        let prefix = name.rsplit_once("matrix").map(|(prefix, _)| prefix);
        let find = |stems: &[&str]| {
            let prefix = prefix?;
            let endings = |stem| ["tsv", "tsv.gz"].map(|end| format!("{prefix}{stem}.{end}"));
            let mut paths = stems.iter().flat_map(endings).map(|name| matrix.with_file_name(name));
            paths.find(|path| path.is_file()).map(NameFile::read)
        };
        let (barcodes, features) = (find(&["barcodes"]), find(&["features", "genes"]));
        Ok(Self { barcodes: barcodes.transpose()?, features: features.transpose()? })
    }

    pub(super) fn missing(&self) -> Option<Notice> {
        let (samples, genes) = (self.barcodes.is_none(), self.features.is_none());
        (samples || genes).then_some(Notice::Unnamed { samples, genes })
    }

    /// Whether the files that exist have these numbers of names.
    pub(super) fn fit(&self, samples: usize, genes: usize) -> bool {
        self.check(samples, genes).is_ok()
    }

    /// Refuses a file with another number of names, and returns the number of names that no file has.
    pub(super) fn check(&self, samples: usize, genes: usize) -> Result<usize, FileError> {
        let mut unnamed = 0;
        for (file, due) in [(&self.barcodes, samples), (&self.features, genes)] {
            match file {
                Some(NameFile { path, columns: [names, ..] }) if names.len() != due => {
                    let problem =
                        format!("it has {} names, but the matrix needs {due}", names.len());
                    return Err(Fault::Unsupported(problem)).in_file(path);
                }
                Some(_) => {}
                None => unnamed += due,
            }
        }
        Ok(unnamed)
    }

    pub(super) fn attach(
        self,
        format: Format,
        matrix: Matrix,
        options: &Reader,
    ) -> Result<Dataset, Fault> {
        let files = [&self.barcodes, &self.features].into_iter().flatten();
        let files = files.map(|file| file.path.clone()).collect();
        let barcodes = match self.barcodes {
            Some(NameFile { columns: [barcodes, ..], .. }) => barcodes,
            None => numbered(matrix.nrows()),
        };
        let features = match self.features {
            Some(NameFile { columns: [names, symbols, kinds], .. }) => {
                Features { names, symbols, kinds, genomes: Vec::new() }
            }
            None => Features { names: numbered(matrix.ncols()), ..Features::default() },
        };
        Ok(Dataset { files, ..features.select(format, matrix, barcodes, options)? })
    }
}

impl NameFile {
    fn read(path: PathBuf) -> Result<Self, FileError> {
        let block = Text::open(&path).and_then(Text::into_block).in_file(&path)?;
        let mut lines = block.records().map(|record| Line::new(record, b'\t')).peekable();
        // R heads a lone vector with "x".
        lines.next_if(|line| is_name_heading(line.cell(0)) || line.cell(0) == "x");
        let mut columns: [Vec<String>; 3] = Default::default();
        for line in lines.filter(|line| line.width() > 0) {
            (0..3).for_each(|column| columns[column].push(line.cell(column).to_owned()));
        }
        Ok(Self { path, columns })
    }
}
