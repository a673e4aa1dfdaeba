//! The writing half.

use std::fmt;

use crate::error::Cause;
use crate::{Codec, Compression, Error};

/// Compresses pages with any codec and level, reusing its contexts and its output buffer.
///
/// The bytes that come out depend on the page and the [`Compression`] alone, never on earlier calls.
#[derive(Default)]
pub struct Compressor {
    /// Keeps its length between calls, so that it is zeroed only where it grows.
    scratch: Vec<u8>,
    #[cfg(feature = "snappy")]
    snappy: crate::snappy::Encoder,
    #[cfg(feature = "gzip")]
    gzip: crate::gzip::Encoder,
    #[cfg(any(feature = "zstd", feature = "zstd-rust"))]
    zstd: crate::zstd::Encoder,
}

impl Compressor {
    /// A compressor that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses `input`. The result is in the compressor's own buffer, or is `input` itself for
    /// [`Compression::UNCOMPRESSED`].
    ///
    /// # Errors
    ///
    /// Memory ran out, or the page is too large for the codec (Snappy stops short of 4 GiB).
    pub fn compress<'a>(
        &'a mut self,
        compression: Compression,
        input: &'a [u8],
    ) -> Result<&'a [u8], Error> {
        let codec = compression.codec();
        let level = compression.level().unwrap_or_default();
        let out = &mut self.scratch;
        let written = match codec {
            Codec::Uncompressed => return Ok(input),
            #[cfg(feature = "snappy")]
            Codec::Snappy => self.snappy.compress(input, out),
            #[cfg(feature = "gzip")]
            Codec::Gzip => self.gzip.compress(input, level, out),
            #[cfg(any(feature = "zstd", feature = "zstd-rust"))]
            Codec::Zstd => self.zstd.compress(input, level, out),
            #[cfg(feature = "lz4")]
            Codec::Lz4Raw => crate::lz4::compress(input, out),
            #[cfg(feature = "brotli")]
            Codec::Brotli => crate::brotli::compress(input, level, out),
            _ => Err(Cause::Unavailable),
        };
        match written.and_then(|len| crate::buffer::prefix(out, len)) {
            Ok(bytes) => Ok(bytes),
            Err(cause) => Err(cause.of(codec)),
        }
    }
}

impl fmt::Debug for Compressor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compressor").finish_non_exhaustive()
    }
}
