//! From rows to the level entries of each column, and from those to pages.

use parqodec::schema::Column;
use parqodec::{Batch, Error, Result, Schema, Values};

use super::{Datum, Feature, Kind, Layout, Node};

/// A value, a null or an empty list.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub(super) repetition: u8,
    pub(super) definition: u8,
    pub(super) value: Option<&'a [u8]>,
}

/// The entries of each column.
pub(super) fn shred<'a>(fields: &[Node], rows: &'a [Datum]) -> Vec<Vec<Entry<'a>>> {
    let mut shredder = Shredder {
        columns: vec![Vec::new(); fields.iter().map(count_leaves).sum()],
        next: 0,
    };
    for row in rows {
        shredder.next = 0;
        shredder.group(fields, row, Entry::default(), 0);
    }
    shredder.columns
}

pub(super) fn count_leaves(node: &Node) -> usize {
    usize::from(node.leaf().is_some()) + node.children().iter().map(count_leaves).sum::<usize>()
}

struct Shredder<'a> {
    columns: Vec<Vec<Entry<'a>>>,
    /// The first column of the node in hand.
    next: usize,
}

impl<'a> Shredder<'a> {
    fn group(&mut self, fields: &[Node], group: &'a Datum, at: Entry<'a>, lists: u8) {
        for (field, datum) in fields.iter().zip(group.parts()) {
            self.node(field, datum, at, lists);
        }
    }

    /// `at` has the levels of the parent, which lies within this many `lists`.
    fn node(&mut self, node: &Node, datum: &'a Datum, mut at: Entry<'a>, lists: u8) {
        let is_defined = node.nullable && *datum != Datum::Null;
        at.definition = at.definition.saturating_add(is_defined.into());
        match (&node.kind, datum) {
            (_, Datum::Group(_)) => self.group(node.children(), datum, at, lists),
            (kind, Datum::List(items)) if !items.is_empty() => {
                let (first, lists) = (self.next, lists.saturating_add(1));
                at.definition = at.definition.saturating_add(1);
                for item in items {
                    self.next = first;
                    match kind {
                        Kind::List(element) => self.node(element, item, at, lists),
                        _ => self.group(node.children(), item, at, lists),
                    }
                    at.repetition = lists;
                }
            }
            _ => {
                if let Datum::Value(bytes) = datum {
                    at.value = Some(bytes);
                }
                let count = count_leaves(node);
                for column in self.columns.iter_mut().skip(self.next).take(count) {
                    column.push(at);
                }
                self.next += count;
            }
        }
    }
}

/// The entries of each page of a chunk, without the empty pages.
pub(super) fn paginate<'a, 'b>(chunk: &'a [Entry<'b>], layout: &Layout) -> Vec<&'a [Entry<'b>]> {
    let (most, mut rows) = (layout.page_rows.unwrap_or(usize::MAX).max(1), 0);
    if layout.has(Feature::RowsSpanPages) {
        return chunk.chunks(most).collect();
    }
    let stays = |_: &Entry<'_>, next: &Entry<'_>| {
        rows += usize::from(next.repetition == 0);
        next.repetition > 0 || !rows.is_multiple_of(most)
    };
    chunk.chunk_by(stays).collect()
}

pub(super) fn row_groups<'a>(rows: &'a [Datum], layout: &Layout) -> std::slice::Chunks<'a, Datum> {
    rows.chunks(layout.row_group_rows.unwrap_or(usize::MAX).max(1))
}

pub(super) fn batches(schema: &Schema, fields: &[Node], rows: &[Datum]) -> Result<Vec<Batch>> {
    let columns = schema.columns().iter().zip(shred(fields, rows));
    (columns.map(|(column, entries)| batch(column, &entries))).collect()
}

pub(super) fn batch(column: &Column, entries: &[Entry<'_>]) -> Result<Batch> {
    let mut batch = Batch::for_column(column);
    if column.max_repetition_level() > 0 {
        batch.repetition = entries.iter().map(|entry| entry.repetition).collect();
    }
    if column.max_definition_level() > 0 {
        batch.definition = entries.iter().map(|entry| entry.definition).collect();
    }
    batch.values = values_from_plain(column, entries.iter().filter_map(|entry| entry.value))?;
    Ok(batch)
}

/// The values of `column` that have these bytes, each as in a [`Datum::Value`].
#[doc(hidden)]
pub fn values_from_plain(
    column: &Column,
    stored: impl IntoIterator<Item: AsRef<[u8]>>,
) -> Result<Values> {
    fn array<const N: usize>(bytes: &[u8]) -> Result<[u8; N]> {
        let length = bytes.len();
        (bytes.try_into())
            .map_err(|_| Error::invalid_input(format_args!("a value has {length} bytes, not {N}")))
    }
    let mut all = Batch::for_column(column).values;
    for value in stored {
        let value = value.as_ref();
        match &mut all {
            Values::Boolean(values) => values.push(array(value)? != [0]),
            Values::Int32(values) => values.push(i32::from_le_bytes(array(value)?)),
            Values::Int64(values) => values.push(i64::from_le_bytes(array(value)?)),
            Values::Int96(values) => values.push(array(value)?),
            Values::Float(values) => values.push(f32::from_le_bytes(array(value)?)),
            Values::Double(values) => values.push(f64::from_le_bytes(array(value)?)),
            Values::ByteArray(values) => values.push(value)?,
            Values::Fixed(values) => values.extend_from_slice(value)?,
            Values::Dictionary { .. } => {}
        }
    }
    Ok(all)
}
