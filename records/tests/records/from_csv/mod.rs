//! CSV and TSV as rows.

mod dialects;
mod oracle;
mod schemas;
mod types;

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{CsvReadOptions, CsvReader, Selection, write_file};

fn options(set: impl FnOnce(&mut CsvReadOptions)) -> CsvReadOptions {
    let mut options = CsvReadOptions::default();
    set(&mut options);
    options
}

fn file(rows: &mut CsvReader<'_>) -> Result<Reader> {
    Reader::from_bytes(write_file(rows, Vec::new(), &WriteOptions::new())?)
}

/// The rows as JSON, joined by spaces, and the notices. Or the error, and nothing.
fn outcome(rows: Result<CsvReader<'_>>) -> (String, String) {
    let read = |mut rows| {
        let lines = crate::json(&file(&mut rows)?, &Selection::default());
        Ok((lines.join(" "), rows.notices().join("\n")))
    };
    (rows.and_then(read)).unwrap_or_else(|error| (error.to_string(), String::new()))
}

fn inferred(text: impl AsRef<[u8]>, options: &CsvReadOptions) -> (String, String) {
    outcome(CsvReader::new(text.as_ref(), options))
}

fn plain(text: impl AsRef<[u8]>) -> String {
    inferred(text, &CsvReadOptions::default()).0
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    let has_all = parts.iter().all(|part| message.contains(part));
    assert!(has_all, "{message:?} lacks one of {parts:?}");
}
