use std::mem;
use std::ops::Range;

use parqodec::encodings::levels;
use parqodec::schema::Column;
use parqodec::{Batch, ColumnReader, Result, Value, Values, nesting};

use crate::{LogicalValue, Meaning};

/// The two levels of one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Levels {
    pub(super) repetition: u8,
    pub(super) definition: u8,
}

/// A position in a batch of one column.
#[derive(Debug)]
pub(crate) struct Cursor {
    pub(super) column: Column,
    meaning: Meaning,
    pub(crate) batch: Batch,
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

    /// Passes an entry at the maximum definition level, and returns the index of its value.
    #[inline(always)]
    pub(super) fn take_index(&mut self) -> usize {
        self.pass();
        let next = self.value.wrapping_add(1);
        mem::replace(&mut self.value, next)
    }

    /// Passes up to `rows` entries of a column outside all groups, where no level can be wrong.
    /// Returns the indices of their values, and their own.
    pub(crate) fn take_flat(&mut self, rows: usize) -> (Range<usize>, Range<usize>) {
        let entries = self.entry..self.entry.saturating_add(rows).min(self.entries);
        let definition = self
            .batch
            .definition
            .get(entries.clone())
            .unwrap_or_default();
        let count = entries.len().saturating_sub(levels::count(definition, 0));
        let values = self.value..self.value.wrapping_add(count);
        (self.entry, self.value) = (entries.end, values.end);
        (values, entries)
    }

    /// Passes up to `most` next entries that have a value and this repetition level, and returns
    /// the indices of their values.
    #[inline(always)]
    pub(super) fn take_run(&mut self, repetition: u8, most: usize) -> Range<usize> {
        let entries = self.entry..self.entry.saturating_add(most).min(self.entries);
        let part = |levels| <[u8]>::get(levels, entries.clone());
        let defined = self.column.max_definition_level();
        let count = match (part(&self.batch.repetition), part(&self.batch.definition)) {
            (Some(repeats), Some(levels)) => run((repeats, repetition), (levels, defined)),
            (None, Some(levels)) => run((levels, defined), (levels, defined)),
            (_, None) => entries.len(),
        };
        let start = self.value;
        (self.entry, self.value) = (self.entry.wrapping_add(count), start.wrapping_add(count));
        start..self.value
    }

    /// The elements of the list that starts at the next entry, and repeats at this level.
    #[inline(always)]
    pub(super) fn count_elements(&self, level: u8) -> usize {
        let rest = (self.batch.repetition.get(self.entry.wrapping_add(1)..)).unwrap_or_default();
        let more = match level == self.column.max_repetition_level() {
            true => run((rest, level), (rest, level)),
            false => (rest.iter().take_while(|&&other| other >= level))
                .filter(|&&other| other == level)
                .count(),
        };
        more.wrapping_add(1)
    }

    /// The entries of the next `rows` rows.
    fn next_entries(&self, rows: usize) -> Range<usize> {
        let count = match self.batch.repetition.get(self.entry..) {
            None | Some([]) => rows,
            Some(rest) => levels::find_row(rest, rows).unwrap_or(rest.len()),
        };
        self.entry..self.entry.saturating_add(count)
    }

    /// How often a node with these levels is there in the next `rows` rows.
    pub(crate) fn occurrences(&self, rows: usize, repetition: u8, definition: u8) -> usize {
        let entries = self.next_entries(rows);
        let part = |levels| <[u8]>::get(levels, entries.clone());
        match (part(&self.batch.repetition), part(&self.batch.definition)) {
            (Some(repeats), Some(levels)) => (repeats.iter().zip(levels))
                .filter(|&(&repeat, &level)| (repeat <= repetition) & (level >= definition))
                .count(),
            (None, Some(levels)) => levels.iter().filter(|&&it| it >= definition).count(),
            (_, None) => entries.len(),
        }
    }

    /// About the bytes that the values of the next `rows` rows take once each has its own memory.
    pub(crate) fn owned_size(&self, rows: usize) -> usize {
        let entries = self.next_entries(rows);
        let count = match self.batch.definition.get(entries.clone()) {
            Some(next) => levels::count(next, self.column.max_definition_level()),
            None => entries.len(),
        };
        let indices = self.value..self.value.saturating_add(count);
        let values = self.batch.values.as_ref().slice(indices);
        values.map_or(0, |values| values.plain_size())
    }

    /// The position, to [`rewind`](Self::rewind) to.
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.entry, self.value)
    }

    pub(super) fn rewind(&mut self, mark: (usize, usize)) {
        (self.entry, self.value) = mark;
    }

    /// The batch's value at `index`.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> LogicalValue<'_> {
        (self.batch.values.get(index)).map_or(LogicalValue::Null, |value| self.meaning.apply(value))
    }

    /// The same as it is stored, if it is a byte array.
    #[inline(always)]
    pub(crate) fn bytes(&self, index: usize) -> Option<&[u8]> {
        match &self.batch.values {
            Values::ByteArray(values) => values.get(index),
            Values::Fixed(values) => values.get(index),
            _ => None,
        }
    }

    /// Passes an entry at the maximum definition level, and returns its value.
    #[inline(always)]
    pub(super) fn take(&mut self) -> LogicalValue<'_> {
        let index = self.take_index();
        self.get(index)
    }

    /// The same without the value's meaning.
    #[inline(always)]
    pub(super) fn take_stored(&mut self) -> Option<Value<'_>> {
        let index = self.take_index();
        self.batch.values.get(index)
    }
}

/// For how many entries both kinds of level are those given with them. Looking at one kind after
/// the other would go far past the end of each short run.
#[inline(always)]
fn run((a, in_a): (&[u8], u8), (b, in_b): (&[u8], u8)) -> usize {
    let difference = |word, level| u64::from_le_bytes(word) ^ u64::from_le_bytes([level; 8]);
    let mut count = 0_usize;
    for (&a, &b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match difference(a, in_a) | difference(b, in_b) {
            0 => count = count.wrapping_add(8),
            bits => return count.wrapping_add(bits.trailing_zeros() as usize / 8),
        }
    }
    let rest = a.iter().zip(b).skip(count);
    count.wrapping_add(rest.take_while(|&pair| pair == (&in_a, &in_b)).count())
}
