use std::ops::Range;

use bitvec::prelude::{BitSlice, BitVec};
use bytemuck::{bytes_of, cast_slice};

use crate::Word;
use crate::{ByteArrays, ByteArraysRef, FixedArrays, FixedArraysRef, ValueType, Values};

/// One value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// BOOLEAN.
    Boolean(bool),
    /// INT32.
    Int32(i32),
    /// INT64.
    Int64(i64),
    /// INT96, as stored.
    Int96([u8; 12]),
    /// FLOAT.
    Float(f32),
    /// DOUBLE.
    Double(f64),
    /// BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY.
    Bytes(&'a [u8]),
}

impl Value<'_> {
    /// The bytes that statistics store and Bloom filters hash: those of PLAIN, but without a byte
    /// array's length, and with a whole byte for a boolean.
    ///
    /// ```
    /// # use parqodec_encodings::Value;
    /// assert_eq!(Value::Int32(258).as_bytes(), [2, 1, 0, 0]);
    /// assert_eq!(Value::Boolean(true).as_bytes(), [1]);
    /// ```
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Boolean(value) => bytes_of(value),
            Self::Int32(value) => bytes_of(value),
            Self::Int64(value) => bytes_of(value),
            Self::Int96(value) => value,
            Self::Float(value) => bytes_of(value),
            Self::Double(value) => bytes_of(value),
            Self::Bytes(value) => value,
        }
    }
}

