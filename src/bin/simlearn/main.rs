//! The `simlearn` program: arguments, progress and exit status around the library.

mod classify;
mod cluster;
mod console;
mod demo;
mod extras;
mod failure;
mod info;
mod input;
mod options;
mod result;
mod sink;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use console::Console;
use failure::Failure;

/// The system's allocator hands large blocks back and faults them in again, which costs a tenth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds cell types and cancer classes in gene-expression matrices.
#[derive(Parser)]
#[command(version, propagate_version = true, after_help = EXAMPLES)]
struct Program {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

const EXAMPLES: &str = "\
Examples:
  simlearn demo
  simlearn info pbmc.h5ad
  simlearn cluster pbmc.h5ad -o clusters.csv --markers markers.csv --report report.html
  simlearn classify tumours.gct --labels known.csv -o classes.csv";

#[derive(Subcommand)]
enum Command {
    /// Find the cell types or other groups among the samples, and print sample,cluster
    Cluster(cluster::Options),
    /// Label all samples from the classes of a few, and print sample,class,confidence
    Classify(classify::Options),
    /// Show what a file holds, and how it is read
    Info(info::Options),
    /// Cluster simulated counts, and print the scores against the true types
    Demo(demo::Options),
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    /// Write the result to this file, not to standard output: CSV, or AnnData if it ends in .h5ad
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Refuse a step that needs more memory than this [default: the machine's]
    #[arg(long, global = true, value_name = "GIB", value_parser = clap::value_parser!(u16).range(1..))]
    memory: Option<u16>,
    /// Show no progress and no summary
    #[arg(short, long, global = true)]
    quiet: bool,
}

fn main() -> ExitCode {
    let program = Program::parse();
    let console = Console::new(program.common.quiet);
    let outcome = run(&program, &console);
    console.finish();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            console.error(&failure);
            failure.status()
        }
    }
}

fn run(Program { command, common }: &Program, console: &Console) -> Result<(), Failure> {
    common.memory.iter().for_each(|&gib| simlearn::memory::set_limit(u64::from(gib) << 30));
    let threads = common.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| match command {
        Command::Cluster(options) => cluster::run(options, common, console),
        Command::Classify(options) => classify::run(options, common, console),
        Command::Info(options) => info::run(options, common, console),
        Command::Demo(options) => demo::run(options, common, console),
    })
}
