use std::fmt;

use crate::{Error, Result, ValueType};

/// An encoding of values that needs no dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Values back to back. Any type.
    Plain,
    /// Hybrid run-length encoding behind a four-byte length. Booleans.
    Rle,
    /// Bit-packed differences. INT32 and INT64.
    DeltaBinaryPacked,
    /// All lengths, then all bytes. BYTE_ARRAY.
    DeltaLengthByteArray,
    /// Each value as a prefix of the last one plus a suffix. Both kinds of byte array.
    DeltaByteArray,
    /// One stream per byte position. Numbers and FIXED_LEN_BYTE_ARRAY.
    ByteStreamSplit,
    /// Floats as bit-packed decimal integers. FLOAT and DOUBLE. Few readers have it yet.
    Alp,
}

impl Encoding {
    /// Every encoding.
    pub const ALL: &[Self] = &[
        Self::Plain,
        Self::Rle,
        Self::DeltaBinaryPacked,
        Self::DeltaLengthByteArray,
        Self::DeltaByteArray,
        Self::ByteStreamSplit,
        Self::Alp,
    ];

    /// Whether the specification allows this encoding on `value_type`.
    pub fn supports(self, value_type: ValueType) -> bool {
        use ValueType::{Boolean, ByteArray, Double, Fixed, Float, Int32, Int64, Text};
        match self {
            _ if value_type == Fixed(0) => false,
            Self::Plain => true,
            Self::Rle => value_type == Boolean,
            Self::DeltaBinaryPacked => matches!(value_type, Int32 | Int64),
            Self::DeltaLengthByteArray => matches!(value_type, ByteArray | Text),
            Self::DeltaByteArray => matches!(value_type, ByteArray | Text | Fixed(_)),
            Self::ByteStreamSplit => {
                matches!(value_type, Int32 | Int64 | Float | Double | Fixed(_))
            }
            Self::Alp => matches!(value_type, Float | Double),
        }
    }

    pub(crate) fn check(self, value_type: ValueType) -> Result<()> {
        match self.supports(value_type) {
            true => Ok(()),
            false => Err(Error::UnsupportedType {
                encoding: self,
                value_type,
            }),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "PLAIN",
            Self::Rle => "RLE",
            Self::DeltaBinaryPacked => "DELTA_BINARY_PACKED",
            Self::DeltaLengthByteArray => "DELTA_LENGTH_BYTE_ARRAY",
            Self::DeltaByteArray => "DELTA_BYTE_ARRAY",
            Self::ByteStreamSplit => "BYTE_STREAM_SPLIT",
            Self::Alp => "ALP",
        })
    }
}
