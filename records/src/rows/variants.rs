//! The columns of a VARIANT group, as the rebuilder of its values takes them.

use std::ops::Range;

use parqodec::{Error, Result, Value};

use super::assembly::{expect, pass_absent};
use super::cursor::Cursor;
use crate::variant::shredding::Entries;

pub(super) struct Group<'a> {
    pub(super) cursors: &'a mut [Cursor],
    /// The row's index in its row group.
    pub(super) row: u64,
}

impl Entries for Group<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pass_absent(
        &mut self,
        columns: Range<usize>,
        repetition: u8,
        definition: u8,
    ) -> Result<bool> {
        let cursors = self.cursors.get_mut(columns).unwrap_or_default();
        pass_absent(cursors, repetition, definition, self.row)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&mut self, column: usize, repetition: u8) -> Result<Value<'_>> {
        let missing = || Error::corrupt("a column of a VARIANT lacks a value");
        let cursor = self.cursors.get_mut(column).ok_or_else(missing)?;
        expect(
            cursor,
            repetition,
            cursor.column.max_definition_level(),
            self.row,
        )?;
        cursor.take_stored().ok_or_else(missing)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeats_at(&self, column: usize, repetition: u8) -> bool {
        (self.cursors.get(column).and_then(Cursor::peek))
            .is_some_and(|n| n.repetition == repetition)
    }

    #[cold]
    fn locate(&self, error: Error, column: usize) -> Error {
        // A new error would forget which check has failed.
        let error = match error.failed_check() {
            Some(_) => error,
            None => Error::new(error.kind(), format_args!("row {}: {error}", self.row)),
        };
        match self.cursors.get(column) {
            Some(cursor) => error.in_column(&cursor.column),
            None => error,
        }
    }
}
