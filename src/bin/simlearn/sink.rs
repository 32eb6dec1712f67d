//! Where results go.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use simlearn::Model;
use simlearn::io::Output;

use crate::console::Console;
use crate::failure::Failure;

/// The outputs of a run, all of which could be written when it started.
#[derive(Default)]
pub(crate) struct Sinks {
    result: Option<Output>,
    pub(crate) markers: Option<Output>,
    pub(crate) top_markers: usize,
    pub(crate) report: Option<Output>,
    pub(crate) model: Option<Output>,
    pub(crate) probabilities: Option<Output>,
    pub(crate) key_genes: Option<Output>,
    /// The paths of all of these.
    taken: Vec<PathBuf>,
}

impl Sinks {
    pub(crate) fn new(
        result: &Option<PathBuf>,
        markers: &Option<PathBuf>,
        report: &Option<PathBuf>,
    ) -> Result<Self, Failure> {
        let mut sinks = Self::default();
        sinks.result = sinks.open(result.as_deref().filter(|&path| path != Path::new("-")))?;
        sinks.markers = sinks.open(markers.as_deref())?;
        sinks.report = sinks.open(report.as_deref())?;
        Ok(sinks)
    }

    /// Checks that one more output could be written, and is none of the others.
    pub(crate) fn open(&mut self, path: Option<&Path>) -> Result<Option<Output>, Failure> {
        let Some(path) = path else { return Ok(None) };
        let output = Output::new(path)?;
        output.keep_off(&self.taken)?;
        self.taken.push(path.to_owned());
        Ok(Some(output))
    }

    /// The main result's file, if its name asks for AnnData.
    pub(crate) fn anndata(&self) -> Option<&Output> {
        let is_h5ad =
            |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("h5ad"));
        self.result.as_ref().filter(|output| is_h5ad(output.path()))
    }

    pub(crate) fn has_extras(&self) -> bool {
        self.markers.is_some() || self.report.is_some()
    }

    pub(crate) fn keep_off(&self, inputs: &[impl AsRef<Path>]) -> Result<(), Failure> {
        let Self { result, markers, report, model, probabilities, key_genes, .. } = self;
        let mut outputs =
            [result, markers, report, model, probabilities, key_genes].into_iter().flatten();
        Ok(outputs.try_for_each(|output| output.keep_off(inputs))?)
    }

    pub(crate) fn write_model(&self, model: Option<&Model>) -> Result<(), Failure> {
        let Some((output, model)) = self.model.as_ref().zip(model) else { return Ok(()) };
        Ok(output.write(|out| model.write(out))?)
    }

    /// Writes the main result. A reader that closes the pipe, as `head` does, has all it wants.
    pub(crate) fn write_result(
        &self,
        console: &Console,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if self.anndata().is_some() {
            return Err(Failure::NoAnnData);
        }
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
