use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use simlearn::simulate::Counts;
use tempfile::TempDir;

pub(crate) const CELLS: usize = 90;

/// A folder with `counts.csv` (genes in rows), `truth.csv` and `known.csv`, for cells of 3 types.
pub(crate) struct Study {
    folder: TempDir,
    pub(crate) types: Vec<usize>,
}

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Study {
    pub(crate) fn new() -> Self {
        let cells = Counts::default().samples(CELLS).genes(300).types(3).generate(0).unwrap();
        let study = Self { folder: tempfile::tempdir().unwrap(), types: cells.labels().to_vec() };
        let mut counts = (0..CELLS).fold("gene".to_owned(), |line, cell| format!("{line},c{cell}"));
        for (gene, values) in cells.matrix().as_ref().to_dense().unwrap().col_iter().enumerate() {
            write!(counts, "\ng{gene}").unwrap();
            values.iter().for_each(|value| write!(counts, ",{value}").unwrap());
        }
        study.write("counts.csv", &counts);
        for (name, cells) in [("truth.csv", CELLS), ("known.csv", 24)] {
            let rows = (0..cells).rev().map(|cell| format!("c{cell},t{}\n", study.types[cell]));
            study.write(name, &format!("sample,class\n{}", String::from_iter(rows)));
        }
        study
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies one of the readers' test files into the folder.
    pub(crate) fn with_file(self, name: &str) -> Self {
        let files = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/io/files");
        std::fs::copy(files.join(name), self.path(name)).unwrap();
        self
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simlearn"));
        command.current_dir(self.folder.path()).args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub(crate) fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "{arguments}: {}", run.stderr);
        run
    }

    #[track_caller]
    pub(crate) fn fail(&self, arguments: &str, status: i32, message: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(status), "{arguments}: {}", run.stderr);
        assert!(run.stderr.contains(message), "{arguments}: {}", run.stderr);
        run
    }
}

/// One column of a table with no quoted fields, without its heading.
pub(crate) fn column(table: &str, column: usize) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.split(',').nth(column).unwrap()).collect()
}
