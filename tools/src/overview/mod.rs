//! A whole file at once: the sizes, pages and bounds of every chunk, ready to be drawn.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_tools::overview::{OverviewOptions, overview};
//!
//! let schema = "message m { required int32 n; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new().row_group_rows(2))?;
//! writer.write(&[BatchRef::new(&[0, 10, 20, 40])])?;
//! let reader = Reader::from_bytes(writer.finish()?)?;
//!
//! let column = &overview(&reader, &OverviewOptions::default())?.columns[0];
//! assert_eq!(column.chunks[1].span.place, Some([0.5, 1.0]));
//! assert_eq!(column.overlap, 1);
//! # Ok::<(), parqodec::Error>(())
//! ```
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod chunk;
mod span;

use parqodec::{Reader, Reservation, Result};

use crate::Progress;
use crate::inspect::{Parts, sizes, with_chunks};
use crate::parallel::{counted, for_each_chunk};
pub use chunk::{ChunkOverview, PageOverview};
pub use span::Span;

/// How to make an [`overview`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OverviewOptions {
    /// Whether to include the bounds and null counts of an encrypted file.
    pub decrypt: bool,
    /// The threads to use; 0, the default, means as many as rayon's current pool has.
    pub threads: usize,
    /// Counts the chunks that are done.
    pub progress: Progress,
}

/// What [`overview`] finds. It counts against the reader's memory budget.
#[derive(Debug)]
#[non_exhaustive]
pub struct Overview {
    /// In the schema's order.
    pub columns: Vec<ColumnOverview>,
    /// The bytes of the keys and values of the file's metadata.
    pub key_values: u64,
    /// Whether every [`Span`] was left empty because the file is encrypted.
    pub hides_statistics: bool,
    reservation: Reservation,
}

/// One column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ColumnOverview {
    /// Its chunks, with their bounds placed among each other's.
    pub chunks: Vec<ChunkOverview>,
    /// The most chunks that their statistics leave to be read for any one value.
    pub overlap: usize,
}

impl ColumnOverview {
    /// The bytes of all its chunks.
    pub fn parts(&self) -> Parts {
        self.chunks.iter().map(|chunk| chunk.size.parts).sum()
    }

    /// The least and the greatest safe bound, PLAIN-encoded.
    pub fn extremes(&self) -> [Option<&[u8]>; 2] {
        let spans = || self.chunks.iter().map(|chunk| &chunk.span);
        let ranked = || spans().filter_map(|span| Some((span.ranks?, span)));
        let least = ranked().min_by_key(|([low, _], _)| *low);
        let greatest = ranked().max_by_key(|([_, high], _)| *high);
        [
            least.and_then(|(_, span)| span.min.as_deref()),
            greatest.and_then(|(_, span)| span.max.as_deref()),
        ]
    }
}

/// Reads every page header, index and statistic of `reader`, and decodes no value. A chunk that is
/// damaged or lacks its key has a [`fault`](crate::inspect::ChunkSize::fault).
pub fn overview(reader: &Reader, options: &OverviewOptions) -> Result<Overview> {
    let schema = reader.schema().columns();
    let columns = Vec::from_iter(0..schema.len());
    let row_groups = with_chunks(reader, &Vec::from_iter(reader.row_groups()));
    let hides_statistics = reader.is_encrypted() && !options.decrypt;
    let mut overview = Overview {
        columns: vec![ColumnOverview::default(); columns.len()],
        key_values: sizes(
            reader,
            &crate::inspect::ScanOptions::new().columns(&[]).threads(1),
        )?
        .key_values,
        hides_statistics,
        reservation: reader.options().memory.reserve("the overview", 0)?,
    };
    let describe = |chunk| ChunkOverview::of(reader, &chunk, hides_statistics);
    let work = counted(&options.progress, reader, &columns, &row_groups, describe);
    let keep = |(_, column): (usize, usize), (chunk, held): (ChunkOverview, Reservation)| {
        let size = overview.reservation.size().saturating_add(held.size());
        drop(held);
        if let Some(column) = overview.columns.get_mut(column) {
            column
                .chunks
                .reserve_exact(row_groups.len().saturating_sub(column.chunks.len()));
            column.chunks.push(chunk);
        }
        overview.reservation.resize(size)
    };
    for_each_chunk(
        reader,
        &columns,
        &row_groups,
        crate::parallel::threads(options.threads),
        work,
        keep,
    )?;
    for (own, column) in overview.columns.iter_mut().zip(schema) {
        own.overlap = span::place(column, own.chunks.iter_mut().map(|chunk| &mut chunk.span));
    }
    Ok(overview)
}
