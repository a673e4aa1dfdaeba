use std::{fmt, iter};

use jiter::Jiter;
use parqodec::Values;
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

use super::temporal::parse_stray_time;
use super::{
    Misfit, Numeral, decimal, parse_bool, parse_date, parse_f16, parse_f32, parse_f64, parse_hex,
    parse_i64, parse_interval, parse_time, parse_timestamp, parse_uuid,
};
use crate::value::POWERS;

/// Reads a column's values from the text that they [print](crate::LogicalValue) as.
///
/// Only floats are rounded, to the nearest of their own width. Other spellings of the same value
/// are fine: `1e3` for an integer, `1.5` for `1.50`, a space for the `T` of a timestamp, or an
/// offset where the column is in UTC. There, a time without a zone is taken as UTC.
///
/// ```
/// use parqodec::{Batch, Schema, Values};
/// use parqodec_records::ValueParser;
///
/// let schema: Schema = "message m { required int32 price (DECIMAL(4,2)); }".parse()?;
/// let column = schema.find("price")?;
/// let (parser, mut batch) = (ValueParser::new(column), Batch::for_column(column));
/// parser.push("1.5", &mut batch.values)?;
/// assert_eq!(batch.values, Values::Int32(vec![150]));
/// assert_eq!(
///     parser.push("1.505", &mut batch.values).unwrap_err().to_string(),
///     "expected a number with at most 2 digits before the point and 2 after it, not \"1.505\""
/// );
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueParser(Form);

/// What a column holds, as far as that decides how its text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Boolean,
    Integer { min: i64, max: u64 },
    Float { bits: u8 },
    Decimal { precision: u32, scale: u32 },
    Text,
    Json,
    Hex { length: Option<usize> },
    Uuid,
    Date,
    Time { unit: TimeUnit, utc: bool },
    Timestamp { unit: TimeUnit, utc: bool },
    Int96,
    Interval,
    Nothing,
}

impl Form {
    /// Whether spaces belong to a value, and an empty text is one.
    pub(crate) fn is_verbatim(self) -> bool {
        matches!(self, Self::Text | Self::Json | Self::Hex { length: None })
    }

    pub(crate) fn is_hex(self) -> bool {
        matches!(self, Self::Hex { .. })
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(
            self,
            Self::Integer { .. } | Self::Float { .. } | Self::Decimal { .. }
        )
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal { scale: 0, .. })
    }

    pub(crate) fn is_temporal(self) -> bool {
        matches!(
            self,
            Self::Date | Self::Time { .. } | Self::Timestamp { .. } | Self::Int96
        )
    }
}

impl ValueParser {
    /// A parser for the values of `column`.
    pub fn new(column: &Column) -> Self {
        use {LogicalType as L, PhysicalType as P};
        let integer = |bits: u8, signed: bool| {
            let spare = 64_u8.saturating_sub(bits);
            Form::Integer {
                min: if signed { i64::MIN >> spare } else { 0 },
                max: u64::MAX >> spare >> u8::from(signed),
            }
        };
        Self(match (column.logical_type(), column.physical_type()) {
            (Some(L::Null), _) => Form::Nothing,
            (Some(L::Json), _) => Form::Json,
            _ if column.is_text() => Form::Text,
            (Some(&L::Integer { bits, signed }), _) => integer(bits, signed),
            (Some(&L::Decimal { precision, scale }), _) => Form::Decimal { precision, scale },
            (Some(L::Float16), _) => Form::Float { bits: 16 },
            (Some(L::Uuid), _) => Form::Uuid,
            (Some(L::Date), _) => Form::Date,
            (Some(&L::Time { unit, utc }), _) => Form::Time { unit, utc },
            (Some(&L::Timestamp { unit, utc }), _) => Form::Timestamp { unit, utc },
            (Some(L::Interval), _) => Form::Interval,
            (_, P::Boolean) => Form::Boolean,
            (_, P::Int32) => integer(32, true),
            (_, P::Int64) => integer(64, true),
            (_, P::Int96) => Form::Int96,
            (_, P::Float) => Form::Float { bits: 32 },
            (_, P::Double) => Form::Float { bits: 64 },
            (_, P::ByteArray) => Form::Hex { length: None },
            (_, P::FixedLenByteArray(length)) => Form::Hex {
                length: Some(length),
            },
        })
    }

