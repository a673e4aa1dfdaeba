use parqodec::schema::Column;
use parqodec::{Batch, ColumnReader, Result, Value, nesting};

use crate::{LogicalValue, Meaning};

/// The two levels of one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Levels {
    pub(super) repetition: u8,
    pub(super) definition: u8,
}

/// A position in a batch of one column.
#[derive(Debug)]
pub(super) struct Cursor {
    pub(super) column: Column,
    meaning: Meaning,
    batch: Batch,
    entries: usize,
    entry: usize,
    value: usize,
}

impl Cursor {
    pub(super) fn new(column: &Column) -> Self {
        Self {
            column: column.clone(),
            meaning: Meaning::of(column),
            batch: Batch::new(),
            entries: 0,
            entry: 0,
            value: 0,
        }
    }

    /// Frees the batch, which counts against the budget only while its reader lives.
    pub(super) fn release(&mut self) {
        (self.batch, self.entries) = (Batch::new(), 0);
    }

    pub(super) fn refill(&mut self, reader: &mut ColumnReader, rows: usize) -> Result<()> {
        (self.entries, self.entry, self.value) = (0, 0, 0);
        reader.read(rows, &mut self.batch)?;
        self.entries = self.batch.definition.len().max(self.batch.values.len());
        Ok(())
    }

    /// Removes from a new batch the entries that are no part of any row.
    pub(super) fn drop_placeholders(&mut self) {
        let batch = &mut self.batch;
        nesting::drop_placeholders(&self.column, &mut batch.repetition, &mut batch.definition);
        self.entries = batch.definition.len().max(batch.values.len());
    }

    /// The levels of the next entry, if the batch has one.
    #[inline(always)]
    pub(super) fn peek(&self) -> Option<Levels> {
        let level = |levels: &[u8]| levels.get(self.entry).copied().unwrap_or(0);
        (self.entry < self.entries).then(|| Levels {
            repetition: level(&self.batch.repetition),
            definition: level(&self.batch.definition),
        })
    }

    /// Passes an entry that has no value.
    #[inline(always)]
    pub(super) fn pass(&mut self) {
        self.entry = self.entry.wrapping_add(1);
    }

    /// Passes an entry at the maximum definition level, and returns its value.
    #[inline(always)]
    pub(super) fn take(&mut self) -> LogicalValue<'_> {
        let meaning = self.meaning;
        (self.take_stored()).map_or(LogicalValue::Null, |value| meaning.apply(value))
    }

    /// The same without the value's meaning.
    #[inline(always)]
    pub(super) fn take_stored(&mut self) -> Option<Value<'_>> {
        self.pass();
        let value = self.batch.values.get(self.value);
        self.value = self.value.wrapping_add(1);
        value
    }
}
