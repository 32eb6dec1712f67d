//! The errors that the methods and building blocks return.

use faer::MatRef;

use crate::memory;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a computation was refused or did not finish. Rows and columns count from zero.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter lies outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The value that it was given.
        value: f64,
        /// The values that it may take.
        allowed: String,
    },
    /// Two sizes that must agree do not.
    #[error("{what}: expected {expected}, found {found}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The size that the other inputs imply.
        expected: usize,
        /// The size that was given.
        found: usize,
    },
    /// An entry of a matrix is not allowed there: NaN, infinite, negative or out of symmetry.
    #[error("{what} holds {value} at row {row}, column {column} (from 0), but must be {allowed}")]
    Entry {
        /// The matrix.
        what: &'static str,
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
        /// The entry.
        value: f64,
        /// What the matrix must be.
        allowed: &'static str,
    },
    /// The index arrays of a sparse matrix contradict each other or its shape.
    #[error("the sparse matrix is malformed at row {row} (from 0): {fault}")]
    Sparse {
        /// The first row at fault.
        row: usize,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// There is too little of something to work on.
    #[error("too few {what}: found {found}, need at least {minimum}")]
    TooFew {
        /// What is lacking, such as `"samples"` or `"distinct samples"`.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many are needed.
        minimum: usize,
    },
    /// Two data sets, or a model and new data, have too few genes in common.
    #[error(
        "too few genes in common: found {found}, need at least {minimum}; one side has names like {:?} and the other like {:?}",
        examples[0], examples[1]
    )]
    SharedGenes {
        /// How many they share.
        found: usize,
        /// How many are needed.
        minimum: usize,
        /// A gene's name from each side.
        examples: [String; 2],
    },
    /// The job would need more than the [memory limit](crate::memory).
    #[error(
        "{what} would need {:.0} GiB of memory, and the limit is {} GiB; {advice}",
        *bytes as f64 / (1u64 << 30) as f64,
        memory::limit() >> 30
    )]
    TooLarge {
        /// The step that was refused.
        what: &'static str,
        /// The memory that it would need.
        bytes: u64,
        /// What fits instead.
        advice: &'static str,
    },
    /// A numerical routine broke down on finite input.
    #[error("{what} failed numerically")]
    Numerical {
        /// The routine.
        what: &'static str,
    },
    /// A file could not be read or written. The cause is an `io::FileError`.
    #[error(transparent)]
    File(Box<dyn std::error::Error + Send + Sync>),
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A caller's own step failed.
    #[error(transparent)]
    Step(Box<dyn std::error::Error + Send + Sync>),
}

/// Refuses a parameter unless `holds`. Write the condition so that NaN fails it.
pub(crate) fn check_parameter(
    name: &'static str,
    value: f64,
    holds: bool,
    allowed: impl std::fmt::Display,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    let allowed = allowed.to_string();
    Err(Error::Parameter { name, value, allowed })
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<()> {
    let holds = value > 0.0 && value.is_finite();
    check_parameter(name, value, holds, "finite and above 0")
}

pub(crate) fn check_non_negative(name: &'static str, value: f64) -> Result<()> {
    let holds = value >= 0.0 && value.is_finite();
    check_parameter(name, value, holds, "finite and at least 0")
}

pub(crate) fn check_at_least(name: &'static str, value: usize, least: usize) -> Result<()> {
    check_parameter(name, value as f64, value >= least, format_args!("at least {least}"))
}

pub(crate) fn check_count(name: &'static str, value: usize, most: usize) -> Result<()> {
    let holds = (1..=most).contains(&value);
    check_parameter(name, value as f64, holds, format_args!("from 1 to {most}"))
}

pub(crate) fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Shape { what, expected, found })
}

pub(crate) fn check_enough(what: &'static str, found: usize, minimum: usize) -> Result<()> {
    if found >= minimum {
        return Ok(());
    }
    Err(Error::TooFew { what, found, minimum })
}

/// Refuses a step that would hold more `f64` numbers than fit in the memory limit.
pub(crate) fn check_memory(what: &'static str, numbers: f64, advice: &'static str) -> Result<()> {
    let bytes = (8.0 * numbers) as u64;
    if bytes <= memory::limit() {
        return Ok(());
    }
    Err(Error::TooLarge { what, bytes, advice })
}

/// Refuses the first entry for which `holds(row, column, value)` is false.
pub(crate) fn check_entries(
    what: &'static str,
    matrix: MatRef<'_, f64>,
    allowed: &'static str,
    holds: impl Fn(usize, usize, f64) -> bool,
) -> Result<()> {
    for (column, values) in matrix.col_iter().enumerate() {
        for (row, &value) in values.iter().enumerate() {
            if !holds(row, column, value) {
                return Err(Error::Entry { what, row, column, value, allowed });
            }
        }
    }
    Ok(())
}

pub(crate) fn check_finite(what: &'static str, matrix: MatRef<'_, f64>) -> Result<()> {
    // A finite sum is the quick proof, in any layout. Only a failure needs the place.
    if matrix.sum().is_finite() {
        return Ok(());
    }
    check_entries(what, matrix, "finite", |_, _, value| value.is_finite())
}

/// Refuses a matrix that is not square, finite and symmetric to single precision.
pub(crate) fn check_symmetric(what: &'static str, matrix: MatRef<'_, f64>) -> Result<()> {
    check_shape("columns of a square matrix", matrix.nrows(), matrix.ncols())?;
    check_finite(what, matrix)?;
    let slack = 1e-6 * matrix.norm_max();
    check_entries(what, matrix, "symmetric", |i, j, value| {
        i <= j || (value - matrix[(j, i)]).abs() <= slack
    })
}
