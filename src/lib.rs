//! A low-level Apache Parquet codec. Columns go in and come out as values plus levels.
//!
//! ```
//! use parqodec::{Batch, BatchRef, Reader, Values, WriteOptions, Writer};
//!
//! // The rows [1, 2], [] and [3].
//! let schema = "message example { repeated int64 scores; }".parse()?;
//! let scores = BatchRef::new(&[1_i64, 2, 3])
//!     .with_repetition(&[0, 1, 0, 0])
//!     .with_definition(&[1, 1, 0, 1]);
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[scores])?;
//! let file = writer.finish()?;
//!
//! let mut column = Reader::from_bytes(file)?.column("scores")?;
//! let mut batch = Batch::new();
//! while column.read(1024, &mut batch)? > 0 {
//!     assert_eq!(batch.values, Values::Int64(vec![1, 2, 3]));
//!     assert_eq!(batch.repetition, [0, 1, 0, 0]);
//!     assert_eq!(batch.definition, [1, 1, 0, 1]);
//! }
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read values and levels | [`Reader`], [`ColumnReader`] |
//! | See metadata and statistics | [`Chunk`] |
//! | Read only the rows that match | [`select`] |
//! | Do the I/O yourself, or divide a file among workers | [`plan`] |
//! | Write | [`Writer`], [`WriteOptions`] |
//! | Write columns in parallel | [`ColumnWriters`] |
//! | Read, decode and write single pages | [`pages`] |
//! | Read and write encrypted files | [`encryption`] |
//! | Turn levels into offsets and null masks, and back | [`nesting`] |
//!
//! No input makes a call panic. An [`Error`] has a [kind](ErrorKind), a cause and a place, and a
//! reader or a writer that has failed repeats its error.
//!
//! The layers beneath are crates of their own: [`format`](mod@format), [`encodings`],
//! [`compression`] and [`schema`].
#![forbid(unsafe_code)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod batch;
mod bloom_filter;
mod budget;
mod columns;
pub mod encryption;
mod error;
pub mod geospatial;
mod int96;
pub mod mapping;
pub mod nesting;
pub mod pages;
pub mod plan;
mod read;
pub mod select;
mod source;
pub mod statistics;
mod write;

pub use bytes::Bytes;
pub use parqodec_compression as compression;
pub use parqodec_encodings as encodings;
pub use parqodec_format as format;
pub use parqodec_schema as schema;

pub use batch::{Batch, BatchRef};
pub use bloom_filter::BloomFilter;
pub use budget::{Budget, Reservation};
pub use columns::Columns;
pub use compression::{Codec, Compression};
pub use encodings::{ByteArrays, Encoding, FixedArrays, Value, ValueType, Values, ValuesRef};
pub use error::{Check, Error, ErrorKind, Place, Result};
pub use read::{Chunk, ColumnReader, ReadOptions, Reader};
pub use schema::{Column, Schema};
pub use select::RowSelection;
pub use source::Source;
pub use write::{
    ColumnOptions, ColumnWriter, ColumnWriters, DictionaryStart, EncodedChunk, EncodingChoice,
    PageVersion, StatisticsLevel, WriteOptions, Writer,
};

/// The writer's checks on values and levels, for code that checks files.
pub mod checks {
    pub use crate::write::{Domain, Structure, find_broken_list};
}

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/reading.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/selecting.md")]
#[doc = include_str!("../docs/writing.md")]
#[doc = include_str!("../docs/encryption.md")]
struct Manual;
