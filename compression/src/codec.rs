//! The codecs that the format names, and the facts about each.

use std::fmt;

/// A compression codec of the Parquet format. It displays as the specification's name.
///
/// ```
/// assert_eq!(parqodec_compression::Codec::Lz4Raw.to_string(), "LZ4_RAW");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// The bytes as they are.
    Uncompressed,
    /// One Snappy block, without the framing format.
    Snappy,
    /// One or more gzip members (RFC 1952).
    Gzip,
    /// LZO, which this crate neither reads nor writes.
    Lzo,
    /// One Brotli stream (RFC 7932).
    Brotli,
    /// The deprecated LZ4 codec, read only: Hadoop's blocks, an LZ4 frame or a bare block.
    Lz4,
    /// One or more Zstandard frames (RFC 8878).
    Zstd,
    /// One LZ4 block.
    Lz4Raw,
}

/// The levels that a codec takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Levels {
    pub(crate) min: i32,
    pub(crate) max: i32,
    pub(crate) default: i32,
}

impl Codec {
    /// Whether this build can decompress the codec.
    pub const fn is_available(self) -> bool {
        match self {
            Self::Uncompressed => true,
            Self::Snappy => cfg!(feature = "snappy"),
            Self::Gzip => cfg!(feature = "gzip"),
            Self::Lzo => false,
            Self::Brotli => cfg!(feature = "brotli"),
            Self::Lz4 | Self::Lz4Raw => cfg!(feature = "lz4"),
            Self::Zstd => cfg!(any(feature = "zstd", feature = "zstd-rust")),
        }
    }

    /// Whether [`decompress_pair`](crate::Decompressor::decompress_pair) is faster than two single calls.
    #[doc(hidden)]
    pub const fn gains_from_pairs(self) -> bool {
        matches!(self, Self::Snappy) && self.is_available()
    }

    /// The cargo feature that builds the codec in.
    pub(crate) fn feature(self) -> Option<&'static str> {
        match self {
            Self::Uncompressed | Self::Lzo => None,
            Self::Snappy => Some("snappy"),
            Self::Gzip => Some("gzip"),
            Self::Brotli => Some("brotli"),
            Self::Lz4 | Self::Lz4Raw => Some("lz4"),
            Self::Zstd => Some("zstd"),
        }
    }

    pub(crate) fn levels(self) -> Option<Levels> {
        let (min, max, default) = match self {
            Self::Gzip => (0, 9, 6),
            Self::Brotli => (0, 11, 2),
            Self::Zstd => (-131_072, 22, 1),
            _ => return None,
        };
        Some(Levels { min, max, default })
    }

    /// No valid stream of `len` bytes decompresses to more than this.
    pub(crate) fn max_output(self, len: usize) -> usize {
        let ratio = match self {
            Self::Uncompressed => 1,
            // A copy of 64 bytes takes three.
            Self::Snappy => 22,
            // Each further length byte adds 255.
            Self::Lz4 | Self::Lz4Raw => 255,
            // A match of 258 bytes takes two bits.
            Self::Gzip => 1032,
            // A run block of 128 KiB takes four bytes.
            Self::Zstd => 32_768,
            // Brotli's commands can take no bits at all.
            Self::Brotli | Self::Lzo => usize::MAX,
        };
        len.saturating_mul(ratio)
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Uncompressed => "UNCOMPRESSED",
            Self::Snappy => "SNAPPY",
            Self::Gzip => "GZIP",
            Self::Lzo => "LZO",
            Self::Brotli => "BROTLI",
            Self::Lz4 => "LZ4",
            Self::Zstd => "ZSTD",
            Self::Lz4Raw => "LZ4_RAW",
        })
    }
}
