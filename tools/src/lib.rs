//! Jobs on whole Parquet files. They return data and print nothing.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_tools::inspect::{ScanOptions, scan};
//! use parqodec_tools::rewrite::{RewriteOptions, rewrite};
//!
//! let schema = "message m { required int32 n; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[7, 3, 5])])?;
//! let original = Reader::from_bytes(writer.finish()?)?;
//!
//! let mut options = RewriteOptions::default();
//! options.compression.all = Some("zstd:9".parse()?);
//! let smaller = Reader::from_bytes(rewrite(&original, Vec::new(), &options)?.sink)?;
//! assert_eq!(scan(&smaller, &ScanOptions::new())?[0].values, 3);
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Turn CSV, TSV or JSON into Parquet | [`convert`], [`recipe`] |
//! | Copy, join or split files, with changes | [`rewrite`], [`sort`] |
//! | Read and write folders of parts | [`dataset`] |
//! | See what a file holds and what its bytes are spent on | [`inspect`], [`overview`], [`byte_map`], [`advise`] |
//! | Check, compare or recover files | [`verify`], [`diff`], [`salvage`] |
//! | Test another implementation | [`generate`], [`conform`] |
//!
//! A program also depends on `parqodec`, whose features choose the codecs.
#![forbid(unsafe_code)]

pub mod advise;
pub mod byte_map;
pub mod conform;
pub mod convert;
pub mod dataset;
pub mod diff;
pub mod generate;
pub mod inspect;
pub mod overview;
mod parallel;
mod progress;
pub mod recipe;
pub mod rewrite;
pub mod salvage;
mod shapes;
pub mod sort;
mod sweep;
pub mod verify;
mod write_behind;

pub use parqodec_records as records;
pub use parqodec_store as store;
pub use progress::Progress;
#[doc(hidden)] // For the command.
pub use write_behind::write_behind;

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/converting.md")]
struct Converting;

#[cfg(doctest)]
#[doc = include_str!("../../docs/sorting.md")]
struct Sorting;
