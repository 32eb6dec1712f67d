//! Results as CSV, in which every name stays text for a spreadsheet.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use crate::markers::Markers;

/// The characters with which a spreadsheet's formula may start.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Writes `sample,cluster`. The field of an unassigned sample is empty.
pub fn write_clusters(
    out: impl Write,
    samples: &[String],
    clusters: &[Option<usize>],
) -> io::Result<()> {
    check_lengths(samples.len(), &[clusters.len()])?;
    let rows = samples.iter().zip(clusters).map(|(sample, cluster)| {
        [guarded(sample), cluster.map(|cluster| cluster.to_string()).unwrap_or_default().into()]
    });
    write(out, ["sample", "cluster"], rows.map(Ok))
}

/// Writes `sample,class,confidence`, where each of `classes` is a position in `class_names`. Both
/// fields of an unassigned sample are empty.
pub fn write_classes(
    out: impl Write,
    samples: &[String],
    class_names: &[String],
    classes: &[Option<usize>],
    confidences: &[f64],
) -> io::Result<()> {
    check_lengths(samples.len(), &[classes.len(), confidences.len()])?;
    let rows = samples.iter().zip(classes).zip(confidences).map(|((sample, class), confidence)| {
        Ok(match *class {
            Some(class) => {
                [guarded(sample), name(class_names, class)?, format!("{confidence:.4}").into()]
            }
            None => [guarded(sample), "".into(), "".into()],
        })
    });
    write(out, ["sample", "class", "confidence"], rows)
}

/// Writes each group's markers, best first, with a column for each field of
/// [`Marker`](crate::markers::Marker).
pub fn write_markers(
    out: impl Write,
    markers: &Markers,
    group_names: &[String],
    genes: &[String],
) -> io::Result<()> {
    let header = [
        "group",
        "rank",
        "gene",
        "auc",
        "effect_size",
        "log_fold_change",
        "mean",
        "share",
        "share_elsewhere",
    ];
    let number = |value: f64| Cow::from(format!("{value:.4}"));
    let rows = (0..markers.group_count()).flat_map(|group| {
        (1_usize..).zip(markers.of(group)).map(move |(rank, marker)| {
            Ok([
                name(group_names, group)?,
                rank.to_string().into(),
                name(genes, marker.gene)?,
                number(marker.auc),
                number(marker.effect_size),
                number(marker.log_fold_change),
                number(marker.mean),
                number(marker.share),
                number(marker.share_elsewhere),
            ])
        })
    });
    write(out, header, rows)
}

fn write<'a, const N: usize>(
    out: impl Write,
    header: [&str; N],
    rows: impl Iterator<Item = io::Result<[Cow<'a, str>; N]>>,
) -> io::Result<()> {
    // The kind of an error, such as a closed pipe, must reach the caller.
    let unwrap = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(header).map_err(unwrap)?;
    for row in rows {
        writer.write_record(row?.iter().map(|field| field.as_bytes())).map_err(unwrap)?;
    }
    writer.flush()
}

fn check_lengths(samples: usize, others: &[usize]) -> io::Result<()> {
    let check = |&other| crate::error::check_shape("results, one for each sample", samples, other);
    others
        .iter()
        .try_for_each(check)
        .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))
}

fn name(names: &[String], place: usize) -> io::Result<Cow<'_, str>> {
    let missing = || io::Error::new(ErrorKind::InvalidInput, format!("number {place} has no name"));
    names.get(place).map(|name| guarded(name)).ok_or_else(missing)
}

/// An apostrophe in front keeps a spreadsheet from running a name. A number such as -1 needs none.
fn guarded(name: &str) -> Cow<'_, str> {
    let is_formula = name.trim_start_matches(' ').starts_with(FORMULA_STARTS)
        && !name.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{name}").into() } else { name.into() }
}

/// Undoes [`guarded`], so that a table written here can serve as a file of labels.
pub(super) fn unguarded(field: &str) -> &str {
    field.strip_prefix('\'').filter(|name| name.starts_with(FORMULA_STARTS)).unwrap_or(field)
}
