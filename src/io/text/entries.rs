//! The values of a block that are not zero, and the matrix that many blocks make.

use crate::Result;
use crate::matrix::{DenseMatrix, Matrix, SparseMatrix};

/// Entries in runs, each of which lies in one line (a row or a column) of the matrix.
#[derive(Default)]
pub(super) struct Entries {
    runs: Vec<Run>,
    places: Vec<u32>,
    /// The values are kept here until one needs double precision, and in `double` from then on.
    single: Vec<f32>,
    double: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Run {
    line: u32,
    start: usize,
}

impl Entries {
    #[inline]
    pub(super) fn push(&mut self, line: u32, place: u32, value: f64) {
        if value == 0.0 {
            return;
        }
        if self.runs.last().is_none_or(|run| run.line != line) {
            self.runs.push(Run { line, start: self.places.len() });
        }
        self.places.push(place);
        if self.double.is_empty() && (f64::from(value as f32) == value || value.is_nan()) {
            self.single.push(value as f32);
        } else {
            self.double.push(value);
        }
    }

    /// Takes back the entries of a line, if it was the last.
    pub(super) fn retract(&mut self, line: u32) {
        if let Some(run) = self.runs.pop_if(|run| run.line == line) {
            self.places.truncate(run.start);
            self.double.truncate(run.start.saturating_sub(self.single.len()));
            self.single.truncate(run.start);
        }
    }

    /// Adds `lines` to the number of each line.
    pub(super) fn shift(&mut self, lines: u32) {
        self.runs.iter_mut().for_each(|run| run.line += lines);
    }

    /// Each entry's line, place in the line, and value.
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, u32, f64)> + Clone {
        let ends = self.runs.iter().skip(1).map(|run| run.start).chain([self.places.len()]);
        self.runs.iter().zip(ends).flat_map(move |(run, end)| {
            (run.start..end).map(move |k| match self.single.get(k) {
                Some(&value) => (run.line, self.places[k], value.into()),
                None => (run.line, self.places[k], self.double[k - self.single.len()]),
            })
        })
    }
}

/// Builds a matrix in its smallest exact form. `locate(part, line, place)` gives an entry's sample
/// and gene, which must lie within the shape. Repeated entries are added up.
pub(super) fn assemble(
    samples: usize,
    genes: usize,
    parts: &[Entries],
    locate: impl Fn(usize, u32, u32) -> (u32, u32) + Copy,
) -> Result<Matrix> {
    let len: usize = parts.iter().map(|part| part.places.len()).sum();
    let entries = parts.iter().enumerate().flat_map(move |(number, part)| {
        part.iter().map(move |(line, place, value)| (locate(number, line, place), value))
    });
    macro_rules! build {
        ($real:ty) => {
            if samples.saturating_mul(genes) < 2 * len {
                let mut values = vec![0.0; samples * genes];
                entries
                    .for_each(|((i, j), x)| values[i as usize * genes + j as usize] += x as $real);
                DenseMatrix::<$real>::from_rows(samples, genes, values)?.into()
            } else {
                let entries = entries.map(|((i, j), x)| (i, j, x as $real));
                SparseMatrix::bucketed(samples, genes, len, entries)?.into()
            }
        };
    }
    Ok(if parts.iter().all(|part| part.double.is_empty()) { build!(f32) } else { build!(f64) })
}
