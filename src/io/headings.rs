//! What a column's heading says that it holds.

/// Headings over names, such as `Gene ID` or `cell_barcodes`, are made of these three kinds of word.
const GENE_WORDS: &str = "gene idref symbol probeset probe feature transcript ensembl entrez hugo";
const SAMPLE_WORDS: &str = "sample cell barcode patient";
const NEUTRAL_WORDS: &str = "identifier id name index row";

const CLASSES: &str = "class label cluster celltype type subtype group target";
const FACTS: &str = "description batch condition";
const CHROMOSOMES: &str = "chr chrom chromosome";
/// A spreadsheet's totals, then the reads that HTSeq and STAR could not give to a gene.
const TOTALS: &str = "total grandtotal sum mean average nofeature ambiguous toolowaqual notaligned \
                      alignmentnotunique nunmapped nmultimapping nnofeature nambiguous";

/// In lower case, without spaces and punctuation.
fn squashed(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_among(heading: &str, words: &str) -> bool {
    let heading = squashed(heading);
    words.split(' ').any(|word| word == heading)
}

/// Whether the column holds names or identifiers, or has the heading that pandas or R gives them.
pub(super) fn is_name_heading(heading: &str) -> bool {
    let heading = squashed(heading);
    let words = || [GENE_WORDS, SAMPLE_WORDS, NEUTRAL_WORDS].into_iter().flat_map(|w| w.split(' '));
    let mut rest = heading.as_str();
    while let Some(after) = words().find_map(|word| rest.strip_prefix(word)) {
        rest = after;
    }
    (rest.len() < heading.len() && matches!(rest, "" | "s")) || heading == "unnamed0"
}

fn heads_names_of(heading: &str, words: &str) -> bool {
    is_name_heading(heading) && words.split(' ').any(|word| squashed(heading).contains(word))
}

pub(super) fn is_sample_heading(heading: &str) -> bool {
    heads_names_of(heading, SAMPLE_WORDS)
}

pub(super) fn is_gene_heading(heading: &str) -> bool {
    heads_names_of(heading, GENE_WORDS)
}

pub(super) fn is_class_heading(heading: &str) -> bool {
    is_among(heading, CLASSES)
}

/// Such as `hgnc_symbol`, `gene_short_name` or `feature_name`.
pub(super) fn is_symbol_heading(heading: &str) -> bool {
    let heading = squashed(heading);
    let heading = heading.trim_end_matches('s');
    heading.ends_with("symbol")
        || (heading.ends_with("name") && (heading.contains("gene") || heading.contains("feature")))
}

/// Whether a row or column is a total. HTSeq marks its own with two underscores.
pub(super) fn is_summary(name: &str) -> bool {
    name.starts_with("__") || is_among(name, TOTALS)
}

/// For each heading, whether its column describes the rows, wherever it lies and even in numbers.
pub(super) fn annotations(headings: &[String]) -> Vec<bool> {
    let has_positions = headings.iter().any(|heading| is_among(heading, CHROMOSOMES));
    let describes = |heading: &String| {
        [CLASSES, FACTS, CHROMOSOMES, TOTALS].iter().any(|words| is_among(heading, words))
            || squashed(heading).ends_with("length")
            || (has_positions && is_among(heading, "start end strand"))
    };
    headings.iter().map(describes).collect()
}
