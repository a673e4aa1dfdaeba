//! The `parquet` crate, as an independent reader and writer.

use std::sync::Arc;

use parqodec::{Bytes, format};
use parquet::basic::{BoundaryOrder, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    AsBytes, BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type, Int96, Int96Type,
};
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, LevelHistogram, ParquetMetaData};
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use crate::model::{Entry, Row, array, assemble, values_in};

/// The rows of each column. Checksums are not verified.
pub(crate) fn read(file: &Bytes) -> Result<Vec<Vec<Row>>> {
    let file = SerializedFileReader::new(file.clone())?;
    let schema = file.metadata().file_metadata().schema_descr();
    let mut columns = vec![Vec::new(); schema.num_columns()];
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        for (index, rows) in columns.iter_mut().enumerate() {
            let read = match schema.column(index).physical_type() {
                _ if group.metadata().num_rows() == 0 => continue,
                Type::BOOLEAN => read_chunk::<BoolType>,
                Type::INT32 => read_chunk::<Int32Type>,
                Type::INT64 => read_chunk::<Int64Type>,
                Type::INT96 => read_chunk::<Int96Type>,
                Type::FLOAT => read_chunk::<FloatType>,
                Type::DOUBLE => read_chunk::<DoubleType>,
                Type::BYTE_ARRAY => read_chunk::<ByteArrayType>,
                Type::FIXED_LEN_BYTE_ARRAY => read_chunk::<FixedLenByteArrayType>,
            };
            rows.extend(read(&*group, index)?);
        }
    }
    Ok(columns)
}

/// The rows of an INT32 column in the first row group.
pub(crate) fn read_int32(file: &Bytes, column: usize) -> Vec<Row> {
    let file = SerializedFileReader::new(file.clone()).unwrap();
    read_chunk::<Int32Type>(&*file.get_row_group(0).unwrap(), column).unwrap()
}

