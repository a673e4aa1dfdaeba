//! Turns the JSON lines on standard input into a Parquet file with one VARIANT column.
//!
//! `cargo run -p parqodec-records --example variant -- out.parquet < in.jsonl`

use std::fs::File;
use std::io::{self, BufRead};

use parqodec::{BatchRef, ByteArrays, Result, WriteOptions, Writer};
use parqodec_records::variant::Builder;

const SCHEMA: &str = "message m {
    required group v (VARIANT(1)) { required binary metadata; required binary value; }
}";

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1);
    let path = path.ok_or_else(|| io::Error::other("name the file to write"))?;

    let mut builder = Builder::new();
    let (mut metadata, mut values) = (ByteArrays::new(), ByteArrays::new());
    for line in io::stdin().lock().lines() {
        let variant = builder.json(line?).finish()?;
        metadata.push(variant.metadata().as_bytes())?;
        values.push(variant.value_bytes())?;
    }

    let mut writer = Writer::new(
        File::create_new(path)?,
        SCHEMA.parse()?,
        &WriteOptions::new(),
    )?;
    writer.write(&[BatchRef::new(&metadata), BatchRef::new(&values)])?;
    writer.finish().map(drop)
}
