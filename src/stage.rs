//! The long parts of a job, by which progress is reported.

use std::fmt;

/// A long part of a job.
// A stage's position numbers its random streams, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Scaling, gene selection and principal components.
    Preprocess,
    /// The nearest-neighbour search.
    Neighbors,
    /// Building the kernels.
    Kernels,
    /// Pooling samples into groups.
    Grouping,
    /// Choosing the number of clusters.
    Count,
    /// Alternating between kernel weights and similarity (MPSSC's Step 2).
    KernelFusion,
    /// The convex-hull ADMM inside Step 2.
    HullAdmm,
    /// The fusion-penalty ADMM (MPSSC's Step 3).
    FusionAdmm,
    /// From the embedding to clusters.
    Assign,
    /// Reassigning samples, and merging or splitting clusters.
    Polish,
    /// The low-rank representation.
    Lrr,
    /// A cross-validated search or estimate.
    CrossValidation,
    /// Training a classifier.
    Train,
    /// Ranking marker genes.
    Markers,
    /// Laying out the 2-D map.
    Layout,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Preprocess => "preprocessing",
            Self::Neighbors => "finding neighbours",
            Self::Kernels => "building kernels",
            Self::Grouping => "grouping samples",
            Self::Count => "choosing the cluster count",
            Self::KernelFusion => "weighting kernels",
            Self::HullAdmm => "learning the similarity",
            Self::FusionAdmm => "refining the similarity",
            Self::Assign => "assigning clusters",
            Self::Polish => "polishing clusters",
            Self::Lrr => "finding the low-rank representation",
            Self::CrossValidation => "cross-validating",
            Self::Train => "training",
            Self::Markers => "ranking marker genes",
            Self::Layout => "laying out the map",
        })
    }
}
