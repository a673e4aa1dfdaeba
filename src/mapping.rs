//! Between what a file states and what the crates beneath can run.
//!
//! The metadata's enums are open, so that a newer writer's value is data. [`Codec`], [`Encoding`]
//! and [`ValueType`] have only what is implemented.
//!
//! ```
//! use parqodec::{Encoding, ErrorKind, format, mapping};
//!
//! assert_eq!(mapping::encoding(format::Encoding::PLAIN)?, Encoding::Plain);
//! let error = mapping::encoding(format::Encoding(99)).unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::Unsupported);
//! # Ok::<(), parqodec::Error>(())
//! ```

use crate::encodings::ValueType;
use crate::error::unsupported;
use crate::format::{self, CompressionCodec};
pub use crate::int96::int96_nanos;
use crate::schema::{Column, PhysicalType};
use crate::{Codec, Encoding, Result};

const CODECS: [(CompressionCodec, Codec); 8] = [
    (CompressionCodec::UNCOMPRESSED, Codec::Uncompressed),
    (CompressionCodec::SNAPPY, Codec::Snappy),
    (CompressionCodec::GZIP, Codec::Gzip),
    (CompressionCodec::LZO, Codec::Lzo),
    (CompressionCodec::BROTLI, Codec::Brotli),
    (CompressionCodec::LZ4, Codec::Lz4),
    (CompressionCodec::ZSTD, Codec::Zstd),
    (CompressionCodec::LZ4_RAW, Codec::Lz4Raw),
];

#[rustfmt::skip]
const ENCODINGS: [(format::Encoding, Encoding); 7] = [
    (format::Encoding::PLAIN, Encoding::Plain),
    (format::Encoding::RLE, Encoding::Rle),
    (format::Encoding::DELTA_BINARY_PACKED, Encoding::DeltaBinaryPacked),
    (format::Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DeltaLengthByteArray),
    (format::Encoding::DELTA_BYTE_ARRAY, Encoding::DeltaByteArray),
    (format::Encoding::BYTE_STREAM_SPLIT, Encoding::ByteStreamSplit),
    (format::Encoding::ALP, Encoding::Alp),
];

/// The codec that a chunk states.
pub fn codec(stored: CompressionCodec) -> Result<Codec> {
    let found = CODECS.iter().find(|pair| pair.0 == stored);
    found
        .map(|pair| pair.1)
        .ok_or_else(|| unsupported!("codec {stored} is not supported"))
}

/// How a chunk states `codec`.
pub fn stored_codec(codec: Codec) -> Result<CompressionCodec> {
    let found = CODECS.iter().find(|pair| pair.1 == codec);
    found
        .map(|pair| pair.0)
        .ok_or_else(|| unsupported!("codec {codec} is not supported"))
}

/// The encoding that a page states for its values. Keys into a dictionary have none, and go to
/// [`Decoder::with_dictionary`](crate::encodings::Decoder::with_dictionary).
pub fn encoding(stored: format::Encoding) -> Result<Encoding> {
    let found = ENCODINGS.iter().find(|pair| pair.0 == stored);
    found
        .map(|pair| pair.1)
        .ok_or_else(|| unsupported!("values in encoding {stored} are not supported"))
}

/// How a page states `encoding`.
pub fn stored_encoding(encoding: Encoding) -> Result<format::Encoding> {
    let found = ENCODINGS.iter().find(|pair| pair.1 == encoding);
    found
        .map(|pair| pair.0)
        .ok_or_else(|| unsupported!("encoding {encoding} is not supported"))
}

/// As [`value_type`], but with `check_utf8` text is [`ValueType::Text`], which decoders check.
pub fn decoded_type(column: &Column, check_utf8: bool) -> ValueType {
    match column.is_text() && check_utf8 {
        true => ValueType::Text,
        false => value_type(column),
    }
}

/// The type of the values of `column`. Text is [`ValueType::ByteArray`] here.
pub fn value_type(column: &Column) -> ValueType {
    match column.physical_type() {
        PhysicalType::Boolean => ValueType::Boolean,
        PhysicalType::Int32 => ValueType::Int32,
        PhysicalType::Int64 => ValueType::Int64,
        PhysicalType::Int96 => ValueType::Int96,
        PhysicalType::Float => ValueType::Float,
        PhysicalType::Double => ValueType::Double,
        PhysicalType::ByteArray => ValueType::ByteArray,
        PhysicalType::FixedLenByteArray(width) => ValueType::Fixed(width),
    }
}

/// The number that an INT32 stands for in an unsigned column of `bits` bits. A writer without
/// unsigned types may extend the sign of a narrow one.
#[inline]
pub fn unsigned_int32(stored: i32, bits: u8) -> u32 {
    match (bits, stored) {
        (8, -0x80..0) => (stored as u8).into(),
        (16, -0x8000..0) => (stored as u16).into(),
        _ => stored.cast_unsigned(),
    }
}
