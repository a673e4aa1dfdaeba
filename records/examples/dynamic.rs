//! Writes and reads rows without a struct.

use parqodec::{Reader, Result, Schema, WriteOptions};
use parqodec_records::{Datum, RecordReader, RecordWriter, Row, Selection};

pub(crate) fn main() -> Result<()> {
    let schema: Schema = "message m {
        required binary name (STRING);
        optional int32 price (DECIMAL(9,2));
        repeated int32 sizes;
    }"
    .parse()?;
    let mut writer = RecordWriter::new(Vec::new(), schema, &WriteOptions::new())?;
    writer.push(&Row::from_iter([
        ("sizes", Datum::from_iter([38, 40])),
        ("name", Datum::from("coat")),
        ("price", Datum::from(90)),
    ]))?;
    let file = Reader::from_bytes(writer.finish()?)?;

    let rows: Vec<Row> = RecordReader::new(&file, &Selection::default())?.collect::<Result<_>>()?;
    assert_eq!(rows[0].get("price"), Some(&Datum::Decimal(9000, 2)));
    assert_eq!(rows[0].get("sizes"), Some(&Datum::from_iter([38, 40])));
    Ok(())
}
