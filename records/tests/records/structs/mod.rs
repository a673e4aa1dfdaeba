//! Derived structs. What is stored is checked as JSON, which other code prints.

mod converting;
mod declaring;
mod nesting;
mod streaming;
mod types;

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{
    FromParquet, JsonReadOptions, JsonReader, Record, RecordReader, RecordWriter, Selection,
    write_file,
};

fn try_write<T: Record + Sync>(rows: &[T], options: &WriteOptions) -> Result<Vec<u8>> {
    let mut writer = RecordWriter::new(Vec::new(), T::declaration()?, options)?;
    writer.write(rows)?;
    writer.finish()
}

fn write<T: Record + Sync>(rows: &[T]) -> Reader {
    Reader::from_bytes(try_write(rows, &WriteOptions::new()).unwrap()).unwrap()
}

pub(crate) fn read<T: FromParquet + Send>(file: &Reader) -> Result<Vec<T>> {
    RecordReader::new(file, &Selection::default())?.collect()
}

pub(crate) fn from_json(fields: &str, lines: &str) -> Reader {
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let mut rows =
        JsonReader::with_schema(lines.as_bytes(), schema, &JsonReadOptions::default()).unwrap();
    Reader::from_bytes(write_file(&mut rows, Vec::new(), &WriteOptions::new()).unwrap()).unwrap()
}

pub(crate) fn json(file: &Reader) -> String {
    crate::json(file, &Selection::default()).join("\n")
}

#[derive(Clone, Debug, PartialEq, Record)]
struct One<T> {
    a: T,
}

/// The values of the field `a`.
fn column<T: FromParquet + Send>(file: &Reader) -> Result<Vec<T>, String> {
    match read::<One<T>>(file) {
        Ok(rows) => Ok(rows.into_iter().map(|row| row.a).collect()),
        Err(error) => Err(error.cause().to_owned()),
    }
}
