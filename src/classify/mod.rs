//! Classes for many samples from the labels of a few (SSC-LRR, Xia et al., 2018).
//!
//! [`SscLrr::fit`] brings the data to log scale, turns them into [`Features`], and asks a
//! [`Classifier`] for its candidates, one for each setting of its parameters. Cross-validation on
//! the known labels picks one, which scores every sample for every class. The confidence is a softmax
//! of those scores, fitted to the scores that known samples get without their own label, times the
//! chance that the sample is of a known class at all. The result has a [`Model`](crate::model::Model)
//! for new samples.
//!
//! | classifier | what it does |
//! |---|---|
//! | [`RidgeSelfTraining`], the default | self-trains a ridge classifier on the samples and their [low-rank representation](crate::lrr) |
//! | [`SubspaceSelfTraining`], as published | labels the samples on which k-means on Z and on E agree |
//! | `baselines`, behind that feature | the four methods that the paper compares with |
//!
//! ```
//! use simlearn::{classify::SscLrr, simulate::Counts};
//!
//! let cells = Counts::default().samples(60).genes(300).types(3).generate(0)?;
//! let truth: Vec<_> = cells.labels().iter().copied().map(Some).collect();
//! let mut known = truth.clone();
//! known[15..].fill(None);
//!
//! let found = SscLrr::default().fit(cells.matrix(), &known)?;
//! assert_eq!(found.labels(), truth);
//! assert_eq!(found.model().predict(cells.matrix())?.labels(), truth);
//! println!("gene {} marks class 0", found.key_genes(0)[0].gene);
//! # Ok::<(), simlearn::Error>(())
//! ```

#[cfg(feature = "baselines")]
pub mod baselines;
mod classifier;
mod confidence;
mod fit;
mod key_genes;
mod known;
mod outliers;
mod result;
mod ridge;
mod samples;
mod search;
mod seeded;
mod settings;
mod subspace;

pub use crate::preprocess::Features;
pub use classifier::{Candidate, Classifier, Learned, Parameter};
pub use key_genes::KeyGene;
pub use known::Known;
pub use result::Classification;
pub use ridge::RidgeSelfTraining;
pub use search::Trial;
pub use settings::SscLrr;
pub use subspace::SubspaceSelfTraining;
