//! FILE values that point into their own file, at bytes which belong to no page.

use parqodec::schema::{FileField, LogicalType, Shape, ShapeKind};
use parqodec::{Error, ErrorKind, Reader, Result, format};
use parqodec_records::{Event, FileLocation, FileReference, RowReader, Selection};

/// Fails if there is one whose offset is among the sorted `kept` columns, since a copy would point
/// at other bytes.
pub(crate) fn check(reader: &Reader, kept: &[usize]) -> Result<()> {
    // The shape of a wide schema is not worth building for nothing.
    let mut elements = reader.footer().schema.iter();
    if !elements.any(|element| element.logical_type == Some(format::LogicalType::File)) {
        return Ok(());
    }
    let mut shapes = vec![reader.schema().shape()];
    while let Some(shape) = shapes.pop() {
        match &shape.kind {
            ShapeKind::Leaf(_) => {}
            ShapeKind::Struct(fields) if shape.logical_type == Some(LogicalType::File) => {
                check_file(reader, fields, kept)?;
            }
            ShapeKind::Struct(fields) => shapes.extend(fields.iter().rev()),
            ShapeKind::List { element, .. } => shapes.push(element),
            ShapeKind::Map { key, value, .. } => {
                shapes.extend(value.iter().chain([key]).map(|part| &**part))
            }
        }
    }
    Ok(())
}

fn check_file(reader: &Reader, fields: &[Shape], kept: &[usize]) -> Result<()> {
    use FileField::{Inline, Offset, Size, Uri};
    let columns = |wanted: &[FileField]| {
        let is_wanted = |field: &&Shape| wanted.iter().any(|one| one.name() == field.name);
        Vec::from_iter((fields.iter().filter(is_wanted)).map(|field| field.columns.start))
    };
    let [offset] = columns(&[Offset])[..] else {
        return Ok(());
    };
    // Inline bytes overrule an offset, but are worth reading only if there is one to overrule.
    if kept.binary_search(&offset).is_ok()
        && has_internal(reader, columns(&[Uri, Offset, Size]))?
        && has_internal(reader, columns(&[Uri, Offset, Size, Inline]))?
    {
        let cause = "a FILE value points at bytes of this file, which a copy cannot keep";
        return Err(
            Error::new(ErrorKind::Unsupported, cause).in_column(reader.schema().find(offset)?)
        );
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
            (Event::Value(value), Some(field)) => file.set(field.name(), value),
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
