use std::ops::Range;

use super::Reader;
use super::chunk_decoder::ChunkDecoder;
use super::target::Target;
use crate::encodings::ValueType;
use crate::error::{Fuse, corrupt};
use crate::schema::Column;
use crate::select::{Cursor, length};
use crate::{Batch, Reservation, Result, RowSelection, Values, mapping};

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
    first_row_group: usize,
    /// The rows read or passed so far.
    row: u64,
    /// The rows still to give, if not all are wanted. Skipping moves only this.
    selected: Option<Cursor>,
    chunk: Option<Box<ChunkDecoder>>,
    /// For the batch that was filled last.
    for_batch: Option<Reservation>,
    fuse: Fuse,
}

impl ColumnReader {
    pub(super) fn new(reader: Reader, column: Column, row_groups: Range<usize>) -> Self {
        Self {
            value_type: reader.value_type(&column),
            reader,
            column,
            keep_keys: false,
            first_row_group: row_groups.start,
            row_groups,
            row: 0,
            selected: None,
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

    /// Starts again at the first row, and from now on reads and skips only `rows`. They count from
    /// the start of the file, or of the row group for a chunk's reader. Any past the end are ignored.
    ///
    /// Row groups without a selected row are not read. Nor are such pages, if the chunk has an
    /// offset index. Without one, their headers are read, and in a repeated column their bodies too.
    ///
    /// ```
    /// # use parqodec::*;
    /// # let schema = "message m { required int32 n; }".parse()?;
    /// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
    /// # writer.write(&[BatchRef::new(&[10, 11, 12, 13, 14])])?;
    /// # let reader = Reader::from_bytes(writer.finish()?)?;
    /// let mut column = reader.column("n")?.select(&RowSelection::from_iter([0..1, 3..5]));
    /// let mut batch = Batch::new();
    /// column.read(1024, &mut batch)?;
    /// assert_eq!(batch.values, Values::Int32(vec![10, 13, 14]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn select(mut self, rows: &RowSelection) -> Self {
        (self.row_groups.start, self.row, self.chunk) = (self.first_row_group, 0, None);
        let groups = self.reader.footer().row_groups.get(self.row_groups.clone());
        let sizes = groups.unwrap_or_default().iter();
        let end = sizes.map(|group| group.num_rows.cast_unsigned()).sum();
        self.selected = Some(Cursor::new(match rows.overlaps(end..u64::MAX) {
            true => rows.within(0..end),
            false => rows.clone(),
        }));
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
    /// the end of the column.
    ///
    /// `batch` counts against the memory budget until the next call, or until this reader is
    /// dropped. The pages that its byte arrays point into count for as long as it keeps them.
    ///
    /// # Errors
    ///
    /// `Corrupt` for a damaged page, `Unsupported` for a codec or an encoding that this build
    /// lacks, `LimitExceeded` if the rows do not fit the budget, and `Io` if the source fails.
    /// Each leaves `batch` empty.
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
        if self.selected.is_none() {
            return self.advance_adjacent(rows, target);
        }
        let mut wanted = rows;
        while let Some(range) = self.selected.as_mut().and_then(|rows| rows.take(wanted)) {
            let count = length(&range) as usize;
            wanted = wanted.saturating_sub(count);
            if target.is_some() {
                while let gap @ 1.. = range.start.saturating_sub(self.row)
                    && self.advance_adjacent(usize::try_from(gap).unwrap_or(usize::MAX), None)? > 0
                {
                }
                self.advance_adjacent(count, target.as_deref_mut())?;
            }
        }
        Ok(rows.saturating_sub(wanted))
    }

    fn advance_adjacent(
        &mut self,
        rows: usize,
        mut target: Option<&mut Target<'_>>,
    ) -> Result<usize> {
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
            self.row = self.row.saturating_add(passed as u64);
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
        let mut decoder = match self.chunk.take() {
            Some(mut decoder) => decoder.move_to(row_group).map(|()| decoder)?,
            None => ChunkDecoder::new(self.reader.chunk(row_group, self.column.index())?)?,
        };
        let rows = self.row..self.row.saturating_add(decoder.rows_left());
        if let Some(Cursor { selection, .. }) = &self.selected
            && !selection.covers(rows.clone())
        {
            decoder.select(match rows.start {
                0 => selection.clone(),
                _ => selection.within(rows),
            })?;
        }
        self.chunk = Some(decoder);
        Ok(())
    }
}
