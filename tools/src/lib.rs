//! Jobs on whole Parquet files. They return data and print nothing.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_tools::{RewriteOptions, rewrite, scan};
//!
//! let schema = "message m { required int32 n; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[7, 3, 5])])?;
//! let original = Reader::from_bytes(writer.finish()?)?;
//!
//! let mut options = RewriteOptions::default();
//! options.compression.all = Some("zstd:9".parse()?);
//! let smaller = Reader::from_bytes(rewrite(&original, Vec::new(), &options)?)?;
//! assert_eq!(scan(&smaller, &[0], &[0], 1)?[0].values, 3);
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! A program also depends on `parqodec`, whose features choose the codecs.
#![forbid(unsafe_code)]

pub mod advise;
pub mod byte_map;
pub mod conform;
mod convert;
pub mod dataset;
pub mod diff;
mod explain;
pub mod generate;
pub mod inspect;
mod levels;
pub mod overview;
mod parallel;
mod progress;
pub mod recipe;
mod rewrite;
mod salvage;
mod scan;
mod shapes;
mod sort;
mod sweep;
mod verify;
mod write_behind;

pub use convert::{Conversion, ConvertOptions, TextFormat, TextInput};
pub use explain::{Explanation, explain};
pub use levels::{LevelHistogram, LevelMeanings};
pub use progress::Progress;
pub use rewrite::{
    PartSize, PerColumn, RewriteOptions, Rewritten, Split, Written, concat, rewrite,
};
pub use salvage::{
    DamagedFile, FooterState, Loss, SalvageOptions, SalvageReport, Template, salvage,
};
pub use scan::{ColumnScan, scan, scan_with_progress};
pub use sort::{SortKey, SortOptions, Sorted};
pub use verify::{Finding, Report, Rule, Severity, VerifyOptions, verify};
pub use write_behind::write_behind;

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/converting.md")]
struct Converting;

#[cfg(doctest)]
#[doc = include_str!("../../docs/sorting.md")]
struct Sorting;
