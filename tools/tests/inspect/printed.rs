//! Printed rows, read back with their file's schema.

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{
    JsonOptions, JsonReader, RowReader, Selection, write_file, write_json_lines,
};
use parqodec_tools::diff::{DiffOptions, diff};
use parqodec_tools::generate::{Feature, Generator};

fn json(file: &Reader) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write_json_lines(RowReader::new(file, &Selection::default())?, &mut text)?;
    Ok(text)
}

fn through_json(file: &Reader) -> Result<Reader> {
    let (text, mut options) = (json(file)?, JsonOptions::default());
    options.schema = Some(file.schema().clone());
    let mut rows = JsonReader::new(&text[..], &options)?;
    Reader::from_bytes(write_file(&mut rows, Vec::new(), &WriteOptions::new())?)
}

/// Whether the data is equal. The printed rows must be.
#[track_caller]
fn compare(file: &Reader, copy: &Reader, name: &str) -> bool {
    assert!(json(file).unwrap() == json(copy).unwrap(), "{name}");
    !(diff(file, copy, &DiffOptions::default()).unwrap()).data_differs()
}

#[test]
fn generated_files_come_back() {
    let exact = Generator::new()
        .without(Feature::Variant);
    for seed in 0..100 {
        for (generator, is_exact) in [(&exact, true), (&Generator::new(), false)] {
            let file = Reader::from_bytes(generator.case(seed).file().unwrap()).unwrap();
            let name = format!("seed {seed}: {}", file.schema());
            let copy = through_json(&file).expect(&name);
            assert!(compare(&file, &copy, &name) || !is_exact, "{name}");
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn the_corpus_comes_back() {
    for (path, file) in crate::corpus() {
        let has_variant = file.schema().to_string().contains("(VARIANT");
        // Some files are there for their invalid Variants.
        if has_variant && json(&file).is_err() {
            continue;
        }
        let name = path.display().to_string();
        let copy = through_json(&file).expect(&name);
        assert!(compare(&file, &copy, &name) || has_variant, "{name}");
    }
}
