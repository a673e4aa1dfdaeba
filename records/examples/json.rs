//! Turns the JSON on standard input into a Parquet file. Without a file that holds the schema as
//! `message` text, the schema is inferred.
//!
//! `cargo run -p parqodec-records --example json -- out.parquet [schema.txt] < in.jsonl`

use std::fs::{self, File};
use std::io::{self, Read, Write};

use parqodec::{Result, Schema, WriteOptions};
use parqodec_records::{JsonReadOptions, JsonReader, write_file};

fn convert<W: Write + Send>(json: impl Read + Send, schema: Option<Schema>, sink: W) -> Result<W> {
    let options = JsonReadOptions::default();
    let mut rows = match schema {
        Some(schema) => JsonReader::with_schema(json, schema, &options)?,
        None => JsonReader::new(json, &options)?,
    };
    write_file(&mut rows, sink, &WriteOptions::new())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let path = (arguments.next()).ok_or_else(|| io::Error::other("name the file to write"))?;
    let schema = arguments.next().map(fs::read_to_string).transpose()?;
    let schema = schema.map(|text| text.parse()).transpose()?;
    convert(io::stdin(), schema, File::create_new(path)?).map(drop)
}

#[test]
fn nested_rows_become_columns() -> Result<()> {
    let json = r#"{"id": 1, "items": [{"sku": "a", "price": 2.5}]} {"id": 2}"#;
    let file = parqodec::Reader::from_bytes(convert(json.as_bytes(), None, Vec::new())?)?;
    assert_eq!((file.rows(), file.schema().columns().len()), (2, 3));
    Ok(())
}
