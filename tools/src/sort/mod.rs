//! A stable sort of rows, in memory or through temporary files. Start at [`Sorted`].

mod block;
mod codes;
mod keys;
mod layout;
mod merge;
mod options;
mod ranking;
mod seal;
mod sorter;
mod spill;
mod unsorted;

use std::fmt;

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::{Batch, Error, Result, Schema, WriteOptions};
use parqodec_records::BatchSource;
use parqodec_records::flow::drain;

use keys::Keys;
pub use options::{SortKey, SortOptions};
pub(crate) use sorter::Sorter;

/// What a process takes before it holds any rows.
const PROCESS: usize = 8 << 20;

/// The rows of another source, in order. Rows with equal keys keep the order that they had.
///
/// The first `read` takes in the whole source. Byte arrays may come as
/// [`Values::Dictionary`](parqodec::Values::Dictionary). After an error, every call returns that
/// error again.
///
/// Rows that wait on a disk are encrypted if the source [is](BatchSource::is_encrypted), or if the
/// file that they are [for](Self::for_writing) will be.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::flow::FileBatches;
/// use parqodec_records::{Selection, write_file};
/// use parqodec_tools::sort::{SortOptions, Sorted};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[3, 7, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut rows = FileBatches::new(&reader, &Selection::default())?;
/// let mut options = SortOptions::new(["n:desc".parse()?]);
/// options.memory = reader.options().memory.clone();
/// let (mut sorted, write) = Sorted::for_writing(&mut rows, &options, &WriteOptions::new())?;
/// let file = Reader::from_bytes(write_file(&mut sorted, Vec::new(), &write)?)?;
///
/// let mut batch = parqodec::Batch::new();
/// file.column("n")?.read(3, &mut batch)?;
/// assert_eq!(batch.values, parqodec::Values::Int32(vec![7, 5, 3]));
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct Sorted<'a> {
    /// Until it has been read.
    source: Option<&'a mut dyn BatchSource>,
    sorter: Sorter,
    metadata: Vec<KeyValue>,
    failure: Option<Error>,
}

impl<'a> Sorted<'a> {
    /// Reads nothing yet. Fails if a key is no column, is in a list or map, or has no order.
    pub fn new(source: &'a mut dyn BatchSource, options: &SortOptions) -> Result<Self> {
        let keys = Keys::new(source.schema(), &options.keys, &[])?;
        let sorter = Sorter::new(source.schema(), keys, options, options.memory.limit() / 2)?;
        Ok(Self::with_source(source, sorter))
    }

    /// As [`new`](Self::new), for rows that go to a writer. Returns `write` with row groups, pages
    /// and dictionaries small enough to share the budget, and sorts floats in the order that it
    /// states. Fails if the budget is too small for the two.
    pub fn for_writing(
        source: &'a mut dyn BatchSource,
        options: &SortOptions,
        write: &WriteOptions,
    ) -> Result<(Self, WriteOptions)> {
        let (sorter, write) = plan(source.schema(), options, write, 1)?;
        Ok((Self::with_source(source, sorter), write))
    }

    fn with_source(source: &'a mut dyn BatchSource, mut sorter: Sorter) -> Self {
        sorter.is_encrypted |= source.is_encrypted();
        let metadata = source.metadata();
        Self {
            source: Some(source),
            ..Self::filled(sorter, metadata)
        }
    }

    /// The rows that `sorter` has been given.
    pub(crate) fn filled(sorter: Sorter, metadata: Vec<KeyValue>) -> Self {
        Self {
            source: None,
            sorter,
            metadata,
            failure: None,
        }
    }

    fn try_read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if let Some(source) = self.source.take() {
            drain(source, |batches| self.sorter.push(batches))?;
            self.metadata = source.metadata();
        }
        self.sorter.read(batches)
    }
}

/// Divides the budget among a writer and so many `sorts` at a time. Returns one of them, and the
/// writer's options.
pub(crate) fn plan(
    schema: &Schema,
    options: &SortOptions,
    write: &WriteOptions,
    sorts: usize,
) -> Result<(Sorter, WriteOptions)> {
    let orders = parqodec::ColumnWriters::new(schema.clone(), write)?.column_orders();
    let keys = Keys::new(schema, &options.keys, &orders)?;
    let (memory, columns) = (options.memory.limit(), schema.columns().len());
    let least = PROCESS + sorts * ((6 << 20) + columns * (16 << 10));
    if memory < least {
        let cause = format!(
            "sorting and writing {columns} columns needs a memory budget of at least {}MiB, but it is {memory} bytes",
            least.div_ceil(1 << 20)
        );
        return Err(Error::limit_exceeded(cause));
    }
    let memory = memory - PROCESS;
    let mut sorter = Sorter::new(schema, keys, options, memory / 2 / sorts)?;
    sorter.is_encrypted = write.get_encryption().is_some();
    Ok((sorter, write.clone().within_memory(memory / 2, schema)))
}

impl BatchSource for Sorted<'_> {
    fn schema(&self) -> &Schema {
        self.sorter.schema()
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        (self.try_read(batches)).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn metadata(&self) -> Vec<KeyValue> {
        self.metadata.clone()
    }

    fn sorting_columns(&self) -> Vec<SortingColumn> {
        self.sorter.sorting_columns()
    }

    fn is_encrypted(&self) -> bool {
        self.sorter.is_encrypted
    }
}

impl fmt::Debug for Sorted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.sorting_columns();
        f.debug_struct("Sorted")
            .field("keys", &keys)
            .finish_non_exhaustive()
    }
}
