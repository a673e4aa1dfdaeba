use std::fmt;

use parqodec_format::Type;

use crate::{Error, Result};

/// How a column's values are stored. It displays as the spec names it, such as `BYTE_ARRAY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhysicalType {
    /// One bit.
    Boolean,
    /// A 32-bit integer.
    Int32,
    /// A 64-bit integer.
    Int64,
    /// Twelve bytes, in practice a legacy timestamp.
    Int96,
    /// A 32-bit float.
    Float,
    /// A 64-bit float.
    Double,
    /// Any number of bytes.
    ByteArray,
    /// This many bytes. In a schema it is from 1 to `i32::MAX`.
    FixedLenByteArray(usize),
}

/// How the values of a type compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SortOrder {
    /// As the signed numbers that they stand for, floats and decimals in bytes included.
    Signed,
    /// As unsigned integers, or byte by byte.
    Unsigned,
    /// In no defined way, so that bounds mean nothing.
    Undefined,
}

impl PhysicalType {
    /// The greatest precision of a DECIMAL of this type, or `None` if it cannot hold one.
    pub fn most_digits(self) -> Option<u32> {
        const FOOTER_LIMIT: u32 = i32::MAX as u32;
        Some(match self {
            Self::Int32 => 9,
            Self::Int64 => 18,
            Self::ByteArray => FOOTER_LIMIT,
            Self::FixedLenByteArray(length) => {
                let magnitude_bits = 8.0 * length as f64 - 1.0;
                FOOTER_LIMIT.min((magnitude_bits * std::f64::consts::LOG10_2) as u32)
            }
            _ => return None,
        })
    }

    /// The type of a schema element, which needs its `type_length` only for fixed-length arrays.
    ///
    /// # Errors
    ///
    /// If the type does not exist, or its length is missing or below 1.
    #[inline]
    pub fn from_thrift(r#type: Type, type_length: Option<i32>) -> Result<Self> {
        Ok(match r#type {
            Type::BOOLEAN => Self::Boolean,
            Type::INT32 => Self::Int32,
            Type::INT64 => Self::Int64,
            Type::INT96 => Self::Int96,
            Type::FLOAT => Self::Float,
            Type::DOUBLE => Self::Double,
            Type::BYTE_ARRAY => Self::ByteArray,
            Type::FIXED_LEN_BYTE_ARRAY => match type_length {
                Some(length @ 1..) => Self::FixedLenByteArray(length as usize),
                Some(length) => return Err(Error::invalid(bad_length(length))),
                None => return Err(Error::invalid("FIXED_LEN_BYTE_ARRAY has no length")),
            },
            other => return Err(Error::invalid(format!("unknown physical type {other}"))),
        })
    }

    /// The Thrift enum's value, which leaves out a fixed length.
    pub fn to_thrift(self) -> Type {
        match self {
            Self::Boolean => Type::BOOLEAN,
            Self::Int32 => Type::INT32,
            Self::Int64 => Type::INT64,
            Self::Int96 => Type::INT96,
            Self::Float => Type::FLOAT,
            Self::Double => Type::DOUBLE,
            Self::ByteArray => Type::BYTE_ARRAY,
            Self::FixedLenByteArray(_) => Type::FIXED_LEN_BYTE_ARRAY,
        }
    }

    /// The `type_length` of a schema element, if this type has one that a footer can hold.
    pub(crate) fn type_length(self) -> Option<i32> {
        match self {
            Self::FixedLenByteArray(length @ 1..) => length.try_into().ok(),
            _ => None,
        }
    }

    pub(crate) fn check(self) -> Result<(), String> {
        match (self, self.type_length()) {
            (Self::FixedLenByteArray(length), None) => Err(bad_length(length)),
            _ => Ok(()),
        }
    }

    pub(crate) fn sort_order(self) -> SortOrder {
        match self {
            Self::Int32 | Self::Int64 | Self::Float | Self::Double => SortOrder::Signed,
            Self::Boolean | Self::ByteArray | Self::FixedLenByteArray(_) => SortOrder::Unsigned,
            Self::Int96 => SortOrder::Undefined,
        }
    }
}

fn bad_length(length: impl fmt::Display) -> String {
    let max = i32::MAX;
    format!("the length of a FIXED_LEN_BYTE_ARRAY must be from 1 to {max}, not {length}")
}

impl fmt::Display for PhysicalType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FixedLenByteArray(length) => f.pad(&format!("{}({length})", self.to_thrift())),
            _ => self.to_thrift().fmt(f),
        }
    }
}
