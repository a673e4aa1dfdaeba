//! The lattice of scalar types.

use std::fmt;

use parqodec::schema::{Field, LogicalType, PhysicalType, TimeUnit};

use super::number::{DECIMAL_DIGITS, Numbers};
use super::temporal::Moments;

/// What some values have in common. [`join`](Self::join) is commutative, associative and
/// idempotent, so the type of a column does not depend on how its values were divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// No values, or only nulls.
    #[default]
    Null,
    Boolean,
    Number(Numbers),
    Temporal(Moments),
    Text,
}

/// The type of an inferred column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScalarType {
    Boolean,
    Int64,
    Double,
    /// Of 38 digits.
    Decimal {
        scale: u32,
    },
    Date,
    Time {
        unit: TimeUnit,
        utc: bool,
    },
    Timestamp {
        unit: TimeUnit,
        utc: bool,
    },
    Text,
}

impl Scalar {
    /// Of a text that may stand for anything, such as a cell.
    pub(crate) fn of_text(text: &str) -> Self {
        if let Some(numbers) = Numbers::of(text) {
            return Self::Number(numbers);
        }
        match text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            true => Self::Boolean,
            false => Self::of_string(text),
        }
    }

    /// Of a text that its format marks as a number.
    pub(crate) fn of_number(text: &str) -> Self {
        Numbers::of(text).map_or(Self::Text, |numbers| Self::Number(numbers.certain()))
    }

    /// Of a text that its format marks as a string: only dates and times are recognised.
    pub(crate) fn of_string(text: &str) -> Self {
        Moments::of(text).map_or(Self::Text, Self::Temporal)
    }

    #[must_use]
    pub(crate) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Null, any) | (any, Self::Null) => any,
            (Self::Boolean, Self::Boolean) => Self::Boolean,
            (Self::Number(a), Self::Number(b)) => Self::Number(a.join(b)),
            (Self::Temporal(a), Self::Temporal(b)) => a.join(b).map_or(Self::Text, Self::Temporal),
            _ => Self::Text,
        }
    }

    /// The narrowest type that gives all the values back. Without values, that is text.
    pub(crate) fn resolve(self) -> ScalarType {
        match self {
            Self::Boolean => ScalarType::Boolean,
            Self::Number(numbers) => numbers.resolve(),
            Self::Temporal(moments) => moments.resolve(),
            Self::Null | Self::Text => ScalarType::Text,
        }
    }

    /// Whether a column that was typed for `self` also gives `late` back. Which late values fit
    /// does not depend on the others.
    pub(crate) fn admits(self, late: Self) -> bool {
        match (self.resolve(), late) {
            (ScalarType::Text, _) => true,
            (ScalarType::Decimal { scale }, Self::Number(late)) => late.fits_decimal(scale),
            (resolved, _) => self.join(late).resolve() == resolved,
        }
    }
}

impl ScalarType {
    /// An optional field of this type.
    pub(crate) fn field(self, name: &str) -> Field {
        let (physical, logical) = match self {
            Self::Boolean => (PhysicalType::Boolean, None),
            Self::Int64 => (PhysicalType::Int64, None),
            Self::Double => (PhysicalType::Double, None),
            Self::Decimal { scale } => {
                let precision = DECIMAL_DIGITS;
                let logical = LogicalType::Decimal { precision, scale };
                (PhysicalType::FixedLenByteArray(16), Some(logical))
            }
            Self::Date => (PhysicalType::Int32, Some(LogicalType::Date)),
            Self::Time { unit, utc } => {
                let physical = match unit {
                    TimeUnit::Millis => PhysicalType::Int32,
                    _ => PhysicalType::Int64,
                };
                (physical, Some(LogicalType::Time { unit, utc }))
            }
            Self::Timestamp { unit, utc } => {
                let logical = LogicalType::Timestamp { unit, utc };
                (PhysicalType::Int64, Some(logical))
            }
            Self::Text => (PhysicalType::ByteArray, Some(LogicalType::String)),
        };
        Field::optional(name, physical).with_logical_type(logical)
    }
}

/// What a value must be, in words.
impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, unit, utc) = match *self {
            Self::Boolean => return f.write_str("true or false"),
            Self::Int64 => return f.write_str("a plain integer of 64 bits"),
            Self::Double => return f.write_str("a plain number whose digits a double keeps"),
            Self::Decimal { scale } => {
                return write!(
                    f,
                    "a plain number of {DECIMAL_DIGITS} digits, {scale} of them after the point"
                );
            }
            Self::Date => return f.write_str("a date"),
            Self::Text => return f.write_str("text"),
            Self::Time { unit, utc } => ("time", unit, utc),
            Self::Timestamp { unit, utc } => ("timestamp", unit, utc),
        };
        let zone = if utc { "with" } else { "without" };
        let unit = unit.to_string().to_lowercase();
        write!(f, "a {noun} in whole {unit}econds {zone} a zone")
    }
}
