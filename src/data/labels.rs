//! The class of each sample.

use std::collections::{BTreeMap, HashMap};

use crate::notice::Notice;

/// What annotation tools and people write where they have no class.
const PLACEHOLDERS: [&str; 6] =
    ["unknown", "unlabeled", "unlabelled", "unassigned", "unclassified", "?"];

/// Each sample's class, where it is known.
///
/// ```
/// let labels = simlearn::data::Labels::from_names(["T", "B ", "NA", "T"]);
/// assert_eq!(labels.classes(), ["B", "T"]);
/// assert_eq!(labels.codes(), [Some(1), Some(0), None, Some(1)]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    classes: Vec<String>,
    codes: Vec<Option<usize>>,
    pub(crate) notes: Vec<Notice>,
}

// The notices about labels hold no floating-point number.
impl Eq for Labels {}

impl Labels {
    /// Takes each sample's class by name. Spaces around a name do not count, and an empty name,
    /// `NA` or another usual spelling of a missing value leaves the class unknown.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut first_seen = HashMap::new();
        let codes: Vec<Option<usize>> = (names.into_iter().map(str::trim))
            .map(|name| {
                let next = first_seen.len();
                (!is_missing(name)).then(|| *first_seen.entry(name).or_insert(next))
            })
            .collect();
        let mut sorted: Vec<(&str, usize)> = first_seen.into_iter().collect();
        sorted.sort_by_key(|&(name, _)| natural_order(name));
        let mut rank = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(place, &(_, code))| rank[code] = place);
        let classes: Vec<String> = sorted.into_iter().map(|(name, _)| name.to_owned()).collect();
        let codes = codes.into_iter().map(|code| code.map(|code| rank[code])).collect();
        Self { notes: alike(&classes), classes, codes }
    }

    /// Takes each sample's class as a position in `classes`.
    pub(crate) fn from_codes(classes: Vec<String>, codes: Vec<Option<usize>>) -> Self {
        Self { classes, codes, notes: Vec::new() }
    }

    /// Takes the samples with any of these labels, in any letter case, to be of unknown class.
    #[must_use]
    pub fn without(mut self, words: &[impl AsRef<str>]) -> Self {
        let goes = |class: &String| {
            words.iter().any(|word| word.as_ref().trim().eq_ignore_ascii_case(class))
        };
        let (classes, mut codes) = (std::mem::take(&mut self.classes), Vec::new());
        for class in classes {
            codes.push((!goes(&class)).then_some(self.classes.len()));
            self.classes.extend((!goes(&class)).then_some(class));
        }
        self.codes.iter_mut().for_each(|code| *code = code.and_then(|code| codes[code]));
        self
    }

    /// The same for the words that other tools use to mark the samples to classify, such as
    /// `Unknown` and `unlabeled`, with a notice. `-1` is one unless some labels are missing already.
    /// Nothing changes if fewer than two classes would be left.
    #[must_use]
    pub fn without_placeholders(mut self) -> Self {
        let is_placeholder = |class: &String| {
            PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(class))
                || ["-1", "-1.0"].contains(&class.as_str()) && !self.codes.contains(&None)
        };
        let codes = Vec::from_iter(
            (0..self.classes.len()).filter(|&code| is_placeholder(&self.classes[code])),
        );
        if self.classes.len() < codes.len() + 2 {
            return self;
        }
        let words = Vec::from_iter(codes.iter().map(|&code| self.classes[code].clone()));
        for (code, word) in codes.into_iter().zip(words.clone()) {
            let samples = self.codes.iter().filter(|&&other| other == Some(code)).count();
            self.notes.push(Notice::Placeholder { word, samples });
        }
        self.without(&words)
    }

    /// The names of the classes that occur, in order: `c2` comes before `c10`.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each sample's class, as a position in [`classes`](Self::classes).
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    /// Names that found no match, and classes that look alike.
    pub fn notes(&self) -> &[Notice] {
        &self.notes
    }
}

/// What a classifier takes as labels: [`Labels`], or a class number or `None` for each sample.
pub trait AsLabels {
    /// Each sample's class number, where it is known.
    fn codes(&self) -> &[Option<usize>];

    /// The name of each class number, if they have names.
    fn class_names(&self) -> Option<&[String]> {
        None
    }
}

impl AsLabels for Labels {
    fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    fn class_names(&self) -> Option<&[String]> {
        Some(&self.classes)
    }
}

impl<T: AsRef<[Option<usize>]> + ?Sized> AsLabels for T {
    fn codes(&self) -> &[Option<usize>] {
        self.as_ref()
    }
}

/// Whether a field is how R, pandas, a database or a spreadsheet writes "no value".
pub(crate) fn is_missing(field: &str) -> bool {
    ["", "NA", "NaN", "N/A", "#N/A", "<NA>", "null"]
        .iter()
        .any(|spelling| field.eq_ignore_ascii_case(spelling))
}

/// By the text, then by the number that ends it.
fn natural_order(name: &str) -> (&str, usize, &str) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem, name.len(), name)
}

fn alike(classes: &[String]) -> Vec<Notice> {
    let mut families: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for class in classes {
        let plain = class.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "");
        families.entry(plain).or_default().push(class.clone());
    }
    families.into_values().filter(|family| family.len() > 1).map(Notice::AlikeClasses).collect()
}
