//! A faer matrix for serde, which faer does not support: its shape, and its columns in order.
//!
//! Mark a field with `#[cfg_attr(feature = "serde", serde(with = "crate::linalg::serde_mat"))]`.

use faer::Mat;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    rows: usize,
    columns: usize,
    values: Vec<T>,
}

pub(crate) fn serialize<T: Serialize + Copy, S: Serializer>(
    matrix: &Mat<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let values = matrix.col_iter().flat_map(|column| column.iter().copied()).collect();
    Stored { rows: matrix.nrows(), columns: matrix.ncols(), values }.serialize(serializer)
}

pub(crate) fn deserialize<'de, T: Deserialize<'de> + Copy, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Mat<T>, D::Error> {
    let Stored { rows, columns, values } = Stored::<T>::deserialize(deserializer)?;
    if rows.checked_mul(columns) != Some(values.len()) {
        let found = values.len();
        return Err(Error::custom(format!("a {rows} × {columns} matrix has {found} values")));
    }
    Ok(Mat::from_fn(rows, columns, |i, j| values[i + rows * j]))
}
