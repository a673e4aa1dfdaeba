//! One row from the entries of its columns.
//!
//! The first column under a node decides whether it is null, empty or has another element. Every
//! entry of every column must then have exactly the levels that shredding the row would give it,
//! so no contradiction goes unnoticed.

use std::ops::Range;

use parqodec::{Error, Result};

use super::cursor::{Cursor, Levels};
use super::plan::ListLevels;
use super::variants::Group;
use crate::variant::Variant;
use crate::variant::shredding::Rebuilder;

/// The steps through a row. In each, `cursors` are the positions of a node's columns, and
/// `repetition` is the level of its first entry in each of them.
#[derive(Debug)]
pub struct Assembly<'a> {
    pub(crate) cursors: &'a mut [Cursor],
    pub(super) rebuilders: &'a mut [Rebuilder],
    /// The row's index in its row group.
    pub(crate) row: u64,
}

impl Assembly<'_> {
    /// `repeated` are the positions of the cursors that can have several entries in a row.
    #[inline]
    pub(super) fn check_end_of_row(&self, repeated: &[usize]) -> Result<()> {
        for cursor in repeated.iter().filter_map(|&at| self.cursors.get(at)) {
            if cursor.peek().is_some_and(|next| next.repetition > 0) {
                return Err(contradiction(cursor, None, self.row));
            }
        }
        Ok(())
    }

    /// Passes a node if it is null.
    #[inline(always)]
    pub(crate) fn pass_null(
        &mut self,
        cursors: &Range<usize>,
        null_level: Option<u8>,
        repetition: u8,
    ) -> Result<bool> {
        match null_level {
            Some(level) => self.pass_absent(cursors, repetition, level),
            None => Ok(false),
        }
    }

    /// Passes a leaf that is not null, and returns the index of its value.
    #[inline(always)]
    pub(crate) fn take(&mut self, position: usize, repetition: u8) -> Result<(&Cursor, usize)> {
        let cursor = self.cursors.get_mut(position).ok_or_else(unplanned)?;
        let definition = cursor.column.max_definition_level();
        expect(cursor, repetition, definition, self.row)?;
        let index = cursor.take_index();
        Ok((cursor, index))
    }

    /// The same for up to `most` leaves that are a list's later elements, or are in no group that
    /// can be null or repeat. It stops at a null.
    #[inline(always)]
    pub(crate) fn take_run(
        &mut self,
        position: usize,
        repetition: u8,
        most: usize,
    ) -> Result<(&Cursor, Range<usize>)> {
        let cursor = self.cursors.get_mut(position).ok_or_else(unplanned)?;
        let indices = cursor.take_run(repetition, most);
        Ok((cursor, indices))
    }

    /// Calls `element`, with a repetition level, until a list that is not null has ended.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn for_each_element(
        &mut self,
        cursors: &Range<usize>,
        list: ListLevels,
        mut repetition: u8,
        mut element: impl FnMut(&mut Self, u8) -> Result<()>,
    ) -> Result<()> {
        let mut has_element = !self.pass_absent(cursors, repetition, list.empty)?;
        while has_element {
            element(self, repetition)?;
            repetition = list.repetition;
            let next = self.first(cursors).and_then(Cursor::peek);
            has_element = next.is_some_and(|next| next.repetition == repetition);
        }
        Ok(())
    }

    /// The length that its first column gives a list that is not null.
    #[inline(always)]
    pub(crate) fn count_elements(&self, cursors: &Range<usize>, list: ListLevels) -> usize {
        (self.first(cursors))
            .filter(|cursor| (cursor.peek()).is_some_and(|next| next.definition > list.empty))
            .map_or(0, |cursor| cursor.count_elements(list.repetition))
    }

    /// Passes a whole VARIANT group that is not null, and is at `position` among those.
    #[inline(always)]
    pub(crate) fn take_variant(
        &mut self,
        cursors: &Range<usize>,
        position: usize,
        repetition: u8,
    ) -> Result<Variant<'_>> {
        let mut group = Group {
            cursors: self.cursors.get_mut(cursors.clone()).unwrap_or_default(),
            row: self.row,
        };
        let rebuilder = self.rebuilders.get_mut(position).ok_or_else(unplanned)?;
        rebuilder.read(&mut group, repetition)
    }

    #[inline(always)]
    fn pass_absent(&mut self, cursors: &Range<usize>, repetition: u8, level: u8) -> Result<bool> {
        let cursors = self.cursors.get_mut(cursors.clone()).unwrap_or_default();
        pass_absent(cursors, repetition, level, self.row)
    }

    #[inline(always)]
    fn first(&self, cursors: &Range<usize>) -> Option<&Cursor> {
        self.cursors.get(cursors.clone())?.first()
    }
}

#[cold]
fn unplanned() -> Error {
    let cause = "a field's columns are not being read";
    Error::invalid_input(cause)
}

/// If nothing is defined beyond `definition`, passes the one entry that says so in each of a node's
/// columns. A node without columns stores nothing, so it is absent wherever it can be.
#[inline(always)]
pub(super) fn pass_absent(
    cursors: &mut [Cursor],
    repetition: u8,
    definition: u8,
    row: u64,
) -> Result<bool> {
    if (cursors.first().and_then(Cursor::peek)).is_some_and(|n| n.definition > definition) {
        return Ok(false);
    }
    for cursor in cursors {
        expect(cursor, repetition, definition, row)?;
        cursor.pass();
    }
    Ok(true)
}

#[inline(always)]
pub(super) fn expect(cursor: &Cursor, repetition: u8, definition: u8, row: u64) -> Result<()> {
    let needed = Some(Levels {
        repetition,
        definition,
    });
    match cursor.peek() == needed {
        true => Ok(()),
        false => Err(contradiction(cursor, needed, row)),
    }
}

#[cold]
fn contradiction(cursor: &Cursor, needed: Option<Levels>, row: u64) -> Error {
    let describe = |levels: Option<Levels>| match levels {
        Some(Levels {
            repetition,
            definition,
        }) => format!("repetition level {repetition} with definition level {definition}"),
        None => "the end of the row".to_owned(),
    };
    let (found, needed) = (describe(cursor.peek()), describe(needed));
    let cause = format!(
        "the levels of row {row} contradict each other: found {found}, \
         but the entries before it and the columns beside it call for {needed}"
    );
    Error::corrupt(cause).in_column(&cursor.column)
}
