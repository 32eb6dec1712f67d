//! Where results go.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use simlearn::io::Output;

use crate::console::Console;
use crate::failure::Failure;

/// The outputs of a run, all of which could be written when it started.
pub(crate) struct Sinks {
    result: Option<Output>,
    pub(crate) markers: Option<Output>,
    pub(crate) report: Option<Output>,
}

impl Sinks {
    pub(crate) fn new(
        result: &Option<PathBuf>,
        markers: &Option<PathBuf>,
        report: &Option<PathBuf>,
    ) -> Result<Self, Failure> {
        let mut taken: Vec<PathBuf> = Vec::new();
        let mut open = |path: &Option<PathBuf>| -> Result<_, Failure> {
            let Some(path) = path else { return Ok(None) };
            let output = Output::new(path)?;
            output.keep_off(&taken)?;
            taken.push(path.clone());
            Ok(Some(output))
        };
        let result = result.clone().filter(|path| path != Path::new("-"));
        Ok(Self { result: open(&result)?, markers: open(markers)?, report: open(report)? })
    }

    pub(crate) fn has_extras(&self) -> bool {
        self.markers.is_some() || self.report.is_some()
    }

    pub(crate) fn keep_off(&self, inputs: &[impl AsRef<Path>]) -> Result<(), Failure> {
        let mut outputs = [&self.result, &self.markers, &self.report].into_iter().flatten();
        Ok(outputs.try_for_each(|output| output.keep_off(inputs))?)
    }

    /// Writes the main result. A reader that closes the pipe, as `head` does, has all it wants.
    pub(crate) fn write_result(
        &self,
        console: &Console,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if let Some(output) = &self.result {
            return Ok(output.write(contents)?);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match console.aside(|| contents(&mut out).and_then(|()| out.flush())) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::StandardOutput(error))
            }
            _ => Ok(()),
        }
    }
}
