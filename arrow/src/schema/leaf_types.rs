//! The Arrow type of a column.

use arrow_schema::{DataType, IntervalUnit, TimeUnit as Unit};
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

/// The type that the column's own annotation gives.
pub(super) fn plain(column: &Column) -> DataType {
    use DataType::*;
    let unit_of = |unit| match unit {
        TimeUnit::Millis => Unit::Millisecond,
        TimeUnit::Micros => Unit::Microsecond,
        TimeUnit::Nanos => Unit::Nanosecond,
    };
    let physical = column.physical_type();
    match column.logical_type() {
        Some(LogicalType::Null) => Null,
        Some(LogicalType::String | LogicalType::Json) => Utf8,
        Some(&LogicalType::Integer { bits, signed }) => match (bits, signed) {
            (8, true) => Int8,
            (16, true) => Int16,
            (32, true) => Int32,
            (_, true) => Int64,
            (8, false) => UInt8,
            (16, false) => UInt16,
            (32, false) => UInt32,
            (_, false) => UInt64,
        },
        Some(&LogicalType::Decimal { precision, scale }) if precision <= 76 => {
            match precision > 38 || matches!(physical, PhysicalType::FixedLenByteArray(17..)) {
                true => Decimal256(precision as u8, scale as i8),
                false => Decimal128(precision as u8, scale as i8),
            }
        }
        Some(LogicalType::Float16) => Float16,
        Some(LogicalType::Date) => Date32,
        Some(&LogicalType::Time { unit, .. }) => match unit {
            TimeUnit::Millis => Time32(Unit::Millisecond),
            _ => Time64(unit_of(unit)),
        },
        Some(&LogicalType::Timestamp { unit, utc }) => {
            Timestamp(unit_of(unit), utc.then(|| "UTC".into()))
        }
        Some(LogicalType::Interval) => Interval(IntervalUnit::MonthDayNano),
        _ => match physical {
            PhysicalType::Boolean => Boolean,
            PhysicalType::Int32 => Int32,
            PhysicalType::Int64 => Int64,
            PhysicalType::Int96 => Timestamp(Unit::Nanosecond, None),
            PhysicalType::Float => Float32,
            PhysicalType::Double => Float64,
            PhysicalType::ByteArray => Binary,
            PhysicalType::FixedLenByteArray(width) => FixedSizeBinary(width as i32),
        },
    }
}

/// What `ARROW:schema` makes of that type. A `hint` that would change what the values mean has no
/// effect.
pub(super) fn hinted(column: &Column, hint: &DataType) -> DataType {
    use DataType::*;
    use Unit::{Millisecond, Second};
    let plain = plain(column);
    let is_decimal = matches!(column.logical_type(), Some(LogicalType::Decimal { .. }));
    let suits = match (&plain, hint) {
        (Null, _) => false,
        (_, Dictionary(_, values)) => match hinted(column, values) {
            hinted if hinted == **values => true,
            hinted => return hinted,
        },
        (&(Decimal128(precision, scale) | Decimal256(precision, scale)), _) => {
            let candidates = [
                (9, Decimal32(precision, scale)),
                (18, Decimal64(precision, scale)),
                (38, Decimal128(precision, scale)),
                (76, Decimal256(precision, scale)),
            ];
            (candidates.iter()).any(|(most, candidate)| precision <= *most && candidate == hint)
        }
        _ if is_decimal => false,
        // The `parquet` crate stores these as bare integers.
        (Int32, Time32(_)) | (Int64, Time64(_) | Timestamp(..) | Date64 | Duration(_)) => true,
        (Date32, Date64) | (Time32(_), Time32(Second)) | (Interval(_), Interval(_)) => true,
        (Timestamp(..), Timestamp(..)) if column.physical_type() == PhysicalType::Int96 => true,
        (Timestamp(stored, utc), Timestamp(unit, zone)) => {
            let is_same = stored == unit || (stored, unit) == (&Millisecond, &Second);
            // An empty zone is none, and only the column says whether its values are instants.
            let zone = zone.clone().filter(|it| it.is_empty() == utc.is_none());
            return Timestamp(if is_same { *unit } else { *stored }, zone.or(utc.clone()));
        }
        (Utf8 | Binary, Utf8 | LargeUtf8 | Utf8View) | (Binary, LargeBinary | BinaryView) => true,
        _ => false,
    };
    if suits { hint.clone() } else { plain }
}
