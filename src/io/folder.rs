//! A folder with a Matrix Market file and its names.

use std::path::Path;

use super::error::InFile;
use super::features::choose_genome;
use super::text::{self, contents, is_matrix};
use super::{Dataset, Fault, FileError, Format, Reader};
use crate::notice::listed;

/// Reads the one matrix in a folder. Cell Ranger 1 and 2 have a folder within for each genome.
pub(super) fn read(folder: &Path, options: &Reader) -> Result<Dataset, FileError> {
    let (mut found, mut within): (Vec<_>, _) =
        contents(folder).in_file(folder)?.into_iter().partition(|name| is_matrix(name));
    found.dedup_by(|packed, plain| packed.strip_suffix(".gz") == Some(plain));
    if let Some(name) = found.iter().find(|name| found.len() == 1 || name.starts_with("matrix.")) {
        let mut data = text::read(&folder.join(name), options)?;
        data.files.insert(0, folder.join(name));
        return Ok(Dataset { format: Format::TenxFolder, ..data });
    }
    within.retain(|name| contents(&folder.join(name)).iter().flatten().any(|name| is_matrix(name)));
    if !found.is_empty() || within.iter().any(|name| name.contains("feature_bc_matrix")) {
        let problem =
            format!("give one of the folder's matrices: {}", listed(&[found, within].concat()));
        return Err(Fault::Unsupported(problem)).in_file(folder);
    }
    let none = || Fault::Unsupported("the folder has no matrix.mtx".into());
    let genome = choose_genome(within, options).and_then(|found| found.ok_or_else(none));
    read(&folder.join(genome.in_file(folder)?), &Reader { genome: None, ..options.clone() })
}
