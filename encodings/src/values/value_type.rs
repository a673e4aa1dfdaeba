use std::fmt;

use crate::{Error, Result, View};

/// What an encoding needs to know of a column: its physical type, and whether it is text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// BOOLEAN.
    Boolean,
    /// INT32.
    Int32,
    /// INT64.
    Int64,
    /// INT96.
    Int96,
    /// FLOAT.
    Float,
    /// DOUBLE.
    Double,
    /// BYTE_ARRAY.
    ByteArray,
    /// BYTE_ARRAY that decoders check as UTF-8.
    Text,
    /// FIXED_LEN_BYTE_ARRAY of this many bytes.
    Fixed(usize),
}

impl ValueType {
    /// The bytes that a value takes in [`Values`](crate::Values), rounded up, without the
    /// buffers that byte arrays point into.
    pub fn slot_size(self) -> usize {
        match self {
            Self::Boolean => 1,
            Self::Int32 | Self::Float => 4,
            Self::Int64 | Self::Double => 8,
            Self::Int96 => 12,
            Self::ByteArray | Self::Text => size_of::<View>(),
            Self::Fixed(width) => width,
        }
    }

    /// Fails unless `actual` is the same physical type.
    #[inline]
    pub(crate) fn check(self, actual: Self) -> Result<()> {
        match actual == self || (self, actual) == (Self::Text, Self::ByteArray) {
            true => Ok(()),
            false => Err(self.mismatch(actual)),
        }
    }

    #[cold]
    pub(crate) fn mismatch(self, actual: Self) -> Error {
        Error::WrongType {
            expected: self,
            actual,
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "BOOLEAN",
            Self::Int32 => "INT32",
            Self::Int64 => "INT64",
            Self::Int96 => "INT96",
            Self::Float => "FLOAT",
            Self::Double => "DOUBLE",
            Self::ByteArray | Self::Text => "BYTE_ARRAY",
            Self::Fixed(width) => return write!(f, "FIXED_LEN_BYTE_ARRAY({width})"),
        })
    }
}
