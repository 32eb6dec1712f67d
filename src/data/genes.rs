//! The names of the genes, and finding the same genes in another list.

use std::collections::{HashMap, VecDeque};

use crate::Result;
use crate::error::check_shape;

/// The genes' symbols, and their identifiers where those are known too.
///
/// ```
/// use simlearn::data::Genes;
///
/// let human = Genes::new(["CD3E", "MS4A1", "LYZ"]);
/// let mouse = Genes::new(["Lyz2", "Cd3e"]);
/// assert_eq!(human.positions_in(&mouse), [Some(1), None, None]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Genes {
    symbols: Vec<String>,
    ids: Option<Vec<String>>,
}

impl Genes {
    /// Takes a name for each gene.
    pub fn new(symbols: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { symbols: symbols.into_iter().map(Into::into).collect(), ids: None }
    }

    /// Adds an identifier for each gene, such as Ensembl's.
    ///
    /// # Errors
    ///
    /// If their number is not that of the symbols.
    pub fn with_ids(self, ids: Vec<String>) -> Result<Self> {
        check_shape("identifiers, one for each gene", self.symbols.len(), ids.len())?;
        Ok(Self { ids: Some(ids), ..self })
    }

    /// Each gene's symbol.
    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// Each gene's identifier.
    pub fn ids(&self) -> Option<&[String]> {
        self.ids.as_deref()
    }

    /// Where each of these genes stands in `other`: by identifier, or else by symbol. Letter case
    /// and Ensembl's version numbers do not count, and repeated names are paired in order.
    pub fn positions_in(&self, other: &Self) -> Vec<Option<usize>> {
        let is_as_long = self.symbols.len() == other.symbols.len();
        if self == other || (is_as_long && self.are_numbered() && other.are_numbered()) {
            return (0..self.symbols.len()).map(Some).collect();
        }
        let mut columns: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (column, name) in other.lists().flat_map(|names| names.iter().enumerate()) {
            columns.entry(key(name)).or_default().push_back(column);
        }
        columns.remove("");
        let mut taken = vec![false; other.symbols.len()];
        let mut positions = vec![None; self.symbols.len()];
        for names in self.lists() {
            for (position, name) in positions.iter_mut().zip(names).filter(|(at, _)| at.is_none()) {
                let Some(candidates) = columns.get_mut(&key(name)) else { continue };
                *position = std::iter::from_fn(|| candidates.pop_front()).find(|&at| !taken[at]);
                position.iter().for_each(|&column| taken[column] = true);
            }
        }
        positions
    }

    /// The names of some of the genes.
    #[cfg(feature = "io")]
    pub(crate) fn select(&self, genes: &[usize]) -> Self {
        let select = |names: &[String]| genes.iter().map(|&gene| names[gene].clone()).collect();
        Self { symbols: select(&self.symbols), ids: self.ids().map(select) }
    }

    /// Whether the names only count the columns, from 0 or from 1.
    pub(crate) fn are_numbered(&self) -> bool {
        let counts_from = |first| (first..).zip(&self.symbols).all(|(n, s)| s.parse() == Ok(n));
        counts_from(0_usize) || counts_from(1)
    }

    fn lists(&self) -> impl Iterator<Item = &[String]> {
        self.ids().into_iter().chain([self.symbols()])
    }
}

fn key(name: &str) -> String {
    let name = name.trim().to_uppercase();
    match name.split_once('.') {
        Some((id, _)) if id.starts_with("ENS") && id.len() >= 15 => id.to_owned(),
        _ => name,
    }
}
