//! Weighted k-means, seeded by k-means++.
//!
//! It looks for the C centres that minimise Σ wᵢ‖xᵢ − nearest centre‖², by Lloyd's iteration and
//! then Hartigan's, and keeps the best of several runs.
//!
//! ```
//! use simlearn::kmeans::KMeans;
//! use simlearn::{Context, faer::mat};
//!
//! let points = mat![[0.0], [1.0], [10.0], [11.0]];
//! let found = KMeans::default().fit(points.as_ref(), 2, &Context::default())?;
//! assert_eq!(found.labels()[0], found.labels()[1]);
//! assert_eq!(found.inertia(), 1.0);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod lloyd;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::context::Stage;
use crate::error::{check_at_least, check_count, check_finite, check_positive, check_shape};
use crate::linalg::hash_order;
use crate::{Context, Result};
use lloyd::Cloud;

/// The settings of k-means. The default keeps the best of 100 runs, as MPSSC's authors do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct KMeans {
    runs: usize,
    max_iterations: usize,
}

impl Default for KMeans {
    fn default() -> Self {
        Self { runs: 100, max_iterations: 100 }
    }
}

impl KMeans {
    /// Sets the number of runs, each from a seeding of its own.
    #[must_use]
    pub fn runs(mut self, runs: usize) -> Self {
        self.runs = runs;
        self
    }

    /// Sets the iteration limit of a run.
    #[must_use]
    pub fn max_iterations(mut self, limit: usize) -> Self {
        self.max_iterations = limit;
        self
    }

    /// Clusters the rows of `points`, all of weight 1.
    ///
    /// # Errors
    ///
    /// As [`fit_weighted`](Self::fit_weighted).
    pub fn fit(&self, points: MatRef<'_, f64>, clusters: usize, cx: &Context) -> Result<Partition> {
        self.fit_weighted(points, &vec![1.0; points.nrows()], clusters, cx)
    }

    /// Clusters the rows of `points`. No cluster is empty, even if that parts equal rows.
    ///
    /// # Errors
    ///
    /// Unless the points are finite, each has a positive weight, and `clusters` is from 1 to their
    /// number; or if the observer cancels.
    pub fn fit_weighted(
        &self,
        points: MatRef<'_, f64>,
        weights: &[f64],
        clusters: usize,
        cx: &Context,
    ) -> Result<Partition> {
        let Self { runs, max_iterations: limit } = *self;
        check_at_least("the number of k-means runs", runs, 1)?;
        check_at_least("the iteration limit", limit, 1)?;
        check_count("the number of clusters", clusters, points.nrows())?;
        check_finite("the matrix of points", points)?;
        check_shape("weights, one for each point", points.nrows(), weights.len())?;
        weights.iter().try_for_each(|&weight| check_positive("a point's weight", weight))?;
        let cloud = Cloud::new(points, weights).for_clusters(clusters);
        let tally = cx.tally(Stage::Assign, runs);
        let attempts = (0..runs).into_par_iter().map(|run| {
            tally.count()?;
            let rough = cloud.run(clusters, limit, &mut cx.rng(Stage::Assign, run));
            Ok((run, cloud.settle(rough, limit)))
        });
        let best = attempts.try_reduce_with(|a, b| {
            Ok(if (b.1.inertia, b.0) < (a.1.inertia, a.0) { b } else { a })
        });
        best.expect("there is a run").map(|(_, partition)| cloud.restore(partition))
    }
}

/// What k-means found.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Partition {
    labels: Vec<usize>,
    /// One column for each cluster.
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    centers: Mat<f64>,
    inertia: f64,
}

impl Partition {
    /// Each point's cluster.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each point's cluster, without a copy.
    pub fn into_labels(self) -> Vec<usize> {
        self.labels
    }

    /// The centres, as rows.
    pub fn centers(&self) -> MatRef<'_, f64> {
        self.centers.transpose()
    }

    /// The weighted sum of squared distances from the points to their centres.
    pub fn inertia(&self) -> f64 {
        self.inertia
    }
}

/// Cuts centred points into at most `cells` compact cells, where any good cut will do: one short
/// run on `per_cell` random points for each cell, then every point goes to its nearest centre.
/// Since one cut is as good as another, it is the same for every seed and every order of the rows.
pub(crate) fn tessellate(points: MatRef<'_, f64>, cells: usize, per_cell: usize) -> Vec<usize> {
    const ITERATIONS: usize = 5;
    let rng = &mut Context::default().rng(Stage::Grouping, 0);
    let mut chosen = hash_order(points);
    chosen.truncate(cells * per_cell);
    let sample = Mat::from_fn(points.ncols(), chosen.len(), |j, i| points[(chosen[i], j)]);
    let weights = vec![1.0; chosen.len()];
    let cloud = Cloud::new(sample.transpose(), &weights);
    lloyd::nearest(points, cloud.restore(cloud.run(cells, ITERATIONS, rng)).centers.as_ref())
}