    /// Appends the value of `text` to `values`, which must have the column's physical type.
    /// On an error, nothing is appended.
    #[inline(always)]
    pub fn push(&self, text: &str, values: &mut Values) -> Result<(), Misfit> {
        (self.try_push(text, values)).ok_or_else(|| Misfit::new(self.needs(), text))
    }

    /// What a text must be, such as "an integer from 0 to 255".
    pub(crate) fn needs(&self) -> impl fmt::Display {
        self.0
    }

    #[inline(always)]
    pub(crate) fn form(&self) -> Form {
        self.0
    }

    /// The most common types are handled in the caller's loop.
    #[inline(always)]
    pub(crate) fn try_push(&self, text: &str, values: &mut Values) -> Option<()> {
        let bytes = text.as_bytes();
        match (self.0, values) {
            (Form::Text, Values::ByteArray(all)) => all.push_str(text).ok()?,
            (Form::Integer { min, max }, values) => {
                let number = match parse_i64(bytes) {
                    Some(number) => number.into(),
                    None => Numeral::parse(bytes)?.scaled(0)?,
                };
                let fits = (min.into()..=max.into()).contains(&number);
                push_integer(fits.then_some(number as i64)?, values)?;
            }
            (Form::Float { .. }, Values::Double(all)) => all.push(parse_f64(bytes)?),
            (Form::Date, Values::Int32(all)) => {
                let days = parse_date(bytes).or_else(|| midnight(bytes))?;
                all.push(days.try_into().ok()?);
            }
            (_, values) => self.push_other(text, values)?,
        }
        Some(())
    }

    /// For the types that [`try_push`](Self::try_push) does not handle itself.
    #[inline(never)]
    pub(crate) fn push_other(&self, text: &str, values: &mut Values) -> Option<()> {
        let bytes = text.as_bytes();
        match (self.0, values) {
            (Form::Timestamp { unit, utc }, Values::Int64(all)) => {
                let moment = parse_timestamp(bytes).filter(|it| utc || it.zone.is_none())?;
                all.push(moment.count(unit)?);
            }
            (Form::Decimal { precision, scale }, values) => {
                push_decimal(bytes, precision, scale, values)?;
            }
            (Form::Boolean, Values::Boolean(all)) => all.push(parse_bool(bytes)?),
            (Form::Float { .. }, Values::Float(all)) => all.push(parse_f32(bytes)?),
            (Form::Float { .. }, values) => push_bytes(&parse_f16(bytes)?.to_le_bytes(), values)?,
            (Form::Json, Values::ByteArray(all)) => {
                let mut json = Jiter::new(bytes);
                json.next_skip().and_then(|()| json.finish()).ok()?;
                all.push_str(text).ok()?;
            }
            (Form::Hex { .. }, values) => push_bytes(&parse_hex(bytes)?, values)?,
            (Form::Uuid, values) => push_bytes(&parse_uuid(bytes)?, values)?,
            (Form::Time { unit, utc }, values) => {
                let count = match parse_time(bytes) {
                    Some(time) => time.count(unit).filter(|_| utc || time.zone.is_none())?,
                    None => parse_stray_time(text, unit, utc)?,
                };
                let fits = unit != TimeUnit::Millis || i32::try_from(count).is_ok();
                push_integer(fits.then_some(count)?, values)?;
            }
            (Form::Int96, Values::Int96(all)) => all.push(parse_timestamp(bytes)?.int96()?),
            (Form::Interval, values) => push_bytes(&parse_interval(bytes)?, values)?,
            _ => return None,
        }
        Some(())
    }
}

/// Some programs print a date as a timestamp.
#[cold]
fn midnight(text: &[u8]) -> Option<i64> {
    parse_timestamp(text)?.days()
}

/// An unsigned number keeps its bits.
#[inline(always)]
pub(crate) fn push_integer(number: i64, values: &mut Values) -> Option<()> {
    match values {
        Values::Int64(all) => all.push(number),
        Values::Int32(all) => all.push(number as i32),
        _ => return None,
    }
    Some(())
}

