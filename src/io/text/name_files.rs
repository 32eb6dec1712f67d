//! The names of a Matrix Market file: the files beside it whose lengths fit its two sides.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::blocks::Text;
use super::fields::{Line, delimiter, is_comment};
use super::number::is_number;
use super::orientation::Sides;
use crate::io::error::InFile;
use crate::io::features::{self, GENE_EXPRESSION};
use crate::io::headings::{is_gene_heading, is_name_heading, is_sample_heading};
use crate::io::names::{count_distinct, is_gene_id, most, mostly_differ};
use crate::io::{Dataset, Evidence, Fault, FileError, Format, Reader, SamplesIn};
use crate::matrix::Matrix;
use crate::notice::Notice;

/// A file with more bytes than this for each row or column is no list of names, and is not read.
const BYTES_PER_NAME: u64 = 4096;

pub(super) struct Names {
    /// The files for the rows and for the columns.
    files: [Option<NameFile>; 2],
    /// The number of rows and columns that no file names.
    pub(super) unnamed: usize,
    pub(super) samples_in: SamplesIn,
    evidence: Evidence,
}

#[derive(Default)]
struct NameFile {
    path: PathBuf,
    /// Whether its own name speaks of samples or of genes, if of either.
    holds_samples: Option<bool>,
    /// Whether its name leaves no doubt that it is meant for the matrix.
    is_due: bool,
    /// The names, and the two columns after them, whose fields may be empty.
    columns: [Vec<String>; 3],
}

impl Names {
    pub(super) fn beside(
        matrix: &Path,
        shape: [usize; 2],
        options: &Reader,
    ) -> Result<Self, FileError> {
        let (mut files, mut shown) = ([None, None], options.samples_in);
        for mut file in candidates(matrix, shape) {
            // Samples are columns unless shown otherwise, and once that is shown, one side is left.
            let usual =
                usize::from((file.holds_samples == Some(true)) != (shown == Some(SamplesIn::Rows)));
            let other = if shown.and(file.holds_samples).is_some() { usual } else { 1 - usual };
            let mut sides = [usual, other].into_iter().filter(|&side| files[side].is_none());
            let Some(due) = sides.clone().next() else { continue };
            let side = file.read(shape).and_then(|len| {
                let problem = format!("it has {len} names, but the matrix needs {}", shape[due]);
                sides.find(|&side| shape[side] == len).ok_or(Fault::Unsupported(problem))
            });
            if side.is_ok() || file.is_due {
                let side = side.in_file(&file.path)?;
                let samples_in = if side == usual { SamplesIn::Columns } else { SamplesIn::Rows };
                shown = shown.or(file.holds_samples.and(Some(samples_in)));
                files[side] = Some(file);
            }
        }
        let names = |side: usize| files[side].iter().flat_map(|f| f.columns[0].clone()).collect();
        let sides = Sides { rows: names(0), columns: names(1), ..Sides::default() };
        let (samples_in, evidence) = match shown.filter(|_| options.samples_in.is_none()) {
            Some(side) if shape[0] == shape[1] => (side, Evidence::Custom),
            Some(side) => (side, Evidence::Names),
            None => sides.orient(options).in_file(matrix)?,
        };
        let unnamed = (0..2).filter(|&side| files[side].is_none()).map(|side| shape[side]).sum();
        Ok(Self { files, unnamed, samples_in, evidence })
    }

    pub(super) fn attach(self, matrix: Matrix, options: &Reader) -> Result<Dataset, Fault> {
        let Self { mut files, samples_in, evidence, .. } = self;
        let paths = Vec::from_iter(files.iter().flatten().map(|file| file.path.clone()));
        files.rotate_left(usize::from(samples_in == SamplesIn::Rows));
        let [[ids, symbols, kinds], [samples, ..]] = files.map(|f| f.unwrap_or_default().columns);
        let mut data = Dataset::new(Format::MatrixMarket, matrix, samples, ids);
        // Other programs than Cell Ranger put other things in the second and third columns.
        if mostly_differ(&symbols) && !most(&symbols, |s| is_number(s) || is_gene_id(s)) {
            data.prefer_symbols(symbols);
        }
        let are_kinds = kinds.iter().any(|k| k == GENE_EXPRESSION || k.ends_with(" Capture"));
        features::select(&mut data, if are_kinds { &kinds } else { &[] }, &[], options)?;
        data.notes.extend((!paths.is_empty()).then(|| Notice::NameFiles(paths.clone())));
        data.notes.push(Notice::Orientation { samples_in, evidence });
        Ok(Dataset { files: paths, ..data })
    }
}

