//! A caller's own step between the components and what a job does with them.

use std::fmt::Debug;
use std::sync::Arc;

use faer::Mat;

use super::features::Features;
use crate::{Context, Result};

/// A step from features to features. It runs on the fitted samples, and again on every set of new
/// samples that a model is given.
///
/// A transform that holds such a stage works like any other, but cannot be saved.
///
/// ```
/// use simlearn::preprocess::{FeatureStage, Features};
/// use simlearn::{Context, Mpssc, Result, faer::Mat, simulate::Counts};
///
/// /// Keeps the first few components.
/// #[derive(Debug)]
/// struct Leading(usize);
///
/// impl FeatureStage for Leading {
///     fn transform(&self, features: &Features, _: &Context) -> Result<Mat<f64>> {
///         Ok(features.values().subcols(0, self.0).to_owned())
///     }
/// }
///
/// let cells = Counts::default().samples(300).genes(400).types(3).generate(1)?;
/// let found = Mpssc::default().stage(Leading(5)).fit(cells.matrix())?;
/// assert_eq!(found.features().unwrap().values().ncols(), 5);
/// # Ok::<(), simlearn::Error>(())
/// ```
pub trait FeatureStage: Debug + Send + Sync {
    /// New values, with a row for each row of `features` and always the same number of columns.
    fn transform(&self, features: &Features, cx: &Context) -> Result<Mat<f64>>;

    /// A stage that learns from the fitted samples returns its fitted form, which then takes its
    /// place. By default there is nothing to learn.
    fn fit(&self, _features: &Features, _cx: &Context) -> Result<Option<Arc<dyn FeatureStage>>> {
        Ok(None)
    }
}
