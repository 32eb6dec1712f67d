//! Pooling samples into small groups, so that the solvers' size does not grow with theirs.
//!
//! With H the n × m matrix of the [`Groups`], restricting a similarity to P = HMHᵀ leaves the same
//! problems at size m, with the kernels HᵀGₗH. A [`GroupGraph`] holds those kernels, and is what
//! the later steps of clustering work on.
//!
//! ```
//! use simlearn::grouping::{GroupGraph, Grouping, KMeansGroups};
//! use simlearn::kernel::{KernelBuilder, NeighborKernels};
//! use simlearn::{Context, faer::Mat};
//!
//! let (x, cx) = (Mat::from_fn(400, 3, |i, j| ((i * i + j) as f64).sin()), Context::default());
//! let kernels = NeighborKernels::default().build(x.as_ref(), &cx)?;
//! let groups = KMeansGroups::default().groups(20).group(Some(x.as_ref()), &*kernels, 2, &cx)?;
//! let graph = GroupGraph::new(&*kernels, groups, None)?;
//! assert_eq!(graph.mean_kernel().shape(), (20, 20));
//! # Ok::<(), simlearn::Error>(())
//! ```

mod graph;
mod links;

use std::fmt::Debug;

use faer::{Mat, MatRef};
use rand::RngExt;

pub use graph::GroupGraph;
pub(crate) use links::Links;

use crate::context::Stage;
use crate::error::{check_at_least, check_finite};
use crate::kernel::KernelSet;
use crate::kmeans::tessellate;
use crate::linalg::{hash_order, inverse_permutation, unit_rows};
use crate::matrix::Groups;
use crate::{Context, Result};

/// Pools the samples.
pub trait Grouping: Debug + Send + Sync {
    /// Groups that are fine enough to make up `clusters` clusters. `profiles` has a row for each
    /// sample, unless the caller gave kernels alone.
    fn group(
        &self,
        profiles: Option<MatRef<'_, f64>>,
        kernels: &dyn KernelSet,
        clusters: usize,
        cx: &Context,
    ) -> Result<Groups>;

    /// Whether `groups` serve a cluster count that was chosen after they were made. If not, the
    /// samples are pooled again.
    fn suffice(&self, _groups: &Groups, _clusters: usize) -> bool {
        true
    }
}

/// Each sample is a group of its own, as in the published method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Singletons;

impl Grouping for Singletons {
    fn group(
        &self,
        _profiles: Option<MatRef<'_, f64>>,
        kernels: &dyn KernelSet,
        _clusters: usize,
        _cx: &Context,
    ) -> Result<Groups> {
        Ok(Groups::singletons(kernels.size()))
    }
}

/// k-means on the profiles, after averaging each four times over its neighbours. The groups are
/// the same for every seed and every order of the rows.
///
/// There are 150 groups up to 10,000 samples. From there they grow as the fifth root of n, so that
/// rare types get their own. Many clusters get 8 groups each, up to 600, and never fewer than 2
/// each. Samples that number under 1.4 times the groups stay single.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KMeansGroups {
    groups: Option<usize>,
}

impl KMeansGroups {
    /// Sets the number of groups that the number of samples would decide.
    #[must_use]
    pub fn groups(mut self, groups: usize) -> Self {
        self.groups = Some(groups);
        self
    }
}

fn groups_for_clusters(clusters: usize) -> usize {
    (8 * clusters).min(600).max(2 * clusters)
}

impl Grouping for KMeansGroups {
    fn group(
        &self,
        profiles: Option<MatRef<'_, f64>>,
        kernels: &dyn KernelSet,
        clusters: usize,
        cx: &Context,
    ) -> Result<Groups> {
        /// The samples for each group on which the centres are fitted.
        const FIT_SAMPLES: usize = 60;
        const SMOOTHING_STEPS: usize = 4;
        let n = kernels.size();
        let usual = (150.0 * (n as f64 / 1e4).max(1.0).powf(0.2)) as usize;
        let groups = self.groups.unwrap_or(usual);
        check_at_least("the number of groups", groups, 1)?;
        let groups = groups.max(groups_for_clusters(clusters.min(n)));
        if n as f64 <= 1.4 * groups as f64 {
            let order = profiles.map_or_else(|| (0..n).collect(), hash_order);
            return Groups::new(inverse_permutation(&order));
        }
        cx.begin(Stage::Grouping)?;
        let points = match profiles {
            Some(profiles) => {
                check_finite("the matrix of profiles", profiles)?;
                kernels.smooth(profiles, SMOOTHING_STEPS)?
            }
            None => diffused_noise(kernels, cx)?,
        };
        Groups::new(tessellate(points.as_ref(), groups, FIT_SAMPLES))
    }

    /// Half of the groups that the count would have been given are enough.
    fn suffice(&self, groups: &Groups, clusters: usize) -> bool {
        2 * groups.count() >= groups_for_clusters(clusters).min(groups.sample_count())
    }
}

/// Coordinates from kernels alone: noise that has spread along them is alike where samples are.
fn diffused_noise(kernels: &dyn KernelSet, cx: &Context) -> Result<Mat<f64>> {
    let mut rng = cx.rng(Stage::Grouping, 1);
    let mut points = Mat::from_fn(kernels.size(), 32, |_, _| rng.random_range(-1.0..1.0));
    for _ in 0..4 {
        points = kernels.smooth(points.as_ref(), 3)?;
        for column in points.col_iter_mut() {
            let mean = column.as_ref().sum() / kernels.size() as f64;
            column.iter_mut().for_each(|value| *value -= mean);
        }
    }
    Ok(unit_rows(points.as_ref()))
}
