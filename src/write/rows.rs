//! Batches whose levels and counts agree with the schema.

use crate::encodings::{extremes, levels};
use crate::error::invalid;
use crate::schema::Column;
use crate::{BatchRef, Result, Value, ValuesRef, mapping};

/// A checked batch, which can be cut between rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows<'a> {
    pub(super) batch: BatchRef<'a>,
    pub(super) count: usize,
    max_definition: u8,
}

impl<'a> Rows<'a> {
    pub(super) fn check(column: &Column, batch: BatchRef<'a>) -> Result<Self> {
        Self::check_unlocated(column, batch).map_err(|error| error.in_column(column))
    }

    fn check_unlocated(column: &Column, batch: BatchRef<'a>) -> Result<Self> {
        let (expected, actual) = (mapping::value_type(column), batch.values.value_type());
        if expected != actual {
            return Err(invalid!("expected {expected} values, found {actual}"));
        }
        if let ValuesRef::Dictionary { keys, entries } = batch.values
            && let Some((_, key)) = extremes::integers(keys)
            && key as usize >= entries.len()
        {
            return Err(invalid!(
                "key {key} is outside a dictionary of {} entries",
                entries.len()
            ));
        }
        check_levels(column, batch.repetition, batch.definition)?;
        let (max_definition, values) = (column.max_definition_level(), batch.values.len());
        let defined = levels::count(batch.definition, max_definition);
        if max_definition > 0 && defined != values {
            let hint = match batch.definition {
                [] => "the column is optional or repeated, so it needs definition levels",
                _ => "a null takes a level but no value",
            };
            return Err(invalid!(
                "the number of values is {values}, but that of definition levels at the maximum of {max_definition} is {defined}: {hint}"
            ));
        }
        Ok(Self {
            batch,
            count: batch.rows(),
            max_definition,
        })
    }

    /// How many rows to encode at a time, so that the several passes over them meet in cache.
    pub(super) fn piece_rows(&self) -> usize {
        const ROWS: usize = 4096;
        const ENTRIES: usize = 4 * ROWS;
        let row_entries = self.batch.entries() / self.count.max(1);
        (ENTRIES / row_entries.max(1)).clamp(1, ROWS)
    }

    /// The first `count` rows, or all if there are fewer.
    pub(super) fn head(self, count: usize) -> Self {
        if count >= self.count {
            return self;
        }
        let (batch, _) = self.batch.split_at(count, self.max_definition);
        Self {
            batch,
            count,
            ..self
        }
    }

    /// Drops `head`, which came from [`head`](Self::head).
    pub(super) fn advance(&mut self, head: &Self) {
        let (batch, taken) = (&mut self.batch, head.batch);
        let rest = batch.values.slice(taken.values.len()..batch.values.len());
        batch.values = rest.unwrap_or(batch.values);
        batch.repetition = &batch.repetition[taken.repetition.len()..];
        batch.definition = &batch.definition[taken.definition.len()..];
        self.count -= head.count;
    }

    /// The same rows with their keys replaced by `values`.
    pub(super) fn with_values<'b>(self, values: ValuesRef<'b>) -> Rows<'b>
    where
        'a: 'b,
    {
        Rows {
            batch: BatchRef {
                values,
                ..self.batch
            },
            ..self
        }
    }

    /// Roughly the bytes of the rows when PLAIN encoded, from a sample.
    pub(super) fn estimate_size(&self) -> usize {
        let (values, count) = (self.batch.values, self.batch.values.len());
        let sample = (0..count).step_by(count.div_ceil(32).max(1));
        let sizes = sample.clone().map(|index| match values.get(index) {
            Some(Value::Bytes(bytes)) => 4 + bytes.len(),
            _ => values.value_type().slot_size(),
        });
        let mean = sizes.sum::<usize>() / sample.len().max(1);
        count
            .saturating_mul(mean)
            .saturating_add(self.batch.definition.len() / 8)
    }
}

/// Fails unless the levels describe whole rows of `column`.
pub(crate) fn check_levels(column: &Column, repetition: &[u8], definition: &[u8]) -> Result<()> {
    let kinds = [
        ("repetition", repetition, column.max_repetition_level()),
        ("definition", definition, column.max_definition_level()),
    ];
    for (kind, given, max) in kinds {
        if max == 0 && !given.is_empty() {
            return Err(invalid!(
                "the column has no {kind} levels, but {} were given",
                given.len()
            ));
        }
        if levels::max(given) > max
            && let Some(at) = given.iter().position(|&level| level > max)
        {
            return Err(invalid!(
                "{kind} level {} at position {at} is above the maximum of {max}",
                given[at]
            ));
        }
    }
    if column.max_repetition_level() == 0 {
        return Ok(());
    }
    if repetition.len() != definition.len() {
        let (repetition, definition) = (repetition.len(), definition.len());
        return Err(invalid!(
            "there are {repetition} repetition levels, but {definition} definition levels"
        ));
    }
    if let Some(level @ 1..) = repetition.first() {
        return Err(invalid!(
            "a batch must start a row, but its first repetition level is {level}"
        ));
    }
    match find_broken_list(column, repetition, definition) {
        None => Ok(()),
        Some((at, needed)) => Err(invalid!(
            "repetition level {} at position {at} continues a list, so the definition levels \
             there and before it must be at least {needed}, but are {} and {}",
            repetition[at],
            definition[at],
            definition[at - 1]
        )),
    }
}

/// An entry that continues a list must be an element of it, and so must the entry before. Returns
/// the position of one that breaks this, and the definition level that both would need.
pub fn find_broken_list(
    column: &Column,
    repetition: &[u8],
    definition: &[u8],
) -> Option<(usize, u8)> {
    let mut lists = (1..=u8::MAX).zip(column.repeated_definition_levels());
    lists.find_map(|(level, &needed)| {
        let faults = || {
            let entries = repetition.iter().zip(definition).skip(1).zip(definition);
            entries.map(|((&repeats, &this), &before)| {
                (repeats == level) & (this.min(before) < needed)
            })
        };
        let is_broken = faults().fold(false, |any, fault| any | fault);
        is_broken.then(|| (1 + faults().take_while(|fault| !fault).count(), needed))
    })
}
