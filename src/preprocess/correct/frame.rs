//! The coordinates in which batches are compared.

use faer::Mat;
use rayon::prelude::*;

use super::cloud::{Cloud, mean, variance_about};
use crate::Result;
use crate::linalg::product;
use crate::linalg::simd::add_scaled;
use crate::preprocess::axes::{Axes, RowBlock};

/// More features than this, such as genes, are mostly noise.
const MOST_FEATURES: usize = 256;
/// So this many of their principal components are compared and corrected.
const COMPONENTS: usize = 50;

/// An origin among the samples, and a unit of length: the radius, which is their root-mean-square
/// distance from their batches' centres.
pub(super) struct Frame {
    origin: Vec<f64>,
    /// Orthonormal columns, if there are too many features.
    axes: Option<Mat<f64>>,
    radius: f64,
}

impl Frame {
    /// The frame of some `batches`, with samples as columns. Its axes also span the `visitors`.
    /// There is none if nothing varies within a batch.
    pub(super) fn of(batches: &[Mat<f64>], visitors: &[Mat<f64>]) -> Result<Option<Self>> {
        let samples = batches.iter().map(Mat::ncols).sum::<usize>() as f64;
        let share = |points: &Mat<f64>| points.ncols() as f64 / samples;
        let mut origin = vec![0.0; batches[0].nrows()];
        batches.iter().for_each(|points| add_scaled(&mut origin, share(points), &mean(points)));
        let mut frame = Self { origin, axes: None, radius: 1.0 };
        if frame.origin.len() > MOST_FEATURES {
            frame.axes = Some(frame.principal_axes(batches.iter().chain(visitors))?);
        }
        let placed = batches.iter().map(|points| frame.place(points.clone()));
        let variance: f64 = placed.map(|x| share(&x) * variance_about(&x, &mean(&x))).sum();
        Ok(variance.is_normal().then(|| Self { radius: variance.sqrt(), ..frame }))
    }

    /// The columns as seen in this frame.
    pub(super) fn place(&self, mut points: Mat<f64>) -> Mat<f64> {
        let factor = self.radius.recip();
        for column in 0..points.ncols() {
            let values = points.col_as_slice_mut(column).iter_mut().zip(&self.origin);
            values.for_each(|(value, origin)| *value = factor * (*value - origin));
        }
        match &self.axes {
            Some(axes) => product(axes.transpose(), points.as_ref()),
            None => points,
        }
    }

    /// The landmarks of each batch, as seen in this frame.
    pub(super) fn clouds(&self, batches: &[Mat<f64>]) -> Vec<Cloud> {
        batches.par_iter().map(|points| Cloud::new(self.place(points.clone()))).collect()
    }

    /// Moves in this frame, as changes of the features.
    pub(super) fn restore(&self, moves: Mat<f64>) -> Mat<f64> {
        match &self.axes {
            Some(axes) => product(axes.as_ref(), (self.radius * moves).as_ref()),
            None => self.radius * moves,
        }
    }

    fn principal_axes<'a>(&self, batches: impl Iterator<Item = &'a Mat<f64>>) -> Result<Mat<f64>> {
        let columns: Vec<u32> = (0..self.origin.len() as u32).collect();
        let block = |points: &Mat<f64>| {
            let points = self.place(points.clone());
            let mut block = RowBlock::with_capacity(points.nrows() * points.ncols());
            (0..points.ncols()).for_each(|i| block.push(&columns, points.col_as_slice(i)));
            block
        };
        let blocks: Vec<RowBlock> = batches.map(block).collect();
        let axes = Axes::fit(&blocks, columns.len(), COMPONENTS, false, None, |_, _| Ok(()))?;
        Ok(Mat::from_fn(columns.len(), axes.count(), |j, axis| axes.loadings[(j, axis)].into()))
    }
}
