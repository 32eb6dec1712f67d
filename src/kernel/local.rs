//! Sparse Gaussian kernels on each sample's nearest neighbours, in several views.

use faer::MatRef;
use rayon::prelude::*;

use super::sparse::{Edge, SparseKernel};
use super::{KernelBuilder, KernelSet, SparseKernels};
use crate::context::Stage;
use crate::linalg::simd::{self, vectorised};
use crate::neighbors::{Metric, Neighbor, NeighborSearch, Neighbors, Toured, View};
use crate::{Context, Result};

/// Sparse, doubly stochastic kernels, one for each view of the features.
///
/// A view's kernel is that of [`GaussianKernels`](super::GaussianKernels) with σ = 1, kept only
/// between a sample and its k nearest others and averaged with its transpose. k is 0.7√n, from 5 to
/// 15: in a small set, 15 neighbours would reach across whole clusters.
///
/// The default views are the first 10 columns, the first 20, and all, each by distance and by
/// direction, so the columns should be principal components. With two columns or one, direction
/// says too little and is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NeighborKernels {
    views: Vec<View>,
    neighbors: Option<usize>,
}

impl Default for NeighborKernels {
    fn default() -> Self {
        let both = |columns| [Metric::Euclidean, Metric::Chord].map(|by| View::new(columns, by));
        Self { views: [10, 20, usize::MAX].into_iter().flat_map(both).collect(), neighbors: None }
    }
}

impl NeighborKernels {
    /// Sets the views. Those that coincide, because there are few columns, make one kernel.
    #[must_use]
    pub fn views(mut self, views: impl IntoIterator<Item = View>) -> Self {
        self.views = views.into_iter().collect();
        self
    }

    /// Sets k.
    #[must_use]
    pub fn neighbors(mut self, neighbors: usize) -> Self {
        self.neighbors = Some(neighbors);
        self
    }

    pub(crate) fn usual_neighbors(samples: usize) -> usize {
        ((0.7 * (samples as f64).sqrt()) as usize).clamp(5, 15)
    }

    pub(crate) fn sparse(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<SparseKernels> {
        let (n, width) = features.shape();
        let mut views = Vec::new();
        for view in self.views.iter().filter(|view| view.is_informative(width)) {
            if !views.contains(&view.within(width)) {
                views.push(view.within(width));
            }
        }
        let k = self.neighbors.unwrap_or(Self::usual_neighbors(n));
        let Toured { tour, neighbors } =
            NeighborSearch::new(k).search_along_tour(features, &views, cx)?;
        cx.begin(Stage::Kernels)?;
        let kernels = neighbors.into_par_iter().map(|view| gaussian(view, cx)).collect();
        Ok(SparseKernels::new(kernels, tour))
    }
}

impl KernelBuilder for NeighborKernels {
    fn build(&self, features: MatRef<'_, f64>, cx: &Context) -> Result<Box<dyn KernelSet>> {
        Ok(Box::new(self.sparse(features, cx)?))
    }
}

fn gaussian(Neighbors { lists, count, .. }: Neighbors, cx: &Context) -> SparseKernel {
    let radius = |list: &[Neighbor]| list.iter().map(|x| x.distance).sum::<f32>() / count as f32;
    let radii: Vec<f32> = lists.chunks_exact(count).map(radius).collect();
    let mut edges: Vec<Edge> =
        lists.into_iter().map(|x| Edge { target: x.index, weight: x.distance }).collect();
    // Rows go in batches, so that the exponentials fill whole vectors.
    const BATCH: usize = 64;
    let mut widths = Vec::new();
    for (edges, own) in edges.chunks_mut(BATCH * count).zip(radii.chunks(BATCH)) {
        widths.clear();
        for (row, own) in edges.chunks_exact(count).zip(own) {
            widths.extend(row.iter().map(|edge| 0.5 * (own + radii[edge.target as usize])));
        }
        vectorised!(for (edge, width) in edges.iter_mut().zip(&widths) {
            let z = f64::from(edge.weight / width);
            edge.weight = 0.5 * simd::exp(-0.5 * z * z) as f32 / width;
        });
    }
    let starts = (0..=radii.len()).map(|row| row * count).collect();
    let diagonal = radii.iter().map(|radius| radius.recip()).collect();
    SparseKernel::doubly_stochastic(starts, edges, diagonal, cx)
}
