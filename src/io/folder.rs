//! A folder with a Matrix Market file and its names.

use std::path::Path;

use super::error::InFile;
use super::features::choose_genome;
use super::text::{self, contents};
use super::{Dataset, Fault, FileError, Format, Reader};
use crate::notice::listed;

/// Reads the one matrix in a folder. Cell Ranger 1 and 2 have a folder within for each genome.
pub(super) fn read(folder: &Path, options: &Reader) -> Result<Dataset, FileError> {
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
        Some(genome) => read(&folder.join(genome), &Reader { genome: None, ..options.clone() }),
        None => Err(Fault::Unsupported("the folder has no matrix.mtx".into())).in_file(folder),
    }
}
