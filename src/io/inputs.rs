//! From the paths that were given to the inputs of a study, and their short names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::FileError;
use super::error::InFile;
use super::text::{contents, is_matrix};

/// The files in a folder that count as inputs. Each may be gzipped.
const EXTENSIONS: [&str; 7] = ["h5ad", "h5", "mtx", "gct", "csv", "tsv", "txt"];
/// Where Cell Ranger leaves a sample's cells, by preference.
const CELLS: [&str; 4] = [
    "filtered_feature_bc_matrix.h5",
    "filtered_feature_bc_matrix",
    "sample_filtered_feature_bc_matrix.h5",
    "sample_filtered_feature_bc_matrix",
];

/// The inputs in a folder of several, or else the path itself.
pub(super) fn expand(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    // Cell Ranger 1 and 2 keep one sample's genomes side by side in such a folder.
    if !path.is_dir() || name_of(path).contains("gene_bc_matrices") {
        return Ok(vec![path.to_owned()]);
    }
    let mut names = contents(path).in_file(path)?;
    let matrices = names.iter().filter(|name| is_matrix(name)).count();
    let is_sample =
        |name: &String| name.starts_with("matrix.mtx") || CELLS.contains(&name.as_str());
    if matrices == 1 || names.iter().any(is_sample) || path.join("outs").is_dir() {
        return Ok(vec![sample_in(path).unwrap_or(path.to_owned())]);
    }
    // The tables beside Matrix Market files hold their names.
    let is_table = |name: &str| ["csv", "tsv", "txt"].contains(&extension(name).as_str());
    names.retain(|name| !(is_table(name) && (matrices > 0 || is_readme(name))));
    let has_twin = |name: &str| {
        let twins = [name.replace("raw_", "filtered_"), format!("{name}.gz"), format!("{name}.h5")];
        twins.iter().any(|twin| twin != name && names.contains(twin))
    };
    let input = |name: &String| match path.join(name) {
        folder if folder.is_dir() => sample_in(&folder),
        file => EXTENSIONS.contains(&extension(name).as_str()).then_some(file),
    };
    let inputs: Vec<_> = names.iter().filter(|name| !has_twin(name)).filter_map(input).collect();
    Ok(if inputs.is_empty() { vec![path.to_owned()] } else { inputs })
}

/// The matrix of cells in one sample's folder.
fn sample_in(folder: &Path) -> Option<PathBuf> {
    if contents(folder).ok()?.iter().any(|name| is_matrix(name)) {
        return Some(folder.to_owned());
    }
    let places = [folder.to_owned(), folder.join("outs")];
    places.iter().flat_map(|place| CELLS.map(|name| place.join(name))).find(|path| path.exists())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

fn extension(name: &str) -> String {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

fn is_readme(name: &str) -> bool {
    name.to_lowercase().starts_with("readme")
}

/// The folder that a matrix of Cell Ranger's is known by, or else the path itself.
fn run_folder(path: &Path) -> &Path {
    let is_usual = |path: &Path| CELLS.iter().chain(&["outs"]).any(|name| path.ends_with(name));
    let folder = path.ancestors().find(|path| !is_usual(path));
    folder.filter(|folder| folder.file_name().is_some()).unwrap_or(path)
}

/// The paths without the folders that they all start with and the names that they all end with.
pub(super) fn short_names(paths: &[&Path]) -> Vec<String> {
    let runs: Vec<&Path> = paths.iter().map(|path| run_folder(path)).collect();
    let are_distinct = runs.iter().collect::<HashSet<_>>().len() == runs.len();
    let paths = if are_distinct { &runs } else { paths };
    let mut parts: Vec<_> = paths.iter().map(|path| path.components()).collect();
    for from_end in [false, true] {
        while parts.iter().all(|path| path.clone().count() > 1) {
            let mut shorter = parts.clone();
            let mut ends =
                shorter.iter_mut().map(|x| if from_end { x.next_back() } else { x.next() });
            let first = ends.next();
            if first.is_none() || !ends.all(|end| Some(end) == first) {
                break;
            }
            parts = shorter;
        }
    }
    parts.iter().map(|path| path.as_path().display().to_string()).collect()
}
