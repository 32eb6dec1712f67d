//! Other libraries' matrices are read as they read them themselves.

use simlearn::faer::sparse::{SparseColMat, SparseRowMatRef, SymbolicSparseRowMatRef, Triplet};
use simlearn::faer::{Mat, mat};
use simlearn::matrix::{MatrixRef, Row, SparseRef};

fn expected() -> Mat<f64> {
    mat![[0.0, 3.0, 0.0, 5.0], [0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 2.0, 4.0]]
}

/// Compares rows, so that the order of their entries counts too.
#[track_caller]
fn assert_reads_as<'a>(found: impl Into<MatrixRef<'a>>, expected: &Mat<f64>) {
    let (found, mut rows) = (found.into(), [Row::default(), Row::default()]);
    assert_eq!(found.shape(), expected.shape());
    for i in 0..expected.nrows() {
        found.read_row(i, &mut rows[0]);
        MatrixRef::from(expected).read_row(i, &mut rows[1]);
        assert_eq!(rows[0], rows[1]);
    }
}

#[test]
fn csr_arrays_may_have_any_usual_type_of_index() {
    let (single, double) = ([3.0_f32, 5.0, 1.0, 2.0, 4.0], [3.0, 5.0, 1.0, 2.0, 4.0]);
    assert_reads_as(
        SparseRef::from_csr(4, &[0_i32, 2, 2, 5], &[1_i32, 3, 0, 2, 3], &single).unwrap(),
        &expected(),
    );
    assert_reads_as(
        SparseRef::from_csr(4, &[0_i64, 2, 2, 5], &[1_u64, 3, 0, 2, 3], &double).unwrap(),
        &expected(),
    );
    assert_reads_as(
        SparseRef::from_csr(4, &[0_usize, 2, 2, 5], &[1_u32, 3, 0, 2, 3], &double).unwrap(),
        &expected(),
    );
}

#[test]
fn negative_and_oversized_indices_are_refused() {
    let fault = |starts: &[i64], columns: &[i64]| {
        SparseRef::from_csr(4, starts, columns, &[1.0, 1.0]).unwrap_err().to_string()
    };
    assert!(fault(&[0, 2], &[-1, 2]).contains("negative"));
    assert!(fault(&[0, 2], &[1, (1 << 32) + 2]).contains("past the last column"));
    assert!(fault(&[0, -1, 2], &[1, 2]).contains("ends before it starts"));
}

#[test]
fn faer_matrices_may_be_rows_or_columns_unsorted_and_uncompressed() {
    let x = expected();
    let entries =
        (0..12_u32).map(|k| Triplet::new(k / 4, k % 4, x[(k as usize / 4, k as usize % 4)]));
    let entries: Vec<_> = entries.filter(|entry| entry.val != 0.0).collect();
    let columns = SparseColMat::try_new_from_triplets(3, 4, &entries).unwrap();
    assert_reads_as(&columns, &x);
    assert_reads_as(&columns.to_row_major().unwrap(), &x);

    // The first row has a spare slot, and the last repeats a column.
    let (starts, lengths, indices) = ([0_usize, 3, 3, 7], [2, 0, 4], [3, 1, 0, 3, 0, 2, 3]);
    let pattern =
        SymbolicSparseRowMatRef::new_unsorted_checked(3, 4, &starts, Some(&lengths), &indices);
    let rows = SparseRowMatRef::new(pattern, &[5.0, 3.0, 9.0, 1.5, 1.0, 2.0, 2.5]);
    assert_reads_as(rows, &x);
    assert_reads_as(rows.transpose(), &x.transpose().to_owned());
}

#[cfg(feature = "sprs")]
#[test]
fn sprs_matrices_may_be_rows_columns_or_slices() {
    let values = vec![3.0_f32, 5.0, 1.0, 2.0, 4.0];
    let rows = sprs::CsMatI::new((3, 4), vec![0_usize, 2, 2, 5], vec![1_u32, 3, 0, 2, 3], values);
    assert_reads_as(&rows, &expected());
    assert_reads_as(&rows.to_csc(), &expected());
    assert_reads_as(rows.slice_outer(1..3), &expected().subrows(1, 2).to_owned());
}

#[cfg(feature = "ndarray")]
#[test]
fn arrays_may_have_any_strides() {
    let x = expected();
    let array = ndarray::Array2::from_shape_fn((3, 4), |(i, j)| x[(i, j)]);
    assert_reads_as(&array, &x);
    assert_reads_as(array.t(), &x.transpose().to_owned());
    assert_reads_as(
        array.slice_each_axis(|of| {
            ndarray::Slice::new(of.axis.0 as isize, None, [-1, 1][of.axis.0])
        }),
        &x.reverse_rows().subcols(1, 3).to_owned(),
    );
    assert_eq!(MatrixRef::from(&array).as_dense().unwrap().as_ptr(), array.as_ptr());
}
