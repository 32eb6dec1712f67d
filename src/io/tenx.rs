//! What Cell Ranger's folders and `.h5` files share: barcodes, and features of several kinds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::dataset::numbered;
use super::error::InFile;
use super::text::{self, Line, Text, is_name_heading};
use super::{Dataset, Fault, FileError, Format, Reader};
use crate::matrix::Matrix;
use crate::notice::Notice;
use crate::notice::listed;

const GENE_EXPRESSION: &str = "Gene Expression";

/// The features of a matrix. All but the names are empty where the file does not give them.
#[derive(Default)]
pub(super) struct Features {
    pub(super) names: Vec<String>,
    pub(super) symbols: Vec<String>,
    pub(super) kinds: Vec<String>,
    pub(super) genomes: Vec<String>,
}

impl Features {
    /// The data set of the features of one kind and one genome.
    pub(super) fn select(
        self,
        format: Format,
        mut matrix: Matrix,
        barcodes: Vec<String>,
        options: &Reader,
    ) -> Result<Dataset, Fault> {
        let mut keep = vec![true; self.names.len()];
        let kinds = distinct(self.kinds.iter());
        let default = kinds.iter().find(|kind| *kind == GENE_EXPRESSION);
        let kind = options.feature_type.as_ref().or(default).cloned();
        if let Some(kind) = &kind {
            if !kinds.contains(kind) {
                return Err(Fault::not_found("feature type", kind, kinds));
            }
            keep.iter_mut().zip(&self.kinds).for_each(|(keep, other)| *keep = other == kind);
        }
        let kept = self.genomes.iter().zip(&keep).filter(|(_, keep)| **keep);
        if let Some(genome) = choose_genome(distinct(kept.map(|(genome, _)| genome)), options)? {
            keep.iter_mut().zip(&self.genomes).for_each(|(keep, other)| *keep &= *other == genome);
        }
        matrix.retain_columns(|column| keep[column]);
        let kept = |names: Vec<String>| {
            names.into_iter().zip(&keep).filter_map(|(name, keep)| keep.then_some(name)).collect()
        };
        let mut data = Dataset::new(format, matrix, barcodes, kept(self.names));
        data.prefer_symbols(kept(self.symbols));
        if let Some(kind) = kind.filter(|_| kinds.len() > 1) {
            let others = kinds.into_iter().filter(|other| *other != kind);
            data.notes.push(Notice::OtherFeatureTypes(others.collect()));
        }
        Ok(data)
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    names.filter(|name| !name.is_empty()).collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

/// The genome that was asked for, or the only one, or `None` if the file names none.
pub(super) fn choose_genome(
    mut available: Vec<String>,
    options: &Reader,
) -> Result<Option<String>, Fault> {
    match &options.genome {
        Some(genome) if available.contains(genome) => Ok(Some(genome.clone())),
        Some(genome) => Err(Fault::not_found("genome", genome, available)),
        None if available.len() > 1 => Err(Fault::SeveralGenomes(available)),
        None => Ok(available.pop()),
    }
}

/// Reads the one matrix in a folder. Cell Ranger 1 and 2 have a folder within for each genome.
pub(super) fn read_folder(folder: &Path, options: &Reader) -> Result<Dataset, FileError> {
    let is_matrix = |name: &str| name.ends_with(".mtx") || name.ends_with(".mtx.gz");
    let matrices = |folder: &Path| -> std::io::Result<Vec<String>> {
        let mut names = contents(folder)?;
        names.retain(|name| is_matrix(name));
        names.dedup_by(|packed, plain| packed.strip_suffix(".gz") == Some(plain));
        Ok(names)
    };
    let found = matrices(folder).in_file(folder)?;
    if let Some(name) = found.iter().find(|name| found.len() == 1 || name.starts_with("matrix.")) {
        let path = folder.join(name);
        let mut data = text::read(&path, options)?;
        data.format = Format::TenxFolder;
        data.files.insert(0, path);
        return Ok(data);
    }
    if !found.is_empty() {
        let problem = format!("the folder has several matrices; give one of {}", listed(&found));
        return Err(Fault::Unsupported(problem)).in_file(folder);
    }
    let mut within = contents(folder).in_file(folder)?;
    within.retain(|name| matrices(&folder.join(name)).is_ok_and(|found| !found.is_empty()));
    if within.iter().any(|name| name.contains("feature_bc_matrix")) {
        let problem = format!("the folder has no matrix itself; give one of {}", listed(&within));
        return Err(Fault::Unsupported(problem)).in_file(folder);
    }
    match choose_genome(within, options).in_file(folder)? {
        Some(genome) => {
            read_folder(&folder.join(genome), &Reader { genome: None, ..options.clone() })
        }
        None => Err(Fault::Unsupported("the folder has no matrix.mtx".into())).in_file(folder),
    }
}

fn contents(folder: &Path) -> std::io::Result<Vec<String>> {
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
