//! FILE values that point into their own file, at bytes which belong to no page.

use std::slice;

use parqodec::format::{LogicalType, SchemaElement};
use parqodec::schema::{Field, FileField};
use parqodec::{Error, Reader, Result};
use parqodec_records::{Event, FileLocation, FileReference, LogicalValue, RowReader, Selection};

/// Fails if there is one whose offset is among the sorted `kept` columns, since a copy would point
/// at other bytes.
pub(crate) fn check(reader: &Reader, kept: &[usize]) -> Result<()> {
    let mut walk = Walk {
        reader,
        kept,
        elements: reader.footer().schema.iter(),
        column: 0,
    };
    walk.group(reader.schema().fields())
}

/// Goes by the footer's elements, since the schema has a slightly malformed FILE as a plain group.
struct Walk<'a> {
    reader: &'a Reader,
    kept: &'a [usize],
    elements: slice::Iter<'a, SchemaElement>,
    column: usize,
}

impl Walk<'_> {
    fn group(&mut self, fields: &[Field]) -> Result<()> {
        let stored = self.elements.next();
        let is_file = stored.is_some_and(|it| it.logical_type == Some(LogicalType::File));
        let mut leaves = Vec::new();
        for field in fields {
            if field.is_group() {
                self.group(field.fields())?;
                continue;
            }
            if is_file && let Some(known) = FileField::named(field.name()) {
                leaves.push((known, self.column));
            }
            self.elements.next();
            self.column += 1;
        }
        check_file(self.reader, &leaves, self.kept)
    }
}

fn check_file(reader: &Reader, leaves: &[(FileField, usize)], kept: &[usize]) -> Result<()> {
    use FileField::{Inline, Offset, Size, Uri};
    let columns = |wanted: &[FileField]| {
        let found = leaves.iter().filter(|(field, _)| wanted.contains(field));
        Vec::from_iter(found.map(|&(_, column)| column))
    };
    let mut offsets = columns(&[Offset]).into_iter();
    // Inline bytes overrule an offset, but are worth reading only if there is one to overrule.
    if let Some(offset) = offsets.find(|offset| kept.binary_search(offset).is_ok())
        && has_internal(reader, columns(&[Uri, Offset, Size]))?
        && has_internal(reader, columns(&[Uri, Offset, Size, Inline]))?
    {
        let cause = "a FILE value points at bytes of this file, which a copy cannot keep";
        return Err(Error::unsupported(cause).in_column(reader.schema().find(offset)?));
    }
    Ok(())
}

fn has_internal(reader: &Reader, columns: Vec<usize>) -> Result<bool> {
    let mut selection = Selection::default();
    selection.columns = Some(columns);
    let mut rows = RowReader::new(reader, &selection)?;
    let (mut field, mut file, mut found) = (None, FileReference::default(), false);
    let mut visit = |event: Event<'_>| {
        match (event, field) {
            (Event::Field(name), _) => field = FileField::named(name.as_str()),
            (Event::Value(value), Some(field)) => file.set(field.name(), proper(field, value)),
            (Event::EndStruct, _) => {
                let whole = std::mem::take(&mut file);
                found |= matches!(whole.resolve(), Ok(FileLocation::Internal(_)));
            }
            _ => {}
        }
        Ok(())
    };
    while rows.read(&mut visit)? {}
    Ok(found)
}

/// `value` in the type that `field` should have.
fn proper(field: FileField, value: LogicalValue<'_>) -> LogicalValue<'_> {
    use LogicalValue::{Binary, Signed, Text, Unsigned};
    match (field, value) {
        (_, Unsigned(number)) => Signed(number.cast_signed()),
        (FileField::Uri, Binary(bytes)) => str::from_utf8(bytes).map_or(value, Text),
        (FileField::Inline, Text(text)) => Binary(text.as_bytes()),
        _ => value,
    }
}
