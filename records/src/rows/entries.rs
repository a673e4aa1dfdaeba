use parqodec::{Reader, Result};

use super::Selection;
use super::batches::Batches;
use crate::LogicalValue;

/// A value, a null or an empty list of one column, with its levels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The repetition level. Each 0 starts a row.
    pub repetition: u8,
    /// The definition level.
    pub definition: u8,
    /// Null below the column's maximum definition level.
    pub value: LogicalValue<'a>,
}

/// Calls `visit` on the entries of `column` in the rows of `selection`, whose own columns play no
/// part. The levels come as they are stored, even where they contradict each other.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{Selection, for_each_entry};
///
/// # let schema = "message m { optional int32 n (DECIMAL(3,1)); }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[15]).with_definition(&[1, 0])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut seen = Vec::new();
/// for_each_entry(&reader, 0, &Selection::default(), |entry| {
///     seen.push(format!("{} {}", entry.definition, entry.value));
///     Ok(())
/// })?;
/// assert_eq!(seen, ["1 1.5", "0 null"]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn for_each_entry(
    reader: &Reader,
    column: usize,
    selection: &Selection,
    mut visit: impl FnMut(Entry<'_>) -> Result<()>,
) -> Result<()> {
    let mut batches = Batches::new(reader, &[column], selection)?;
    let mut cursors = batches.cursors();
    while batches.refill(&mut cursors)?.is_some() {
        for cursor in &mut cursors {
            while let Some(levels) = cursor.peek() {
                let value = if levels.definition == cursor.column.max_definition_level() {
                    cursor.take()
                } else {
                    cursor.pass();
                    LogicalValue::Null
                };
                visit(Entry {
                    repetition: levels.repetition,
                    definition: levels.definition,
                    value,
                })?;
            }
        }
    }
    Ok(())
}
