//! The long parts of a job, by which progress is reported.

use std::fmt;

/// A long part of a job.
// The numbers key each stage's random streams, so a stage keeps its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Scaling, gene selection and principal components.
    Preprocess = 0,
    /// The nearest-neighbour search.
    Neighbors = 1,
    /// Building the kernels.
    Kernels = 2,
    /// Pooling samples into groups.
    Grouping = 3,
    /// Choosing the number of clusters.
    Count = 4,
    /// Alternating between kernel weights and similarity (MPSSC's Step 2).
    KernelFusion = 5,
    /// The convex-hull ADMM inside Step 2.
    HullAdmm = 6,
    /// The fusion-penalty ADMM (MPSSC's Step 3).
    FusionAdmm = 7,
    /// From the embedding to clusters.
    Assign = 8,
    /// Reassigning samples, and merging or splitting clusters.
    Polish = 9,
    /// Looking inside the clusters and across them for distinct populations.
    Populations = 22,
    /// Clustering subsamples again.
    Stability = 21,
    /// The low-rank representation.
    Lrr = 10,
    /// A cross-validated search or estimate.
    CrossValidation = 11,
    /// Training a classifier.
    Train = 12,
    /// Ranking marker genes.
    Markers = 13,
    /// Laying out the 2-D map.
    Layout = 14,
    /// Correcting batches.
    Correct = 20,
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
            Self::Populations => "looking inside the clusters",
            Self::Stability => "refitting on subsamples",
            Self::Lrr => "finding the low-rank representation",
            Self::CrossValidation => "cross-validating",
            Self::Train => "training",
            Self::Markers => "ranking marker genes",
            Self::Correct => "correcting batches",
            Self::Layout => "laying out the map",
        })
    }
}
