//! Communities of a sparse graph, by the Louvain method (Blondel et al., 2008).

use faer::Mat;

use crate::grouping::Links;
use crate::matrix::Groups;

/// Nearly all moves come in the first few sweeps.
const MAX_SWEEPS: usize = 8;

/// A weighted graph in which each edge is listed at both of its ends.
#[derive(Debug)]
pub(super) struct Graph {
    starts: Vec<usize>,
    edges: Vec<(u32, f32)>,
}

impl Graph {
    /// From edges that are listed at one end. Repeated ones add up.
    pub(super) fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges
            .clone()
            .for_each(|(a, b, _)| [a, b].iter().for_each(|&end| starts[end as usize] += 1));
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let mut lists = vec![(0, 0.0); starts[nodes]];
        edges.for_each(|(a, b, weight)| {
            for (from, to) in [(a as usize, b), (b as usize, a)] {
                starts[from] -= 1;
                lists[starts[from]] = (to, weight);
            }
        });
        Self { starts, edges: lists }
    }

    /// The communities at resolution 1, and the links between them.
    pub(super) fn communities(self) -> (Groups, Links) {
        let (mut communities, mut graph) = (Groups::singletons(self.len()), self);
        loop {
            let merged = graph.move_nodes();
            if merged.count() == graph.len() {
                let mut weights = Mat::zeros(graph.len(), graph.len());
                for a in 0..graph.len() {
                    graph.edges_of(a).for_each(|(b, weight)| weights[(b, a)] += f64::from(weight));
                }
                return (communities, Links::new(weights));
            }
            (communities, graph) = (communities.pooled(&merged), graph.pooled(&merged));
        }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn edges_of(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        self.edges[self.starts[node]..self.starts[node + 1]].iter().map(|&(to, w)| (to as usize, w))
    }

    /// From singletons, moves each node in turn to where it raises the modularity most.
    fn move_nodes(&self) -> Groups {
        let degree = |node| self.edges_of(node).map(|edge| f64::from(edge.1)).sum();
        let degrees: Vec<f64> = (0..self.len()).map(degree).collect();
        let (total, mut totals) = (degrees.iter().sum::<f64>(), degrees.clone());
        let mut labels: Vec<usize> = (0..self.len()).collect();
        let (mut tally, mut stale) = (Tally::new(self.len()), vec![true; self.len()]);
        for node in (0..MAX_SWEEPS).flat_map(|_| 0..self.len()) {
            if !std::mem::take(&mut stale[node]) {
                continue;
            }
            let (own, share) = (labels[node], degrees[node] / total);
            self.edges_of(node)
                .filter(|edge| edge.0 != node)
                .for_each(|(to, w)| tally.add(labels[to], w));
            totals[own] -= degrees[node];
            let mut best = (own, f64::from(tally.sums[own]) - share * totals[own]);
            for (label, link) in tally.drain() {
                let gain = f64::from(link) - share * totals[label];
                best = if gain > best.1 { (label, gain) } else { best };
            }
            totals[best.0] += degrees[node];
            if best.0 != own {
                labels[node] = best.0;
                self.edges_of(node).for_each(|(to, _)| stale[to] |= labels[to] != best.0);
            }
        }
        Groups::closed_up(labels, self.len())
    }

    fn pooled(&self, groups: &Groups) -> Self {
        let (mut pooled, mut tally) =
            (Self { starts: vec![0], edges: Vec::new() }, Tally::new(groups.count()));
        for members in groups.members() {
            let edges = members.iter().flat_map(|&node| self.edges_of(node));
            edges.for_each(|(to, weight)| tally.add(groups.membership()[to], weight));
            pooled.edges.extend(tally.drain().map(|(to, weight)| (to as u32, weight)));
            pooled.starts.push(pooled.edges.len());
        }
        pooled
    }
}

/// Sums by label, of which few are in use at a time.
struct Tally {
    sums: Vec<f32>,
    /// The labels in use, then room for one more.
    used: Vec<usize>,
    count: usize,
}

impl Tally {
    fn new(labels: usize) -> Self {
        Self { sums: vec![0.0; labels], used: vec![0; labels + 1], count: 0 }
    }

    /// Without a branch, which could not be predicted.
    fn add(&mut self, label: usize, weight: f32) {
        self.used[self.count] = label;
        self.count += usize::from(self.sums[label] == 0.0);
        self.sums[label] += weight.max(f32::MIN_POSITIVE);
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, f32)> {
        let used = &self.used[..std::mem::take(&mut self.count)];
        used.iter().map(|&label| (label, std::mem::take(&mut self.sums[label])))
    }
}
