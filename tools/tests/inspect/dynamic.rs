//! Files of every nesting and type, copied through dynamic rows.

use std::path::PathBuf;

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{RecordReader, RecordWriter, Row, RowReader, Selection, write_json_lines};
use parqodec_tools::generate::Generator;

fn json(file: &Reader) -> Result<String> {
    let mut text = Vec::new();
    write_json_lines(RowReader::new(file, &Selection::default())?, &mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn copy(file: &Reader) -> Result<Reader> {
    let mut writer = RecordWriter::new(Vec::new(), file.schema().clone(), &WriteOptions::new())?;
    for row in RecordReader::<Row>::new(file, &Selection::default())? {
        writer.push(&row?)?;
    }
    Reader::from_bytes(writer.finish()?)
}

#[test]
fn generated_files_come_back() {
    for seed in 0..150 {
        let file = Reader::from_bytes(Generator::new().case(seed).file().unwrap()).unwrap();
        let copy = copy(&file).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(json(&copy).unwrap(), json(&file).unwrap(), "seed {seed}");
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn shredded_variants_of_another_writer_come_back() {
    let folder = PathBuf::from(std::env::var_os("PARQODEC_CORPUS").unwrap());
    let mut copied = 0;
    for entry in folder
        .join("parquet-testing/shredded_variant")
        .read_dir()
        .unwrap()
    {
        let path = entry.unwrap().path();
        // The folder also has files that a reader must refuse.
        if let Ok((expected, file)) = Reader::open(&path).and_then(|it| Ok((json(&it)?, it))) {
            let copy = copy(&file).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            assert_eq!(json(&copy).unwrap(), expected, "{path:?}");
            copied += 1;
        }
    }
    assert!(copied > 120, "{copied}");
}
