//! Result tables, and the files that they go to.

use std::fs;
use std::io::ErrorKind;

use simlearn::io::{self, LabelFile, Output};
use simlearn::markers::MarkerSearch;
use simlearn::simulate::Counts;

use crate::support::{Folder, assert_refused, strings};

fn text(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let samples = strings(&["=1+1", "@x", "a,\"b\"", "-2", "-2+3"]);
    let table =
        text(|out| io::write_clusters(out, &samples, &[Some(0), None, Some(1), None, None]));
    assert_eq!(table, "sample,cluster\n'=1+1,0\n'@x,\n\"a,\"\"b\"\"\",1\n-2,\n'-2+3,\n");
}

#[test]
fn a_table_of_classes_reads_back_as_labels() {
    let (samples, classes) = (strings(&["=a", "b, c", "d"]), strings(&["+ve", "<script>"]));
    let codes = [Some(1), Some(0), None];
    let table = text(|out| io::write_classes(out, &samples, &classes, &codes, &[1.0, 0.25, 0.0]));
    assert_eq!(table, "sample,class,confidence\n'=a,<script>,1.0000\n\"b, c\",'+ve,0.2500\nd,,\n");
    let labels = LabelFile::read(Folder::new().file("t", table)).unwrap().labels(&samples).unwrap();
    assert_eq!((labels.classes(), labels.codes()), (&classes[..], &codes[..]));
}

#[test]
fn markers_are_listed_by_group_and_rank() {
    let cells = Counts::default().samples(60).genes(200).types(2).generate(0).unwrap();
    let labels: Vec<_> = cells.labels().iter().copied().map(Some).collect();
    let markers = MarkerSearch::default().top(2).find(cells.matrix(), &labels).unwrap();
    let genes: Vec<String> = (0..200).map(|gene| format!("={gene}")).collect();
    let table = text(|out| io::write_markers(out, &markers, &strings(&["x", "y"]), &genes));
    let (lines, last) = (Vec::from_iter(table.lines()), markers.of(1)[1]);
    assert_eq!(lines.len(), 5);
    assert!(lines[4].starts_with(&format!("y,2,'={},{:.4},", last.gene, last.auc)), "{table}");
}

#[test]
fn results_that_do_not_fit_the_names_are_refused() {
    let error = io::write_clusters(Vec::new(), &strings(&["a"]), &[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn an_old_file_stays_whole_until_the_new_one_is() {
    let folder = Folder::new();
    let path = folder.file("out.csv", "old");
    let output = Output::new(&path).unwrap();
    let failed = output.write(|out| {
        out.write_all(&[b'x'; 100_000])?;
        assert_eq!(fs::read_to_string(&path)?, "old");
        Err(ErrorKind::StorageFull.into())
    });
    assert_refused(failed, "out.csv");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    output.write(|out| out.write_all(b"new")).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_place_that_cannot_serve_is_refused_at_once() {
    let folder = Folder::new();
    assert_refused(Output::new(folder.path().join("absent/out.csv")), "absent");
    assert_refused(Output::new(folder.path()), "directory");
    let input = folder.file("within/input.csv", "");
    let output = Output::new(folder.path().join("within/../within/input.csv")).unwrap();
    assert_refused(output.keep_off(&[input]), "also an input");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let (file, link) = (folder.file("private", "old"), folder.path().join("link"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    Output::new(&link).unwrap().write(|out| out.write_all(b"new")).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
