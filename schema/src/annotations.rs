//! Between [`LogicalType`] and a schema element's logical and converted types.

use std::sync::Arc;

use parqodec_format::{self as format, ConvertedType, SchemaElement, UnknownField, WireType};

use crate::variant::VERSION;
use crate::{LogicalType, PhysicalType, TimeUnit};

/// The precision of a DECIMAL that states none, and whose physical type sets no limit.
const USUAL_DIGITS: u32 = 38;

/// A logical type, or a time unit, that is newer than this crate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnrecognizedType(Arc<(format::LogicalType, Option<LogicalType>)>);

impl UnrecognizedType {
    /// The logical type as the footer had it.
    pub fn thrift(&self) -> &format::LogicalType {
        &self.0.0
    }

    /// The converted type that the writer gave beside it, for older readers.
    pub fn fallback(&self) -> Option<&LogicalType> {
        self.0.1.as_ref()
    }
}

/// Every converted type but DECIMAL, which has parameters.
static CONVERTED_TYPES: [(ConvertedType, LogicalType); 21] = {
    use LogicalType::*;
    use TimeUnit::{Micros, Millis};
    const fn integer(bits: u8, signed: bool) -> LogicalType {
        Integer { bits, signed }
    }
    const fn time(unit: TimeUnit) -> LogicalType {
        Time { unit, utc: true }
    }
    const fn timestamp(unit: TimeUnit) -> LogicalType {
        Timestamp { unit, utc: true }
    }
    [
        (ConvertedType::UTF8, String),
        (ConvertedType::MAP, Map),
        (ConvertedType::MAP_KEY_VALUE, MapKeyValue),
        (ConvertedType::LIST, List),
        (ConvertedType::ENUM, Enum),
        (ConvertedType::DATE, Date),
        (ConvertedType::TIME_MILLIS, time(Millis)),
        (ConvertedType::TIME_MICROS, time(Micros)),
        (ConvertedType::TIMESTAMP_MILLIS, timestamp(Millis)),
        (ConvertedType::TIMESTAMP_MICROS, timestamp(Micros)),
        (ConvertedType::UINT_8, integer(8, false)),
        (ConvertedType::UINT_16, integer(16, false)),
        (ConvertedType::UINT_32, integer(32, false)),
        (ConvertedType::UINT_64, integer(64, false)),
        (ConvertedType::INT_8, integer(8, true)),
        (ConvertedType::INT_16, integer(16, true)),
        (ConvertedType::INT_32, integer(32, true)),
        (ConvertedType::INT_64, integer(64, true)),
        (ConvertedType::JSON, Json),
        (ConvertedType::BSON, Bson),
        (ConvertedType::INTERVAL, Interval),
    ]
};

/// The meaning of the converted type that the spec calls `name`.
pub(crate) fn converted_type_named(name: &str) -> Option<LogicalType> {
    let (_, meaning) = CONVERTED_TYPES
        .iter()
        .find(|(c, _)| c.name() == Some(name))?;
    Some(meaning.clone())
}

/// The element's annotation, if it has one that fits `physical` (`None` for a group).
pub(crate) fn read(element: &SchemaElement, physical: Option<PhysicalType>) -> Option<LogicalType> {
    let most = physical.and_then(PhysicalType::most_digits);
    let fit = |annotation| match (annotation, most) {
        // Without its scale, 1.50 would read as 150, so only the precision gives way.
        (LogicalType::Decimal { precision, scale }, Some(most)) => {
            let precision = match (precision, physical) {
                (0, Some(PhysicalType::ByteArray)) => USUAL_DIGITS,
                (0, _) => most,
                _ => precision.min(most),
            };
            let precision = precision.max(scale);
            Some(LogicalType::Decimal { precision, scale })
        }
        (annotation, _) => annotation.check(physical).is_ok().then_some(annotation),
    };
    let converted = || from_converted(element).and_then(fit);
    let logical = element.logical_type.as_ref();
    match logical
        .and_then(|l| from_thrift(l, converted))
        .and_then(fit)
    {
        // parquet-mr 1.11 wrote UNKNOWN beside the converted types that have no logical type.
        Some(LogicalType::Null) => converted().or(Some(LogicalType::Null)),
        logical => logical.or_else(converted),
    }
}

