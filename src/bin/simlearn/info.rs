//! `simlearn info`.

use clap::Args;
use serde_json::json;
use simlearn::data::Data;
use simlearn::matrix::Row;

use crate::Common;
use crate::console::{Console, line, notice_line, preview};
use crate::failure::Failure;
use crate::input::{Input, Loaded};
use crate::sink::Sinks;

#[derive(Args)]
#[command(after_help = "\
Examples:
  simlearn info pbmc.h5ad
  simlearn info counts.csv.gz --labels known.csv --json")]
pub(crate) struct Options {
    #[command(flatten)]
    input: Input,
    /// Also show how these labels match the samples
    #[arg(long, value_name = "COLUMN|FILE")]
    labels: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Missing values count neither as zeros nor towards the sum.
#[derive(Default)]
struct Totals {
    sum: f64,
    nonzero: usize,
    missing: usize,
}

impl Totals {
    fn of(matrix: &Data<'_>) -> Self {
        let (mut totals, mut row) = (Self::default(), Row::default());
        for sample in 0..matrix.nrows() {
            matrix.read_row(sample, &mut row);
            let present = || row.iter().map(|(_, value)| value).filter(|value| !value.is_nan());
            let nonzero = present().count();
            totals.sum += present().sum::<f64>();
            totals.nonzero += nonzero;
            totals.missing += row.iter().len() - nonzero;
        }
        totals
    }
}

pub(crate) fn run(options: &Options, common: &Common, console: &Console) -> Result<(), Failure> {
    let sinks = Sinks::new(&common.output, &None, &None)?;
    let loaded = options.input.load(options.labels.as_deref(), &sinks, console)?;
    let text = if options.json { as_json(&loaded)? } else { as_text(&loaded)? };
    sinks.write_result(console, |out| writeln!(out, "{text}"))
}

fn as_text(loaded: &Loaded) -> Result<String, Failure> {
    let study = &loaded.study;
    let Totals { sum, nonzero, missing } = Totals::of(&study.into());
    let mut lines = loaded.summary();
    lines.push(("values", format!("{nonzero} not zero, {missing} missing, sum {sum}")));
    for (topic, names) in [("columns", study.label_columns()?), ("embeddings", study.embeddings()?)]
    {
        lines.extend((!names.is_empty()).then(|| (topic, preview(&names, usize::MAX))));
    }
    let lines = lines.iter().map(|(topic, text)| line(topic, text));
    Ok(Vec::from_iter(lines.chain(loaded.notices().into_iter().map(notice_line))).join("\n"))
}

fn as_json(loaded: &Loaded) -> Result<String, Failure> {
    let Loaded { study, labels } = loaded;
    let totals = Totals::of(&study.into());
    let first = |names: &[String]| Vec::from_iter(names.iter().take(3).cloned());
    let mut facts = json!({
        "format": study.inputs()[0].format().to_string(),
        "inputs": study.input_names(),
        "samples": study.samples().len(),
        "genes": study.genes().symbols().len(),
        "sum": totals.sum,
        "nonzero": totals.nonzero,
        "missing": totals.missing,
        "first_samples": first(study.samples()),
        "first_genes": first(study.genes().symbols()),
        "label_columns": study.label_columns()?,
        "embeddings": study.embeddings()?,
        "notes": Vec::from_iter(loaded.notices().into_iter().map(ToString::to_string)),
    });
    if let Some(labels) = labels {
        let mut sizes = vec![0_usize; labels.classes().len()];
        labels.codes().iter().flatten().for_each(|&class| sizes[class] += 1);
        facts["classes"] = labels.classes().iter().zip(sizes).collect();
    }
    Ok(format!("{facts:#}"))
}
