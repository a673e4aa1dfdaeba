use std::ops::Range;

use super::Reader;
use super::chunk_decoder::ChunkDecoder;
use super::target::Target;
use crate::encodings::ValueType;
use crate::error::{Fuse, corrupt};
use crate::schema::Column;
use crate::{Batch, Reservation, Result, Values, mapping};

/// Reads one column as values plus levels. It comes from [`Reader::column`] or
/// [`Chunk::reader`](crate::Chunk::reader), and holds a few pages and the dictionary at a time.
///
/// After an error, every call returns that error again.
#[derive(Debug)]
pub struct ColumnReader {
    reader: Reader,
    column: Column,
    value_type: ValueType,
    keep_keys: bool,
    /// The row groups not yet entered.
    row_groups: Range<usize>,
    chunk: Option<Box<ChunkDecoder>>,
    /// For the batch that was filled last.
    for_batch: Option<Reservation>,
    fuse: Fuse,
}

impl ColumnReader {
    pub(super) fn new(reader: Reader, column: Column, row_groups: Range<usize>) -> Self {
        let value_type = match column.is_text() && reader.options().check_utf8 {
            true => ValueType::Text,
            false => mapping::value_type(&column),
        };
        Self {
            reader,
            column,
            value_type,
            keep_keys: false,
            row_groups,
            chunk: None,
            for_batch: None,
            fuse: Fuse::default(),
        }
    }

    /// The column.
    pub fn column(&self) -> &Column {
        &self.column
    }

    /// Makes batches [`Values::Dictionary`] whenever all their values are stored as keys.
    /// Other batches hold plain values as before. A batch that crosses row groups gets one
    /// dictionary, joined from theirs.
    pub fn keep_dictionary(mut self) -> Self {
        self.keep_keys = true;
        self
    }

    /// A batch size that keeps this column's batches near the size of a processor's cache, going
    /// by the metadata: a few thousand rows, or fewer where rows are large or the budget is small.
    pub fn suggested_rows(&self) -> usize {
        const BATCH_BYTES: u64 = 256 * 1024;
        let entered = usize::from(self.chunk.is_some());
        let unfinished = self.row_groups.start.saturating_sub(entered)..self.row_groups.end;
        let groups = self.reader.footer().row_groups.get(unfinished);
        let row_sizes = groups.unwrap_or_default().iter().filter_map(|group| {
            let chunk = group.columns.get(self.column.index())?;
            let slots = chunk
                .num_values
                .saturating_mul(self.value_type.slot_size() as i64);
            slots
                .max(chunk.total_uncompressed_size)
                .checked_div(group.num_rows)
        });
        let row_size = row_sizes.max().unwrap_or(0).max(0).cast_unsigned();
        let size = BATCH_BYTES.min(self.reader.budget().limit() as u64 / 256);
        size.checked_div(row_size).unwrap_or(size).clamp(1, 8192) as usize
    }

    /// Refills `batch` with the next `rows` rows and returns their number, which is lower only at
    /// the end of the column. An error leaves `batch` empty.
    ///
    /// `batch` counts against the memory budget until the next call, or until this reader is
    /// dropped. The pages that its byte arrays point into count for as long as it keeps them.
    pub fn read(&mut self, rows: usize, batch: &mut Batch) -> Result<usize> {
        let has_keys = matches!(batch.values, Values::Dictionary { .. });
        if batch.values.value_type() != mapping::value_type(&self.column)
            || has_keys && !self.keep_keys
        {
            batch.values = Values::new(self.value_type);
        }
        batch.clear();
        self.fuse.check()?;
        let mut reservation =
            (self.for_batch.take()).unwrap_or_else(|| self.reader.budget().nothing("the batch"));
        let result = Target::new(batch, self.keep_keys, &mut reservation)
            .and_then(|mut target| self.advance(rows, Some(&mut target)));
        match result {
            Ok(_) => self.for_batch = Some(reservation),
            Err(_) => *batch = batch.without_memory(),
        }
        self.record(result)
    }

    /// A reader that has failed gives its memory back, for the others to go on with.
    fn record(&mut self, result: Result<usize>) -> Result<usize> {
        self.fuse.record(result).inspect_err(|_| self.chunk = None)
    }

    /// Passes over the next `rows` rows and returns their number, which is lower only at the end
    /// of the column. Whole row groups, and whole pages of a flat column, are not even read.
    pub fn skip(&mut self, rows: usize) -> Result<usize> {
        self.fuse.check()?;
        let result = self.advance(rows, None);
        self.record(result)
    }

    fn advance(&mut self, rows: usize, mut target: Option<&mut Target<'_>>) -> Result<usize> {
        let mut wanted = rows;
        while wanted > 0 {
            let skips = |rows| target.is_none() && rows <= wanted as u64;
            let passed = match &mut self.chunk {
                Some(chunk) if chunk.rows_left() > 0 => {
                    let left = chunk.rows_left();
                    let step = left.min(wanted as u64) as usize;
                    match skips(left) {
                        true => self.chunk = None,
                        false => chunk.advance(step, target.as_deref_mut())?,
                    }
                    step
                }
                _ => {
                    let Some(index) = self.row_groups.next() else {
                        self.chunk = None;
                        break;
                    };
                    let group = self.reader.footer().row_groups.get(index);
                    match group.map_or(0, |group| group.num_rows.cast_unsigned()) {
                        0 => self.check_empty(index).map(|()| 0)?,
                        rows if skips(rows) => rows as usize,
                        _ => self.enter(index).map(|()| 0)?,
                    }
                }
            };
            wanted = wanted.saturating_sub(passed);
        }
        Ok(rows.saturating_sub(wanted))
    }

    /// Fails if the chunk has values, which no row of its empty row group could hold.
    fn check_empty(&self, row_group: usize) -> Result<()> {
        let group = self.reader.footer().row_groups.get(row_group);
        let chunk = group.and_then(|group| group.columns.get(self.column.index()));
        match chunk.map_or(0, |chunk| chunk.num_values) {
            ..=0 => Ok(()),
            values => {
                let error =
                    corrupt!("the row group has no rows, but the chunk has {values} values");
                Err(error.in_row_group(row_group).in_column(&self.column))
            }
        }
    }

    fn enter(&mut self, row_group: usize) -> Result<()> {
        self.chunk = None;
        let chunk = self.reader.chunk(row_group, self.column.index())?;
        self.chunk = Some(ChunkDecoder::new(&chunk, self.value_type)?.into());
        Ok(())
    }
}
