//! The values of any column as keys that are in a total order.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::Literal;
use crate::error::invalid;
use crate::int96::{self, NANOS_PER_DAY};
use crate::mapping::{int96_nanos, unsigned_int32};
use crate::schema::{Column, LogicalType, PhysicalType};
use crate::statistics::{Order, Summary};
use crate::{BloomFilter, Result, Value};

/// All keys of one column are of one kind.
#[derive(Clone, Debug)]
pub(super) enum Key<'a> {
    Number(i128),
    Bytes(Cow<'a, [u8]>),
}

/// The key of every NaN.
pub(super) const NAN: i128 = i64::MAX as i128;

/// How a column's values become keys.
#[derive(Clone, Copy, Debug)]
pub(super) struct Domain {
    order: Order,
    physical: PhysicalType,
    /// Of an unsigned INT32: 8, 16 or 32. For all else 32.
    bits: u8,
}

impl Domain {
    pub(super) fn of(column: &Column) -> Self {
        let physical = column.physical_type();
        // Under a newer annotation, bounds have no known order, but the values of its fallback do.
        let logical = column.logical_type();
        let is_unsigned = matches!(logical, Some(LogicalType::Integer { signed: false, .. }));
        let is_decimal = matches!(logical, Some(LogicalType::Decimal { .. }));
        let order = Order::of(column).unwrap_or(match physical {
            PhysicalType::Int32 if is_unsigned => Order::UInt32,
            PhysicalType::Int64 if is_unsigned => Order::UInt64,
            PhysicalType::ByteArray | PhysicalType::FixedLenByteArray(_) if is_decimal => {
                Order::Decimal
            }
            PhysicalType::Boolean => Order::Boolean,
            PhysicalType::Int32 => Order::Int32,
            PhysicalType::Int64 => Order::Int64,
            PhysicalType::Int96 => Order::Int96Timestamp,
            PhysicalType::Float => Order::Float,
            PhysicalType::Double => Order::Double,
            PhysicalType::ByteArray | PhysicalType::FixedLenByteArray(_) => Order::Bytes,
        });
        let bits = match logical {
            Some(&LogicalType::Integer { bits, signed }) if !signed => bits.min(32),
            _ => 32,
        };
        Self {
            order,
            physical,
            bits,
        }
    }

    pub(super) fn order(self) -> Order {
        self.order
    }

    /// For an unsigned integer of 8 or 16 bits, how many values there are.
    fn modulus(self) -> Option<i32> {
        1_i32.checked_shl(self.bits.into())
    }

    pub(super) fn is_float(self) -> bool {
        self.order.is_float()
    }

    #[inline(always)]
    pub(super) fn key(self, value: Value<'_>) -> Key<'_> {
        Key::Number(match (value, self.order) {
            (Value::Boolean(value), _) => value.into(),
            (Value::Int32(value), Order::UInt32) => unsigned_int32(value, self.bits).into(),
            (Value::Int32(value), _) => value.into(),
            (Value::Int64(value), Order::UInt64) => value.cast_unsigned().into(),
            (Value::Int64(value), _) => value.into(),
            (Value::Int96(value), _) => int96_nanos(value),
            (Value::Float(value), _) => rank(value.into()),
            (Value::Double(value), _) => rank(value),
            (Value::Bytes(&[low, high]), Order::Float16) => {
                rank(widen(u16::from_le_bytes([low, high])))
            }
            (Value::Bytes(bytes), _) => return Key::Bytes(bytes.into()),
        })
    }

    /// `None` for a null.
    pub(super) fn literal(self, literal: &Literal) -> Result<Option<Key<'static>>> {
        use Order::*;
        Ok(Some(match (literal, self.order) {
            (Literal::Null, _) => return Ok(None),
            (&Literal::Boolean(value), Boolean) => Key::Number(value.into()),
            (&Literal::Integer(value), Int32 | UInt32 | Int64 | UInt64 | Int96Timestamp) => {
                Key::Number(value)
            }
            (&Literal::Integer(value), Float16 | Float | Double)
                if value as f64 as i128 == value && value != i128::MAX =>
            {
                Key::Number(rank(value as f64))
            }
            (&Literal::Float(value), Float16 | Float | Double) => Key::Number(rank(value)),
            (Literal::Integer(value), Decimal) => self.decimal(&value.to_be_bytes()),
            (Literal::Bytes(bytes), Decimal) if !bytes.is_empty() => self.decimal(bytes),
            (Literal::Bytes(bytes), Bytes) => Key::Bytes(bytes.clone().into()),
            (literal, _) => {
                let kind = match literal {
                    Literal::Bytes(bytes) => format!("{} bytes", bytes.len()),
                    other => format!("{other:?}"),
                };
                return Err(invalid!(
                    "{} values cannot be compared with {kind}",
                    self.physical
                ));
            }
        }))
    }

