use std::io::Write;

use super::file::FileWriter;
use super::rows::Rows;
use super::threads::Threads;
use super::{
    ChunkBuilder, ColumnWriter, ColumnWriters, DictionaryStart, EncodedChunk, WriteOptions,
};
use crate::error::{Fuse, invalid};
use crate::format::{KeyValue, PageHeader, SortingColumn};
use crate::{BatchRef, Result, Schema, ValuesRef};

/// Fewer values than this are encoded before another thread is awake.
const FEW_VALUES: usize = 8192;

/// Writes a file to any sink.
///
/// Either pass rows to [`write`](Self::write), which cuts them into row groups, or make the chunks
/// yourself, on any threads, and [`append`](Self::append) them. Only [`finish`](Self::finish)
/// writes the footer, and it refuses to after any failure, so a bad file never looks complete.
///
/// ```
/// use parqodec::{BatchRef, ByteArrays, WriteOptions, Writer};
///
/// let schema = "message m { required int64 id; optional binary name (STRING); }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.add_metadata(("origin", "example"));
/// let names = ByteArrays::from_strs(["Ada", "Grace"])?;
/// writer.write(&[
///     BatchRef::new(&[1_i64, 2, 3]),
///     BatchRef::new(&names).with_definition(&[1, 0, 1]),
/// ])?;
/// assert!(writer.finish()?.ends_with(b"PAR1"));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct Writer<W: Write> {
    file: FileWriter<W>,
    column_writers: ColumnWriters,
    row_group_rows: usize,
    row_group_size: usize,
    dictionaries: Vec<(usize, DictionaryStart)>,
    /// The bytes that those took at the start of this row group.
    given_size: usize,
    /// Made by the first `write`.
    columns: Vec<ColumnWriter>,
    /// The rows that they hold.
    rows: usize,
    threads: Threads,
    fuse: Fuse,
}

impl<W: Write> Writer<W> {
    /// Starts a file. The sink needs no buffer of its own.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if `options` name a column that `schema` lacks, or an encoding that its type
    /// does not allow.
    pub fn new(sink: W, schema: Schema, options: &WriteOptions) -> Result<Self> {
        let mut dictionaries = Vec::new();
        for (columns, start) in &options.dictionaries {
            let indices = columns.indices(&schema)?.into_iter();
            dictionaries.extend(indices.map(|index| (index, start.clone())));
        }
        Ok(Self {
            dictionaries,
            column_writers: ColumnWriters::new(schema.clone(), options)?,
            file: FileWriter::new(sink, schema, options)?,
            row_group_rows: options.all.row_group_rows,
            row_group_size: options.row_group_size,
            columns: Vec::new(),
            rows: 0,
            given_size: 0,
            threads: Threads::default(),
            fuse: Fuse::default(),
        })
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.file.schema
    }

    /// Roughly the bytes of the rows so far. Open pages and dictionaries count uncompressed.
    pub fn size(&self) -> u64 {
        self.file.position.cast_unsigned() + self.open_size() as u64
    }

    fn open_size(&self) -> usize {
        self.columns.iter().map(ColumnWriter::size).sum()
    }

    /// Adds a key and a value to the footer.
    pub fn add_metadata(&mut self, pair: impl Into<KeyValue>) {
        self.file.metadata.push(pair.into());
    }

    /// Lends threads to [`write`](Self::write), which then encodes its columns side by side.
    /// `run(count, job)` is to call `job` with each index below `count`. The bytes stay the same.
    ///
    /// ```
    /// # use parqodec::{WriteOptions, Writer};
    /// # let schema = "message m { required int64 id; }".parse()?;
    /// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
    /// writer.set_threads(|count, job| {
    ///     std::thread::scope(|scope| (0..count).for_each(|i| drop(scope.spawn(move || job(i)))))
    /// });
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn set_threads(
        &mut self,
        run: impl Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync + 'static,
    ) {
        self.threads = Threads(Some(Box::new(run)));
    }

    /// Declares that each row group that ends from now on is sorted by `columns`, the first one
    /// foremost. The writer neither sorts nor checks the order.
    pub fn set_sorting_columns(&mut self, columns: &[SortingColumn]) -> Result<()> {
        let count = self.schema().columns().len();
        if let Some(stray) = columns
            .iter()
            .find(|column| column.column_idx.cast_unsigned() as usize >= count)
        {
            return Err(invalid!(
                "cannot sort by column {}; the schema has {count}",
                stray.column_idx
            ));
        }
        self.file.sorting_columns = (!columns.is_empty()).then(|| columns.to_vec());
        Ok(())
    }

