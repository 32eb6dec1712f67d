//! What `classify` says on standard error.

use std::path::Path;

use simlearn::classify::Classification;
use simlearn::io::Labels;
use simlearn::{Model, Predictions};

use crate::console::{Console, line, preview};
use crate::input::Loaded;

pub(super) fn reference(reference: &Loaded, console: &Console) {
    for (topic, text) in reference.summary() {
        console.say(if topic == "input" { "reference" } else { topic }, text);
    }
    console.notes(reference.notices());
}

pub(super) fn model(path: &Path, model: &Model, console: &Console) {
    let (classes, genes) = (model.class_names(), model.transform().genes().len());
    console.say("model", format_args!("{} ({genes} genes)", path.display()));
    console.say("classes", format_args!("{} ({})", classes.len(), preview(classes, 3)));
}

pub(super) fn fit(found: &Classification, console: &Console) {
    console.say("scale", found.scale());
    console.say("setting", preview(found.parameters(), usize::MAX));
}

pub(super) fn predictions(found: &Predictions, known: Option<&Labels>, console: &Console) {
    console.notes(found.notices());
    let labels = found.to_labels();
    let (mut sizes, mut doubted) = (vec![0; labels.classes().len()], 0);
    for (sample, (class, &confidence)) in labels.codes().iter().zip(found.confidences()).enumerate()
    {
        if let Some(class) = *class
            && known.is_none_or(|known| known.codes()[sample].is_none())
        {
            sizes[class] += 1;
            doubted += usize::from(confidence < 0.5);
        }
    }
    let classes = labels.classes().iter().zip(&sizes).map(|(name, size)| format!("{name}: {size}"));
    let (predicted, classes) = (sizes.iter().sum::<usize>(), preview(&Vec::from_iter(classes), 20));
    if predicted > 0 || known.is_none_or(|known| known.codes().contains(&None)) {
        console.say("predicted", format_args!("{predicted} ({classes})"));
    }
    if doubted > 0 {
        console.say("doubtful", format_args!("{doubted} of those have a confidence under 0.5"));
    }
}

pub(super) fn nothing_to_predict(console: &Console) {
    let text = "every sample has a label, so nothing was predicted; name a placeholder with \
                --unknown WORD, or label another file with --reference";
    console.print(line("warning", text));
}

/// `whose` follows the words "known samples".
pub(super) fn estimate(found: &Classification, whose: &str, console: &Console) {
    let text = match found.estimate() {
        None => "none, since no class has two known samples".to_owned(),
        Some(matrix) => format!(
            "accuracy {:.3}, balanced accuracy {:.3}, over {} known samples{whose}",
            matrix.accuracy(),
            matrix.balanced_accuracy(),
            matrix.total()
        ),
    };
    console.print(line("estimate", text));
}
