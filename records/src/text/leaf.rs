//! The text of one column's values, many at a time.

use std::io;

use parqodec::{Result, Value, Values};

use super::LineFormat;
use super::dictionary::Dictionary;
use super::plain::Plain;
use super::slot::Slot;
use crate::Meaning;
use crate::rows::Cursor;

/// The most bytes of a value that is expanded from its key, or tried in a slot.
pub(crate) const WIDEST: usize = 16;

#[derive(Debug)]
pub(super) struct Leaf {
    format: LineFormat,
    meaning: Meaning,
    /// For a column of text.
    plain: Option<Plain>,
    dictionary: Dictionary,
}

impl Leaf {
    /// `room` is for the text of a dictionary.
    pub(super) fn new(format: LineFormat, meaning: Meaning, room: usize) -> Self {
        Self {
            format,
            meaning,
            plain: Plain::of(format).filter(|_| meaning.is_text()),
            dictionary: Dictionary::new(room),
        }
    }

    /// Looks at a new batch. Keys whose text is not at hand are replaced by their values.
    pub(super) fn prepare(&mut self, values: &mut Values) -> Result<()> {
        let Values::Dictionary { keys, entries } = values else {
            return Ok(());
        };
        self.dictionary.meet(entries, keys.len(), |entry, out| {
            self.format.write_any(self.meaning.apply(entry), out);
        });
        // The column's reader has counted only the keys against the budget.
        let is_wide = matches!(&**entries, Values::Fixed(values) if values.width() > WIDEST);
        if self.dictionary.texts.is_none() && !is_wide {
            values.expand().map_err(io::Error::other)?;
        }
        Ok(())
    }

    /// Fills `slots` with the batch's values from `start` on.
    pub(super) fn fill(&self, cursor: &Cursor, start: usize, slots: &mut [Slot]) {
        match (&cursor.batch.values, &self.dictionary.texts, self.plain) {
            (Values::Dictionary { keys, .. }, Some(texts), _) => {
                for (slot, &key) in slots.iter_mut().zip(&keys[start..]) {
                    *slot = texts.slots[key as usize];
                }
            }
            (Values::ByteArray(values), _, Some(plain)) => {
                let views = &values.as_ref().views()[start..];
                for ((slot, view), index) in slots.iter_mut().zip(views).zip(start..) {
                    slot.fill(index, |out| {
                        if !plain.write_short(view, out) {
                            out.defer();
                        }
                    });
                }
            }
            (Values::Boolean(all), ..) => self.each(start, slots, |i| Some(Value::Boolean(all[i]))),
            (Values::Int32(all), ..) => self.each(start, slots, |i| Some(Value::Int32(all[i]))),
            (Values::Int64(all), ..) => self.each(start, slots, |i| Some(Value::Int64(all[i]))),
            (Values::Float(all), ..) => self.each(start, slots, |i| Some(Value::Float(all[i]))),
            (Values::Fixed(all), ..) if all.width() <= WIDEST => {
                let all = all.as_ref();
                self.each(start, slots, |i| all.get(i).map(Value::Bytes));
            }
            (all, ..) => {
                let all = all.as_ref();
                let is_short = |value: &_| !matches!(value, Value::Bytes(b) if b.len() > WIDEST);
                self.each(start, slots, |i| all.get(i).filter(is_short));
            }
        }
    }

    /// There is a copy of this loop for each type, without the branches that others need.
    #[inline(never)]
    fn each<'v>(&self, start: usize, slots: &mut [Slot], get: impl Fn(usize) -> Option<Value<'v>>) {
        for (slot, index) in slots.iter_mut().zip(start..) {
            slot.fill(index, |out| match get(index) {
                Some(value) => self.format.write(self.meaning.apply(value), out),
                None => out.defer(),
            });
        }
    }

    /// Writes a slot that was filled from this batch, even if its text is deferred.
    #[inline(always)]
    pub(super) fn write(&self, cursor: &Cursor, slot: &Slot, out: &mut Vec<u8>) {
        if let Err(number) = slot.write(out) {
            self.write_deferred(cursor, number, out);
        }
    }

    #[inline(never)]
    fn write_deferred(&self, cursor: &Cursor, number: usize, out: &mut Vec<u8>) {
        match (&cursor.batch.values, &self.dictionary.texts, self.plain) {
            (Values::Dictionary { .. }, Some(texts), _) => {
                out.extend_from_slice(texts.deferred(number))
            }
            (Values::ByteArray(values), _, Some(plain))
                if plain.write_long(values.get(number).unwrap_or_default(), out) => {}
            _ => self.format.write_any(cursor.get(number), out),
        }
    }
}
