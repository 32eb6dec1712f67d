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

pub use crate::notice::Notice;
pub use crate::stage::Stage;
use crate::{Error, Result};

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
