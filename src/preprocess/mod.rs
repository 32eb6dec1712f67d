//! From an expression matrix to the features that a method works on.
//!
//! [`Scaling`] finds what scale the data are on and brings them to log scale, which is all that
//! the published method asks for. [`PrincipalComponents`] goes on to select genes and reduce them
//! to a few coordinates. It reads one row at a time, so the input is never copied or made dense.
//!
//! Both leave out empty samples and far outliers, keep one of each set of duplicates, and put the
//! rest in an order that depends on their values alone. The order of the input's rows therefore
//! changes nothing that follows.
//!
//! ```
//! use simlearn::preprocess::{Preprocessor, PrincipalComponents, Scale};
//! use simlearn::{Context, simulate::Counts};
//!
//! let cells = Counts::default().samples(200).genes(300).generate(0)?;
//! let step = PrincipalComponents::default().components(10);
//! let features = step.apply(cells.matrix().into(), &Context::default())?;
//!
//! assert_eq!(features.scale(), Some(Scale::Counts));
//! assert_eq!(features.values().shape(), (200, 10));
//! # Ok::<(), simlearn::Error>(())
//! ```

mod components;
mod distinct;
mod droplets;
mod features;
mod genes;
mod logged;
mod outliers;
mod scale;
mod survey;

use std::fmt::Debug;

pub use components::PrincipalComponents;
pub use features::{Features, Projector};
pub(crate) use scale::{PANEL_GENES, Scaled, Scaler};
pub use scale::{Scale, Scaling};

use crate::matrix::MatrixRef;
use crate::{Context, Result};

/// Turns a matrix into features.
pub trait Preprocessor: Debug + Send + Sync {
    /// The features of the rows of `data`.
    fn apply(&self, data: MatrixRef<'_>, cx: &Context) -> Result<Features>;
}
