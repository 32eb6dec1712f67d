//! Cell types and cancer classes from gene-expression matrices, found by learning how the samples
//! relate.
//!
//! - [`cluster`] is MPSSC, multi-kernel sparse spectral clustering (Park and Zhao, 2018), as
//!   published and in a default form that takes raw counts of up to millions of cells.
//! - [`classify`] is SSC-LRR, self-training on a low-rank representation (Xia et al., 2018), which
//!   labels many samples from a few.
//!
//! Samples are rows everywhere. A matrix can be dense or [sparse](matrix::SparseMatrix), of `f64`
//! or `f32`, and the default methods never copy a large one. [`Data`] adds gene names and batches.
//! Both jobs share one [preparation](preprocess), and leave a [`Model`] that labels new samples.
//!
//! ```
//! use simlearn::{Mpssc, SscLrr};
//! use simlearn::metrics::{accuracy, adjusted_rand_index};
//! use simlearn::simulate::Counts;
//!
//! let cells = Counts::default().samples(300).genes(500).types(4).generate(0)?;
//!
//! // Raw counts to clusters, with nothing to choose.
//! let found = Mpssc::default().fit(cells.matrix())?;
//! assert_eq!(found.cluster_count(), 4);
//! assert!(adjusted_rand_index(cells.labels(), found.labels())? > 0.99);
//!
//! // Classes for all, from those of the first twenty.
//! let truth: Vec<Option<usize>> = cells.labels().iter().copied().map(Some).collect();
//! let known: Vec<_> = (0..300).map(|i| truth[i].filter(|_| i < 20)).collect();
//! let classes = SscLrr::default().fit(cells.matrix(), &known)?;
//! assert!(accuracy(&truth, classes.labels())? > 0.99);
//! # Ok::<(), simlearn::Error>(())
//! ```
//!
//! # Building blocks
//!
//! Each works without the rest, and each solver certifies its answer with a
//! [duality gap](convergence::Convergence).
//!
//! | module | what it solves |
//! |---|---|
//! | [`projection`] | the nearest point of the capped simplex, and of the Fantope |
//! | [`hull_admm`] | a sparse similarity in the Fantope, close to a kernel |
//! | [`kernel_fusion`] | kernel weights and that similarity together |
//! | [`fusion_admm`] | a similarity whose like rows are fused |
//! | [`lrr`] | a low-rank representation of the samples, and their outliers |
//! | [`metrics`] | how well clusters or classes agree with the truth |
//!
//! Every step of the clustering is a small trait, so a type of your own can take its place, and
//! [`cluster`] has the table of them. So are the classifier, its distance and the LRR solver.
//!
//! # Features
//!
//! None is on by default.
//!
//! | feature | adds |
//! |---|---|
//! | `io` | the `io` module: `.h5ad`, 10x, Matrix Market, CSV, TSV and GCT, with no system library |
//! | `report` | the `report` module: one self-contained HTML page for a result |
//! | `baselines` | the four classifiers that the SSC-LRR paper compares with |
//! | `serde` | `Serialize` and `Deserialize` for settings, results and models |
//! | `ndarray`, `sprs` | their matrices as input, without a copy |
//! | `cli` | the `simlearn` program, with all that it needs |
//!
//! # Threads, seeds and errors
//!
//! Work runs on the current [rayon](https://docs.rs/rayon) pool, with the widest vector
//! instructions that the processor has. For one input and seed, the default methods give the same
//! labels on any number of threads. Bad input is an [`Error`] that names the value and what is
//! allowed, and what a method did about awkward input is a [`Notice`] in its result.

#![cfg_attr(docsrs, feature(doc_cfg))]

// Edges.
#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "report")]
pub mod report;

// Methods.
pub mod classify;
pub mod cluster;
pub mod layout;
pub mod markers;
pub mod simulate;

// Steps.
pub mod fusion_admm;
pub mod grouping;
pub mod hull_admm;
pub mod kernel;
pub mod kernel_fusion;
pub mod lrr;
pub mod model;
pub mod preprocess;

// Foundations.
pub mod context;
pub mod convergence;
pub mod data;
pub mod distance;
pub mod error;
pub mod kmeans;
pub mod matrix;
pub mod memory;
pub mod metrics;
pub mod neighbors;
pub mod projection;

mod linalg;
mod notice;
mod part;
mod stage;

pub use classify::SscLrr;
pub use cluster::Mpssc;
pub use context::Context;
pub use data::{Data, Labels};
pub use error::{Error, Result};
pub use faer;
pub use model::{Model, Predictions};
pub use notice::Notice;
