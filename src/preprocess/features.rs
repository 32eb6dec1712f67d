//! The samples as the methods see them.

use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::Result;
use crate::data::Data;
use crate::error::{check_enough, check_finite, check_shape};
use crate::linalg::columns_mut;
use crate::linalg::simd::dot;
use crate::matrix::Groups;

/// In fewer dimensions than this, a sample's distance from the centre tells its type. In more, that
/// mostly tells its depth, and its direction tells its type.
pub(crate) const FEWEST_FOR_DIRECTIONS: usize = 30;
/// A covariance needs about this many samples for each dimension.
pub(super) const SAMPLES_PER_COMPONENT: usize = 8;

/// A row of numbers for each sample, in input order. Clones share them.
///
/// A sample that was left out has no row, and in a fit a sample that repeats an earlier one shares
/// that one's row. Where there are neither, row i is sample i.
#[derive(Clone, Debug)]
pub struct Features {
    /// The rows, as columns.
    pub(crate) columns: Arc<Mat<f64>>,
    places: Arc<Places>,
    /// How many of the leading columns make the profiles, if they are principal components.
    pub(super) profile_width: Option<usize>,
    profiles: Arc<OnceLock<Mat<f64>>>,
}

/// Which rows stand for which samples of the input.
#[derive(Debug)]
pub(super) struct Places {
    pub(super) samples: Vec<usize>,
    pub(super) rows: Vec<Option<usize>>,
    batches: Option<Groups>,
}

impl Places {
    /// `originals` gives each input sample the first that equals it, or `None` if it is left out.
    pub(super) fn new(originals: &[Option<usize>], data: Option<&Data<'_>>) -> Self {
        let (mut samples, mut rows) = (Vec::new(), Vec::with_capacity(originals.len()));
        for (sample, &original) in originals.iter().enumerate() {
            rows.push(original.and_then(|original| {
                if original < sample {
                    return rows[original];
                }
                samples.push(sample);
                Some(samples.len() - 1)
            }));
        }
        let batches = data.and_then(Data::batches).map(|batches| batches.among(&samples));
        Self { samples, rows, batches }
    }
}

impl Features {
    /// Copies a caller's own features, with a row for each sample.
    ///
    /// # Errors
    ///
    /// If there are no features, or a value is not finite.
    pub fn new(values: MatRef<'_, f64>) -> Result<Self> {
        Self::from_columns(Mat::zeros(0, values.nrows())).with_values(values)
    }

    /// From a column for each sample.
    pub(crate) fn from_columns(columns: Mat<f64>) -> Self {
        let originals: Vec<_> = (0..columns.ncols()).map(Some).collect();
        Self::of(columns, Places::new(&originals, None), None)
    }

    pub(super) fn of(columns: Mat<f64>, places: Places, profile_width: Option<usize>) -> Self {
        Self {
            columns: Arc::new(columns),
            places: Arc::new(places),
            profile_width,
            profiles: Arc::default(),
        }
    }

    /// The same samples with other values.
    pub(crate) fn with_values(&self, values: MatRef<'_, f64>) -> Result<Self> {
        check_shape("rows of features", self.sample_count(), values.nrows())?;
        check_enough("features", values.ncols(), 1)?;
        check_finite("the feature matrix", values)?;
        Ok(self.with_columns(values.transpose().to_owned()))
    }

    pub(crate) fn with_columns(&self, columns: Mat<f64>) -> Self {
        Self { columns: Arc::new(columns), profiles: Arc::default(), ..self.clone() }
    }

    /// The rows, as columns, to be changed in place.
    pub(super) fn columns_mut(&mut self) -> &mut Mat<f64> {
        self.profiles = Arc::default();
        Arc::make_mut(&mut self.columns)
    }

    /// The rows of some samples that were kept.
    pub(super) fn rows_of(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().filter_map(|&sample| self.rows()[sample]).collect()
    }

    /// The features, with samples as rows.
    pub fn values(&self) -> MatRef<'_, f64> {
        self.columns.transpose()
    }

    /// The same rows in the form that suits means and covariances.
    ///
    /// Of principal components these are the first min(30, n/8), and from 30 components on each
    /// row is scaled to unit length. Other features are as they are.
    pub fn profiles(&self) -> MatRef<'_, f64> {
        let Some(width) = self.profile_width else { return self.values() };
        if self.profiles.get().is_none() {
            // Not `get_or_init`: a thread that waits for its own tasks may take up one that asks again.
            _ = self.profiles.set(profiles(&self.columns, width.min(self.columns.nrows())));
        }
        self.profiles.get().expect("they were just set").transpose()
    }

    /// Each input sample's row, unless it was left out.
    pub fn rows(&self) -> &[Option<usize>] {
        &self.places.rows
    }

    /// The input sample that each row stands for.
    pub fn samples(&self) -> &[usize] {
        &self.places.samples
    }

    /// The batch of each row, if the data have batches.
    pub fn batches(&self) -> Option<&Groups> {
        self.places.batches.as_ref()
    }

    pub(crate) fn sample_count(&self) -> usize {
        self.columns.ncols()
    }
}

fn profiles(components: &Mat<f64>, width: usize) -> Mat<f64> {
    let mut profiles = Mat::zeros(width, components.ncols());
    columns_mut(&mut profiles).enumerate().for_each(|(i, out)| {
        out.copy_from_slice(&components.col_as_slice(i)[..width]);
        let length = dot(out, out).sqrt();
        if components.nrows() >= FEWEST_FOR_DIRECTIONS && length > 0.0 {
            out.iter_mut().for_each(|value| *value /= length);
        }
    });
    profiles
}
