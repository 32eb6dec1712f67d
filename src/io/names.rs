//! What the shape of a name says that it names.

use std::collections::HashSet;
use std::hash::Hash;

/// About a hundred names from all over a list, which may be sorted.
fn some(names: &[String]) -> impl Iterator<Item = &str> {
    names.iter().step_by(1 + names.len() / 100).map(String::as_str)
}

/// Whether over half of the names pass a test.
pub(super) fn most(names: &[String], test: impl Fn(&str) -> bool) -> bool {
    2 * some(names).filter(|name| test(name)).count() > some(names).count()
}

pub(super) fn count_distinct<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> usize {
    HashSet::<T>::from_iter(items).len()
}

/// Whether there are over half as many different names as names.
pub(super) fn mostly_differ(names: &[String]) -> bool {
    2 * count_distinct(names) > names.len()
}

/// A cell barcode, an accession of GEO or the SRA, or a specimen such as `TARGET-30-PAAPFA-01`.
pub(super) fn is_sample_name(name: &str) -> bool {
    name.split(|base| !"ACGT".contains(base)).any(|bases| bases.len() >= 12)
        || ["GSM", "SRR", "ERR", "TCGA", "GTEX"].iter().any(|prefix| name.starts_with(prefix))
        || (name.matches(['-', '.']).count() >= 3 && !name.contains(char::is_lowercase))
}

/// An Ensembl identifier or an Affymetrix probe set.
pub(super) fn is_gene_id(name: &str) -> bool {
    (name.starts_with("ENS") && name.matches(char::is_numeric).count() >= 11)
        || name.ends_with("_at")
}

/// A short word, without the long number of an accession.
pub(super) fn is_symbol(name: &str) -> bool {
    (2..=12).contains(&name.len())
        && name.starts_with(char::is_alphabetic)
        && !name.contains([' ', '_'])
        && name.matches(char::is_numeric).count() < 5
}

/// Whether `names` are gene symbols and not samples. Symbols have many stems (CD3, KRT18), as cell
/// lines do, so they must also come in thousands or face one series (s1, s2) of `others`.
pub(super) fn are_symbols(names: &[String], others: &[String]) -> bool {
    let stem = |name: &str| name.replace(char::is_numeric, "");
    let is_short = |name: &str| (1..5).contains(&(name.len() - stem(name).len()));
    let series = others.get(others.len() / 2).map(|name| stem(name)).filter(|s| !s.is_empty());
    let is_series = most(others, |name| is_short(name) && Some(stem(name)) == series);
    count_distinct(some(names).map(stem)) >= 5
        && most(names, |name| is_symbol(name) && is_short(name))
        && (names.len() >= 2000 || is_series)
}

/// A name as R heads a column with it: `1-A` becomes `X1.A`.
pub(super) fn dotted(name: &str) -> String {
    let prefix = if name.starts_with(char::is_numeric) { "X" } else { "" };
    prefix.to_owned() + &name.replace(|c: char| !c.is_alphanumeric() && c != '_', ".")
}
