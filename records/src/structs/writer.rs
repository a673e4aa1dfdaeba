use std::io::Write;
use std::{ptr, slice};

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::{Batch, Error, Result, Schema, WriteOptions, Writer};

use super::batches::{batch_rows, check_schema, shred_rows};
use super::{StructBatches, ToParquet};
use crate::Declaration;
use crate::flow::{drain, parallel_writer};
use crate::shredder::Shredder;

type Check = fn(&Schema) -> Result<()>;

/// Writes structs or [`Row`](crate::Row)s to a file, on the threads of rayon's current pool.
///
/// It holds a row group's encoded pages and a batch for each thread. After an error, every call
/// returns that error again, so a file that lacks a row never looks complete.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::{Record, RecordWriter};
///
/// #[derive(Record)]
/// struct Word<'a> { line: usize, text: &'a str }
///
/// let mut writer = RecordWriter::new(Vec::new(), Word::declaration()?, &WriteOptions::new())?;
/// for (line, text) in ["to be", "or not"].map(String::from).into_iter().enumerate() {
///     text.split(' ').try_for_each(|text| writer.push(&Word { line, text }))?;
/// }
/// assert_eq!(Reader::from_bytes(writer.finish()?)?.rows(), 4);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct RecordWriter<W: Write> {
    writer: Writer<W>,
    schema: Schema,
    /// The check of the last type that was found to have the schema. Names of types are not
    /// unique, and as a parameter of the writer, a type would have to borrow for its whole life.
    checked: Option<Check>,
    pending: Shredder,
    pending_rows: usize,
    /// All so far, with those pending.
    rows: u64,
    failure: Option<Error>,
}

impl<W: Write + Send> RecordWriter<W> {
    /// Starts a file with a struct's [`declaration`](crate::Record::declaration), or with any
    /// [`Schema`] for dynamic rows. Fails as [`Writer::new`] does.
    pub fn new(
        sink: W,
        declaration: impl Into<Declaration>,
        options: &WriteOptions,
    ) -> Result<Self> {
        let declaration = declaration.into();
        let options = declaration.apply(options.clone());
        let schema = declaration.schema;
        Ok(Self {
            writer: parallel_writer(sink, schema.clone(), &options)?,
            pending: Shredder::new(&schema, Vec::new()),
            schema,
            checked: None,
            pending_rows: 0,
            rows: 0,
            failure: None,
        })
    }

    /// Adds rows. Long slices are the quickest, and are shredded on several threads.
    ///
    /// Fails if `T` is a struct with another schema, or if a column cannot hold a value exactly.
    pub fn write<T: ToParquet + Sync>(&mut self, mut rows: &[T]) -> Result<()> {
        self.guarded(|this| {
            let check: Check = check_schema::<T>;
            if !this.checked.is_some_and(|it| ptr::fn_addr_eq(it, check)) {
                check(&this.schema)?;
                this.checked = Some(check);
            }
            let batch_rows = batch_rows(&this.schema);
            while !rows.is_empty() {
                let count;
                if this.pending_rows == 0 && rows.len() >= 2 * batch_rows {
                    count = rows.len() - rows.len() % batch_rows;
                    let schema = this.schema.clone();
                    let mut source = StructBatches::checked(&rows[..count], schema, this.rows);
                    drain(&mut source, |batches| this.writer.write(batches))?;
                } else {
                    let next = &rows[..rows.len().min(batch_rows - this.pending_rows)];
                    let is_full;
                    (count, is_full) =
                        shred_rows(next, this.rows, &this.schema, &mut this.pending)?;
                    this.pending_rows += count;
                    if this.pending_rows == batch_rows || is_full {
                        this.flush()?;
                    }
                }
                (rows, this.rows) = (&rows[count..], this.rows + count as u64);
            }
            Ok(())
        })
    }

    /// Adds one row.
    pub fn push<T: ToParquet + Sync>(&mut self, row: &T) -> Result<()> {
        self.write(slice::from_ref(row))
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// As [`Writer::size`].
    pub fn size(&self) -> u64 {
        self.writer.size() + self.pending.size() as u64
    }

    /// As [`Writer::set_sorting_columns`].
    pub fn set_sorting_columns(&mut self, columns: &[SortingColumn]) -> Result<()> {
        self.guarded(Self::flush)?;
        self.writer.set_sorting_columns(columns)
    }

    /// Adds a key and a value to the footer.
    pub fn add_metadata(&mut self, pair: impl Into<KeyValue>) {
        self.writer.add_metadata(pair);
    }

    /// Ends the current row group, if it has any rows.
    pub fn finish_row_group(&mut self) -> Result<()> {
        self.guarded(|this| this.flush().and_then(|()| this.writer.finish_row_group()))
    }

    /// Writes the rest and the footer, flushes the sink and returns it.
    pub fn finish(mut self) -> Result<W> {
        self.finish_row_group()?;
        self.writer.finish()
    }

    fn flush(&mut self) -> Result<()> {
        if self.pending_rows > 0 {
            let batches = self.pending.finish();
            (self.writer).write(&Vec::from_iter(batches.iter().map(Batch::as_ref)))?;
            (self.pending, self.pending_rows) = (Shredder::new(&self.schema, batches), 0);
        }
        Ok(())
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        work(self).inspect_err(|error| self.failure = Some(error.clone()))
    }
}
