use std::fmt;

use crate::{EdgeInterpolationAlgorithm, PhysicalType, SortOrder, UnrecognizedType};

/// What a time or timestamp counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    Micros,
    /// Nanoseconds.
    Nanos,
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Millis => "MILLIS",
            Self::Micros => "MICROS",
            Self::Nanos => "NANOS",
        })
    }
}

/// What a field means: a footer's logical type and converted type as one annotation.
///
/// It displays as in the text form, such as `DECIMAL(9,2)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LogicalType {
    /// UTF-8 text in a `BYTE_ARRAY`.
    String,
    /// The name of an enum's value, as UTF-8 in a `BYTE_ARRAY`.
    Enum,
    /// A UUID in 16 fixed bytes.
    Uuid,
    /// An integer: in an `INT64` if it has 64 bits, otherwise in an `INT32`.
    Integer {
        /// 8, 16, 32 or 64.
        bits: u8,
        /// Whether values can be negative.
        signed: bool,
    },
    /// An integer divided by ten to the power `scale`. In bytes it is big-endian two's complement.
    Decimal {
        /// Digits in all: at least 1, and no more than the physical type holds.
        precision: u32,
        /// Digits after the point: at most `precision`.
        scale: u32,
    },
    /// A half-precision float in 2 fixed bytes.
    Float16,
    /// Days from 1970-01-01 in an `INT32`.
    Date,
    /// The time from midnight: in an `INT32` for milliseconds, otherwise in an `INT64`.
    Time {
        /// What the integer counts.
        unit: TimeUnit,
        /// True for UTC, false for local time.
        utc: bool,
    },
    /// The time from 1970-01-01 00:00 in an `INT64`.
    Timestamp {
        /// What the integer counts.
        unit: TimeUnit,
        /// True for an instant, false for a wall-clock reading in no particular zone.
        utc: bool,
    },
    /// Months, days and milliseconds, as three little-endian `u32` in 12 fixed bytes.
    Interval,
    /// JSON text in a `BYTE_ARRAY`.
    Json,
    /// A BSON document in a `BYTE_ARRAY`.
    Bson,
    /// A group that holds a Variant, shredded or not.
    Variant {
        /// Which Variant specification the writer followed. A footer or text that names none means 1.
        version: i8,
    },
    /// A well-known binary shape on a plane, in a `BYTE_ARRAY`.
    Geometry {
        /// The coordinate reference system. `None` means `OGC:CRS84`.
        crs: Option<String>,
    },
    /// A well-known binary shape on a spheroid, in a `BYTE_ARRAY`.
    Geography {
        /// The coordinate reference system. `None` means `OGC:CRS84`.
        crs: Option<String>,
        /// How edges run between their ends. `None` means spherical.
        algorithm: Option<EdgeInterpolationAlgorithm>,
    },
    /// A group that refers to a file or to part of one. It has only [these fields](crate::FileField).
    File,
    /// The outer group of a list.
    List,
    /// The outer group of a map.
    Map,
    /// The repeated group of a map. On a group outside a map it means [`Map`](Self::Map).
    MapKeyValue,
    /// A column of any physical type that holds only nulls. The spec calls it `UNKNOWN`.
    Null,
    /// A newer writer's annotation, kept to be written back. The column reads by its
    /// [fallback](UnrecognizedType::fallback), or else as its physical type.
    Unrecognized(UnrecognizedType),
}

impl LogicalType {
    /// Checks that this may annotate a leaf of type `physical`, or a group if that is `None`.
    pub(crate) fn check(&self, physical: Option<PhysicalType>) -> Result<(), String> {
        use PhysicalType::{ByteArray, FixedLenByteArray, Int32, Int64};
        let needed = match *self {
            Self::String | Self::Enum | Self::Json | Self::Bson => Some(ByteArray),
            Self::Geometry { .. } | Self::Geography { .. } => Some(ByteArray),
            Self::Float16 => Some(FixedLenByteArray(2)),
            Self::Interval => Some(FixedLenByteArray(12)),
            Self::Uuid => Some(FixedLenByteArray(16)),
            Self::Date => Some(Int32),
            Self::Timestamp { .. } => Some(Int64),
            Self::Time { unit, .. } => match unit {
                TimeUnit::Millis => Some(Int32),
                TimeUnit::Micros | TimeUnit::Nanos => Some(Int64),
            },
            Self::Integer { bits, .. } => match bits {
                8 | 16 | 32 => Some(Int32),
                64 => Some(Int64),
                _ => return Err(format!("{self} must have 8, 16, 32 or 64 bits")),
            },
            Self::Variant { .. } | Self::File | Self::List | Self::Map | Self::MapKeyValue => None,
            Self::Null if physical.is_some() => physical,
            Self::Null => return Err(format!("{self} annotates a leaf, not a group")),
            Self::Decimal { precision, scale } => {
                return check_decimal(precision, scale, physical)
                    .map_err(|cause| format!("{self} {cause}"));
            }
            Self::Unrecognized(ref newer) => {
                return newer.fallback().map_or(Ok(()), |old| old.check(physical));
            }
        };
        if needed == physical {
            return Ok(());
        }
        let (needed, found) = (describe(needed), describe(physical));
        Err(format!("{self} annotates {needed}, not {found}"))
    }

    /// What values are read as.
    pub(crate) fn or_fallback(&self) -> &Self {
        match self {
            Self::Unrecognized(newer) => newer.fallback().unwrap_or(self),
            known => known,
        }
    }

    pub(crate) fn sort_order(&self) -> SortOrder {
        match self {
            Self::String | Self::Enum | Self::Uuid | Self::Json | Self::Bson => SortOrder::Unsigned,
            Self::Integer { signed: false, .. } => SortOrder::Unsigned,
            Self::Integer { .. } | Self::Decimal { .. } | Self::Float16 => SortOrder::Signed,
            Self::Date | Self::Time { .. } | Self::Timestamp { .. } => SortOrder::Signed,
            _ => SortOrder::Undefined,
        }
    }
}

fn describe(physical: Option<PhysicalType>) -> String {
    physical.map_or("a group".to_owned(), |physical| physical.to_string())
}

fn check_decimal(precision: u32, scale: u32, physical: Option<PhysicalType>) -> Result<(), String> {
    let Some(most) = physical.and_then(PhysicalType::most_digits) else {
        let found = describe(physical);
        return Err(format!("annotates INT32, INT64 or bytes, not {found}"));
    };
    if !(1..=most).contains(&precision) {
        let found = describe(physical);
        return Err(format!("needs a precision from 1 to {most} in {found}"));
    }
    if scale > precision {
        return Err("has a scale above its precision".to_owned());
    }
    Ok(())
}
