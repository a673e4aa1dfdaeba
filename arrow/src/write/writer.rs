use std::io::Write;

use arrow_array::{RecordBatch, RecordBatchWriter};
use arrow_schema::{ArrowError, SchemaRef};
use parqodec::format::{KeyValue, SortingColumn};
use parqodec::schema::Quoted;
use parqodec::{Error, Result, WriteOptions, Writer};
use parqodec_records::flow::parallel_writer;

use super::leaf::{Leaf, Shredded};
use super::shredding::shred;
use crate::error::external;
use crate::from_arrow_schema;
use crate::schema::{embedded, leaves};
use crate::threads::map_each;

/// The rows converted at a time, which bounds the memory that a huge batch needs beside its own.
const STEP: usize = 64 * 1024;
/// Fewer values than this are converted before another thread is awake.
const FEW_VALUES: usize = 32 * 1024;

/// Writes record batches as a file, with its columns on the threads of rayon's current pool.
///
/// The footer gets the schema's metadata, and the schema itself as `ARROW:schema`.
#[derive(Debug)]
pub struct ArrowWriter<W: Write> {
    writer: Writer<W>,
    schema: SchemaRef,
    /// The columns under each top-level field.
    leaves: Vec<Vec<Leaf>>,
    failure: Option<Error>,
}

impl<W: Write> ArrowWriter<W> {
    /// Starts a file. Fails if Parquet [cannot hold](from_arrow_schema) `schema`, or `options` do
    /// not suit its columns.
    pub fn new(sink: W, schema: SchemaRef, options: &WriteOptions) -> Result<Self> {
        let stored = from_arrow_schema(&schema)?;
        let (mut columns, mut all) = (stored.columns().iter(), Vec::new());
        for field in schema.fields() {
            let mut fields = Vec::new();
            leaves(field, &mut fields);
            let pairs = fields.into_iter().zip(&mut columns);
            all.push(Vec::from_iter(
                pairs.map(|(field, column)| Leaf::new(field, column)),
            ));
        }
        let mut options = options.clone();
        for leaf in all.iter().flatten().filter(|leaf| leaf.is_categorical) {
            options = options.dictionary(&leaf.column, parqodec::DictionaryStart::FirstBatch);
        }
        let mut writer = parallel_writer(sink, stored.clone(), &options)?;
        for (key, value) in schema
            .metadata()
            .iter()
            .filter(|pair| pair.0 != embedded::KEY)
        {
            writer.add_metadata((key.as_str(), value.as_str()));
        }
        writer.add_metadata((embedded::KEY, embedded::encode(&schema)?));
        Ok(Self {
            writer,
            schema,
            leaves: all,
            failure: None,
        })
    }

    /// The schema of the batches.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// As [`Writer::size`].
    pub fn size(&self) -> u64 {
        self.writer.size()
    }

    /// Adds a key and a value to the footer.
    pub fn add_metadata(&mut self, pair: impl Into<KeyValue>) {
        self.writer.add_metadata(pair);
    }

    /// As [`Writer::set_sorting_columns`].
    pub fn set_sorting_columns(&mut self, columns: &[SortingColumn]) -> Result<()> {
        self.writer.set_sorting_columns(columns)
    }

    /// Adds the rows of `batch`.
    ///
    /// A batch whose fields have other names or types than the schema's is refused and changes
    /// nothing. After any other error, the file cannot be finished.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.check(batch)?;
        let (rows, mut result) = (batch.num_rows(), Ok(()));
        for start in (0..rows).step_by(STEP) {
            result =
                result.and_then(|()| self.write_step(&batch.slice(start, STEP.min(rows - start))));
        }
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn check(&self, batch: &RecordBatch) -> Result<()> {
        let (expected, found) = (self.schema.fields(), batch.schema_ref().fields());
        if expected.len() != found.len() {
            let (expected, found) = (expected.len(), found.len());
            return Err(Error::invalid_input(format_args!(
                "the schema has {expected} fields, but the batch has {found}"
            )));
        }
        if found.is_empty() && batch.num_rows() > 0 {
            return Err(Error::invalid_input(
                "rows without columns cannot be stored",
            ));
        }
        for (expected, found) in expected.iter().zip(found) {
            if expected.name() != found.name() || expected.data_type() != found.data_type() {
                return Err(Error::invalid_input(format_args!(
                    "the schema has the field {}: {}, but the batch has {}: {}",
                    Quoted(expected.name()),
                    expected.data_type(),
                    Quoted(found.name()),
                    found.data_type()
                )));
            }
        }
        Ok(())
    }

    fn write_step(&mut self, batch: &RecordBatch) -> Result<()> {
        let schema = self.writer.schema();
        let is_many = batch.num_rows().saturating_mul(schema.columns().len()) > FEW_VALUES;
        let fields = (schema.shape().fields().iter().zip(batch.columns())).zip(&mut self.leaves);
        let fields = map_each(fields, is_many, |((shape, array), leaves)| {
            shred(shape, array, leaves)
        })?;
        if fields.iter().flatten().any(|column| column.changes_order) {
            self.writer.finish_row_group()?;
        }
        let batches = fields.iter().flatten().map(Shredded::as_ref);
        self.writer.write(&batches.collect::<Result<Vec<_>>>()?)
    }

    /// Ends the row group that is being filled, if it has any rows.
    pub fn finish_row_group(&mut self) -> Result<()> {
        self.writer.finish_row_group()
    }

    /// Writes the last row group and the footer, flushes the sink and returns it.
    pub fn finish(self) -> Result<W> {
        self.failure.map_or_else(|| self.writer.finish(), Err)
    }
}

impl<W: Write> RecordBatchWriter for ArrowWriter<W> {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        ArrowWriter::write(self, batch).map_err(external)
    }

    fn close(self) -> Result<(), ArrowError> {
        self.finish().map(drop).map_err(external)
    }
}
