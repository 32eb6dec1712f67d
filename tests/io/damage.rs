//! Cut and altered files give an error that names them, or a whole data set, and never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use simlearn::io::{LabelFile, Reader};

use crate::support::{Folder, fixture, gzipped, read, rows, strings};

const MARKET: &str =
    "%%MatrixMarket matrix coordinate integer general\n%\n3 3 4\n3 1 5\n1 1 12\n2 2 7\n3 2 1\n";
const TEXTS: [&str; 9] = [
    "gene,about,s1,s2,s3\n\"A\",\"x, é\",0,0,1.5\nB,y,0.0,0.0,NA\nC,z,2,3,4\n",
    "Title\n\"s1\";\"s2\"\nA;1.234,5;0\nB;−2;0,25\n# end\n",
    "1 2.5\n0 0\n",
    "#1.2\n2\t2\nName\tDescription\ts1\ts2\nA\tna\t1\t0\nB\tna\t0\t2\n",
    "#1.3\n1\t2\t0\t1\nid\ts1\ts2\ndose\t1\t2\nA\t1\t0\n",
    MARKET,
    "%%MatrixMarket matrix array real general\n2 2\n1\n0\n2.5\n4\n",
    "sample,class\ns1,\"T, cell\"\ns2,B\n",
    "2 2 1\n# A B\n0 1\n",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Reads all that there is to read.
fn assert_whole_or_refused(reader: Reader, bytes: &[u8]) {
    let folder = Folder::new();
    let path = folder.file("input", bytes);
    match reader.read(&path) {
        Err(error) => assert_eq!(error.path(), path),
        Ok(data) => {
            assert_eq!(data.matrix.as_ref().shape(), (data.samples.len(), data.genes.len()));
            for column in data.label_columns().unwrap_or_default() {
                let labels = data.labels(&column);
                assert!(labels.iter().all(|labels| labels.codes().len() == data.samples.len()));
            }
            for name in data.embeddings().unwrap_or_default() {
                assert!(data.embedding(&name).iter().all(|map| map.nrows() == data.samples.len()));
            }
        }
    }
    let labels = LabelFile::read(&path).and_then(|file| file.labels(&strings(&["s1", "s2"])));
    assert!(labels.iter().all(|labels| labels.codes().len() == 2));
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn altered_text_is_survived(
        text in select(&TEXTS[..]),
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, "[-0-9.,;\"\t\r\n #%eé]{0,3}"), 1..5),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
        }
        assert_whole_or_refused(Reader::default(), &bytes);
    }

    #[test]
    fn altered_hdf5_is_survived(
        (name, reader) in select(vec![
            ("current.h5ad", Reader::default()),
            ("current.h5ad", Reader::default().layer("shuffled")),
            ("current.h5ad", Reader::default().layer("lzf")),
            ("v0.7.h5ad", Reader::default()),
            ("v0.6.h5ad", Reader::default()),
            ("ranger3.h5", Reader::default().genome("mm10")),
        ]),
        edits in prop::collection::vec((any::<Index>(), 0..8_usize, any::<u8>()), 1..6),
    ) {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        // Most of a small file is padding, so the changes go near bytes that are in use.
        let used: Vec<usize> = (0..bytes.len() - 8).filter(|&place| bytes[place] != 0).collect();
        edits.into_iter().for_each(|(place, past, byte)| bytes[place.get(&used) + past] = byte);
        assert_whole_or_refused(reader, &bytes);
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_cut_hdf5_file_is_refused(name in select(&["current.h5ad", "v0.6.h5ad"][..]), end: Index) {
        let bytes = std::fs::read(fixture(name)).unwrap();
        prop_assert!(read(&bytes[..end.index(bytes.len())]).is_err());
    }

    #[test]
    fn any_table_reads_back_exactly(
        values in prop::collection::vec(
            prop::array::uniform12(prop_oneof![4 => Just(0.0), 1 => Just(3.0), 1 => prop::num::f64::NORMAL]),
            1..6,
        ),
        delimiter in select(&[",", "\t", " "][..]),
        with_point: bool,
    ) {
        let mut text = (0..12).fold("cell".to_owned(), |text, gene| format!("{text}{delimiter}g{gene}"));
        for (sample, row) in values.iter().enumerate() {
            let cells = row.map(|x| if with_point { format!("{x:?}") } else { format!("{x}") });
            text += &format!("\nc{sample}{delimiter}{}", cells.join(delimiter));
        }
        prop_assert_eq!(rows(&read(text).unwrap()), values);
    }
}

#[test]
fn every_cut_of_a_text_is_survived_and_is_refused_where_it_can_be_told() {
    for text in TEXTS {
        (0..text.len())
            .for_each(|end| assert_whole_or_refused(Reader::default(), &text.as_bytes()[..end]));
        let packed = gzipped(text);
        assert!((0..packed.len()).all(|end| read(&packed[..end]).is_err()));
    }
    assert!((0..MARKET.len() - 1).all(|end| read(&MARKET[..end]).is_err()));
}