    /// Adds rows: one batch for each column, in the schema's order, all with the same rows.
    ///
    /// # Errors
    ///
    /// Batches of the wrong types, or whose levels and counts do not fit, are refused and change
    /// nothing. A value outside its logical type, or levels that disagree between the columns of
    /// a group, are found later, and then the file cannot be finished.
    pub fn write(&mut self, batches: &[BatchRef<'_>]) -> Result<()> {
        let checked = self.check(batches)?;
        self.guarded(|this| this.write_rows(checked))
    }

    /// As [`write`](Self::write), but the rows make a row group of their own, whatever its size.
    ///
    /// This is quicker, and holds at most one chunk in memory instead of a row group.
    pub fn write_row_group(&mut self, batches: &[BatchRef<'_>]) -> Result<()> {
        let checked = self.check(batches)?;
        self.guarded(|this| {
            this.flush_columns()?;
            checked
                .into_iter()
                .enumerate()
                .try_for_each(|(index, rows)| this.write_chunk(index, rows))
        })
    }

    fn write_chunk(&mut self, index: usize, rows: Rows<'_>) -> Result<()> {
        let mut column = self.column_writers.open(index)?;
        let outlet = &mut |bytes: &[u8]| self.file.write_pages(bytes);
        column.write_checked(rows, Some(outlet))?;
        let chunk = column.finish_into(Some(outlet))?;
        self.file.append(chunk)
    }

    fn check<'a>(&self, batches: &[BatchRef<'a>]) -> Result<Vec<Rows<'a>>> {
        self.file.check_between_row_groups()?;
        let columns = self.schema().columns();
        if batches.len() != columns.len() {
            return Err(invalid!(
                "the schema has {} columns, but {} batches were given",
                columns.len(),
                batches.len()
            ));
        }
        let checked = columns
            .iter()
            .zip(batches)
            .map(|(column, &batch)| Rows::check(column, batch));
        let checked = checked.collect::<Result<Vec<_>>>()?;
        if let Some(odd) = checked
            .iter()
            .position(|rows| rows.count != checked[0].count)
        {
            let (rows, first) = (checked[odd].count, columns[0].path());
            let error = invalid!(
                "the batch has {rows} rows, but that of {first} has {}",
                checked[0].count
            );
            return Err(error.in_column(&columns[odd]));
        }
        Ok(checked)
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.fuse.check()?;
        let result = work(self);
        self.fuse.record(result)
    }

    fn write_rows(&mut self, mut batches: Vec<Rows<'_>>) -> Result<()> {
        if self.columns.is_empty() {
            self.columns = (0..batches.len())
                .map(|index| self.column_writers.open(index))
                .collect::<Result<_>>()?;
        }
        // Long steps keep each column's dictionary in cache; short ones keep to the size.
        let total = batches.first().map_or(0, |rows| rows.count);
        let row_size = batches
            .iter()
            .map(Rows::estimate_size)
            .sum::<usize>()
            .div_ceil(total.max(1));
        let step = (self.row_group_size / 8 / row_size.max(1)).max(1);
        let mut left = total;
        while left > 0 {
            if self.rows == 0 {
                self.start_dictionaries(&batches)?;
            }
            let count = step.min(left).min(self.row_group_rows - self.rows);
            let is_many = count.saturating_mul(batches.len()) > FEW_VALUES;
            let columns = self.columns.iter_mut().zip(&mut batches);
            self.threads.map(columns, is_many, |(column, rows)| {
                let head = rows.head(count);
                column.write_checked(head, None)?;
                rows.advance(&head);
                Ok(())
            })?;
            (left, self.rows) = (left - count, self.rows + count);
            // Every row group repeats the given dictionaries, so they do not count.
            let size = self.open_size().saturating_sub(self.given_size);
            if self.rows == self.row_group_rows || size >= self.row_group_size {
                self.flush_columns()?;
            }
        }
        Ok(())
    }

    fn start_dictionaries(&mut self, batches: &[Rows<'_>]) -> Result<()> {
        let before = self.open_size();
        for (index, start) in &self.dictionaries {
            let entries = match (start, batches[*index].batch.values) {
                (DictionaryStart::Given(entries), _) if !entries.is_empty() => &**entries,
                (DictionaryStart::FirstBatch, ValuesRef::Dictionary { entries, .. }) => entries,
                _ => continue,
            };
            self.columns[*index].start_dictionary(entries)?;
        }
        self.given_size = self.open_size().saturating_sub(before);
        Ok(())
    }

    fn flush_columns(&mut self) -> Result<()> {
        let values = std::mem::take(&mut self.rows).saturating_mul(self.columns.len());
        if values == 0 {
            return Ok(());
        }
        let finish = |column: &mut &mut ColumnWriter| column.finish();
        let chunks = (self.threads).map(&mut self.columns, values > FEW_VALUES, finish)?;
        (chunks.into_iter()).try_for_each(|chunk| self.file.append(chunk))
    }

    /// Ends the row group that [`write`](Self::write) is filling, if it has any rows.
    pub fn finish_row_group(&mut self) -> Result<()> {
        self.guarded(Self::flush_columns)
    }

    /// Opens writers of single columns with this file's options, on any thread.
    pub fn column_writers(&self) -> ColumnWriters {
        self.column_writers.clone()
    }

    /// Writes the next chunk. Chunks come in the schema's order, and the last column's ends the
    /// row group. They must agree on their rows, and on the groups that they share.
    pub fn append(&mut self, chunk: EncodedChunk) -> Result<()> {
        self.guarded(|this| this.flush_columns().and_then(|()| this.file.append(chunk)))
    }

    /// As [`ChunkBuilder::push`], but writes the page at once, so that it is neither held nor
    /// copied. A dictionary page must come first, and the chunk that `builder` finishes must be the
    /// next to be [appended](Self::append).
    pub fn push_page(
        &mut self,
        builder: &mut ChunkBuilder,
        header: &PageHeader,
        body: &[u8],
        rows: Option<u64>,
    ) -> Result<()> {
        self.guarded(|this| {
            this.flush_columns()?;
            builder.pass_on(header, body, rows, &mut |bytes| {
                this.file.write_pages(bytes)
            })
        })
    }

    /// Writes the last row group, the page index and the footer, flushes the sink and returns it.
    pub fn finish(mut self) -> Result<W> {
        self.finish_row_group()?;
        self.file.finish(self.column_writers.column_orders())
    }
}