/// The scale of the element's DECIMAL, if it is negative. No [`LogicalType`] can stand for that.
pub(crate) fn negative_scale(element: &SchemaElement) -> Option<i32> {
    let scale = match (&element.logical_type, element.converted_type) {
        (Some(format::LogicalType::Decimal(decimal)), _) => decimal.scale,
        (_, Some(ConvertedType::DECIMAL)) => element.scale?,
        _ => return None,
    };
    (scale < 0).then_some(scale)
}

/// Sets the element's logical type, converted type, precision and scale.
pub(crate) fn write(annotation: &LogicalType, element: &mut SchemaElement) {
    element.logical_type = to_thrift(annotation);
    let old = match annotation {
        LogicalType::Unrecognized(newer) => newer.fallback(),
        known => Some(known),
    };
    element.converted_type = old.and_then(to_converted);
    if let Some(&LogicalType::Decimal { precision, scale }) = old {
        element.precision = Some(precision.cast_signed());
        element.scale = Some(scale.cast_signed());
    }
}

fn from_converted(element: &SchemaElement) -> Option<LogicalType> {
    let converted = element.converted_type?;
    if converted == ConvertedType::DECIMAL {
        element.precision.or(element.scale)?;
        return decimal(element.precision.unwrap_or(0), element.scale.unwrap_or(0));
    }
    let (_, meaning) = CONVERTED_TYPES.iter().find(|(c, _)| *c == converted)?;
    Some(meaning.clone())
}

pub(crate) fn to_converted(annotation: &LogicalType) -> Option<ConvertedType> {
    // Local times take the converted type of UTC times, as the spec requires.
    let annotation = match *annotation {
        LogicalType::Decimal { .. } => return Some(ConvertedType::DECIMAL),
        LogicalType::Time { unit, .. } => &LogicalType::Time { unit, utc: true },
        LogicalType::Timestamp { unit, .. } => &LogicalType::Timestamp { unit, utc: true },
        _ => annotation,
    };
    let (converted, _) = CONVERTED_TYPES.iter().find(|(_, l)| l == annotation)?;
    Some(*converted)
}

/// A precision that is impossible whatever the physical type becomes 0.
fn decimal(precision: i32, scale: i32) -> Option<LogicalType> {
    Some(LogicalType::Decimal {
        precision: precision.try_into().unwrap_or(0),
        scale: scale.try_into().ok()?,
    })
}

