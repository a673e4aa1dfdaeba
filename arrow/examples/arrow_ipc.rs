//! Turns an Arrow IPC stream into a Parquet file, or the reverse:
//! `arrow_ipc to-parquet|from-parquet IN OUT`.

use std::error::Error;
use std::fs::File;

use arrow_array::{RecordBatchReader, RecordBatchWriter};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use parqodec::{Reader, WriteOptions};
use parqodec_arrow::{ArrowReadOptions, ArrowReader, ArrowWriter};

fn copy(from: impl RecordBatchReader, mut to: impl RecordBatchWriter) -> Result<(), ArrowError> {
    for batch in from {
        to.write(&batch?)?;
    }
    to.close()
}

fn main() -> Result<(), Box<dyn Error>> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [job, input, output] if job == "to-parquet" => {
            let from = StreamReader::try_new_buffered(File::open(input)?, None)?;
            let to = ArrowWriter::new(
                File::create_new(output)?,
                from.schema(),
                &WriteOptions::new(),
            )?;
            Ok(copy(from, to)?)
        }
        [job, input, output] if job == "from-parquet" => {
            let from = ArrowReader::new(&Reader::open(input)?, &ArrowReadOptions::default())?;
            let to = StreamWriter::try_new_buffered(File::create_new(output)?, &from.schema())?;
            Ok(copy(from, to)?)
        }
        _ => Err("usage: arrow_ipc to-parquet|from-parquet IN OUT".into()),
    }
}