    /// The number in as many bytes as a column of fixed length gives it, if it fits.
    fn decimal(self, mut bytes: &[u8]) -> Key<'static> {
        /// No real decimal is wider, and the schema alone must not size an allocation.
        const WIDEST: usize = 1024;
        while let [first, rest @ ..] = bytes
            && rest
                .first()
                .is_some_and(|next| next.cast_signed() >> 7 == first.cast_signed())
        {
            bytes = rest;
        }
        let width = match self.physical {
            PhysicalType::FixedLenByteArray(width @ ..=WIDEST) => width,
            _ => 0,
        };
        let fill = bytes.first().map_or(0, |first| first.cast_signed() >> 7);
        let mut padded = vec![fill.cast_unsigned(); width.saturating_sub(bytes.len())];
        padded.extend_from_slice(bytes);
        Key::Bytes(padded.into())
    }

    #[inline(always)]
    pub(super) fn compare(self, a: &Key<'_>, b: &Key<'_>) -> Ordering {
        match (a, b) {
            (Key::Number(a), Key::Number(b)) => a.cmp(b),
            (Key::Bytes(a), Key::Bytes(b)) => self.order.compare(a, b).unwrap_or(Ordering::Equal),
            (Key::Number(_), Key::Bytes(_)) => Ordering::Less,
            (Key::Bytes(_), Key::Number(_)) => Ordering::Greater,
        }
    }

    /// The keys of the bounds, unless the keys between them may be in another order than the values.
    pub(super) fn span(self, summary: &Summary) -> Option<[Key<'_>; 2]> {
        let bounds = summary.bounds.as_ref()?;
        let is_regular = |bound: &Value<'_>| match (*bound, self.modulus()) {
            (Value::Int32(value), Some(modulus)) => (0..modulus).contains(&value),
            (Value::Int96(value), _) => matches!(int96::parts(value), (0.., 0..NANOS_PER_DAY)),
            _ => true,
        };
        let ends = [bounds.min(), bounds.max()];
        ends.iter()
            .all(is_regular)
            .then(|| ends.map(|end| self.key(end)))
    }

    /// Whether [`may_be_in`](Self::may_be_in) can tell anything of `key`. It cannot if the value
    /// has countless stored forms, or one that writers do not agree on.
    pub(super) fn can_look_up(self, key: &Key<'_>) -> bool {
        match (key, self.order, self.physical) {
            (_, Order::Boolean | Order::Int96Timestamp, _) => false,
            (Key::Bytes(bytes), Order::Decimal, physical) => {
                matches!(physical, PhysicalType::FixedLenByteArray(width) if width <= bytes.len())
            }
            (Key::Number(NAN), ..) => !self.is_float(),
            _ => true,
        }
    }

    /// Whether any stored form of `key` may be in `filter`.
    pub(super) fn may_be_in(self, key: &Key<'_>, filter: &BloomFilter) -> bool {
        let number = match key {
            _ if !self.can_look_up(key) => return true,
            Key::Bytes(bytes) => return filter.may_contain(Value::Bytes(bytes)),
            &Key::Number(number) => number,
        };
        // A cast may change the number, and then the column cannot hold it.
        let holds = |value: Value<'_>| {
            self.compare(&self.key(value), key).is_eq() && filter.may_contain(value)
        };
        // Of the two signs, both give the key of zero.
        let magnitude = f64::from_bits(number.unsigned_abs() as u64);
        let mut floats = [magnitude, -magnitude].into_iter();
        match self.order {
            Order::Int32 | Order::UInt32 => [0, self.modulus().unwrap_or(0)]
                .into_iter()
                .any(|offset| holds(Value::Int32((number as i32).wrapping_sub(offset)))),
            Order::Float => floats.any(|float| holds(Value::Float(float as f32))),
            Order::Double => floats.any(|float| holds(Value::Double(float))),
            Order::Float16 => {
                let forms = [0, 0x8000].map(|sign| (narrow(magnitude) | sign).to_le_bytes());
                forms.iter().any(|form| holds(Value::Bytes(form)))
            }
            _ => holds(Value::Int64(number as i64)),
        }
    }
}

/// A number that orders as `float` does, with one zero and one NaN.
#[inline(always)]
fn rank(float: f64) -> i128 {
    let magnitude = float.abs().to_bits().cast_signed();
    match float {
        _ if float.is_nan() => NAN,
        ..0.0 => magnitude.wrapping_neg().into(),
        _ => magnitude.into(),
    }
}

/// The value of a FLOAT16.
fn widen(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match bits >> 10 & 31 {
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        0 => fraction / f64::from(1 << 24),
        exponent => (1024.0 + fraction) * f64::from(1_u32 << exponent) / f64::from(1 << 25),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

/// The greatest FLOAT16 that is at most `magnitude`. Their bits order as they do.
fn narrow(magnitude: f64) -> u16 {
    (0..15).rev().fold(0, |bits, bit| match bits | 1 << bit {
        more if widen(more) <= magnitude => more,
        _ => bits,
    })
}
