//! From an expression matrix to the features that a job works on.
//!
//! ```text
//! samples ─ screen ─ log scale ─ choose genes ─ components ─ correct batches ─ stages ─▶ Features
//!           └────────────────────────── the fitted Transform ──────────────────────┘
//! ```
//!
//! [`Preparation::fit`] gives the [`Features`] and a [`Transform`], which is plain data and takes
//! new samples to the same features. Clustering, classification, markers and the report all
//! prepare their data here. Rows are read one at a time, so the input is never copied or made
//! dense, and the order of the rows changes nothing.
//!
//! ```
//! use simlearn::preprocess::{Preparation, PrincipalComponents, Scale};
//! use simlearn::{Context, simulate::Counts};
//!
//! let cells = Counts::default().samples(200).genes(300).generate(0)?;
//! let (cx, steps) = (Context::default(), PrincipalComponents::default().components(10));
//! let prepared = Preparation::from(steps).fit(cells.matrix(), &cx)?;
//! assert_eq!(prepared.transform.scale(), Scale::Counts);
//! assert_eq!(prepared.features.values().shape(), (200, 10));
//!
//! let again = prepared.transform.transform(cells.matrix(), &cx)?;
//! assert_eq!(again.values(), prepared.features.values());
//! # Ok::<(), simlearn::Error>(())
//! ```

mod axes;
mod batches;
mod correct;
mod distinct;
mod droplets;
mod features;
mod genes;
mod logged;
mod outliers;
mod own;
mod preparation;
mod reduction;
mod scale;
mod screen;
mod settings;
mod shape;
mod stage;
mod survey;
mod transform;
mod unusual;

pub use correct::MutualNeighbors;
pub(crate) use features::FEWEST_FOR_DIRECTIONS;
pub use features::Features;
pub(crate) use genes::PANEL_GENES;
pub(crate) use logged::Logged;
pub(crate) use own::OwnComponents;
pub use preparation::{Preparation, Prepared};
pub use scale::Scale;
pub use settings::{PrincipalComponents, Scaling};
pub use stage::FeatureStage;
pub use transform::Transform;