/// `None` if `thrift` is malformed. `fallback` is kept with a type that is not recognized.
pub(crate) fn from_thrift(
    thrift: &format::LogicalType,
    fallback: impl Fn() -> Option<LogicalType>,
) -> Option<LogicalType> {
    use format::LogicalType as Thrift;
    let unrecognized = |member: &UnknownField| {
        // A union without a member says nothing, and could not be written back.
        (member.wire_type != WireType::Stop).then(|| {
            LogicalType::Unrecognized(UnrecognizedType(Arc::new((thrift.clone(), fallback()))))
        })
    };
    let temporal = |unit: &format::TimeUnit, make: &dyn Fn(TimeUnit) -> LogicalType| match unit {
        format::TimeUnit::Millis => Some(make(TimeUnit::Millis)),
        format::TimeUnit::Micros => Some(make(TimeUnit::Micros)),
        format::TimeUnit::Nanos => Some(make(TimeUnit::Nanos)),
        format::TimeUnit::Unrecognized(member) => unrecognized(member),
        _ => None,
    };
    Some(match thrift {
        Thrift::String => LogicalType::String,
        Thrift::Map => LogicalType::Map,
        Thrift::List => LogicalType::List,
        Thrift::Enum => LogicalType::Enum,
        Thrift::Date => LogicalType::Date,
        Thrift::Unknown => LogicalType::Null,
        Thrift::Json => LogicalType::Json,
        Thrift::Bson => LogicalType::Bson,
        Thrift::Uuid => LogicalType::Uuid,
        Thrift::Float16 => LogicalType::Float16,
        Thrift::File => LogicalType::File,
        Thrift::Decimal(d) => decimal(d.precision, d.scale)?,
        Thrift::Time(time) => {
            let utc = time.is_adjusted_to_utc;
            temporal(&time.unit, &|unit| LogicalType::Time { unit, utc })?
        }
        Thrift::Timestamp(time) => {
            let utc = time.is_adjusted_to_utc;
            temporal(&time.unit, &|unit| LogicalType::Timestamp { unit, utc })?
        }
        Thrift::Integer(integer) => LogicalType::Integer {
            bits: integer.bit_width.try_into().ok()?,
            signed: integer.is_signed,
        },
        Thrift::Variant(variant) => LogicalType::Variant {
            version: variant.specification_version.unwrap_or(VERSION),
        },
        Thrift::Geometry(geometry) => LogicalType::Geometry {
            crs: geometry.crs.clone(),
        },
        Thrift::Geography(geography) => LogicalType::Geography {
            crs: geography.crs.clone(),
            algorithm: geography.algorithm,
        },
        Thrift::Unrecognized(member) => unrecognized(member)?,
        _ => return None,
    })
}

/// The numbers of a checked annotation fit Thrift's signed integers.
fn to_thrift(annotation: &LogicalType) -> Option<format::LogicalType> {
    use format::LogicalType as Thrift;
    let thrift_unit = |unit| match unit {
        TimeUnit::Millis => format::TimeUnit::Millis,
        TimeUnit::Micros => format::TimeUnit::Micros,
        TimeUnit::Nanos => format::TimeUnit::Nanos,
    };
    Some(match annotation.clone() {
        LogicalType::Interval | LogicalType::MapKeyValue => return None,
        LogicalType::String => Thrift::String,
        LogicalType::Map => Thrift::Map,
        LogicalType::List => Thrift::List,
        LogicalType::Enum => Thrift::Enum,
        LogicalType::Date => Thrift::Date,
        LogicalType::Null => Thrift::Unknown,
        LogicalType::Json => Thrift::Json,
        LogicalType::Bson => Thrift::Bson,
        LogicalType::Uuid => Thrift::Uuid,
        LogicalType::Float16 => Thrift::Float16,
        LogicalType::File => Thrift::File,
        LogicalType::Decimal { precision, scale } => Thrift::Decimal(format::DecimalType {
            precision: precision.cast_signed(),
            scale: scale.cast_signed(),
        }),
        LogicalType::Time { unit, utc } => Thrift::Time(format::TimeType {
            is_adjusted_to_utc: utc,
            unit: thrift_unit(unit),
        }),
        LogicalType::Timestamp { unit, utc } => Thrift::Timestamp(format::TimestampType {
            is_adjusted_to_utc: utc,
            unit: thrift_unit(unit),
        }),
        LogicalType::Integer { bits, signed } => Thrift::Integer(format::IntType {
            bit_width: bits.cast_signed(),
            is_signed: signed,
        }),
        LogicalType::Variant { version } => Thrift::Variant(format::VariantType {
            specification_version: Some(version),
        }),
        LogicalType::Geometry { crs } => Thrift::Geometry(format::GeometryType { crs }),
        LogicalType::Geography { crs, algorithm } => {
            Thrift::Geography(format::GeographyType { crs, algorithm })
        }
        LogicalType::Unrecognized(newer) => newer.thrift().clone(),
    })
}
