//! The Parquet schema for an Arrow schema.

use std::fmt::Display;

use arrow_schema::{DataType, FieldRef, TimeUnit as Unit};
use parqodec::schema::{Field, LogicalType, PhysicalType, Quoted, Repetition, TimeUnit};
use parqodec::{Error, Result, Schema};
use parqodec_records::decimal_type;

use super::to_arrow::check_depth;
use super::{FIELD_ID, JSON, MAX_DEPTH, UTC, UUID, VARIANT};

/// The Parquet schema that [`ArrowWriter`](crate::ArrowWriter) writes for `schema`.
///
/// ```
/// use arrow_schema::{DataType, Field, Schema};
///
/// let schema = Schema::new(vec![Field::new("price", DataType::Decimal128(9, 2), true)]);
/// let expected = "message schema { optional int32 price (DECIMAL(9,2)); }".parse()?;
/// assert_eq!(parqodec_arrow::from_arrow_schema(&schema)?, expected);
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// # Errors
///
/// If Parquet cannot hold a field, such as a union or a struct without fields. The message names it.
pub fn from_arrow_schema(schema: &arrow_schema::Schema) -> Result<Schema> {
    let fields = schema.fields().iter().map(|field| convert(field, "", 1));
    let schema = Schema::new("schema", fields.collect::<Result<Vec<_>>>()?)?;
    schema.columns().iter().try_for_each(check_depth)?;
    Ok(schema)
}

/// The type of the values behind a dictionary's keys or behind runs.
pub(crate) fn encoded_values(data_type: &DataType) -> Option<&DataType> {
    match data_type {
        DataType::Dictionary(_, values) => Some(values),
        DataType::RunEndEncoded(_, values) => Some(values.data_type()),
        _ => None,
    }
}

/// The element of any kind of list.
pub(crate) fn list_element(data_type: &DataType) -> Option<&FieldRef> {
    use DataType::*;
    match data_type {
        List(element) | LargeList(element) | FixedSizeList(element, _) => Some(element),
        ListView(element) | LargeListView(element) => Some(element),
        _ => None,
    }
}

/// Appends the fields at or under `field` that become columns.
pub(crate) fn leaves<'a>(field: &'a FieldRef, found: &mut Vec<&'a FieldRef>) {
    let mut data_type = field.data_type();
    while let Some(values) = encoded_values(data_type) {
        data_type = values;
    }
    match (data_type, list_element(data_type)) {
        (DataType::Struct(fields), _) => fields.iter().for_each(|field| leaves(field, found)),
        (DataType::Map(inner, _), _) | (_, Some(inner)) => leaves(inner, found),
        _ => found.push(field),
    }
}

/// Arrow lets a Variant's parts be nullable or not, but Parquet does not.
fn variant(name: &str, repetition: Repetition, parts: Vec<Field>) -> Field {
    let of_values = match parts.iter().any(|part| part.name() == "typed_value") {
        true => Repetition::Optional,
        false => Repetition::Required,
    };
    let parts = parts.into_iter().map(|part| match part.name() {
        "value" | "typed_value" => part.with_repetition(of_values),
        _ => part,
    });
    Field::group(name, repetition, parts).with_logical_type(LogicalType::Variant { version: 1 })
}

