//! Pages, sizes, dictionaries and statistics, against what decoding the same files gives.

mod contents;
mod dynamic;
mod folders;
mod pages;
mod printed;
mod sizes;

use std::path::{Path, PathBuf};

use parqodec::{BatchRef, Chunk, Encoding, Reader, WriteOptions, Writer};
use parqodec_tools::generate::Generator;

/// A debug build takes too long over its gigabytes of text.
const SLOW: &str = "large_string_map.brotli.parquet";

/// Every plain file of the corpus.
fn corpus() -> Vec<(PathBuf, Reader)> {
    fn files(path: &Path) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(entries) => (entries.flat_map(|entry| files(&entry.unwrap().path()))).collect(),
            Err(_) => vec![path.to_owned()],
        }
    }
    let root = std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set");
    let mut paths = files(root.as_ref());
    paths.retain(|path| path.extension() == Some("parquet".as_ref()) && !path.ends_with(SLOW));
    assert!(paths.len() > 200, "only {} files", paths.len());
    let open = |path: PathBuf| {
        let mut options = parqodec::ReadOptions::default();
        options.verify_checksums = false;
        let reader = Reader::new(std::fs::File::open(&path).unwrap(), options).unwrap();
        (path, reader)
    };
    paths.into_iter().map(open).collect()
}

fn generated() -> impl Iterator<Item = Reader> {
    (0..60).map(|seed| Reader::from_bytes(Generator::new().case(seed).file().unwrap()).unwrap())
}

fn chunks(reader: &Reader) -> impl Iterator<Item = Chunk> {
    let columns = 0..reader.schema().columns().len();
    (reader.row_groups()).flat_map(move |group| {
        (columns.clone()).map(move |column| reader.chunk(group, column).unwrap())
    })
}

/// 3,000 rows in one PLAIN page. Of each three, two are lists of one number and one is empty.
fn lists(options: WriteOptions) -> Vec<u8> {
    let values = Vec::from_iter((0..2000_i64).map(|n| n % 50));
    let (repetition, definition) = ([0; 3000], [1, 1, 0].repeat(1000));
    let batch = BatchRef::new(&values).with_repetition(&repetition);
    let schema = "message m { repeated int64 n; }".parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &options.encoding(Encoding::Plain)).unwrap();
    writer.write(&[batch.with_definition(&definition)]).unwrap();
    writer.finish().unwrap()
}