/// Borrowed [`Values`]. Slices, arrays and vectors of numbers convert into it.
#[derive(Clone, Copy, Debug)]
pub enum ValuesRef<'a> {
    /// BOOLEAN.
    Boolean(&'a BitSlice<Word>),
    /// INT32.
    Int32(&'a [i32]),
    /// INT64.
    Int64(&'a [i64]),
    /// INT96, as stored.
    Int96(&'a [[u8; 12]]),
    /// FLOAT.
    Float(&'a [f32]),
    /// DOUBLE.
    Double(&'a [f64]),
    /// BYTE_ARRAY.
    ByteArray(ByteArraysRef<'a>),
    /// FIXED_LEN_BYTE_ARRAY.
    Fixed(FixedArraysRef<'a>),
    /// Values of any type as positions in a dictionary.
    Dictionary {
        /// For each value, its index in `entries`.
        keys: &'a [u32],
        /// The dictionary.
        entries: &'a Values,
    },
}

impl<'a> ValuesRef<'a> {
    /// The type of the values; for keys, of their entries. Never [`ValueType::Text`].
    #[inline]
    pub fn value_type(self) -> ValueType {
        match self {
            Self::Boolean(_) => ValueType::Boolean,
            Self::Int32(_) => ValueType::Int32,
            Self::Int64(_) => ValueType::Int64,
            Self::Int96(_) => ValueType::Int96,
            Self::Float(_) => ValueType::Float,
            Self::Double(_) => ValueType::Double,
            Self::ByteArray(_) => ValueType::ByteArray,
            Self::Fixed(values) => ValueType::Fixed(values.width()),
            Self::Dictionary { entries, .. } => entries.value_type(),
        }
    }

    /// The number of values.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Boolean(values) => values.len(),
            Self::Int32(values) => values.len(),
            Self::Int64(values) => values.len(),
            Self::Int96(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Double(values) => values.len(),
            Self::ByteArray(values) => values.views().len(),
            Self::Fixed(values) => values.len(),
            Self::Dictionary { keys, .. } => keys.len(),
        }
    }

    /// Whether there are no values.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The value at `index`, looked up if it is a key.
    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        Some(match self {
            Self::Boolean(values) => Value::Boolean(*values.get(index)?),
            Self::Int32(values) => Value::Int32(*values.get(index)?),
            Self::Int64(values) => Value::Int64(*values.get(index)?),
            Self::Int96(values) => Value::Int96(*values.get(index)?),
            Self::Float(values) => Value::Float(*values.get(index)?),
            Self::Double(values) => Value::Double(*values.get(index)?),
            Self::ByteArray(values) => Value::Bytes(values.get(index)?),
            Self::Fixed(values) => Value::Bytes(values.get(index)?),
            Self::Dictionary { keys, entries } => entries.get(*keys.get(index)? as usize)?,
        })
    }

    /// The values in order. It ends early at a key that has no entry.
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> + Clone {
        (0..).map_while(move |index| self.get(index))
    }

    /// The values in `range`, if there are that many.
    pub fn slice(self, range: Range<usize>) -> Option<Self> {
        Some(match self {
            Self::Boolean(values) => Self::Boolean(values.get(range)?),
            Self::Int32(values) => Self::Int32(values.get(range)?),
            Self::Int64(values) => Self::Int64(values.get(range)?),
            Self::Int96(values) => Self::Int96(values.get(range)?),
            Self::Float(values) => Self::Float(values.get(range)?),
            Self::Double(values) => Self::Double(values.get(range)?),
            Self::ByteArray(values) => Self::ByteArray(values.slice(range)?),
            Self::Fixed(values) => Self::Fixed(values.slice(range)?),
            Self::Dictionary { keys, entries } => Self::Dictionary {
                keys: keys.get(range)?,
                entries,
            },
        })
    }

    /// The bytes that the values take when PLAIN encoded.
    pub fn plain_size(self) -> usize {
        match self {
            Self::Boolean(values) => values.len().div_ceil(8),
            Self::ByteArray(values) => 4 * values.views().len() + values.total_length(),
            Self::Dictionary { keys, entries } => match entries.value_type() {
                ValueType::Boolean => keys.len().div_ceil(8),
                ValueType::ByteArray => (self.iter())
                    .map(|value| match value {
                        Value::Bytes(bytes) => 4 + bytes.len(),
                        _ => 0,
                    })
                    .sum(),
                other => keys.len().saturating_mul(other.slot_size()),
            },
            _ => self.fixed_size_bytes().len(),
        }
    }

    /// The PLAIN encoding of values of a fixed size. Empty for other values.
    pub(crate) fn fixed_size_bytes(self) -> &'a [u8] {
        match self {
            Self::Int32(values) => cast_slice(values),
            Self::Int64(values) => cast_slice(values),
            Self::Int96(values) => values.as_flattened(),
            Self::Float(values) => cast_slice(values),
            Self::Double(values) => cast_slice(values),
            Self::Fixed(values) => values.as_bytes(),
            Self::Boolean(_) | Self::ByteArray(_) | Self::Dictionary { .. } => &[],
        }
    }
}

macro_rules! from_numbers {
    ($($variant:ident($number:ty)),*) => {$(
        impl<'a> From<&'a [$number]> for ValuesRef<'a> {
            fn from(values: &'a [$number]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a, const N: usize> From<&'a [$number; N]> for ValuesRef<'a> {
            fn from(values: &'a [$number; N]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a> From<&'a Vec<$number>> for ValuesRef<'a> {
            fn from(values: &'a Vec<$number>) -> Self {
                Self::$variant(values)
            }
        }
    )*};
}
from_numbers!(
    Int32(i32),
    Int64(i64),
    Int96([u8; 12]),
    Float(f32),
    Double(f64)
);

macro_rules! from_containers {
    ($($values:ident: $container:ty => $borrowed:expr,)*) => {$(
        impl<'a> From<$container> for ValuesRef<'a> {
            fn from($values: $container) -> Self {
                $borrowed
            }
        }
    )*};
}
from_containers! {
    values: &'a Values => values.as_ref(),
    values: &'a BitSlice<Word> => Self::Boolean(values),
    values: &'a BitVec<Word> => Self::Boolean(values),
    values: &'a ByteArrays => Self::ByteArray(values.as_ref()),
    values: &'a FixedArrays => Self::Fixed(values.as_ref()),
    values: FixedArraysRef<'a> => Self::Fixed(values),
}
