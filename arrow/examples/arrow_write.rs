//! Writes record batches as a Parquet file: `arrow_write OUT.parquet`.

use std::error::Error;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, ListArray, RecordBatch, StringArray};
use parqodec::WriteOptions;
use parqodec_arrow::ArrowWriter;

fn write<W: Write>(sink: W) -> Result<W, Box<dyn Error>> {
    let names = StringArray::from(vec!["Ada", "Grace"]);
    let scores = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(7), None]), None]);
    let columns: [(_, ArrayRef); 2] = [("name", Arc::new(names)), ("scores", Arc::new(scores))];
    let batch = RecordBatch::try_from_iter(columns)?;

    let options = WriteOptions::new().compression("zstd".parse()?);
    let mut writer = ArrowWriter::new(sink, batch.schema(), &options)?;
    writer.write(&batch)?;
    Ok(writer.finish()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: arrow_write OUT")?;
    write(File::create_new(path)?).map(drop)
}

#[test]
fn the_file_has_the_rows() -> Result<(), Box<dyn Error>> {
    let (file, mut json) = (
        parqodec::Reader::from_bytes(write(Vec::new())?)?,
        Vec::new(),
    );
    let rows = parqodec_records::RowReader::new(&file, &Default::default())?;
    parqodec_records::write_json_lines(rows, &mut json)?;
    let expected = "{\"name\":\"Ada\",\"scores\":[7,null]}\n{\"name\":\"Grace\",\"scores\":null}\n";
    assert_eq!(String::from_utf8(json)?, expected);
    Ok(())
}
