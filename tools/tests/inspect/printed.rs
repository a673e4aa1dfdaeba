//! Printed rows, read back with their file's schema.

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{
    BatchSource, CsvReadOptions, CsvReader, CsvWriteOptions, JsonReadOptions, JsonReader,
    RowReader, Selection, write_csv, write_file, write_json_lines,
};
use parqodec_tools::diff::{DiffOptions, diff};
use parqodec_tools::generate::Generator;

fn json(file: &Reader) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write_json_lines(RowReader::new(file, &Selection::default())?, &mut text)?;
    Ok(text)
}

fn copy(mut rows: impl BatchSource) -> Result<Reader> {
    Reader::from_bytes(write_file(&mut rows, Vec::new(), &WriteOptions::new())?)
}

fn through_json(file: &Reader) -> Result<Reader> {
    let (schema, options) = (file.schema().clone(), JsonReadOptions::default());
    copy(JsonReader::with_schema(&json(file)?[..], schema, &options)?)
}

fn through_csv(file: &Reader) -> Result<Reader> {
    let (mut text, rows) = (Vec::new(), RowReader::new(file, &Selection::default())?);
    write_csv(rows, &mut text, CsvWriteOptions::default())?;
    let (schema, options) = (file.schema().clone(), CsvReadOptions::default());
    copy(CsvReader::with_schema(&text[..], schema, &options)?)
}

fn has_variant(file: &Reader) -> bool {
    file.schema().to_string().contains("(VARIANT")
}

/// A Variant prints the same, but may be stored as other types.
fn faults(file: &Reader, name: &str) -> Vec<String> {
    let fault = |(format, copy): (&str, Result<Reader>)| {
        let cause = match copy {
            Err(error) => error.to_string(),
            Ok(copy) if json(file).unwrap() != json(&copy).unwrap() => "other rows".into(),
            Ok(copy) => {
                let difference = diff(file, &copy, &DiffOptions::default()).unwrap();
                (difference.data_differs() && !has_variant(file)).then(|| "other data".into())?
            }
        };
        Some(format!("{name} through {format}: {cause}"))
    };
    let copies = [("JSON", through_json(file)), ("CSV", through_csv(file))];
    copies.into_iter().filter_map(fault).collect()
}

#[test]
fn generated_files_come_back() {
    // The last two have rows of nothing but spaces.
    let found = Vec::from_iter((0..60).chain([384, 936]).flat_map(|seed| {
        let file = Generator::new().case(seed).file().unwrap();
        faults(&Reader::from_bytes(file).unwrap(), &format!("seed {seed}"))
    }));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn the_corpus_comes_back() {
    let mut files = crate::corpus();
    // Some are there for their invalid Variants.
    files.retain(|(_, file)| !has_variant(file) || json(file).is_ok());
    let check = |(path, file): &(std::path::PathBuf, _)| faults(file, &path.to_string_lossy());
    let found = Vec::from_iter(files.iter().flat_map(check));
    assert!(found.is_empty(), "{found:#?}");
}
