//! From the options of `cluster` to its steps.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use simlearn::cluster::{Mpssc, PublishedPenalties, ScaledPenalties};
use simlearn::grouping::KMeansGroups;
use simlearn::kernel::NeighborKernels;
use simlearn::preprocess::PrincipalComponents;

use crate::failure::Failure;
use crate::options::{PARAMETERS, ScalingOptions, With, only_for};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Method {
    /// For raw counts or any other scale, and up to millions of samples
    Default,
    /// MPSSC as Park and Zhao give it, for up to a few thousand samples
    Published,
    /// The published method with equal kernel weights
    Pssc,
    /// Sparse spectral clustering on one kernel
    SparseSpectral,
    /// Spectral clustering on one kernel
    Spectral,
    /// k-means on the log-scale data
    Kmeans,
}

#[derive(Args)]
pub(super) struct Settings {
    /// The number of clusters [default: chosen from the data]
    #[arg(short = 'k', long, value_name = "N", conflicts_with = "resolution")]
    clusters: Option<usize>,
    /// Higher gives more clusters, where their number is not given
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// The method
    #[arg(long, value_name = "M", default_value = "default")]
    pub(super) method: Method,
    #[command(flatten)]
    pub(super) scaling: ScalingOptions,
    #[command(flatten)]
    parameters: Parameters,
}

#[derive(Args)]
#[command(next_help_heading = PARAMETERS, allow_negative_numbers = true)]
struct Parameters {
    /// The number of variable genes to keep
    #[arg(long, value_name = "N")]
    genes: Option<usize>,
    /// The number of principal components
    #[arg(long, value_name = "N")]
    components: Option<usize>,
    /// The number of groups that the samples are pooled in
    #[arg(long, value_name = "N")]
    groups: Option<NonZeroUsize>,
    /// Each sample's neighbours: in the kernels by default, and k̃ in the published method
    #[arg(long, value_name = "N")]
    neighbors: Option<usize>,
    /// c, the weight of ‖P‖². In the default method, this and the next three scale with the data
    #[arg(long, value_name = "X")]
    ridge: Option<f64>,
    /// λ, the weight of the sparsity penalty
    #[arg(long, value_name = "X")]
    sparsity: Option<f64>,
    /// ρ, the weight of the kernel weights' entropy
    #[arg(long, value_name = "X")]
    entropy: Option<f64>,
    /// μ, the weight of the fusion penalty; 0 skips that step
    #[arg(long, value_name = "X")]
    fusion: Option<f64>,
}

impl Settings {
    pub(super) fn steps(&self, levels: bool) -> Result<Mpssc, Failure> {
        let (given, scaling) = (&self.parameters, self.scaling.scaling());
        given.check(self.method)?;
        only_for(&[Method::Default], self.method, "--levels", &levels.then_some(()))?;
        let method = match self.method {
            Method::Default => given.default_steps(),
            Method::Published => Mpssc::published().penalties(given.published()),
            Method::Pssc => Mpssc::pssc().penalties(given.published()),
            Method::SparseSpectral => Mpssc::sparse_spectral(),
            Method::Spectral => Mpssc::spectral(),
            Method::Kmeans => Mpssc::kmeans(),
        };
        let steps = method.scaling(scaling);
        let steps = steps.correction(self.scaling.correction());
        Ok(steps.with(self.clusters, Mpssc::clusters).with(self.resolution, Mpssc::resolution))
    }
}

impl Parameters {
    fn check(&self, method: Method) -> Result<(), Failure> {
        let learners = [Method::Default, Method::Published, Method::Pssc];
        only_for(&[Method::Default], method, "--genes", &self.genes)?;
        only_for(&[Method::Default], method, "--components", &self.components)?;
        only_for(&[Method::Default], method, "--groups", &self.groups)?;
        only_for(&learners, method, "--neighbors", &self.neighbors)?;
        only_for(&learners, method, "--ridge", &self.ridge)?;
        only_for(&learners, method, "--sparsity", &self.sparsity)?;
        only_for(&[Method::Default, Method::Published], method, "--entropy", &self.entropy)?;
        only_for(&learners, method, "--fusion", &self.fusion)
    }

    fn default_steps(&self) -> Mpssc {
        let features = PrincipalComponents::default()
            .with(self.genes, PrincipalComponents::genes)
            .with(self.components, PrincipalComponents::components);
        let penalties = ScaledPenalties::default()
            .with(self.ridge, ScaledPenalties::ridge)
            .with(self.sparsity, ScaledPenalties::sparsity)
            .with(self.entropy, ScaledPenalties::entropy)
            .with(self.fusion, ScaledPenalties::fusion);
        Mpssc::default()
            .preprocess(features)
            .penalties(penalties)
            .with(self.neighbors.map(|k| NeighborKernels::default().neighbors(k)), Mpssc::kernels)
            .with(self.groups.map(|m| KMeansGroups::default().groups(m.get())), Mpssc::grouping)
    }

    fn published(&self) -> PublishedPenalties {
        PublishedPenalties::default()
            .with(self.neighbors, PublishedPenalties::neighbors)
            .with(self.ridge, PublishedPenalties::ridge)
            .with(self.sparsity, PublishedPenalties::sparsity)
            .with(self.entropy, PublishedPenalties::entropy)
            .with(self.fusion, PublishedPenalties::fusion)
    }
}
