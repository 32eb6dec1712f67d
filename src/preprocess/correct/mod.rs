//! Batch correction by mutual nearest neighbours.

mod align;
mod cloud;
mod field;
mod frame;
mod matching;
mod settings;
mod vote;

use faer::Mat;
use rayon::prelude::*;

use super::batches::Batches;
use super::features::Features;
use crate::context::Stage;
use crate::error::check_shape;
use crate::linalg::simd::add_scaled;
use crate::linalg::{columns_mut, select_columns};
use crate::matrix::Groups;
use crate::{Context, Result};
use cloud::{Cloud, mean};
use field::Field;
use frame::Frame;
pub use settings::MutualNeighbors;

/// The landmarks that all batches share between them, unless one sample in 20 is more.
const ALL_LANDMARKS: usize = 6000;
/// A batch's landmarks: enough for its common types, and at most enough for a type of 0.5%.
const BATCH_LANDMARKS: std::ops::Range<usize> = 200..1500;
/// The most samples in a [`Reference`].
const REFERENCE_SAMPLES: usize = 2500;
/// And the most numbers, where the features are thousands of genes.
const REFERENCE_NUMBERS: usize = 1 << 20;
/// The samples that one task moves.
const PIECE: usize = 256;

impl MutualNeighbors {
    /// Brings the batches of `features` together. `order` has its rows in a random order.
    pub(super) fn fit(
        self,
        features: &mut Features,
        order: &[usize],
        cx: &Context,
    ) -> Result<Reference> {
        if features.batches().is_some_and(|batches| batches.count() > 1) {
            cx.begin(Stage::Correct)?;
            let landmarks = Landmarks::of(features, order);
            if let Some(frame) = Frame::of(&landmarks.points, &[])? {
                let clouds = frame.clouds(&landmarks.points);
                let mut fields = self.align_together(&clouds, cx)?;
                landmarks.keep_center(&clouds, &mut fields);
                landmarks.move_rows(features, &fields, &frame);
            }
        }
        let count = REFERENCE_SAMPLES.min(REFERENCE_NUMBERS / features.columns.nrows());
        let samples = select_columns(&features.columns, &order[..count.clamp(1, order.len())]);
        Ok(Reference { settings: self, samples })
    }
}

/// What new samples are corrected toward: the corrected features of some fitted ones.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Reference {
    settings: MutualNeighbors,
    #[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]
    samples: Mat<f64>,
}

impl Reference {
    /// Moves each batch of `features` to the reference. `order` has its rows in a random order.
    pub(super) fn correct(
        &self,
        features: &mut Features,
        order: &[usize],
        cx: &Context,
    ) -> Result<()> {
        check_shape("features of the reference", features.columns.nrows(), self.samples.nrows())?;
        let (settings, samples) = (self.settings, std::slice::from_ref(&self.samples));
        if order.len() < vote::FEWEST_SAMPLES {
            return Ok(());
        }
        cx.begin(Stage::Correct)?;
        let landmarks = Landmarks::of(features, order);
        if let Some(frame) = Frame::of(samples, &landmarks.points)? {
            let reference = frame.clouds(samples).remove(0);
            let clouds = frame.clouds(&landmarks.points);
            landmarks.move_rows(features, &settings.align_to(&reference, &clouds, cx)?, &frame);
        }
        Ok(())
    }
}

/// The rows of each batch, and the features of its landmarks.
struct Landmarks {
    rows: Vec<Vec<usize>>,
    points: Vec<Mat<f64>>,
}

impl Landmarks {
    fn of(features: &Features, order: &[usize]) -> Self {
        let whole = Groups::new(vec![0; features.sample_count()]).expect("0 is below the count");
        let batches = features.batches().unwrap_or(&whole);
        let share = ALL_LANDMARKS.max(order.len() / 20) / batches.count();
        let most = share.clamp(BATCH_LANDMARKS.start, BATCH_LANDMARKS.end);
        let mut members = vec![Vec::new(); batches.count()];
        batches.membership().iter().enumerate().for_each(|(row, &batch)| members[batch].push(row));
        let (rows, points) = (Batches::of(batches, order).0.iter())
            .map(|positions| {
                let chosen: Vec<usize> = positions.iter().take(most).map(|&at| order[at]).collect();
                let rows = std::mem::take(&mut members[batches.membership()[chosen[0]]]);
                (rows, select_columns(&features.columns, &chosen))
            })
            .unzip();
        Self { rows, points }
    }

    /// Shifts all fields alike, so that the mean of all rows stays where it is: later steps see
    /// directions from there.
    fn keep_center(&self, clouds: &[Cloud], fields: &mut [Field]) {
        let total = self.rows.iter().map(Vec::len).sum::<usize>() as f64;
        let mut drift = vec![0.0; fields[0].shift.len()];
        for ((rows, cloud), field) in self.rows.iter().zip(clouds).zip(&*fields) {
            add_scaled(&mut drift, rows.len() as f64 / total, &mean(&field.at(&cloud.points)));
        }
        fields.iter_mut().for_each(|field| add_scaled(&mut field.shift, -1.0, &drift));
    }

    /// Moves every row by its batch's field.
    fn move_rows(&self, features: &mut Features, fields: &[Field], frame: &Frame) {
        let width = features.columns.nrows();
        let mut all: Vec<&mut [f64]> = columns_mut(features.columns_mut()).collect();
        let mut take =
            |rows: &[usize]| rows.iter().map(|&row| std::mem::take(&mut all[row])).collect();
        let moved = self.rows.iter().zip(fields).filter(|(_, field)| !field.is_zero());
        let batches: Vec<(Vec<_>, _)> = moved.map(|(rows, field)| (take(rows), field)).collect();
        batches.into_par_iter().for_each(|(mut rows, field)| {
            rows.par_chunks_mut(PIECE).for_each(|rows: &mut [&mut [f64]]| {
                let points = Mat::from_fn(width, rows.len(), |j, i| rows[i][j]);
                let moves = frame.restore(field.at(&frame.place(points)));
                for (i, row) in rows.iter_mut().enumerate() {
                    add_scaled(row, 1.0, moves.col_as_slice(i));
                }
            });
        });
    }
}