/// Lends `visit` the levels and values of each row of a BYTE_ARRAY column in the first row group.
pub(crate) fn for_each_row_of_bytes(
    file: &Bytes,
    column: usize,
    mut visit: impl FnMut(&[u8], &[u8], &[&[u8]]),
) {
    let file = SerializedFileReader::new(file.clone()).unwrap();
    let reader = file.get_row_group(0).unwrap().get_column_reader(column);
    let mut reader = get_typed_column_reader::<ByteArrayType>(reader.unwrap());
    loop {
        let (mut repetition, mut definition, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let read =
            reader.read_records(1, Some(&mut definition), Some(&mut repetition), &mut values);
        if read.unwrap().0 == 0 {
            return;
        }
        let values = Vec::from_iter(values.iter().map(AsBytes::as_bytes));
        visit(&narrow(repetition), &narrow(definition), &values);
    }
}

fn narrow(levels: Vec<i16>) -> Vec<u8> {
    levels.into_iter().map(|level| level as u8).collect()
}

fn read_chunk<T: DataType>(group: &dyn RowGroupReader, column: usize) -> Result<Vec<Row>> {
    let mut reader = get_typed_column_reader::<T>(group.get_column_reader(column)?);
    let (mut repetition, mut definition, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut step = || {
        reader.read_records(
            4096,
            Some(&mut definition),
            Some(&mut repetition),
            &mut values,
        )
    };
    while step()?.2 > 0 {}
    let values = values.iter().map(|value| value.as_bytes().to_vec());
    let max = group
        .metadata()
        .column(column)
        .column_descr()
        .max_def_level();
    Ok(assemble(
        max as u8,
        &narrow(repetition),
        &narrow(definition),
        values.collect(),
    ))
}

pub(crate) fn write(
    schema: &str,
    properties: WriterProperties,
    columns: &[Vec<Row>],
    row_group_rows: usize,
) -> Bytes {
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let descriptors = file.schema_descr().columns().to_vec();
    for start in (0..columns[0].len()).step_by(row_group_rows) {
        let mut group = file.next_row_group().unwrap();
        for (rows, descriptor) in columns.iter().zip(&descriptors) {
            let rows = &rows[start..rows.len().min(start + row_group_rows)];
            let to = group.next_column().unwrap().unwrap();
            match descriptor.physical_type() {
                Type::BOOLEAN => write_chunk::<BoolType>(to, rows, |v| v == [1]),
                Type::INT32 => write_chunk::<Int32Type>(to, rows, |v| i32::from_le_bytes(array(v))),
                Type::INT64 => write_chunk::<Int64Type>(to, rows, |v| i64::from_le_bytes(array(v))),
                Type::INT96 => write_chunk::<Int96Type>(to, rows, int96),
                Type::FLOAT => write_chunk::<FloatType>(to, rows, |v| f32::from_le_bytes(array(v))),
                Type::DOUBLE => {
                    write_chunk::<DoubleType>(to, rows, |v| f64::from_le_bytes(array(v)))
                }
                Type::BYTE_ARRAY => write_chunk::<ByteArrayType>(to, rows, |v| v.to_vec().into()),
                Type::FIXED_LEN_BYTE_ARRAY => {
                    write_chunk::<FixedLenByteArrayType>(to, rows, |v| v.to_vec().into())
                }
            }
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap().into()
}

fn int96(bytes: &[u8]) -> Int96 {
    let words = bytes.chunks(4).map(|word| u32::from_le_bytes(array(word)));
    Vec::from_iter(words).into()
}

fn write_chunk<T: DataType>(
    mut to: SerializedColumnWriter<'_>,
    rows: &[Row],
    value: fn(&[u8]) -> T::T,
) {
    let levels =
        |level: fn(&Entry) -> u8| Vec::from_iter(rows.iter().flatten().map(level).map(i16::from));
    let (repetition, definition) = (
        levels(|entry| entry.repetition),
        levels(|entry| entry.definition),
    );
    let values = Vec::from_iter(values_in(rows).map(value));
    to.typed::<T>()
        .write_batch(&values, Some(&definition), Some(&repetition))
        .unwrap();
    to.close().unwrap();
}

pub(crate) fn metadata(file: &Bytes) -> ParquetMetaData {
    let options = ReadOptionsBuilder::new().with_page_index().build();
    let file = SerializedFileReader::new_with_options(file.clone(), options).unwrap();
    file.metadata().clone()
}

pub(crate) fn size_statistics(chunk: &ColumnChunkMetaData) -> format::SizeStatistics {
    let counts = |histogram: &LevelHistogram| histogram.values().to_vec();
    format::SizeStatistics {
        unencoded_byte_array_data_bytes: chunk.unencoded_byte_array_data_bytes(),
        repetition_level_histogram: chunk.repetition_level_histogram().map(counts),
        definition_level_histogram: chunk.definition_level_histogram().map(counts),
    }
}

pub(crate) fn offset_index(
    file: &ParquetMetaData,
    group: usize,
    column: usize,
) -> Option<format::OffsetIndex> {
    let indexes = file.page_index_for_row_group(group);
    let index = indexes.offset_index(column)?;
    let pages = index
        .page_locations()
        .iter()
        .map(|page| format::PageLocation {
            offset: page.offset,
            compressed_page_size: page.compressed_page_size,
            first_row_index: page.first_row_index,
        });
    Some(format::OffsetIndex {
        page_locations: pages.collect(),
        unencoded_byte_array_data_bytes: index.unencoded_byte_array_data_bytes().cloned(),
    })
}

pub(crate) fn column_index(
    file: &ParquetMetaData,
    group: usize,
    column: usize,
) -> Option<format::ColumnIndex> {
    let indexes = file.page_index_for_row_group(group);
    let index = indexes.column_index(column)?;
    let pages = 0..index.num_pages() as usize;
    macro_rules! bounds {
        ($($variant:ident)*) => {
            match index {
                $(ColumnIndexMetaData::$variant(index) => pages
                    .clone()
                    .map(|page| {
                        let bounds = index.min_value(page).zip(index.max_value(page));
                        let bytes = bounds.map(|(min, max)| (min.as_bytes().to_vec(), max.as_bytes().to_vec()));
                        bytes.unwrap_or_default()
                    })
                    .unzip(),)*
            }
        };
    }
    let (min_values, max_values) =
        bounds!(BOOLEAN INT32 INT64 INT96 FLOAT DOUBLE BYTE_ARRAY FIXED_LEN_BYTE_ARRAY);
    let histograms = |of: fn(&ColumnIndexMetaData, usize) -> Option<&[i64]>| {
        let each: Option<Vec<_>> = pages.clone().map(|page| of(index, page)).collect();
        each.map(|each| each.concat())
    };
    Some(format::ColumnIndex {
        null_pages: pages.clone().map(|page| index.is_null_page(page)).collect(),
        min_values,
        max_values,
        boundary_order: match index.get_boundary_order()? {
            BoundaryOrder::UNORDERED => format::BoundaryOrder::UNORDERED,
            BoundaryOrder::ASCENDING => format::BoundaryOrder::ASCENDING,
            BoundaryOrder::DESCENDING => format::BoundaryOrder::DESCENDING,
        },
        null_counts: index.null_counts().cloned(),
        repetition_level_histograms: histograms(ColumnIndexMetaData::repetition_level_histogram),
        definition_level_histograms: histograms(ColumnIndexMetaData::definition_level_histogram),
        nan_counts: index.nan_counts().cloned(),
    })
}
