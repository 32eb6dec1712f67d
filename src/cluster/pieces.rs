//! A second look inside one cluster, which cuts it into more pieces than it has populations.

use faer::{Mat, MatRef};

use super::distinctness::Population;
use super::louvain::Graph;
use super::tree::Tree;
use crate::grouping::Links;
use crate::kernel::NeighborKernels;
use crate::linalg::side_by_side;
use crate::neighbors::{Metric, View};
use crate::preprocess::OwnComponents;
use crate::{Context, Result};

/// Fewer samples than this are no population of their own.
pub(super) const SMALLEST: usize = 5;

/// The communities of a cluster's own neighbour graph.
pub(super) struct Pieces {
    pub(super) populations: Vec<Population>,
    pub(super) links: Links,
}

impl Pieces {
    /// Cuts the `rows` of `points`, which are in a random order. The cluster's own components stand
    /// beside the shared ones, so that the graph sees what either shows.
    pub(super) fn of(
        rows: &[usize],
        points: MatRef<'_, f64>,
        own: Option<OwnComponents<'_>>,
        cx: &Context,
    ) -> Result<Self> {
        let mut space = Mat::from_fn(rows.len(), points.ncols(), |i, j| points[(rows[i], j)]);
        let piece = |space: &Mat<f64>, members: &[usize]| {
            Population::new(
                Tree::Leaf(members.iter().map(|&i| rows[i]).collect()),
                space.as_ref(),
                members,
            )
        };
        if rows.len() < 2 * SMALLEST {
            let whole = piece(&space, &Vec::from_iter(0..rows.len()));
            return Ok(Self { populations: vec![whole], links: Links::new(Mat::zeros(1, 1)) });
        }
        if let Some(own) = own {
            space = side_by_side(&[space.as_ref(), own.of(rows, cx)?.transpose()]);
        }
        // As many neighbours as in the shared graph, since fewer fall apart by chance.
        let neighbors =
            NeighborKernels::usual_neighbors(points.nrows()).min(rows.len() / 3).max(SMALLEST);
        let views = [View::new(usize::MAX, Metric::Euclidean)];
        let kernel = NeighborKernels::default()
            .views(views)
            .neighbors(neighbors)
            .sparse(space.as_ref(), cx)?;
        let (tour, edges) = kernel.edges();
        let (communities, links) = Graph::new(rows.len(), edges).communities();
        let members =
            |places: Vec<usize>| Vec::from_iter(places.into_iter().map(|place| tour[place]));
        let populations =
            communities.members().into_iter().map(|places| piece(&space, &members(places)));
        Ok(Self { populations: populations.collect(), links })
    }
}
