//! Parquet's compression codecs: a page in, a page out, with contexts and buffers reused.
//!
//! ```
//! use parqodec_compression::{Compression, Compressor, Decompressor};
//!
//! let page = b"to be or not to be, ".repeat(100);
//! let compression = Compression::default();
//!
//! let mut compressor = Compressor::new();
//! let stored = compressor.compress(compression, &page)?;
//!
//! let mut out = Vec::new();
//! Decompressor::new().decompress(compression.codec(), stored, page.len(), &mut out)?;
//! assert_eq!(out, page);
//! # Ok::<(), parqodec_compression::Error>(())
//! ```
//!
//! # Codecs and features
//!
//! | Codec | Feature | Levels (default) | Library |
//! |---|---|---|---|
//! | `SNAPPY` | `snappy` | | `snap` compresses, this crate decompresses |
//! | `GZIP` | `gzip` | 0 to 9 (6) | `flate2` on `zlib-rs` |
//! | `ZSTD` | `zstd` | -131072 to 22 (1) | `zstd`, the only C dependency |
//! | `ZSTD` | `zstd-rust` | the same | `structured-zstd`, which needs Rust 1.92 |
//! | `LZ4_RAW`, and `LZ4` to read | `lz4` | | `lz4_flex` |
//! | `BROTLI` | `brotli` | 0 to 11 (2) | `brotli` |
//!
//! All features but `zstd-rust` are on by default. If both ZSTD features are on, the C library
//! is used. `LZO` is not supported.

#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]
// The codecs share helpers and error causes, and a partial build uses only some of them.
#![cfg_attr(
    not(all(
        feature = "snappy",
        feature = "gzip",
        feature = "zstd",
        feature = "lz4",
        feature = "brotli"
    )),
    allow(dead_code, unused_imports, unused_variables)
)]

mod buffer;
mod codec;
mod compression;
mod compressor;
mod decompressor;
mod error;

#[cfg(feature = "brotli")]
mod brotli;
#[cfg(feature = "gzip")]
mod gzip;
#[cfg(feature = "lz4")]
mod lz4;
#[cfg(feature = "snappy")]
mod snappy;
#[cfg(feature = "zstd")]
#[path = "zstd/c.rs"]
mod zstd;
#[cfg(all(feature = "zstd-rust", not(feature = "zstd")))]
#[path = "zstd/rust.rs"]
mod zstd;

pub use codec::Codec;
pub use compression::Compression;
pub use compressor::Compressor;
pub use decompressor::Decompressor;
pub use error::{Error, ErrorKind};
