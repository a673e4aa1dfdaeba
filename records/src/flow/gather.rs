//! Rows picked by their numbers, from a batch of any nesting.
#![deny(clippy::indexing_slicing)]

use std::borrow::Cow;
use std::ops::Range;

use parqodec::encodings::levels;
use parqodec::schema::Column;
use parqodec::{Batch, BatchRef, Error, Result, ValuesRef};

/// Where each row of a batch starts, for [`gather`].
#[derive(Clone, Debug, Default)]
pub struct RowIndex {
    rows: usize,
    max_definition: u8,
    /// Each row's first level, and the end. Empty unless the column is repeated.
    entries: Vec<u32>,
    /// Each row's first value, and the end. Empty if it is flat and has no nulls.
    values: Vec<u32>,
}

impl RowIndex {
    /// Fails if the levels and values of `batch` are not whole rows of `column`.
    pub fn new(column: &Column, batch: BatchRef<'_>) -> Result<Self> {
        let (max, is_repeated) = (
            column.max_definition_level(),
            column.max_repetition_level() > 0,
        );
        let (definition, repetition) = (batch.definition, batch.repetition);
        let count = batch.values.len();
        let fits = match max {
            0 => definition.is_empty(),
            _ => levels::count(definition, max) == count,
        } && repetition.len() == if is_repeated { definition.len() } else { 0 }
            && repetition.first().is_none_or(|&level| level == 0)
            && u32::try_from(count.max(definition.len())).is_ok();
        if !fits {
            let cause = format!(
                "{count} values, {} definition levels and {} repetition levels are not a batch of whole rows",
                definition.len(),
                repetition.len()
            );
            return Err(Error::invalid_input(cause).in_column(column));
        }
        let mut index = Self {
            rows: batch.rows(),
            max_definition: max,
            ..Self::default()
        };
        if !is_repeated && count == index.rows {
            return Ok(index);
        }
        let mut seen = 0;
        let firsts = definition.iter().map(|&level| {
            let first = seen;
            seen += u32::from(level == max);
            first
        });
        index.values.reserve_exact(index.rows + 1);
        if is_repeated {
            index.entries.reserve_exact(index.rows + 1);
            for ((entry, first), &level) in (0..).zip(firsts).zip(repetition) {
                if level == 0 {
                    index.entries.push(entry);
                    index.values.push(first);
                }
            }
            index.entries.push(definition.len() as u32);
        } else {
            index.values.extend(firsts);
        }
        index.values.push(count as u32);
        Ok(index)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The positions of the values of `row`, if there is such a row.
    #[inline]
    pub fn values(&self, row: usize) -> Option<Range<usize>> {
        self.span(&self.values, row)
    }

    /// The positions of its levels, if the column has any.
    #[inline]
    pub fn entries(&self, row: usize) -> Option<Range<usize>> {
        self.span(&self.entries, row)
    }

    /// The bytes that the index takes.
    pub fn memory_size(&self) -> usize {
        size_of::<u32>() * (self.entries.len() + self.values.len())
    }

    #[inline]
    fn span(&self, starts: &[u32], row: usize) -> Option<Range<usize>> {
        match starts.get(row..) {
            Some([start, end, ..]) => Some(*start as usize..*end as usize),
            _ => (row < self.rows).then(|| row..row + 1),
        }
    }
}

/// Appends these `rows` of `batch`, whose `index` this is, to `out`. Byte arrays may share their
/// buffers with it.
///
/// Fails if there is no such row, or if `out` has another type. `out` may then hold part of a row.
///
/// ```
/// use parqodec::{Batch, Schema, Values};
/// use parqodec_records::flow::{RowIndex, gather};
///
/// let schema: Schema = "message m { repeated int32 n; }".parse()?;
/// let column = schema.find("n")?;
/// // [1, 2], [] and [3]
/// let (repetition, definition) = (vec![0, 1, 0, 0], vec![1, 1, 0, 1]);
/// let batch = Batch { values: Values::Int32(vec![1, 2, 3]), repetition, definition };
/// let index = RowIndex::new(column, batch.as_ref())?;
///
/// let mut picked = Batch::for_column(column);
/// gather(&batch, &index, &[2, 0], &mut picked)?;
/// assert_eq!(picked.values, Values::Int32(vec![3, 1, 2]));
/// assert_eq!(picked.repetition, [0, 0, 1]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn gather(batch: &Batch, index: &RowIndex, rows: &[u32], out: &mut Batch) -> Result<()> {
    let places = if !index.entries.is_empty() {
        gather_lists(batch, index, rows, out).map(Cow::Owned)
    } else if !index.values.is_empty() {
        gather_nulls(index, &batch.definition, rows, &mut out.definition).map(Cow::Owned)
    } else {
        if index.max_definition > 0 {
            (out.definition).resize(out.definition.len() + rows.len(), index.max_definition);
        }
        Some(Cow::Borrowed(rows))
    };
    let entries = &batch.values;
    let look_up = |keys: &[u32]| {
        out.values
            .extend(ValuesRef::Dictionary { keys, entries })
            .ok()
    };
    places.as_deref().and_then(look_up).ok_or_else(|| {
        let (rows, kind) = (index.rows, out.values.value_type());
        let cause = format!("a row to gather is not among {rows} rows of {kind} values");
        Error::invalid_input(cause)
    })
}

/// Appends the levels of flat rows, and returns the places of their values.
fn gather_nulls(
    index: &RowIndex,
    levels: &[u8],
    rows: &[u32],
    out: &mut Vec<u8>,
) -> Option<Vec<u32>> {
    let (mut places, mut found, start) = (vec![0; rows.len()], 0, out.len());
    let (firsts, max) = (index.values.as_slice(), index.max_definition);
    out.resize(start + rows.len(), 0);
    for (&row, out) in rows.iter().zip(out.get_mut(start..)?) {
        let level = *levels.get(row as usize)?;
        // A null's place is overwritten, so that no branch depends on the data.
        (*out, *places.get_mut(found)?) = (level, *firsts.get(row as usize)?);
        found += usize::from(level == max);
    }
    places.truncate(found);
    Some(places)
}

/// The same for a repeated column.
fn gather_lists(
    batch: &Batch,
    index: &RowIndex,
    rows: &[u32],
    out: &mut Batch,
) -> Option<Vec<u32>> {
    let mut places = Vec::with_capacity(rows.len());
    for &row in rows {
        let entries = index.entries(row as usize)?;
        (out.repetition).extend_from_slice(batch.repetition.get(entries.clone())?);
        (out.definition).extend_from_slice(batch.definition.get(entries)?);
        places.extend((index.values(row as usize)?).map(|value| value as u32));
    }
    Some(places)
}
