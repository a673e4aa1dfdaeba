#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use half::f16;
use parqodec::Value;
use parqodec::mapping::unsigned_int32;
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

use super::{Decimal, Interval, LogicalValue, Time, Timestamp};

/// How a column's stored values become logical ones.
///
/// What does not fit the annotation, such as text that is not UTF-8, stays as it is stored.
///
/// ```
/// use parqodec::{Schema, Value};
/// use parqodec_records::Meaning;
///
/// let schema: Schema = "message m { required int64 t (TIMESTAMP(MILLIS,true)); }".parse()?;
/// let meaning = Meaning::of(schema.find("t")?);
/// assert_eq!(meaning.apply(Value::Int64(-1)).to_string(), "1969-12-31T23:59:59.999Z");
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    physical_type: PhysicalType,
    rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Physical,
    Text,
    Unsigned { bits: u8 },
    Decimal { scale: u32 },
    Float16,
    Uuid,
    Date,
    Time { unit: TimeUnit, utc: bool },
    Timestamp { unit: TimeUnit, utc: bool },
    Interval,
}

impl Meaning {
    /// The meaning of the values of `column`.
    pub fn of(column: &Column) -> Self {
        let rule = match column.logical_type() {
            _ if column.is_text() => Rule::Text,
            Some(&LogicalType::Integer { bits, signed }) if !signed => Rule::Unsigned { bits },
            Some(&LogicalType::Decimal { scale, .. }) => Rule::Decimal { scale },
            Some(LogicalType::Float16) => Rule::Float16,
            Some(LogicalType::Uuid) => Rule::Uuid,
            Some(LogicalType::Date) => Rule::Date,
            Some(&LogicalType::Time { unit, utc }) => Rule::Time { unit, utc },
            Some(&LogicalType::Timestamp { unit, utc }) => Rule::Timestamp { unit, utc },
            Some(LogicalType::Interval) => Rule::Interval,
            _ => Rule::Physical,
        };
        let physical_type = column.physical_type();
        Self {
            physical_type,
            rule,
        }
    }

    #[inline]
    pub(crate) fn is_text(self) -> bool {
        matches!(self.rule, Rule::Text)
    }

    /// What a decoded value means.
    #[inline(always)]
    pub fn apply(self, value: Value<'_>) -> LogicalValue<'_> {
        match value {
            Value::Boolean(value) => LogicalValue::Boolean(value),
            Value::Int32(value) => match self.rule {
                Rule::Unsigned { bits } => {
                    LogicalValue::Unsigned(unsigned_int32(value, bits).into())
                }
                Rule::Date => LogicalValue::Date(value),
                _ => self.integer(value.into()),
            },
            Value::Int64(value) => self.integer(value),
            Value::Int96(bytes) => LogicalValue::Timestamp(Timestamp::from_int96(bytes)),
            Value::Float(value) => LogicalValue::Float(value),
            Value::Double(value) => LogicalValue::Double(value),
            Value::Bytes(bytes) => self.bytes(bytes).unwrap_or(LogicalValue::Binary(bytes)),
        }
    }

    /// What a minimum or maximum means, given its bytes in the statistics.
    pub fn apply_to_bound(self, bound: &[u8]) -> LogicalValue<'_> {
        let value = || {
            Some(match (self.physical_type, bound) {
                (PhysicalType::Boolean, &[bit @ (0 | 1)]) => Value::Boolean(bit == 1),
                (PhysicalType::Int32, _) => Value::Int32(i32::from_le_bytes(array(bound)?)),
                (PhysicalType::Int64, _) => Value::Int64(i64::from_le_bytes(array(bound)?)),
                (PhysicalType::Int96, _) => Value::Int96(array(bound)?),
                (PhysicalType::Float, _) => Value::Float(f32::from_le_bytes(array(bound)?)),
                (PhysicalType::Double, _) => Value::Double(f64::from_le_bytes(array(bound)?)),
                (PhysicalType::ByteArray, _) => Value::Bytes(bound),
                (PhysicalType::FixedLenByteArray(n), _) if n == bound.len() => Value::Bytes(bound),
                _ => return None,
            })
        };
        value().map_or(LogicalValue::Binary(bound), |value| self.apply(value))
    }

    #[inline(always)]
    fn integer(self, count: i64) -> LogicalValue<'static> {
        match self.rule {
            Rule::Unsigned { .. } => LogicalValue::Unsigned(count.cast_unsigned()),
            Rule::Decimal { scale } => LogicalValue::Decimal(Decimal::new(count.into(), scale)),
            Rule::Time { unit, utc } => LogicalValue::Time(Time { count, unit, utc }),
            Rule::Timestamp { unit, utc } => {
                LogicalValue::Timestamp(Timestamp::new(count, unit, utc))
            }
            _ => LogicalValue::Signed(count),
        }
    }

    #[inline(always)]
    fn bytes(self, bytes: &[u8]) -> Option<LogicalValue<'_>> {
        Some(match self.rule {
            Rule::Text => LogicalValue::text_or_binary(bytes),
            Rule::Decimal { scale } => LogicalValue::Decimal(Decimal::from_be_bytes(bytes, scale)?),
            Rule::Float16 => LogicalValue::Float16(f16::from_le_bytes(array(bytes)?)),
            Rule::Uuid => LogicalValue::Uuid(array(bytes)?),
            Rule::Interval => LogicalValue::Interval(Interval::from_le_bytes(bytes)?),
            _ => return None,
        })
    }
}

fn array<const N: usize>(bytes: &[u8]) -> Option<[u8; N]> {
    bytes.try_into().ok()
}
