//! MPSSC: clustering by multi-kernel sparse spectral similarity learning.
//!
//! [`Mpssc`] is one short pipeline of steps. [`Mpssc::default`] and [`Mpssc::published`] are two
//! sets of them, and each step is a small trait that a caller's own type can implement.
//!
//! | step | trait | default | published |
//! |---|---|---|---|
//! | features | [`Preparation`], with [`FeatureStage`]s | [`PrincipalComponents`] | [`Scaling`] |
//! | kernels | [`KernelBuilder`] | [`NeighborKernels`] | [`GaussianKernels`] |
//! | groups | [`Grouping`] | [`KMeansGroups`] | [`Singletons`] |
//! | cluster count | [`CountRule`] | [`ModularityCount`] | [`Eigengap`] |
//! | penalties | [`PenaltyRule`] | [`ScaledPenalties`] | [`PublishedPenalties`] |
//! | kernel weights | [`Weighting`] | [`EntropyWeights`] | the same |
//! | similarity | [`HullSolver`] | [`ConvexHullAdmm`] | the same |
//! | refinement | [`FusionSolver`] | [`ReweightedAdmm`] | the same |
//! | labels | [`Assigner`] | [`BestModularity`] | [`KMeans`] |
//! | polish | [`Revision`] | [`DiscriminantPolish`] | none |
//! | levels | [`Revision`] | [distinct populations](#distinct-populations) | none |
//!
//! ```
//! use simlearn::{cluster::Mpssc, simulate::Counts};
//!
//! let cells = Counts::default().samples(300).genes(400).types(3).generate(1)?;
//! let found = Mpssc::default().fit(cells.matrix())?;
//! assert_eq!(found.cluster_sizes(), [100, 100, 100]);
//!
//! // The same fit labels samples that it has not seen.
//! let model = found.model().expect("a fit from a matrix has a model");
//! assert_eq!(model.predict(cells.matrix())?.labels()[0], found.labels()[0]);
//! # Ok::<(), simlearn::Error>(())
//! ```
//!
//! # Distinct populations
//!
//! Modularity joins rare types and cuts large ones, so the steps up to the polish give only a first
//! cut. Each of its clusters is then cut into pieces, in a neighbour graph on the shared components
//! and ten of its own. Pieces are joined until those that are left are distinct, first inside each
//! cluster and then across them. Two sets of samples are distinct if both of these are large:
//!
//! - their *separation*: the distance between their means along the discriminant, in standard
//!   deviations;
//! - their *contrast*: the difference of their means, as seen from the centre of all samples, over
//!   the share of the smaller one's neighbours that lie in the other.
//!
//! The joins form a tree. The clusters, the [coarse](Clustering::coarse) and
//! [fine](Clustering::fine) levels and every [resolution](Mpssc::resolution) are cuts of it, so all
//! are nested.
//!
//! [`Preparation`]: crate::preprocess::Preparation
//! [`FeatureStage`]: crate::preprocess::FeatureStage
//! [`PrincipalComponents`]: crate::preprocess::PrincipalComponents
//! [`Scaling`]: crate::preprocess::Scaling
//! [`KernelBuilder`]: crate::kernel::KernelBuilder
//! [`NeighborKernels`]: crate::kernel::NeighborKernels
//! [`GaussianKernels`]: crate::kernel::GaussianKernels
//! [`Grouping`]: crate::grouping::Grouping
//! [`KMeansGroups`]: crate::grouping::KMeansGroups
//! [`Singletons`]: crate::grouping::Singletons
//! [`Weighting`]: crate::kernel_fusion::Weighting
//! [`EntropyWeights`]: crate::kernel_fusion::EntropyWeights
//! [`HullSolver`]: crate::hull_admm::HullSolver
//! [`ConvexHullAdmm`]: crate::hull_admm::ConvexHullAdmm
//! [`FusionSolver`]: crate::fusion_admm::FusionSolver
//! [`ReweightedAdmm`]: crate::fusion_admm::ReweightedAdmm
//! [`KMeans`]: crate::kmeans::KMeans

mod assign;
mod count;
mod discriminant;
mod distinctness;
mod first_cut;
mod fit;
mod level;
mod louvain;
mod model;
mod penalties;
mod pieces;
mod polish;
mod populations;
mod result;
mod settings;
mod stability;
mod tree;

pub use assign::{Assigner, BestModularity, FeatureKMeans};
pub use count::{Count, CountRule, CountScore, Eigengap, ModularityCount};
pub use level::Level;
pub use penalties::{PenaltyRule, PublishedPenalties, ScaledPenalties};
pub use polish::{DiscriminantPolish, Draft, Revision};
pub use result::Clustering;
pub use settings::Mpssc;
pub use stability::Stability;
