//! Record shredding: from the values of a row to the entries of its columns.

use std::mem;

use parqodec::schema::{Shape, ShapeKind};
use parqodec::{Batch, Schema, Values};

use crate::FileLocation;

/// The place of one value in a row.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'s> {
    pub(crate) shape: &'s Shape,
    /// The level of the value's first entry in each of its columns.
    repetition: u8,
}

impl<'s> Slot<'s> {
    pub(crate) fn row(schema: &'s Schema) -> Self {
        Self {
            shape: schema.shape(),
            repetition: 0,
        }
    }

    /// A field of this struct, or the key or the value of this [element](Self::element) of a map.
    #[inline(always)]
    pub(crate) fn part(self, shape: &'s Shape) -> Self {
        Self { shape, ..self }
    }

    /// The element at `position` of this list. Of a map, the key of that entry.
    #[inline(always)]
    pub(crate) fn element(self, position: usize) -> Option<Self> {
        let (&level, shape) = match &self.shape.kind {
            ShapeKind::List {
                repetition_level,
                element,
                ..
            } => (repetition_level, element),
            ShapeKind::Map {
                repetition_level,
                key,
                ..
            } => (repetition_level, key),
            _ => return None,
        };
        let repetition = match position {
            0 => self.repetition,
            _ => level,
        };
        Some(Self { shape, repetition })
    }
}

/// Fills a batch for each column. Its caller gives every slot of a row exactly one of a null, an
/// empty list, a value, or its parts. Fields may come in any order.
#[derive(Debug)]
pub struct Shredder {
    pub(crate) schema: Schema,
    batches: Vec<Batch>,
    /// Whether each column has repetition levels.
    repeats: Vec<bool>,
    /// Whether the schema has a FILE group.
    pub(crate) has_files: bool,
}

impl Shredder {
    /// Takes over the memory of `batches`, which are none or were filled for the same schema.
    pub(crate) fn new(schema: &Schema, mut batches: Vec<Batch>) -> Self {
        let columns = schema.columns();
        batches.iter_mut().for_each(Batch::clear);
        batches.extend(columns.iter().skip(batches.len()).map(Batch::for_column));
        let repeats = columns.iter().map(|it| it.max_repetition_level() > 0);
        Self {
            schema: schema.clone(),
            batches,
            repeats: repeats.collect(),
            has_files: !FileLocation::groups_in(schema.shape()).is_empty(),
        }
    }

    /// Returns `false`, and adds nothing, if the slot is required.
    #[inline]
    #[must_use]
    pub(crate) fn null(&mut self, slot: Slot<'_>) -> bool {
        if slot.shape.nullable {
            self.absent(slot, slot.shape.definition_level.saturating_sub(1));
        }
        slot.shape.nullable
    }

    /// A list or map without elements.
    #[inline]
    pub(crate) fn empty(&mut self, slot: Slot<'_>) {
        self.absent(slot, slot.shape.definition_level);
    }

    /// Adds the levels of a leaf's value, and returns where the caller must push that.
    #[inline(always)]
    pub(crate) fn value(&mut self, slot: Slot<'_>) -> &mut Values {
        let column = slot.shape.columns.start;
        self.entry(column, slot.repetition, slot.shape.definition_level)
    }

    /// The batch of a leaf that is a field of the row, for a caller that fills many rows at once.
    pub(crate) fn flat(&mut self, slot: Slot<'_>) -> &mut Batch {
        &mut self.batches[slot.shape.columns.start]
    }

    /// The same for several leaves with one slot, such as a list's later elements. It must be
    /// nullable if one is not `present`.
    #[inline(always)]
    pub(crate) fn values(
        &mut self,
        slot: Slot<'_>,
        present: impl Iterator<Item = bool>,
    ) -> &mut Values {
        let (column, level) = (slot.shape.columns.start, slot.shape.definition_level);
        let batch = &mut self.batches[column];
        if level > 0 {
            (batch.definition).extend(present.map(|present| level - u8::from(!present)));
            if self.repeats[column] {
                (batch.repetition).resize(batch.definition.len(), slot.repetition);
            }
        }
        &mut batch.values
    }

    /// For each value of the FILE `group` in the last `rows`, last first: its row among those, and
    /// why it cannot be written, if it cannot.
    pub(crate) fn file_faults<'a>(
        &'a self,
        group: &'a Shape,
        rows: usize,
    ) -> impl Iterator<Item = (usize, Option<String>)> {
        let values = FileLocation::in_last_rows(group, &self.batches[group.columns.clone()], rows);
        values.map(|(row, location)| match location {
            Ok(FileLocation::Internal(_)) => {
                let cause = "a FILE value without a uri points into the new file, \
                             which has no bytes outside its pages";
                (row, Some(cause.to_owned()))
            }
            other => (row, other.err().map(|error| error.cause().to_owned())),
        })
    }

    /// The bytes of the rows so far.
    pub(crate) fn size(&self) -> usize {
        let size = |batch: &Batch| batch.values.memory_size() + 2 * batch.definition.len();
        self.batches.iter().map(size).sum()
    }

    /// The rows so far.
    pub(crate) fn finish(&mut self) -> Vec<Batch> {
        mem::take(&mut self.batches)
    }

    fn absent(&mut self, slot: Slot<'_>, definition: u8) {
        for column in slot.shape.columns.clone() {
            let batch = &mut self.batches[column];
            if self.repeats[column] {
                batch.repetition.push(slot.repetition);
            }
            batch.definition.push(definition);
        }
    }

    #[inline(always)]
    fn entry(&mut self, column: usize, repetition: u8, definition: u8) -> &mut Values {
        let batch = &mut self.batches[column];
        // A value at level 0 is in a required, flat column.
        if definition > 0 {
            if self.repeats[column] {
                batch.repetition.push(repetition);
            }
            batch.definition.push(definition);
        }
        &mut batch.values
    }
}