/// The files beside `matrix` that no other matrix has a better claim to, likeliest first, unread.
fn candidates(matrix: &Path, shape: [usize; 2]) -> impl Iterator<Item = NameFile> {
    let own = matrix.file_name().unwrap_or_default().to_string_lossy();
    let listing = contents(&matrix.with_file_name(".")).ok().filter(|_| matrix.is_file());
    let (matrices, others): (Vec<_>, Vec<_>) =
        listing.into_iter().flatten().filter(|name| *name != own).partition(|name| is_matrix(name));
    let most_bytes = BYTES_PER_NAME * shape[0].max(shape[1]) as u64;
    let ranked = others.iter().filter_map(|name| {
        let (path, rest) = (matrix.with_file_name(name), words_not_in(name, &own));
        let rival = matrices.iter().map(|other| words_not_in(name, other).len()).min();
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= most_bytes)?;
        let kind = rest.iter().rfind(|word| is_sample_heading(word) || is_gene_heading(word));
        let is_due = kind.is_some() && rest.len() == 1 && rival != Some(1);
        let holds_samples = kind.map(|word| is_sample_heading(word));
        let rank = (kind.is_none(), rest.len(), Reverse(name.len()), name.clone());
        let file = NameFile { path, holds_samples, is_due, ..NameFile::default() };
        rival.is_none_or(|rival| rival >= rest.len()).then_some((rank, file))
    });
    BTreeMap::from_iter(ranked).into_values()
}

/// The words of a file's name, but for its endings and one of each word of `other`.
fn words_not_in<'a>(name: &'a str, other: &str) -> Vec<&'a str> {
    let is_gap = |c: char| !c.is_alphanumeric();
    let mut words: Vec<&str> = name.split(is_gap).collect();
    for word in other.split(is_gap).chain(["tsv", "csv", "txt", "gz"]) {
        words.iter().position(|own| *own == word).map(|place| words.remove(place));
    }
    words
}

pub(in crate::io) fn is_matrix(name: &str) -> bool {
    name.ends_with(".mtx") || name.ends_with(".mtx.gz")
}

/// The names in a folder, in order, without hidden ones such as macOS's `._matrix.mtx`.
pub(in crate::io) fn contents(folder: &Path) -> std::io::Result<Vec<String>> {
    let names = folder.read_dir()?.flatten().flat_map(|entry| entry.file_name().into_string());
    Ok(Vec::from_iter(BTreeSet::from_iter(names.filter(|name| !name.starts_with('.')))))
}

impl NameFile {
    /// Reads the columns, and returns the number of names.
    fn read(&mut self, shape: [usize; 2]) -> Result<usize, Fault> {
        let block = Text::open(&self.path)?.into_block()?;
        let split = |delimiter| {
            let mut lines =
                Vec::from_iter(block.lines(delimiter).filter(|l| !is_comment(l.record)));
            lines.drain(..usize::from(has_header(&lines, shape)));
            lines
        };
        let mut lines = split(delimiter(block.records()));
        // In a plain list, a comma here and there is part of a name, and so is the space in `cell 1`.
        let is_uneven = count_distinct(lines.iter().map(|line| line.cells.len())) > 1;
        let is_stem = |top: &Line<'_>| {
            lines.iter().all(|l| l.record.starts_with(&format!("{} ", top.cell(0))))
        };
        if is_uneven || lines.first().is_some_and(is_stem) {
            lines = split(b'\t');
        }
        let column = |c: usize| Vec::from_iter(lines.iter().map(|line| line.cell(c).to_owned()));
        // R and pandas number the rows, from 1 and from 0.
        let counts =
            |(n, line): (usize, &Line<'_>)| line.width() > 1 && line.cell(0).parse() == Ok(n);
        let first = usize::from((0..2).any(|start| (start..).zip(&lines).all(counts)));
        let names = (first..first + 3).find(|&c| mostly_differ(&column(c)));
        let names = names.ok_or(Fault::Unsupported("most of its names are repeats".into()))?;
        self.columns = [names, names + 1, names + 2].map(column);
        Ok(lines.len())
    }
}

/// A header is known by its words, or else it is one line too many and unlike the others.
fn has_header(lines: &[Line<'_>], shape: [usize; 2]) -> bool {
    let [top, rest @ ..] = lines else { return false };
    let kinds = [char::is_numeric, char::is_uppercase, char::is_lowercase];
    let look = |line: &Line<'_>| (line.cells.len(), kinds.map(|is| line.cell(0).contains(is)));
    let is_unlike = top.cell(0) == "V1" || rest.iter().all(|line| look(line) != look(top));
    is_name_heading(top.cell(0)) || (is_unlike && shape.contains(&rest.len()))
}
