//! What every step receives besides its data: the seed, the observer and a place for notices.
//!
//! A whole job, such as a fit, has `seed` and `observer` setters and makes its own [`Context`]. You
//! need one only to call a single step.
//!
//! ```
//! use simlearn::context::{Context, Event, Stage};
//! use std::ops::ControlFlow;
//!
//! // An observer that cancels whatever it is told about.
//! let cx = Context::default().observer(|_: &Event| ControlFlow::Break(()));
//! assert!(cx.begin(Stage::Kernels).is_err());
//! ```

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{Error, Result};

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

/// What an [`Observer`] is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A stage starts.
    Began(Stage),
    /// A stage of known length has finished a part.
    Progress {
        /// The stage.
        stage: Stage,
        /// The parts finished.
        done: usize,
        /// The parts in all.
        total: usize,
    },
    /// A solver has finished an iteration.
    Iteration {
        /// The solver.
        stage: Stage,
        /// The iterations finished.
        iteration: usize,
        /// The relative duality gap, where this iteration computed it.
        relative_gap: Option<f64>,
    },
}

/// Receives progress from every long step, from any thread. Closures are observers.
pub trait Observer: Send + Sync {
    /// Return `Break` to stop the job with [`Error::Cancelled`].
    fn observe(&self, event: &Event) -> ControlFlow<()>;
}

impl<F: Fn(&Event) -> ControlFlow<()> + Send + Sync> Observer for F {
    fn observe(&self, event: &Event) -> ControlFlow<()> {
        self(event)
    }
}

impl fmt::Debug for dyn Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// Something that a job did about its input, or could not do, which its user should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// This many samples hold no value but zero, and are left unassigned.
    EmptySamples(usize),
    /// Samples with almost nothing in them are left unassigned.
    EmptyDroplets {
        /// How many.
        samples: usize,
        /// The fewest genes detected in a sample that was kept.
        min_genes: usize,
    },
    /// This many missing values were filled with their gene's mean.
    MissingValues(usize),
    /// This many samples repeat another, and share its label.
    Duplicates(usize),
    /// This many samples lie far from all others, and are left unassigned.
    Outliers(usize),
    /// This many samples are left unassigned because no class fits them better than the others.
    Undecided(usize),
    /// The similarity graph has more pieces than there are clusters, so some pieces share one.
    Disconnected {
        /// The number of pieces.
        pieces: usize,
    },
    /// Sinkhorn scaling stopped before the row sums reached 1.
    UnsettledScaling {
        /// The largest distance of a row sum from 1.
        error: f64,
    },
    /// A solver reached its iteration limit before its tolerance.
    IterationLimit(Stage),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptySamples(n) => write!(f, "empty samples left unassigned: {n}"),
            Self::EmptyDroplets { samples, min_genes } => write!(
                f,
                "nearly empty samples left unassigned: {samples} (the others have at least {min_genes} genes)"
            ),
            Self::MissingValues(n) => write!(f, "missing values filled with the gene's mean: {n}"),
            Self::Duplicates(n) => {
                write!(f, "samples that repeat another and share its label: {n}")
            }
            Self::Outliers(n) => write!(f, "samples far from all others left unassigned: {n}"),
            Self::Undecided(n) => write!(f, "samples that favour no class left unassigned: {n}"),
            Self::Disconnected { pieces } => write!(
                f,
                "the samples fall into {pieces} unconnected pieces, more than there are clusters"
            ),
            Self::UnsettledScaling { error } => {
                write!(f, "a kernel's row sums stayed up to {error:.1e} from 1")
            }
            Self::IterationLimit(stage) => write!(f, "the iteration limit was reached in {stage}"),
        }
    }
}

/// The seed, the observer and the notices of one job. The default has seed 0 and no observer.
///
/// A clone has the same seed and observer, and starts with no notices.
#[derive(Debug, Default)]
pub struct Context {
    seed: u64,
    observer: Option<Arc<dyn Observer>>,
    notices: Mutex<Vec<Notice>>,
}

impl Clone for Context {
    fn clone(&self) -> Self {
        Self { seed: self.seed, observer: self.observer.clone(), notices: Mutex::default() }
    }
}

impl Context {
    /// Sets the seed of every random choice.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets the observer.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// The seed, for a caller's own random step.
    pub fn random_seed(&self) -> u64 {
        self.seed
    }

    /// Tells the observer, and fails with [`Error::Cancelled`] if it asks to stop.
    pub fn report(&self, event: Event) -> Result<()> {
        match &self.observer {
            Some(observer) if observer.observe(&event).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Reports [`Event::Began`].
    pub fn begin(&self, stage: Stage) -> Result<()> {
        self.report(Event::Began(stage))
    }

    /// Reports [`Event::Progress`].
    pub fn progress(&self, stage: Stage, done: usize, total: usize) -> Result<()> {
        self.report(Event::Progress { stage, done, total })
    }

    /// Counts the `total` parts of a stage as they finish, on whichever thread.
    pub(crate) fn tally(&self, stage: Stage, total: usize) -> Tally<'_> {
        Tally { stage, done: AtomicUsize::new(0), total, cx: self }
    }

    /// Records a notice, unless the same one is there already.
    pub fn notify(&self, notice: Notice) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    /// The notices so far.
    pub fn notices(&self) -> Vec<Notice> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The same seed with no observer, for an inner job whose progress would only confuse.
    pub(crate) fn unobserved(&self) -> Self {
        Self::default().seed(self.seed)
    }

    /// Random numbers that depend on the seed, the stage and `part` alone, so that parallel parts
    /// draw the same numbers in whatever order they run.
    pub(crate) fn rng(&self, stage: Stage, part: usize) -> ChaCha8Rng {
        random_stream(self.seed, (stage as u64) << 48 | part as u64)
    }
}

/// One of a seed's independent streams of random numbers.
pub(crate) fn random_stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}

/// Reports the progress of parallel parts.
pub(crate) struct Tally<'a> {
    stage: Stage,
    done: AtomicUsize,
    total: usize,
    cx: &'a Context,
}

impl Tally<'_> {
    pub(crate) fn count(&self) -> Result<()> {
        self.cx.progress(self.stage, self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total)
    }
}
