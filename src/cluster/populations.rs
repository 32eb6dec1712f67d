//! From the first cut to the distinct populations: a second look inside each cluster, then across
//! them.

use faer::MatRef;
use rayon::prelude::*;

use super::distinctness::{Bars, Origin, Population, join_below};
use super::pieces::{Pieces, SMALLEST};
use super::tree::Tree;
use crate::context::Stage;
use crate::grouping::{GroupGraph, Links};
use crate::kernel::KernelSet;
use crate::linalg::hash_order;
use crate::matrix::Groups;
use crate::preprocess::{Features, OwnComponents};
use crate::{Context, Result};

/// More columns than this would make the covariances dear, and add little.
const MOST_COLUMNS: usize = 30;
/// Clusters of the first cut stay apart from here on. The halves of a flat distribution are √12
/// standard deviations apart, and those of a peaked one less.
const ACROSS: Bars = Bars { separation: 3.46, contrast: 5.0 };
/// Pieces of one cluster need more separation, as their own components were chosen to show it.
const INSIDE: Bars = Bars { separation: 4.0, ..ACROSS };
/// Modularity cannot resolve small populations, but has had its say on large ones. Above this share
/// of the samples, a piece needs more contrast, as the square root of its size.
const RARE: f64 = 0.01;
/// A cluster's own graph overrules the shared one where it shows this many times less contact.
/// The shared components are then blind to the difference.
const BLIND: f64 = 20.0;

/// What is known about the samples.
pub(super) struct Search<'a> {
    pub(super) features: &'a Features,
    pub(super) kernels: &'a dyn KernelSet,
    /// `None` where the genes are not at hand, or would undo a caller's own stage.
    pub(super) own: Option<OwnComponents<'a>>,
    pub(super) cx: &'a Context,
}

impl Search<'_> {
    /// The tree in which distinct populations part at 1. If `fixed`, the clusters part there instead.
    pub(super) fn tree(&self, clusters: &Groups, fixed: bool) -> Result<Tree> {
        self.cx.begin(Stage::Populations)?;
        let mut members = vec![Vec::new(); clusters.count()];
        for row in hash_order(self.features.values()) {
            members[clusters.membership()[row]].push(row);
        }
        let tally = self.cx.tally(Stage::Populations, members.len());
        let cut = |rows: Vec<usize>| {
            let pieces = Pieces::of(&rows, self.points(), self.own, &self.cx.unobserved())?;
            tally.count().map(|()| pieces)
        };
        let pieces =
            members.into_par_iter().with_max_len(1).map(cut).collect::<Result<Vec<_>>>()?;
        let shared = self.links(pieces.iter().flat_map(|pieces| &pieces.populations))?;
        let mut start = 0;
        let block = |pieces: &Pieces| {
            start += pieces.populations.len();
            shared.among(start - pieces.populations.len()..start)
        };
        let blocks: Vec<Links> = pieces.iter().map(block).collect();
        let join = |(cluster, (pieces, shared))| self.join_inside(cluster, pieces, shared, fixed);
        let found =
            pieces.into_par_iter().zip(blocks).enumerate().map(join).collect::<Result<Vec<_>>>()?;
        self.join_across(found.into_iter().flatten().collect(), fixed)
    }

    /// The modularity of clusters in the shared graph.
    pub(super) fn modularity(&self, clusters: &Groups) -> Result<f64> {
        GroupGraph::new(self.kernels, clusters.clone(), None)?
            .modularity(&Vec::from_iter(0..clusters.count()))
    }

    fn links<'p>(&self, populations: impl Iterator<Item = &'p Population>) -> Result<Links> {
        let groups =
            Groups::of_members(&Vec::from_iter(populations.map(|found| found.tree.rows())));
        Ok(GroupGraph::new(self.kernels, groups, None)?.links().clone())
    }

    fn points(&self) -> MatRef<'_, f64> {
        let width = self.features.profiles().ncols().min(MOST_COLUMNS);
        self.features.values().subcols(0, width)
    }

    /// The distinct populations among the pieces of one cluster.
    fn join_inside(
        &self,
        cluster: usize,
        pieces: Pieces,
        shared: Links,
        fixed: bool,
    ) -> Result<Vec<Population>> {
        let distinctness = |a: &Population, b: &Population, [own, shared]: [f64; 2]| {
            let smaller = a.size.min(b.size);
            let share = smaller / self.points().nrows() as f64;
            let bars =
                Bars { contrast: INSIDE.contrast * (share / RARE).sqrt().max(1.0), ..INSIDE };
            let found = a.distinctness(b, shared.min(BLIND * own), bars)?;
            // Pairs that must join keep their order below 1, and stray samples go first.
            let joined = found / (1.0 + found);
            Ok(if smaller < SMALLEST as f64 {
                1e-6 * joined
            } else if fixed {
                joined
            } else {
                found
            })
        };
        let (parts, least) =
            join_below(1.0, pieces.populations, [pieces.links, shared], distinctness)?;
        let in_shared_space = |Population { tree, .. }| {
            let rows = tree.rows();
            let mut population = Population::new(tree, self.points(), &rows);
            population.origins.push(Origin { cluster, distinctness: least });
            population
        };
        Ok(parts.into_iter().map(in_shared_space).collect())
    }

    /// Joins all into one tree. Those of one cluster stay as distinct as its own components showed.
    fn join_across(&self, populations: Vec<Population>, fixed: bool) -> Result<Tree> {
        let links = [self.links(populations.iter())?];
        let distinctness = |a: &Population, b: &Population, [contact]: [f64; 1]| {
            let shared =
                a.origins.iter().filter(|x| b.origins.iter().any(|y| x.cluster == y.cluster));
            let least = shared.map(|origin| origin.distinctness).fold(f64::from(fixed), f64::max);
            Ok(a.distinctness(b, contact, ACROSS)?.max(least))
        };
        let (mut all, _) = join_below(f64::INFINITY, populations, links, distinctness)?;
        Ok(all.swap_remove(0).tree)
    }
}
