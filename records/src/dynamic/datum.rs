use half::f16;

use super::Row;
use crate::variant::Variant;
use crate::{Decimal, Interval, LogicalValue, Time, Timestamp};

/// An owned value of any type and nesting. Its leaves are those of [`LogicalValue`].
///
/// It can be written to any column that holds it exactly: an integer to any integer, decimal or
/// float column with room for it, or a timestamp to any unit in which it is whole.
///
/// ```
/// use parqodec_records::Datum;
///
/// let scores = Datum::from_iter([Some(7), None]);
/// assert_eq!(scores, Datum::List(vec![Datum::Signed(7), Datum::Null]));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// A null, in place of a leaf, list, map or struct.
    #[default]
    Null,
    /// BOOLEAN.
    Boolean(bool),
    /// A signed integer of any width.
    Signed(i64),
    /// An unsigned integer of any width.
    Unsigned(u64),
    /// FLOAT16.
    Float16(f16),
    /// FLOAT.
    Float(f32),
    /// DOUBLE.
    Double(f64),
    /// DECIMAL: an integer, and its digits after the point.
    Decimal(i128, u32),
    /// The same for an integer of more than 128 bits, in big-endian two's complement.
    WideDecimal(Vec<u8>, u32),
    /// STRING, ENUM and JSON.
    Text(String),
    /// Any other bytes, BSON and geometry included.
    Binary(Vec<u8>),
    /// UUID.
    Uuid([u8; 16]),
    /// DATE: days from 1970-01-01.
    Date(i32),
    /// TIME.
    Time(Time),
    /// TIMESTAMP and INT96.
    Timestamp(Timestamp),
    /// INTERVAL.
    Interval(Interval),
    /// A VARIANT group with all its columns. It is rebuilt on reading, and shredded on writing.
    Variant {
        /// The first argument of [`Variant::new`].
        metadata: Box<[u8]>,
        /// The second.
        value: Box<[u8]>,
    },
    /// A list, in any layout.
    List(Vec<Datum>),
    /// Keys with their values, in the file's order. A map without values has nulls.
    Map(Vec<(Datum, Datum)>),
    /// Any other group.
    Struct(Row),
}

impl Datum {
    /// A leaf or a null, borrowed. It displays as its text form.
    #[inline]
    pub fn as_leaf(&self) -> Option<LogicalValue<'_>> {
        use LogicalValue as V;
        Some(match *self {
            Self::Null => V::Null,
            Self::Boolean(it) => V::Boolean(it),
            Self::Signed(it) => V::Signed(it),
            Self::Unsigned(it) => V::Unsigned(it),
            Self::Float16(it) => V::Float16(it),
            Self::Float(it) => V::Float(it),
            Self::Double(it) => V::Double(it),
            Self::Decimal(it, scale) => V::Decimal(Decimal::new(it, scale)),
            Self::WideDecimal(ref it, scale) => V::Decimal(Decimal::from_be_bytes(it, scale)?),
            Self::Text(ref it) => V::Text(it),
            Self::Binary(ref it) => V::Binary(it),
            Self::Uuid(it) => V::Uuid(it),
            Self::Date(it) => V::Date(it),
            Self::Time(it) => V::Time(it),
            Self::Timestamp(it) => V::Timestamp(it),
            Self::Interval(it) => V::Interval(it),
            Self::Variant { .. } | Self::List(_) | Self::Map(_) | Self::Struct(_) => return None,
        })
    }
}

impl From<LogicalValue<'_>> for Datum {
    #[inline]
    fn from(value: LogicalValue<'_>) -> Self {
        use LogicalValue as V;
        match value {
            V::Null => Self::Null,
            V::Boolean(it) => Self::Boolean(it),
            V::Signed(it) => Self::Signed(it),
            V::Unsigned(it) => Self::Unsigned(it),
            V::Float16(it) => Self::Float16(it),
            V::Float(it) => Self::Float(it),
            V::Double(it) => Self::Double(it),
            V::Decimal(it) => match it.unscaled() {
                Some(unscaled) => Self::Decimal(unscaled, it.scale()),
                None => Self::WideDecimal(it.wide_bytes().to_vec(), it.scale()),
            },
            V::Text(it) => Self::Text(it.to_owned()),
            V::Binary(it) => Self::Binary(it.to_vec()),
            V::Uuid(it) => Self::Uuid(it),
            V::Date(it) => Self::Date(it),
            V::Time(it) => Self::Time(it),
            V::Timestamp(it) => Self::Timestamp(it),
            V::Interval(it) => Self::Interval(it),
        }
    }
}

impl From<Variant<'_>> for Datum {
    fn from(variant: Variant<'_>) -> Self {
        Self::Variant {
            metadata: variant.metadata().as_bytes().into(),
            value: variant.value_bytes().into(),
        }
    }
}

macro_rules! from_plain_types {
    ($($($plain:ty),* => $variant:ident;)*) => {$($(
        impl From<$plain> for Datum {
            fn from(value: $plain) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}
from_plain_types! {
    bool => Boolean;
    i8, i16, i32, i64 => Signed;
    u8, u16, u32, u64 => Unsigned;
    f16 => Float16;
    f32 => Float;
    f64 => Double;
    &str, String => Text;
    &[u8], Vec<u8> => Binary;
    Time => Time;
    Timestamp => Timestamp;
    Interval => Interval;
    Row => Struct;
}

impl<T: Into<Self>> From<Option<T>> for Datum {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

/// Makes a list.
impl<T: Into<Self>> FromIterator<T> for Datum {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self::List(elements.into_iter().map(T::into).collect())
    }
}
