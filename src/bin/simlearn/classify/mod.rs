//! `simlearn classify`.

mod method;
mod summary;

use std::path::{Path, PathBuf};

use clap::Args;
use simlearn::classify::{Classification, SscLrr};
use simlearn::io::{Labels, SampleTable, write_key_genes};
use simlearn::{Context, Model, Predictions};

use crate::Common;
use crate::console::Console;
use crate::extras::{Extras, Subject};
use crate::failure::Failure;
use crate::input::{Input, Loaded};
use crate::options::name_of;
use crate::result::{self, Basis};
use crate::sink::Sinks;
use method::Settings;

#[derive(Args)]
#[command(after_help = "\
Examples:
  simlearn classify tumours.gct --labels known.csv -o classes.csv
  simlearn classify pbmc.h5ad --labels cell_type -o classes.csv --report report.html
  simlearn classify new.h5ad --reference atlas.h5ad --labels cell_type -o classes.csv
  simlearn classify atlas.h5ad --labels cell_type --save-model blood.model -o known.csv
  simlearn classify new.h5ad --model blood.model -o classes.csv
  simlearn classify tumours.csv --labels known.csv --method published --lambda 0.5,1 --estimate")]
pub(crate) struct Options {
    #[command(flatten)]
    input: Input,
    /// The known classes, of the input or else of the reference: a column, a table of sample,class, or a .cls file
    #[arg(long, value_name = "COLUMN|FILE", required_unless_present = "model")]
    labels: Option<String>,
    /// Learn the classes from this file, and label the input
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Label the input with a model that `classify` or `cluster` saved
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "labels", "reference", "unknown", "estimate", "key_genes", "save_model", "method", "Parameters",
    ])]
    model: Option<PathBuf>,
    /// A label that marks the samples to classify; may be repeated [default: Unknown, Unlabeled, -1 and the like]
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    unknown: Vec<String>,
    /// Classify by this embedding of an .h5ad file, such as a batch-corrected one
    #[arg(long, value_name = "OBSM_KEY", conflicts_with_all = ["key_genes", "scale"])]
    embedding: Option<String>,
    /// Estimate the accuracy by cross-validation on the known samples, as --report does
    #[arg(long)]
    estimate: bool,
    /// Write each sample's probability of every class, and of none, to this CSV file
    #[arg(long, value_name = "FILE")]
    probabilities: Option<PathBuf>,
    /// Write the genes that set each class apart for the classifier to this CSV file
    #[arg(long, value_name = "FILE")]
    key_genes: Option<PathBuf>,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(options: &Options, common: &Common, console: &Console) -> Result<(), Failure> {
    options.settings.scaling.check(&options.embedding)?;
    let steps = options.settings.steps()?.seed(common.seed).observer(console.clone());
    let mut sinks = options.extras.sinks(common)?;
    sinks.probabilities = sinks.open(options.probabilities.as_deref())?;
    sinks.key_genes = sinks.open(options.key_genes.as_deref())?;
    let job = Job { options, sinks, common, console };
    match (&options.model, &options.reference) {
        (Some(model), _) => job.with_model(model),
        (None, Some(reference)) => job.with_reference(steps, reference),
        (None, None) => job.within_input(steps),
    }
}

struct Job<'a> {
    options: &'a Options,
    sinks: Sinks,
    common: &'a Common,
    console: &'a Console,
}

