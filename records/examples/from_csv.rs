//! Turns the CSV or TSV on standard input into a Parquet file, and prints the inferred schema.
//!
//! `cargo run -p parqodec-records --example from_csv -- out.parquet < in.csv`

use std::fs::File;
use std::io::{self, Read, Write};

use parqodec::{Result, Schema, WriteOptions};
use parqodec_records::{BatchSource, CsvReadOptions, CsvReader, write_file};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1);
    let path = path.ok_or_else(|| io::Error::other("name the file to write"))?;
    println!("{}", convert(io::stdin(), File::create_new(path)?)?);
    Ok(())
}

fn convert(text: impl Read + Send, file: impl Write + Send) -> Result<Schema> {
    let mut options = CsvReadOptions::default();
    options.nulls = vec!["NA".to_owned()];
    let mut rows = CsvReader::new(text, &options)?;
    write_file(&mut rows, file, &WriteOptions::new())?;
    for notice in rows.notices() {
        eprintln!("note: {notice}");
    }
    Ok(rows.schema().clone())
}

#[test]
fn converts_a_spreadsheet_export() -> Result<()> {
    let mut file = Vec::new();
    let schema = convert(
        "zip;rain\r\n01234;0,5\r\n20095;NA\r\n".as_bytes(),
        &mut file,
    )?;
    let expected = "message schema { optional binary zip (STRING); optional double rain; }";
    assert_eq!(schema, expected.parse()?);
    assert_eq!(parqodec::Reader::from_bytes(file)?.rows(), 2);
    Ok(())
}