#[inline]
pub(crate) fn push_bytes(bytes: &[u8], values: &mut Values) -> Option<()> {
    match values {
        Values::ByteArray(all) => all.push(bytes).ok(),
        Values::Fixed(all) if all.width() == bytes.len() => all.extend_from_slice(bytes).ok(),
        _ => None,
    }
}

#[inline]
pub(crate) fn push_decimal(
    text: &[u8],
    precision: u32,
    scale: u32,
    values: &mut Values,
) -> Option<()> {
    let Some(unscaled) = Numeral::parse(text).and_then(|numeral| numeral.scaled(scale)) else {
        return push_extended(&decimal::parse_wide(text, precision, scale)?, values);
    };
    push_within(unscaled, precision, values)
}

/// Appends a decimal if it has at most `precision` digits.
#[inline]
pub(crate) fn push_within(unscaled: i128, precision: u32, values: &mut Values) -> Option<()> {
    let end = (POWERS.get(precision as usize).map(|&end| end.into()))
        .or_else(|| 10_u128.checked_pow(precision));
    if end.is_some_and(|end| unscaled.unsigned_abs() >= end) {
        return None;
    }
    push_unscaled(unscaled, values)
}

/// Appends a decimal that is known to be within its column's precision.
#[inline]
pub(crate) fn push_unscaled(unscaled: i128, values: &mut Values) -> Option<()> {
    let bytes = unscaled.to_be_bytes();
    match values {
        Values::Int32(_) | Values::Int64(_) => push_integer(unscaled as i64, values),
        Values::Fixed(all) if all.width() <= bytes.len() => {
            let start = bytes.len().saturating_sub(all.width());
            all.extend_from_slice(bytes.get(start..)?).ok()
        }
        _ => push_extended(decimal::shortest(&bytes), values),
    }
}

/// Repeats the sign of `integer` to fill a fixed width.
fn push_extended(integer: &[u8], values: &mut Values) -> Option<()> {
    let Values::Fixed(all) = values else {
        return push_bytes(integer, values);
    };
    let sign = (integer.first()?.cast_signed() >> 7).cast_unsigned();
    let padding = iter::repeat_n(sign, all.width().checked_sub(integer.len())?);
    let bytes = Vec::from_iter(padding.chain(integer.iter().copied()));
    all.extend_from_slice(&bytes).ok()
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = |unit, utc| {
            let unit = match unit {
                TimeUnit::Millis => "milliseconds",
                TimeUnit::Micros => "microseconds",
                TimeUnit::Nanos => "nanoseconds",
            };
            let zone = match utc {
                true => "perhaps with Z or an offset such as +01:00",
                false => "without a zone",
            };
            format!("in whole {unit}, {zone}")
        };
        f.write_str(&match *self {
            Self::Boolean => "true or false".to_owned(),
            Self::Integer { min, max } => format!("an integer from {min} to {max}"),
            Self::Float { bits } => format!("a number within the range of a {bits}-bit float"),
            Self::Decimal { precision, scale } => format!(
                "a number with at most {} digits before the point and {scale} after it",
                precision.saturating_sub(scale)
            ),
            Self::Text => "text".to_owned(),
            Self::Json => "valid JSON".to_owned(),
            Self::Hex { length: None } => "bytes in hexadecimal".to_owned(),
            Self::Hex { length: Some(n) } => format!("{n} bytes in hexadecimal"),
            Self::Uuid => "a UUID such as 00112233-4455-6677-8899-aabbccddeeff".to_owned(),
            Self::Date => "a date such as 2024-02-29".to_owned(),
            Self::Time { unit, utc } => format!("a time such as 13:05:09, {}", detail(unit, utc)),
            Self::Timestamp { unit, utc } => format!(
                "a timestamp such as 2024-02-29T13:05:09{}, {}",
                match unit {
                    TimeUnit::Nanos => ", between the years 1677 and 2262",
                    _ => "",
                },
                detail(unit, utc)
            ),
            Self::Int96 => format!(
                "a timestamp such as 2024-02-29T13:05:09, {}",
                detail(TimeUnit::Nanos, true)
            ),
            Self::Interval => "an interval such as P14M3DT0.500S".to_owned(),
            Self::Nothing => "only nulls".to_owned(),
        })
    }
}
