//! From logical values back to stored ones. Nothing is rounded: what would change is refused.

use half::f16;
use parqodec::Values;
use parqodec::schema::{LogicalType, PhysicalType};

use super::LogicalValue;
use crate::parse::{Moment, nanos_in, push_bytes, push_decimal, push_integer, push_within};

/// A newer writer's annotation says nothing about the values.
#[inline]
pub(crate) fn known(annotation: Option<&LogicalType>) -> Option<&LogicalType> {
    annotation.filter(|it| !matches!(it, LogicalType::Unrecognized(_)))
}

#[inline]
pub(crate) fn is_unsigned(annotation: Option<&LogicalType>) -> bool {
    matches!(annotation, Some(LogicalType::Integer { signed: false, .. }))
}

/// The integer that stands for `value` under `annotation`. Zones are not compared.
#[inline]
pub(crate) fn to_integer(
    value: LogicalValue<'_>,
    annotation: Option<&LogicalType>,
) -> Option<i128> {
    use {LogicalType as T, LogicalValue as V};
    let scale = match (value, known(annotation)) {
        (V::Date(days), Some(T::Date)) => return Some(days.into()),
        (V::Time(time), Some(&T::Time { unit, .. })) => {
            let nanos = i128::from(time.count) * i128::from(nanos_in(time.unit));
            return divide(nanos, nanos_in(unit).into());
        }
        (V::Timestamp(it), Some(&T::Timestamp { unit, .. })) => {
            return moment(it.seconds, it.nanos)?.count(unit).map(i128::from);
        }
        (_, None | Some(T::Integer { .. })) => 0,
        (_, Some(&T::Decimal { scale, .. })) => scale,
        _ => return None,
    };
    let (unscaled, own_scale) = match value {
        V::Signed(number) => (number.into(), 0),
        V::Unsigned(number) => (number.into(), 0),
        V::Decimal(decimal) => (decimal.unscaled()?, decimal.scale()),
        _ => return None,
    };
    match scale.checked_sub(own_scale) {
        _ if unscaled == 0 || scale == own_scale => Some(unscaled),
        Some(more) => unscaled.checked_mul(10_i128.checked_pow(more)?),
        None => divide(unscaled, 10_i128.checked_pow(own_scale - scale)?),
    }
}

fn divide(dividend: i128, divisor: i128) -> Option<i128> {
    (dividend % divisor == 0).then_some(dividend / divisor)
}

#[inline]
fn moment(seconds: i64, nanos: u32) -> Option<Moment> {
    (nanos < 1_000_000_000).then_some(Moment {
        seconds,
        nanos,
        ..Moment::default()
    })
}

/// The float that equals a float or an integer.
#[inline]
pub(crate) fn to_f64(value: LogicalValue<'_>) -> Option<f64> {
    value.as_float().or_else(|| {
        let integer = to_integer(value, None)?;
        // The cast back saturates.
        (integer as f64 as i128 == integer && integer < i128::MAX).then_some(integer as f64)
    })
}

#[inline]
pub(crate) fn to_f32(value: LogicalValue<'_>) -> Option<f32> {
    match value {
        LogicalValue::Float(number) => Some(number),
        _ => narrow(value, |wide| wide as f32),
    }
}

#[inline]
pub(crate) fn to_f16(value: LogicalValue<'_>) -> Option<f16> {
    match value {
        LogicalValue::Float16(number) => Some(number),
        _ => narrow(value, f16::from_f64),
    }
}

fn narrow<F: Copy + Into<f64>>(value: LogicalValue<'_>, round: fn(f64) -> F) -> Option<F> {
    let wide = to_f64(value)?;
    Some(round(wide)).filter(|&narrow| narrow.into() == wide || wide.is_nan())
}

/// The narrowest physical type for a decimal of `precision` digits, from INT32 up.
///
/// ```
/// use parqodec::schema::PhysicalType;
/// use parqodec_records::decimal_type;
///
/// assert_eq!(decimal_type(18), PhysicalType::Int64);
/// assert_eq!(decimal_type(38), PhysicalType::FixedLenByteArray(16));
/// ```
pub fn decimal_type(precision: u32) -> PhysicalType {
    match precision {
        ..=9 => PhysicalType::Int32,
        10..=18 => PhysicalType::Int64,
        _ => {
            let bits = f64::from(precision) * std::f64::consts::LOG2_10 + 1.0;
            PhysicalType::FixedLenByteArray((bits / 8.0).ceil() as usize)
        }
    }
}

/// Appends `value` to the values of a column with this annotation, if it is one of them.
#[inline]
pub(crate) fn push(
    value: LogicalValue<'_>,
    annotation: Option<&LogicalType>,
    values: &mut Values,
) -> Option<()> {
    use {LogicalType as T, LogicalValue as V};
    match (value, known(annotation), values) {
        (_, Some(T::Null), _) => return None,
        (V::Boolean(value), _, Values::Boolean(all)) => all.push(value),
        (_, _, Values::Double(all)) => all.push(to_f64(value)?),
        (_, _, Values::Float(all)) => all.push(to_f32(value)?),
        (V::Timestamp(it), _, Values::Int96(all)) => {
            all.push(moment(it.seconds, it.nanos)?.int96()?);
        }
        (_, Some(&T::Decimal { precision, scale }), values) => {
            match (to_integer(value, annotation), value) {
                (Some(unscaled), _) => push_within(unscaled, precision, values)?,
                // It may only be too long for 128 bits.
                (None, V::Decimal(_) | V::Signed(_) | V::Unsigned(_)) => {
                    push_decimal(value.to_string().as_bytes(), precision, scale, values)?;
                }
                (None, _) => return None,
            }
        }
        (_, annotation, values @ (Values::Int32(_) | Values::Int64(_))) => {
            let integer = to_integer(value, annotation)?;
            let (bits, signed) = match (annotation, &*values) {
                (Some(&T::Integer { bits, signed }), _) => (bits, signed),
                (_, Values::Int32(_)) => (32, true),
                _ => (64, true),
            };
            let start = if signed { -1 << (bits - 1) } else { 0 };
            let fits = (start..start + (1 << bits)).contains(&integer);
            push_integer(fits.then_some(integer as i64)?, values)?;
        }
        (_, Some(T::Float16), values) => push_bytes(&to_f16(value)?.to_le_bytes(), values)?,
        (V::Text(text), None | Some(T::String | T::Enum | T::Json), Values::ByteArray(all)) => {
            all.push_str(text).ok()?;
        }
        (V::Uuid(bytes), None | Some(T::Uuid), values) => push_bytes(&bytes, values)?,
        (V::Interval(interval), Some(T::Interval), values) => {
            push_bytes(interval.to_le_bytes().as_flattened(), values)?;
        }
        (
            V::Binary(bytes),
            None | Some(T::Bson | T::Uuid | T::Geometry { .. } | T::Geography { .. }),
            values,
        ) => push_bytes(bytes, values)?,
        _ => return None,
    }
    Some(())
}
