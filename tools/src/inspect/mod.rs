//! What is inside a file: its pages, dictionaries and statistics, and what its bytes are spent on.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_tools::inspect::{Depth, ScanOptions, pages, sizes};
//!
//! let schema = "message m { optional int32 n; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[7, 3]).with_definition(&[1, 0, 1])])?;
//! let reader = Reader::from_bytes(writer.finish()?)?;
//!
//! let last = pages(&reader.chunk(0, "n")?, Depth::Counts)?.last().unwrap()?;
//! assert_eq!((last.entries, last.nulls), (Some(3), Some(1)));
//!
//! let sizes = sizes(&reader, &ScanOptions::new())?;
//! assert_eq!(sizes.columns[0].parts.total() + sizes.rest(), reader.size());
//! # Ok::<(), parqodec::Error>(())
//! ```
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod claims;
mod count;
mod dictionary;
mod explain;
mod footer;
mod levels;
mod options;
mod pages;
mod parts;
mod scan;
mod sizes;

pub use claims::{Claims, IndexedPage, StoredFilter, bloom_filter, header_claims, indexed_pages};
pub use count::count;
pub use dictionary::{Dictionary, dictionary};
pub use explain::{Explanation, explain};
pub(crate) use footer::MergedStatistics;
pub use footer::{ChunkFacts, ColumnSummary, Shapes, StatedSize, codecs, column_summary};
pub use levels::{LevelHistogram, LevelMeanings};
pub use options::ScanOptions;
pub use pages::{Depth, PageFacts, Pages, pages};
pub(crate) use parts::stated_places;
pub use parts::{ChunkSize, Parts, chunk_size};
pub use scan::{ColumnScan, scan};
pub use sizes::{ColumnSize, Sizes, sizes};

use parqodec::Reader;
use parqodec::format::Thrift;

/// The bytes that `value` takes as a field of a struct.
pub(crate) fn field_size(value: Option<&impl Thrift>) -> u64 {
    value.map_or(0, |value| {
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        (bytes.len() as u64).saturating_add(1)
    })
}

/// Those of `row_groups` that should have chunks. One without rows may lack them.
#[doc(hidden)]
pub fn with_chunks(reader: &Reader, row_groups: &[usize]) -> Vec<usize> {
    let has_chunks = |&index: &usize| {
        let group = reader.footer().row_groups.get(index);
        group.is_none_or(|group| group.num_rows > 0 || !group.columns.is_empty())
    };
    row_groups.iter().copied().filter(has_chunks).collect()
}
