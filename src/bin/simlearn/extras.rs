//! The model, the marker table and the report, which are written after the labels.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use simlearn::Predictions;
use simlearn::classify::Classification;
use simlearn::cluster::Clustering;
use simlearn::data::Data;
use simlearn::io::{Labels, write_markers};
use simlearn::markers::{MarkerSearch, Markers};
use simlearn::matrix::Matrix;
use simlearn::preprocess::Scaling;
use simlearn::report::{Classes, Report};

use crate::Common;
use crate::console::{Console, preview};
use crate::failure::Failure;
use crate::input::Loaded;
use crate::options::With;
use crate::sink::Sinks;

#[derive(Args)]
pub(crate) struct Extras {
    /// Write each group's marker genes to this CSV file
    #[arg(long, value_name = "FILE")]
    markers: Option<PathBuf>,
    /// The most markers listed for each group
    #[arg(long, value_name = "N", default_value = "25", requires = "markers")]
    top_markers: NonZeroUsize,
    /// Write a self-contained HTML report to this file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Save the fitted model to this file, for `classify --model`
    #[arg(long, value_name = "FILE")]
    save_model: Option<PathBuf>,
}

impl Extras {
    pub(crate) fn sinks(&self, common: &Common) -> Result<Sinks, Failure> {
        let mut sinks = Sinks::new(&common.output, &self.markers, &self.report)?;
        sinks.model = sinks.open(self.save_model.as_deref())?;
        sinks.top_markers = self.top_markers.get();
        Ok(sinks)
    }
}

/// What a result is about.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    title: String,
    data: Data<'a>,
    genes: &'a [String],
    labels: Option<&'a Labels>,
    loaded: Option<&'a Loaded>,
    method: String,
    scaling: Scaling,
}

impl<'a> Subject<'a> {
    pub(crate) fn of(loaded: &'a Loaded, method: String, scaling: Scaling) -> Self {
        let Loaded { study, labels } = loaded;
        let (title, genes) = (preview(study.input_names(), 4), study.genes().symbols());
        let (data, labels) = (study.into(), labels.as_ref());
        Self { title, data, genes, labels, loaded: Some(loaded), method, scaling }
    }

    pub(crate) fn simulated(
        title: String,
        matrix: &'a Matrix,
        genes: &'a [String],
        truth: &'a Labels,
    ) -> Self {
        let (method, scaling) = ("default".to_owned(), Scaling::default());
        Self {
            title,
            data: matrix.into(),
            genes,
            labels: Some(truth),
            loaded: None,
            method,
            scaling,
        }
    }

    pub(crate) fn write_clustering(
        &self,
        found: &Clustering,
        sinks: &Sinks,
        common: &Common,
        console: &Console,
    ) -> Result<(), Failure> {
        sinks.write_model(found.model())?;
        let names: Vec<String> =
            (0..found.cluster_count()).map(|cluster| cluster.to_string()).collect();
        self.write(found.labels(), &names, sinks, common, console, |report| {
            report.clustering(found, self.labels.map(classes).transpose()?)
        })
    }

    pub(crate) fn write_classification(
        &self,
        found: &Classification,
        known: &Labels,
        sinks: &Sinks,
        common: &Common,
        console: &Console,
    ) -> Result<(), Failure> {
        self.write(found.labels(), known.classes(), sinks, common, console, |report| {
            report.classification(found, classes(known)?)
        })
    }

    pub(crate) fn write_predictions(
        &self,
        found: &Predictions,
        labels: &Labels,
        sinks: &Sinks,
        common: &Common,
        console: &Console,
    ) -> Result<(), Failure> {
        self.write(labels.codes(), labels.classes(), sinks, common, console, |report| {
            report.predictions(found)
        })
    }

    fn write(
        &self,
        groups: &[Option<usize>],
        names: &[String],
        sinks: &Sinks,
        common: &Common,
        console: &Console,
        page: impl FnOnce(Report<'_>) -> simlearn::Result<String>,
    ) -> Result<(), Failure> {
        if !sinks.has_extras() {
            return Ok(());
        }
        let counts = self.loaded.and_then(|loaded| loaded.study.counts());
        let subject = match &counts {
            None => self.clone(),
            Some(counts) => {
                let (data, genes) = (counts.into(), counts.genes().symbols());
                Subject { data, genes, scaling: Scaling::default(), ..self.clone() }
            }
        };
        let write = || -> Result<(), Failure> {
            let search = MarkerSearch::default().top(sinks.top_markers).scaling(subject.scaling);
            let markers = search.observer(console.clone()).find(&subject.data, groups)?;
            let layers = counts.iter().flat_map(|counts| counts.inputs()[0].notes());
            console.notes(layers.clone());
            console.notes(&markers.notice());
            if let Some(output) = &sinks.markers {
                output.write(|out| write_markers(out, &markers, names, subject.genes))?;
            }
            if let Some(output) = &sinks.report {
                let page = |report: Report<'_>| page(layers.fold(report, Report::notice));
                let page = subject.page(&markers, common, console, page)?;
                output.write(|out| out.write_all(page.as_bytes()))?;
            }
            Ok(())
        };
        write().map_err(|cause| Failure::AfterResult(Box::new(cause)))
    }

    fn page(
        &self,
        markers: &Markers,
        common: &Common,
        console: &Console,
        page: impl FnOnce(Report<'_>) -> simlearn::Result<String>,
    ) -> Result<String, Failure> {
        let mut report = Report::new(&self.data)
            .title(&self.title)
            .gene_names(self.genes)
            .markers(markers)
            .scaling(self.scaling)
            .setting("method", &self.method)
            .setting("seed", common.seed)
            .seed(common.seed)
            .observer(console.clone());
        let mut map = None;
        if let Some(loaded) = self.loaded {
            report = report.sample_names(loaded.study.samples());
            report = loaded.notices().into_iter().fold(report, Report::notice);
        }
        let batches = self.loaded.and_then(|loaded| loaded.study.batches());
        report = report.with(batches.map(classes).transpose()?, Report::batches);
        // A file's own map may not be corrected for the batches.
        if let (Some([data]), None) = (self.loaded.map(|loaded| loaded.study.inputs()), batches) {
            let is_umap = |key: &String| ["x_umap", "umap"].contains(&key.to_lowercase().as_str());
            if let Some(key) = data.embeddings()?.into_iter().find(is_umap) {
                map = Some((data.embedding(&key)?, key));
            }
        }
        if let Some((coordinates, key)) = &map {
            report = report.map(key, coordinates.as_ref());
        }
        Ok(page(report)?)
    }
}

fn classes(labels: &Labels) -> simlearn::Result<Classes<'_>> {
    Classes::new(labels.classes(), labels.codes())
}
