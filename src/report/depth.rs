//! How deeply a group's samples were measured.

use rayon::prelude::*;

use crate::data::Data;
use crate::linalg::quantile;
use crate::linalg::simd::sum;
use crate::matrix::Row;

/// Medians over a group's samples, of the data as they came.
pub(super) struct Depth {
    pub(super) total: f64,
    /// The genes above zero.
    pub(super) detected: f64,
}

impl Depth {
    pub(super) fn of(data: &Data<'_>, samples: &[usize]) -> Self {
        let (mut totals, mut detected): (Vec<f64>, Vec<f64>) = (samples.par_iter())
            .map_init(Row::default, |row, &sample| {
                data.read_row(sample, row);
                row.retain(|_, value| value > 0.0);
                (sum(&row.values), row.values.len() as f64)
            })
            .unzip();
        Self { total: quantile(&mut totals, 0.5), detected: quantile(&mut detected, 0.5) }
    }
}
