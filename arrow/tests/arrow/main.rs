//! The bridge against the `parquet` crate, and against arrays whose values are known.

mod corpus;
mod damage;
mod generated;
mod reading;
mod samples;
mod writing;

#[expect(dead_code, reason = "only its test runs")]
#[path = "../../examples/arrow_read.rs"]
mod read_example;
#[expect(dead_code, reason = "only its test runs")]
#[path = "../../examples/arrow_write.rs"]
mod write_example;

use std::error::Error;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, make_array};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use parqodec::{BatchRef, Bytes, Reader, WriteOptions, Writer};
use parqodec_arrow::{ArrowReadOptions, ArrowReader, ArrowWriter};
use parqodec_records::{RowReader, Selection, write_json_lines};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn batch_of(array: impl Array + 'static) -> RecordBatch {
    let array = make_array(array.into_data());
    RecordBatch::try_from_iter_with_nullable([("x", array, true)]).unwrap()
}

fn write_with(batches: &[RecordBatch], options: &WriteOptions) -> parqodec::Result<Bytes> {
    let mut writer = ArrowWriter::new(Vec::new(), batches[0].schema(), options)?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    Ok(writer.finish()?.into())
}

fn write(batch: &RecordBatch) -> parqodec::Result<Bytes> {
    write_with(std::slice::from_ref(batch), &WriteOptions::new())
}

/// A file from values and levels, which claims to hold `hint` as its one field.
fn stored(fields: &str, batches: &[BatchRef<'_>], hint: Option<DataType>) -> Bytes {
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let options = WriteOptions::new()
        .checksums(false)
        .compression("none".parse().unwrap());
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    if let Some(hint) = hint {
        let schema = Schema::new(vec![Field::new("x", hint, true)]);
        writer.add_metadata(("ARROW:schema", parquet::arrow::encode_arrow_schema(&schema)));
    }
    writer.write(batches).unwrap();
    writer.finish().unwrap().into()
}

/// Every array goes through Arrow's own validation, which the reader skips in places.
fn batches(file: &Reader, options: &ArrowReadOptions) -> parqodec::Result<Vec<RecordBatch>> {
    let (mut reader, mut batches) = (ArrowReader::new(file, options)?, Vec::new());
    while let Some(batch) = reader.read()? {
        for array in batch.columns() {
            array.to_data().validate_full().unwrap();
        }
        batches.push(batch);
    }
    Ok(batches)
}

fn read_with(file: &Bytes, options: &ArrowReadOptions) -> parqodec::Result<RecordBatch> {
    let file = Reader::from_bytes(file.clone())?;
    let schema = ArrowReader::new(&file, options)?.schema();
    Ok(arrow_select::concat::concat_batches(&schema, &batches(&file, options)?).unwrap())
}

fn read(file: &Bytes) -> parqodec::Result<RecordBatch> {
    read_with(file, &ArrowReadOptions::default())
}

fn json(file: &Bytes) -> String {
    let (file, mut text) = (Reader::from_bytes(file.clone()).unwrap(), Vec::new());
    write_json_lines(
        RowReader::new(&file, &Selection::default()).unwrap(),
        &mut text,
    )
    .unwrap();
    String::from_utf8(text).unwrap()
}

fn drain(reader: impl RecordBatchReader) -> Outcome<RecordBatch> {
    let schema = reader.schema();
    let batches = reader.collect::<Result<Vec<_>, _>>()?;
    Ok(arrow_select::concat::concat_batches(&schema, &batches)?)
}

fn peer_read(file: &Bytes) -> Outcome<RecordBatch> {
    drain(ParquetRecordBatchReaderBuilder::try_new(file.clone())?.build()?)
}

/// The array with each field of its type passed through `edit`.
fn with_fields(data: ArrayData, edit: &dyn Fn(Field) -> Field) -> ArrayData {
    use DataType::*;
    let children = data.child_data().iter().cloned();
    let children = Vec::from_iter(children.map(|child| with_fields(child, edit)));
    let field = |(field, child): (&FieldRef, &ArrayData)| {
        Arc::new(edit(
            Field::clone(field).with_data_type(child.data_type().clone()),
        ))
    };
    let data_type = match data.data_type() {
        Struct(fields) => Struct(fields.iter().zip(&children).map(field).collect()),
        List(it) => List(field((it, &children[0]))),
        LargeList(it) => LargeList(field((it, &children[0]))),
        ListView(it) => ListView(field((it, &children[0]))),
        LargeListView(it) => LargeListView(field((it, &children[0]))),
        FixedSizeList(it, size) => FixedSizeList(field((it, &children[0])), *size),
        Map(it, is_sorted) => Map(field((it, &children[0])), *is_sorted),
        other => other.clone(),
    };
    data.into_builder()
        .data_type(data_type)
        .child_data(children)
        .build()
        .unwrap()
}

fn edited(batch: &RecordBatch, edit: &dyn Fn(Field) -> Field) -> ArrayRef {
    let all = arrow_array::StructArray::from(batch.clone());
    make_array(with_fields(all.into_data(), edit))
}

/// The crate names extensions only with features that are off here, and drops the flag of a time.
fn without_extension(mut field: Field) -> Field {
    (field.metadata_mut())
        .retain(|key, _| !key.starts_with("ARROW:extension:") && key != "adjusted_to_utc");
    field
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: parqodec::Result<T>, parts: &[&str]) {
    let error = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}
