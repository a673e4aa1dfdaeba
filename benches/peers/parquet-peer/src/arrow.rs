//! The Arrow reader and writer.

use std::hint::black_box;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::SchemaRef;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::arrow::{ArrowBinaryType, ArrowStringType, ArrowWriter, ProjectionMask};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;

use crate::{Layout, Result, Selection, Statistics, open_footer};

/// The layout of string and binary arrays.
#[derive(Clone, Copy, Debug)]
pub enum Strings {
    Offsets,
    Views,
}

impl Strings {
    pub(crate) fn options(self) -> ArrowReaderOptions {
        let (text, binary) = match self {
            Strings::Offsets => (ArrowStringType::Utf8, ArrowBinaryType::Binary),
            Strings::Views => (ArrowStringType::Utf8View, ArrowBinaryType::BinaryView),
        };
        ArrowReaderOptions::new()
            .with_skip_arrow_metadata(true)
            .with_arrow_string_type(Some(text))
            .with_arrow_binary_type(Some(binary))
    }
}

pub(crate) fn open(
    file: &Bytes,
    strings: Strings,
) -> Result<ParquetRecordBatchReaderBuilder<Bytes>> {
    open_with(file, open_footer(file, Statistics::Skip)?, strings)
}

pub(crate) fn open_with(
    file: &Bytes,
    footer: ParquetMetaData,
    strings: Strings,
) -> Result<ParquetRecordBatchReaderBuilder<Bytes>> {
    let metadata = ArrowReaderMetadata::try_new(Arc::new(footer), strings.options())?;
    Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(
        file.clone(),
        metadata,
    ))
}

/// Opens `file` and decodes `selection` into record batches. Returns the rows read.
pub fn read_arrow(
    file: &Bytes,
    selection: &Selection,
    batch_rows: usize,
    strings: Strings,
) -> Result<usize> {
    let builder = open(file, strings)?;
    let total = usize::try_from(builder.metadata().file_metadata().num_rows())?;
    let mask = ProjectionMask::leaves(builder.parquet_schema(), selection.columns.iter().copied());
    let mut builder = builder.with_projection(mask).with_batch_size(batch_rows);
    if selection.rows.first() != Some(&(0..total)) {
        let ranges = selection.rows.iter().cloned();
        builder = builder.with_row_selection(RowSelection::from_consecutive_ranges(ranges, total));
    }
    builder
        .build()?
        .map(|batch| Ok(black_box(batch?).num_rows()))
        .sum()
}

/// A file decoded into record batches.
#[derive(Debug)]
pub struct ArrowTable {
    empty: RecordBatch,
    batches: Vec<RecordBatch>,
    layout: Layout,
}

impl ArrowTable {
    /// The writer lists the positions of a batch's values, and that list should stay in cache.
    const BATCH_ROWS: usize = 32_768;

    /// Decodes all of `file`.
    pub fn load(file: &Bytes, strings: Strings, layout: Layout) -> Result<Self> {
        let rows = layout.batch_rows.unwrap_or(Self::BATCH_ROWS);
        let reader = open(file, strings)?.with_batch_size(rows).build()?;
        Ok(Self {
            empty: RecordBatch::new_empty(reader.schema()),
            batches: reader.collect::<Result<_, _>>()?,
            layout,
        })
    }

    pub fn schema(&self) -> SchemaRef {
        self.empty.schema()
    }

    pub fn batches(&self) -> &[RecordBatch] {
        &self.batches
    }

    /// Fails unless `others` have these rows, however they are cut into batches.
    pub fn check(&self, others: &mut dyn RecordBatchReader) -> Result<()> {
        let differs = || ParquetError::General("the record batches differ".into());
        let mut other = self.empty.clone();
        for mut batch in self.batches.iter().cloned() {
            while batch.num_rows() > 0 {
                if other.num_rows() == 0 {
                    other = others.next().ok_or_else(differs)??;
                }
                let rows = batch.num_rows().min(other.num_rows());
                if batch.slice(0, rows).columns() != other.slice(0, rows).columns() {
                    return Err(differs());
                }
                [batch, other] = [batch, other].map(|it| it.slice(rows, it.num_rows() - rows));
            }
        }
        let is_done = other.num_rows() == 0 && others.next().is_none();
        is_done.then_some(()).ok_or_else(differs)
    }

    /// Fails unless the crate reads these rows from `file`.
    pub fn check_file(&self, file: &Bytes, strings: Strings) -> Result<()> {
        self.check(&mut open(file, strings)?.with_batch_size(8192).build()?)
    }

    /// Appends a whole file to `sink`.
    pub fn write(&self, sink: &mut Vec<u8>) -> Result<()> {
        let properties = Some(self.layout.properties()?);
        let mut writer = ArrowWriter::try_new(sink, self.empty.schema(), properties)?;
        for batch in &self.batches {
            writer.write(batch)?;
        }
        writer.close().map(drop)
    }
}