impl Job<'_> {
    fn within_input(&self, steps: SscLrr) -> Result<(), Failure> {
        let Self { options, sinks, common, console } = self;
        let loaded = self.without_placeholders(options.input.load(
            options.labels.as_deref(),
            sinks,
            console,
        )?);
        loaded.announce(console);
        let steps = steps.estimate(options.estimate || sinks.report.is_some());
        let (found, known) = self.fit(&steps, &loaded)?;
        summary::predictions(found.predictions(), Some(known), console);
        if !known.codes().contains(&None) && !options.estimate && sinks.model.is_none() {
            summary::nothing_to_predict(console);
        }
        self.write_predictions(&loaded, known.classes(), found.labels(), found.predictions())?;
        if options.estimate {
            summary::estimate(&found, "", console);
        }
        self.write_fit(&found, &loaded)?;
        self.subject(&loaded).write_classification(&found, known, sinks, common, console)
    }

    /// Both files are read before the work, so that a fault in either shows at once.
    fn with_reference(&self, steps: SscLrr, path: &Path) -> Result<(), Failure> {
        let Self { options, sinks, console, .. } = self;
        let [reference, query] =
            options.input.load_with_reference(path, options.labels.as_deref(), sinks, console)?;
        let reference = self.without_placeholders(reference);
        summary::reference(&reference, console);
        let (found, _) = self.fit(&steps.estimate(options.estimate), &reference)?;
        console.notes(found.notices());
        if options.estimate {
            summary::estimate(&found, " of the reference; on the input it may be lower", console);
        }
        self.write_fit(&found, &reference)?;
        drop(reference);
        self.predict(found.model().clone(), &query)
    }

    fn with_model(&self, path: &Path) -> Result<(), Failure> {
        self.sinks.keep_off(&[path])?;
        let mut model = Model::load(path)?;
        if self.options.settings.scaling.correction().is_none() {
            model = model.without_correction();
        }
        summary::model(path, &model, self.console);
        self.predict(model, &self.options.input.load(None, &self.sinks, self.console)?)
    }

    fn without_placeholders(&self, mut loaded: Loaded) -> Loaded {
        loaded.labels = loaded.labels.map(|labels| match &self.options.unknown[..] {
            [] => labels.without_placeholders(),
            words => labels.without(words),
        });
        loaded
    }

    fn fit<'a>(
        &self,
        steps: &SscLrr,
        Loaded { study, labels }: &'a Loaded,
    ) -> Result<(Classification, &'a Labels), Failure> {
        let known = labels.as_ref().expect("labels are required without a model");
        let found = match &self.options.embedding {
            None => steps.fit(study, known)?,
            Some(key) => steps.fit_embedding(study.batched(&study.embedding(key)?)?, known)?,
        };
        summary::fit(&found, self.console);
        Ok((found, known))
    }

    fn predict(&self, model: Model, query: &Loaded) -> Result<(), Failure> {
        let Self { options, sinks, common, console } = self;
        let model = model.scaling(options.settings.scaling.scaling());
        query.announce(console);
        let cx = Context::default().observer((*console).clone());
        let predictions = match &options.embedding {
            None => model.predict_with(&query.study, &cx)?,
            Some(key) => {
                model.predict_with(query.study.batched(&query.study.embedding(key)?)?, &cx)?
            }
        };
        summary::predictions(&predictions, None, console);
        let labels = predictions.to_labels();
        self.write_predictions(query, labels.classes(), labels.codes(), &predictions)?;
        self.subject(query).write_predictions(&predictions, &labels, sinks, common, console)
    }

    fn write_predictions(
        &self,
        loaded: &Loaded,
        names: &[String],
        classes: &[Option<usize>],
        predictions: &Predictions,
    ) -> Result<(), Failure> {
        let table = || SampleTable::new(loaded.study.samples());
        let result = table().classes(names, classes, predictions.confidences());
        let basis = Basis::Input(self.options.settings.scaling.scaling());
        result::write(result, loaded, basis, &self.sinks, self.common, self.console)?;
        if let Some(output) = &self.sinks.probabilities {
            output
                .write(|out| loaded.with_inputs(table().probabilities(predictions)).write(out))?;
        }
        Ok(())
    }

    fn write_fit(&self, found: &Classification, fitted: &Loaded) -> Result<(), Failure> {
        if let Some(output) = &self.sinks.key_genes {
            output.write(|out| write_key_genes(out, found, fitted.study.genes().symbols()))?;
        }
        self.sinks.write_model(Some(found.model()))
    }

    fn subject<'a>(&self, loaded: &'a Loaded) -> Subject<'a> {
        let Options { model, settings, .. } = self.options;
        let method =
            model.as_ref().map_or_else(|| name_of(settings.method), |_| "saved model".into());
        Subject::of(loaded, method, settings.scaling.scaling())
    }
}
