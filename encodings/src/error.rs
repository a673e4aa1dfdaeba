use std::fmt;

use crate::{Encoding, ValueType};

/// Why values or levels could not be decoded or encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Error {
    /// The `size` bytes of input end inside `what`.
    Truncated { what: &'static str, size: usize },
    /// The input gives an impossible `value` for `what`.
    Invalid { what: &'static str, value: i128 },
    /// The input gives a `value` for `what` that a later specification may define.
    Unknown { what: &'static str, value: u8 },
    /// The `value` of `what` is above `max`.
    TooLarge {
        what: &'static str,
        value: u64,
        max: u64,
    },
    /// A dictionary of `entries` values has no `key`.
    KeyOutOfRange { key: u32, entries: usize },
    /// The input holds `actual` of `what`, where `expected` belong.
    Mismatch {
        what: &'static str,
        expected: usize,
        actual: usize,
    },
    /// In an ALP page's `vector`, the `value` of `what` is above `max`.
    BadVector {
        vector: usize,
        what: &'static str,
        value: usize,
        max: usize,
    },
    /// An ALP page puts `vector` at `offset`, but what comes before it ends at `expected`.
    MisplacedVector {
        vector: usize,
        offset: usize,
        expected: usize,
    },
    /// A text value is not UTF-8.
    InvalidUtf8,
    /// Decoding takes `needed` bytes, more than [`Decoder::set_limit`](crate::Decoder::set_limit)
    /// allows or than can be allocated.
    LimitExceeded { needed: usize },
    /// The specification does not allow `encoding` on `value_type`.
    UnsupportedType {
        encoding: Encoding,
        value_type: ValueType,
    },
    /// The caller passed `actual` values where `expected` ones belong.
    WrongType {
        expected: ValueType,
        actual: ValueType,
    },
    /// The caller asked for values where there are keys into a dictionary.
    Keys,
}

impl Error {
    #[cold]
    pub(crate) fn truncated(what: &'static str, data: &[u8]) -> Self {
        let size = data.len();
        Self::Truncated { what, size }
    }

    #[cold]
    pub(crate) fn invalid(what: &'static str, value: impl Into<i128>) -> Self {
        let value = value.into();
        Self::Invalid { what, value }
    }

    #[cold]
    pub(crate) fn too_large(what: &'static str, value: u64, max: u64) -> Self {
        Self::TooLarge { what, value, max }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated { what, size } => {
                write!(f, "{what} cut short: the data ends after {size} bytes")
            }
            Self::Invalid { what, value } => write!(f, "{value} is not a valid {what}"),
            Self::Unknown { what, value } => write!(f, "{what} {value} is not supported"),
            Self::TooLarge { what, value, max } => {
                write!(f, "{what} is {value}, but can be at most {max}")
            }
            Self::KeyOutOfRange { key, entries } => {
                write!(f, "key {key} is outside a dictionary of {entries} entries")
            }
            Self::Mismatch {
                what,
                expected,
                actual,
            } => write!(f, "expected {expected} {what}, found {actual}"),
            Self::BadVector {
                vector,
                what,
                value,
                max,
            } => write!(
                f,
                "the {what} of ALP vector {vector} is {value}, but can be at most {max}"
            ),
            Self::MisplacedVector {
                vector,
                offset,
                expected,
            } => write!(
                f,
                "the offset of ALP vector {vector} is {offset}, but must be {expected}"
            ),
            Self::Keys => f.write_str("the values are keys into a dictionary; expand them first"),
            Self::InvalidUtf8 => f.write_str("a text value is not valid UTF-8"),
            Self::LimitExceeded { needed } => {
                write!(f, "the values expand to {needed} bytes, past the limit")
            }
            Self::UnsupportedType {
                encoding,
                value_type,
            } => write!(f, "{encoding} cannot encode {value_type} values"),
            Self::WrongType { expected, actual } => {
                write!(f, "expected {expected} values, found {actual}")
            }
        }
    }
}

impl std::error::Error for Error {}
