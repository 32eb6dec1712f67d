//! What a column's heading says that it holds.

/// The words of which headings over names are made, such as `Gene ID` or `cell_barcodes`.
const NAME_WORDS: [&str; 19] = [
    "gene",
    "idref",
    "identifier",
    "id",
    "name",
    "symbol",
    "probeset",
    "probe",
    "feature",
    "transcript",
    "ensembl",
    "entrez",
    "hugo",
    "sample",
    "cell",
    "barcode",
    "patient",
    "index",
    "row",
];
const SAMPLE_WORDS: [&str; 4] = ["sample", "cell", "barcode", "patient"];
const CLASS_HEADINGS: [&str; 8] =
    ["class", "label", "cluster", "celltype", "type", "subtype", "group", "target"];
const OTHER_HEADINGS: [&str; 4] = ["description", "length", "batch", "condition"];
const CHROMOSOME_HEADINGS: [&str; 3] = ["chr", "chrom", "chromosome"];
const SUMMARY_HEADINGS: [&str; 5] = ["total", "grandtotal", "sum", "mean", "average"];

/// In lower case, without spaces and punctuation.
fn squashed(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_among(heading: &str, known: &[&str]) -> bool {
    known.contains(&squashed(heading).as_str())
}

/// Whether the column holds names or identifiers. pandas calls an index without a name `Unnamed: 0`.
pub(in crate::io) fn is_name_heading(heading: &str) -> bool {
    let heading = squashed(heading);
    let mut rest = heading.as_str();
    while let Some(after) = NAME_WORDS.iter().find_map(|word| rest.strip_prefix(word)) {
        rest = after;
    }
    (rest.len() < heading.len() && matches!(rest, "" | "s")) || heading == "unnamed0"
}

pub(super) fn is_sample_heading(heading: &str) -> bool {
    is_name_heading(heading) && SAMPLE_WORDS.iter().any(|word| squashed(heading).contains(word))
}

pub(in crate::io) fn is_class_heading(heading: &str) -> bool {
    is_among(heading, &CLASS_HEADINGS)
}

pub(super) fn is_symbol_heading(heading: &str) -> bool {
    let heading = squashed(heading);
    heading.ends_with("symbol") || heading.ends_with("genename")
}

/// Whether a row or column is one that a spreadsheet's user has added up from the others.
pub(super) fn is_summary(name: &str) -> bool {
    is_among(name, &SUMMARY_HEADINGS)
}

/// For each heading, whether its column describes the rows, wherever it lies and even in numbers.
pub(super) fn annotations(headings: &[String]) -> Vec<bool> {
    let has_positions = headings.iter().any(|heading| is_among(heading, &CHROMOSOME_HEADINGS));
    let describes = |heading: &String| {
        is_class_heading(heading)
            || is_summary(heading)
            || is_among(heading, &OTHER_HEADINGS)
            || is_among(heading, &CHROMOSOME_HEADINGS)
            || (has_positions && is_among(heading, &["start", "end", "strand"]))
    };
    headings.iter().map(describes).collect()
}
