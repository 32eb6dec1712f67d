//! The kernels among groups, and what the later steps ask about them.

use std::sync::OnceLock;

use faer::{Mat, MatRef};

use super::Links;
use crate::Result;
use crate::error::{check_count, check_positive, check_shape};
use crate::kernel::KernelSet;
use crate::linalg::{ClassMeans, Eigen, eigen};
use crate::matrix::Groups;
use crate::preprocess::Features;

/// The kernels among groups of samples, and the graph that their mean makes.
#[derive(Debug)]
pub struct GroupGraph<'a> {
    groups: Groups,
    kernels: Box<dyn KernelSet>,
    mean_kernel: Mat<f64>,
    /// Each group's sum of its samples' similarities to themselves.
    self_weights: Vec<f64>,
    features: Option<&'a Features>,
    resolution: f64,
    spectrum: OnceLock<Eigen>,
    links: OnceLock<Links>,
}

impl<'a> GroupGraph<'a> {
    /// The resolution of [`modularity`](Self::modularity) unless another is set.
    pub const DEFAULT_RESOLUTION: f64 = 0.5;

    /// Restricts the kernels among samples to the groups.
    ///
    /// # Errors
    ///
    /// If the kernels, the groups and the features differ in their number of samples.
    pub fn new(
        kernels: &dyn KernelSet,
        groups: Groups,
        features: Option<&'a Features>,
    ) -> Result<Self> {
        let samples = features.map_or(kernels.size(), |features| features.values().nrows());
        check_shape("rows of the kernels", samples, kernels.size())?;
        let restricted = kernels.restrict(&groups)?;
        let mean_kernel = restricted.mean()?;
        check_shape("rows of the restricted kernels", groups.count(), mean_kernel.nrows())?;
        let diagonal = if groups.is_identity() {
            mean_kernel.diagonal().column_vector().iter().copied().collect()
        } else {
            kernels.mean_diagonal()?
        };
        let mut self_weights = vec![0.0; groups.count()];
        groups.membership().iter().zip(diagonal).for_each(|(&a, own)| self_weights[a] += own);
        Ok(Self {
            groups,
            kernels: restricted,
            mean_kernel,
            self_weights,
            features,
            resolution: Self::DEFAULT_RESOLUTION,
            spectrum: OnceLock::new(),
            links: OnceLock::new(),
        })
    }

    /// Sets the resolution γ.
    ///
    /// # Errors
    ///
    /// Unless it is finite and above 0.
    pub fn with_resolution(mut self, resolution: f64) -> Result<Self> {
        check_positive("the resolution", resolution)?;
        self.resolution = resolution;
        Ok(self)
    }

    /// The groups.
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    /// The kernels HᵀGₗH.
    pub fn kernels(&self) -> &dyn KernelSet {
        &*self.kernels
    }

    /// Their mean, HᵀSH.
    pub fn mean_kernel(&self) -> MatRef<'_, f64> {
        self.mean_kernel.as_ref()
    }

    /// The samples' features, unless the caller gave kernels alone.
    pub fn features(&self) -> Option<&'a Features> {
        self.features
    }

    /// The resolution γ.
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The mean kernel's eigenvalues, largest first. It is decomposed once, on demand.
    ///
    /// # Errors
    ///
    /// If the decomposition fails.
    pub fn eigenvalues(&self) -> Result<&[f64]> {
        Ok(&self.spectrum()?.values)
    }

    /// The mean kernel's `count` leading eigenvectors, as columns.
    ///
    /// # Errors
    ///
    /// If `count` is not from 1 to the number of groups, or the decomposition fails.
    pub fn eigenvectors(&self, count: usize) -> Result<MatRef<'_, f64>> {
        check_count("the number of eigenvectors", count, self.groups.count())?;
        Ok(self.spectrum()?.vectors.subcols(0, count))
    }

    /// The modularity of a cluster for each group: the share of the similarity between different
    /// samples that lies within clusters, less γ times the share that chance would put there.
    ///
    /// # Errors
    ///
    /// Unless there is one label for each group, below their number.
    pub fn modularity(&self, labels: &[usize]) -> Result<f64> {
        check_shape("labels, one for each group", self.groups.count(), labels.len())?;
        let clusters = Groups::new(labels.to_vec())?;
        Ok(self.links().modularity(clusters.membership(), self.resolution))
    }

    /// The sizes of the groups, as weights for k-means.
    pub(crate) fn weights(&self) -> Vec<f64> {
        self.groups.sizes().iter().map(|&size| size as f64).collect()
    }

    /// Each group's mean of the samples' rows.
    pub(crate) fn centroids(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        let means = ClassMeans::of(rows, self.groups.membership(), self.groups.count()).means;
        means.transpose().to_owned()
    }

    pub(crate) fn links(&self) -> &Links {
        self.links.get_or_init(|| {
            let q = self.groups.root_sizes();
            Links::new(Mat::from_fn(q.len(), q.len(), |a, b| {
                let own = if a == b { self.self_weights[a] } else { 0.0 };
                (q[a] * q[b] * self.mean_kernel[(a, b)] - own).max(0.0)
            }))
        })
    }

    pub(crate) fn into_groups(self) -> Groups {
        self.groups
    }

    fn spectrum(&self) -> Result<&Eigen> {
        if let Some(spectrum) = self.spectrum.get() {
            return Ok(spectrum);
        }
        let spectrum = eigen(self.mean_kernel())?;
        Ok(self.spectrum.get_or_init(|| spectrum))
    }
}
