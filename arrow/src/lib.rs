//! Parquet to and from Arrow record batches.
//!
//! ```
//! use std::sync::Arc;
//!
//! use parqodec::{Reader, WriteOptions};
//! use parqodec_arrow::arrow_array::{ArrayRef, RecordBatch, StringArray};
//! use parqodec_arrow::{ArrowReadOptions, ArrowReader, ArrowWriter};
//!
//! let names: ArrayRef = Arc::new(StringArray::from(vec![Some("Ada"), None]));
//! let batch = RecordBatch::try_from_iter([("name", names)])?;
//! let mut writer = ArrowWriter::new(Vec::new(), batch.schema(), &WriteOptions::new())?;
//! writer.write(&batch)?;
//! let file = Reader::from_bytes(writer.finish()?)?;
//!
//! let batches = ArrowReader::new(&file, &ArrowReadOptions::new())?;
//! assert_eq!(batches.collect::<Result<Vec<_>, _>>()?, [batch]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read record batches | [`ArrowReader`], [`ArrowReadOptions`] |
//! | Write them | [`ArrowWriter`] |
//! | Convert a schema alone | [`to_arrow_schema`], [`from_arrow_schema`] |
//!
//! A program also depends on `parqodec`, whose features choose the codecs.
//! [`arrow_array`] and [`arrow_schema`] are here in the version that this crate uses.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod error;
mod read;
mod schema;
mod threads;
mod write;

pub use parqodec_records::Selection;
pub use {arrow_array, arrow_schema};

pub use read::{ArrowReadOptions, ArrowReader};
pub use schema::{from_arrow_schema, to_arrow_schema};
pub use write::ArrowWriter;

#[cfg(doctest)]
#[doc = include_str!("../../docs/arrow.md")]
struct Manual;
