//! `simlearn classify`.

mod method;

use clap::Args;
use simlearn::classify::Classification;
use simlearn::io::{Labels, SampleTable};

use crate::Common;
use crate::console::{Console, line, preview};
use crate::extras::{Extras, Subject};
use crate::failure::Failure;
use crate::input::Input;
use crate::options::name_of;
use method::Settings;

#[derive(Args)]
#[command(after_help = "\
Examples:
  simlearn classify tumours.gct --labels known.csv -o classes.csv
  simlearn classify pbmc.h5ad --labels cell_type -o classes.csv --report report.html
  simlearn classify tumours.csv --labels known.csv --method published --lambda 0.5,1 --estimate")]
pub(crate) struct Options {
    #[command(flatten)]
    input: Input,
    /// The known classes: a column of the input, a table of sample,class, or a .cls file
    #[arg(long, value_name = "COLUMN|FILE")]
    labels: String,
    /// Estimate the accuracy by cross-validation on the known samples, as --report does
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(options: &Options, common: &Common, console: &Console) -> Result<(), Failure> {
    let steps = options.settings.steps()?.seed(common.seed).observer(console.clone());
    let sinks = options.extras.sinks(common)?;
    let loaded = options.input.load(Some(&options.labels), &sinks, console)?;
    loaded.announce(console);
    let (study, known) = (&loaded.study, loaded.labels.as_ref().expect("labels were asked for"));

    let steps = steps.estimate(options.estimate || sinks.report.is_some());
    let found = steps.fit(study, known.codes())?;
    announce(&found, known, console);
    let table = SampleTable::new(study.samples());
    let table = table.classes(known.classes(), found.labels(), found.confidences());
    sinks.write_result(console, |out| loaded.write(table, out))?;
    if options.estimate {
        console.print(estimate(&found));
    }

    let subject =
        Subject::of(&loaded, name_of(options.settings.method), options.settings.scaling.scaling());
    subject.write_classification(&found, known, &sinks, common, console)
}

fn announce(found: &Classification, known: &Labels, console: &Console) {
    console.say("scale", found.scale());
    console.say("setting", preview(found.parameters(), usize::MAX));
    console.notes(found.notices());
    let mut sizes = vec![0; known.classes().len()];
    let unknown = found.labels().iter().zip(known.codes()).filter(|(_, known)| known.is_none());
    unknown.filter_map(|(&class, _)| class).for_each(|class| sizes[class] += 1);
    let classes = known.classes().iter().zip(&sizes).map(|(name, size)| format!("{name}: {size}"));
    let (predicted, classes) = (sizes.iter().sum::<usize>(), preview(&Vec::from_iter(classes), 20));
    console.say("predicted", format_args!("{predicted} ({classes})"));
}

fn estimate(found: &Classification) -> String {
    let text = match found.estimate() {
        None => "none, since no class has two known samples".to_owned(),
        Some(matrix) => format!(
            "accuracy {:.3}, balanced accuracy {:.3}, over {} known samples",
            matrix.accuracy(),
            matrix.balanced_accuracy(),
            matrix.total()
        ),
    };
    line("estimate", text)
}
