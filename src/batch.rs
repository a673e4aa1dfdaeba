use crate::encodings::levels;
use crate::schema::Column;
use crate::{Values, ValuesRef, mapping};

/// Whole rows of one column. A [`ColumnReader`](crate::ColumnReader) refills it and reuses its
/// memory.
///
/// A kind of level whose maximum is 0 is empty. Otherwise it has an entry for each value, each
/// null and each empty list.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// One value for each definition level at the column's maximum.
    pub values: Values,
    /// Repetition levels. Each 0 starts a row.
    pub repetition: Vec<u8>,
    /// Definition levels: how many optional and repeated fields on the path are present.
    pub definition: Vec<u8>,
}

impl Batch {
    /// No rows. Reading sets the type of the values.
    pub fn new() -> Self {
        Self {
            values: Values::Int32(Vec::new()),
            repetition: Vec::new(),
            definition: Vec::new(),
        }
    }

    /// No rows, with values of the type of `column`, to fill for a writer.
    pub fn for_column(column: &Column) -> Self {
        let values = Values::new(mapping::value_type(column));
        Self {
            values,
            ..Self::new()
        }
    }

    /// Borrows the rows, as writers take them.
    pub fn as_ref(&self) -> BatchRef<'_> {
        BatchRef {
            values: self.values.as_ref(),
            repetition: &self.repetition,
            definition: &self.definition,
        }
    }

    /// Removes all rows and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.repetition.clear();
        self.definition.clear();
    }

    /// The bytes allocated, in use or not, without the pages that byte arrays point into.
    pub(crate) fn allocated(&self) -> usize {
        self.values.allocated() + self.repetition.capacity() + self.definition.capacity()
    }

    /// No rows, with values of the same type.
    pub(crate) fn without_memory(&self) -> Self {
        Self {
            values: Values::new(self.values.value_type()),
            ..Self::new()
        }
    }
}

impl Default for Batch {
    fn default() -> Self {
        Self::new()
    }
}

/// A borrowed [`Batch`].
///
/// ```
/// use parqodec::BatchRef;
///
/// // 1.5, null, 2.5
/// let prices = BatchRef::new(&[1.5, 2.5]).with_definition(&[1, 0, 1]);
/// assert_eq!(prices.rows(), 3);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BatchRef<'a> {
    /// As [`Batch::values`].
    pub values: ValuesRef<'a>,
    /// As [`Batch::repetition`].
    pub repetition: &'a [u8],
    /// As [`Batch::definition`].
    pub definition: &'a [u8],
}

impl<'a> BatchRef<'a> {
    /// Values without levels, which is all that a required, flat column has.
    pub fn new(values: impl Into<ValuesRef<'a>>) -> Self {
        Self {
            values: values.into(),
            repetition: &[],
            definition: &[],
        }
    }

    /// The same with these repetition levels.
    pub fn with_repetition(self, repetition: &'a [u8]) -> Self {
        Self { repetition, ..self }
    }

    /// The same with these definition levels.
    pub fn with_definition(self, definition: &'a [u8]) -> Self {
        Self { definition, ..self }
    }

    /// Counts the rows.
    pub fn rows(self) -> usize {
        match self.repetition {
            [] => self.entries(),
            repetition => levels::count(repetition, 0),
        }
    }

    /// The first `rows` rows, or all if there are fewer, and the rest. `max_definition` is the
    /// column's.
    pub fn split_at(self, rows: usize, max_definition: u8) -> (Self, Self) {
        let entries = match self.repetition {
            [] => rows,
            repetition => levels::find_row(repetition, rows).unwrap_or(repetition.len()),
        };
        let split = |levels: &'a [u8]| levels.split_at(entries.min(levels.len()));
        let (repetition, definition) = (split(self.repetition), split(self.definition));
        let count = self.values.len();
        let defined = match self.definition {
            [] => entries,
            _ => levels::count(definition.0, max_definition),
        };
        let side = |range, repetition, definition| Self {
            values: self.values.slice(range).unwrap_or(self.values),
            repetition,
            definition,
        };
        (
            side(0..defined.min(count), repetition.0, definition.0),
            side(defined.min(count)..count, repetition.1, definition.1),
        )
    }

    /// The number of values, nulls and empty lists, which the format calls `num_values`.
    pub(crate) fn entries(self) -> usize {
        match self.definition {
            [] => self.values.len(),
            definition => definition.len(),
        }
    }
}

impl<'a> From<&'a Batch> for BatchRef<'a> {
    fn from(batch: &'a Batch) -> Self {
        batch.as_ref()
    }
}
