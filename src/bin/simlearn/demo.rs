//! `simlearn demo`.

use clap::Args;
use simlearn::cluster::Mpssc;
use simlearn::io::Labels;
use simlearn::simulate::Counts;

use crate::console::Console;
use crate::extras::{Extras, Subject};
use crate::failure::Failure;
use crate::{Common, cluster};

#[derive(Args)]
#[command(after_help = "\
Examples:
  simlearn demo
  simlearn demo --cells 100000 --types 20 --report demo.html")]
pub(crate) struct Options {
    /// The number of cells to simulate
    #[arg(long, value_name = "N", default_value_t = 3000)]
    cells: usize,
    /// The number of cell types among them, which the method is not told
    #[arg(long, value_name = "N", default_value_t = 8)]
    types: u16,
    #[command(flatten)]
    extras: Extras,
}

pub(crate) fn run(options: &Options, common: &Common, console: &Console) -> Result<(), Failure> {
    let sinks = options.extras.sinks(common)?;
    console.doing("simulating");
    // Types of falling size, close enough that a few cells are hard to place.
    let shares: Vec<f64> = (0..options.types).map(|rank| 1.0 / (2.0 + f64::from(rank))).collect();
    let counts = Counts::default().samples(options.cells).shares(shares).separation(0.3);
    let cells = counts.generate(common.seed)?;
    let (samples, genes) = cells.matrix().as_ref().shape();
    let title = format!("{samples} simulated cells of {} types", options.types);
    console.say("input", format_args!("{title}, with raw counts of {genes} genes"));

    let found = Mpssc::default().seed(common.seed).observer(console.clone()).fit(cells.matrix())?;
    cluster::announce(&found, console);
    let types: Vec<String> = cells.labels().iter().map(|label| format!("type {label}")).collect();
    let truth = Labels::from_names(types.iter().map(String::as_str));
    let scores = cluster::scores(truth.codes(), found.labels())?;
    sinks.write_result(console, |out| writeln!(out, "{scores}"))?;

    let genes: Vec<String> = (0..genes).map(|gene| format!("gene{gene}")).collect();
    let subject = Subject::simulated(title, cells.matrix(), &genes, &truth);
    subject.write_clustering(&found, &sinks, common, console)
}