fn convert(field: &arrow_schema::Field, parent: &str, depth: usize) -> Result<Field> {
    let (name, path) = (field.name(), format!("{parent}{}", Quoted(field.name())));
    let refuse = |cause: &dyn Display| -> Error {
        Error::invalid_input(format_args!("field {path}: {cause}"))
    };
    let child = |field: &FieldRef| convert(field, &format!("{path}."), depth + 1);
    if depth > MAX_DEPTH {
        return Err(refuse(&format_args!(
            "paths of at most {MAX_DEPTH} fields are converted"
        )));
    }

    let (mut data_type, mut is_nullable) = (field.data_type(), field.is_nullable());
    while let Some(values) = encoded_values(data_type) {
        match data_type {
            DataType::RunEndEncoded(_, values) => is_nullable |= values.is_nullable(),
            DataType::Dictionary(keys, _) if !keys.is_dictionary_key_type() => {
                return Err(refuse(&format_args!("{keys} is no type for keys")));
            }
            _ => {}
        }
        data_type = values;
    }
    let repetition = match is_nullable || data_type.is_null() {
        true => Repetition::Optional,
        false => Repetition::Required,
    };
    let converted = match (data_type, list_element(data_type)) {
        (_, Some(element)) => Field::list(name, repetition, child(element)?),
        (DataType::Struct(fields), _) if fields.is_empty() => {
            return Err(refuse(&"Parquet cannot store a struct without fields"));
        }
        (DataType::Struct(fields), _) => {
            let fields = fields.iter().map(child).collect::<Result<Vec<_>>>()?;
            match field.extension_type_name() {
                Some(VARIANT) => variant(name, repetition, fields),
                _ => Field::group(name, repetition, fields),
            }
        }
        (DataType::Map(entries, _), _) => match entries.data_type() {
            DataType::Struct(pair) if pair.len() == 2 => {
                Field::map(name, repetition, child(&pair[0])?, child(&pair[1])?)
            }
            _ => return Err(refuse(&"the entries of a map must be a key and a value")),
        },
        _ => {
            let (physical, logical) = leaf(data_type, field)
                .ok_or_else(|| refuse(&format_args!("Parquet cannot store {data_type}")))?;
            Field::leaf(name, repetition, physical).with_logical_type(logical)
        }
    };
    let id = field.metadata().get(FIELD_ID).map(|id| {
        (id.parse()).map_err(|_| refuse(&format_args!("{FIELD_ID} {id:?} is no 32-bit integer")))
    });
    Ok(converted.with_id(id.transpose()? as Option<i32>))
}

fn leaf(
    data_type: &DataType,
    field: &arrow_schema::Field,
) -> Option<(PhysicalType, Option<LogicalType>)> {
    use DataType as Arrow;
    use PhysicalType::*;
    let integer = |bits, signed| Some(LogicalType::Integer { bits, signed });
    let stored_unit = |unit: &Unit| match unit {
        Unit::Second | Unit::Millisecond => TimeUnit::Millis,
        Unit::Microsecond => TimeUnit::Micros,
        Unit::Nanosecond => TimeUnit::Nanos,
    };
    let time = |unit| {
        let utc = field.metadata().contains_key(UTC);
        let unit = stored_unit(unit);
        Some(LogicalType::Time { unit, utc })
    };
    let extension = field.extension_type_name();
    Some(match data_type {
        Arrow::Null => (Int32, Some(LogicalType::Null)),
        Arrow::Boolean => (Boolean, None),
        Arrow::Int8 => (Int32, integer(8, true)),
        Arrow::Int16 => (Int32, integer(16, true)),
        Arrow::Int32 => (Int32, None),
        Arrow::Int64 | Arrow::Duration(_) => (Int64, None),
        Arrow::UInt8 => (Int32, integer(8, false)),
        Arrow::UInt16 => (Int32, integer(16, false)),
        Arrow::UInt32 => (Int32, integer(32, false)),
        Arrow::UInt64 => (Int64, integer(64, false)),
        Arrow::Float16 => (FixedLenByteArray(2), Some(LogicalType::Float16)),
        Arrow::Float32 => (Float, None),
        Arrow::Float64 => (Double, None),
        Arrow::Date32 | Arrow::Date64 => (Int32, Some(LogicalType::Date)),
        Arrow::Time32(unit @ (Unit::Second | Unit::Millisecond)) => (Int32, time(unit)),
        Arrow::Time64(unit @ (Unit::Microsecond | Unit::Nanosecond)) => (Int64, time(unit)),
        Arrow::Timestamp(unit, zone) => {
            let utc = zone.as_ref().is_some_and(|zone| !zone.is_empty());
            let unit = stored_unit(unit);
            (Int64, Some(LogicalType::Timestamp { unit, utc }))
        }
        Arrow::Interval(_) => (FixedLenByteArray(12), Some(LogicalType::Interval)),
        Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => (ByteArray, None),
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => match extension {
            Some(JSON) => (ByteArray, Some(LogicalType::Json)),
            _ => (ByteArray, Some(LogicalType::String)),
        },
        Arrow::FixedSizeBinary(width @ 1..) => (
            FixedLenByteArray(*width as usize),
            (extension == Some(UUID)).then_some(LogicalType::Uuid),
        ),
        &(Arrow::Decimal32(precision, scale)
        | Arrow::Decimal64(precision, scale)
        | Arrow::Decimal128(precision, scale)
        | Arrow::Decimal256(precision, scale)) => {
            let (precision, scale) = (u32::from(precision), u32::try_from(scale).ok()?);
            let physical = (precision <= 76).then(|| decimal_type(precision))?;
            (physical, Some(LogicalType::Decimal { precision, scale }))
        }
        _ => return None,
    })
}
