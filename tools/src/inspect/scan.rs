#![allow(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "the numbers are counts of what has been read"
)]

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use parqodec::{Batch, Chunk, Reader, Result};

use super::{ScanOptions, with_chunks};
use crate::parallel::{SMALLEST_SHARE, counted, for_each_chunk};

/// What [`scan`] found in one column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnScan {
    /// The column's index.
    pub column: usize,
    /// The rows.
    pub rows: u64,
    /// The values, without nulls.
    pub values: u64,
    /// The nulls and empty lists.
    pub nulls: u64,
    /// The bytes of its chunks in the file.
    pub stored_size: u64,
    /// The time spent on reading, decompressing and decoding it, summed over the threads.
    pub time: Duration,
}

/// Decodes every value and level, with the checks that `reader` was opened with. Returns the first
/// error in the file's order.
pub fn scan(reader: &Reader, options: &ScanOptions) -> Result<Vec<ColumnScan>> {
    let (columns, row_groups, threads) = options.resolve(reader);
    let (columns, row_groups) = (&columns, &with_chunks(reader, &row_groups));
    let empty = |&column| ColumnScan {
        column,
        ..ColumnScan::default()
    };
    let mut totals: Vec<_> = columns.iter().map(empty).collect();
    let work = |chunk| scan_chunk(&chunk, threads);
    for_each_chunk(
        reader,
        columns,
        row_groups,
        threads,
        counted(&options.progress, reader, columns, row_groups, work),
        |(_, column), chunk| {
            totals[column].add(&chunk);
            Ok(())
        },
    )?;
    Ok(totals)
}

impl ColumnScan {
    pub(crate) fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.values += other.values;
        self.nulls += other.nulls;
        self.stored_size += other.stored_size;
        self.time += other.time;
    }
}

fn scan_chunk(chunk: &Chunk, threads: usize) -> Result<ColumnScan> {
    let range = if chunk.rows() > 0 {
        chunk.byte_range()?
    } else {
        0..0
    };
    let stored_size = range.end - range.start;
    // A large chunk is shared among idle threads, if its pages can be skipped unread.
    let can_skip = chunk.column().max_repetition_level() == 0 && !chunk.has_dependent_pages();
    let parts = match rayon::current_thread_index() {
        Some(_) if can_skip => (stored_size / SMALLEST_SHARE).clamp(1, threads.max(1) as u64),
        _ => 1,
    };
    let found = scan_parts(chunk, 0..chunk.rows(), parts)?;
    Ok(ColumnScan {
        stored_size,
        ..found
    })
}

fn scan_parts(chunk: &Chunk, rows: Range<u64>, parts: u64) -> Result<ColumnScan> {
    if parts <= 1 {
        return scan_rows(chunk, rows);
    }
    let middle = rows.start + (rows.end - rows.start) / parts * (parts / 2);
    let (first, second) = rayon::join(
        || scan_parts(chunk, rows.start..middle, parts / 2),
        || scan_parts(chunk, middle..rows.end, parts - parts / 2),
    );
    let mut found = first?;
    found.add(&second?);
    Ok(found)
}

fn scan_rows(chunk: &Chunk, rows: Range<u64>) -> Result<ColumnScan> {
    let start = Instant::now();
    let (mut reader, mut batch, mut found) = (chunk.reader(), Batch::new(), ColumnScan::default());
    let batch_rows = reader.suggested_rows() as u64;
    reader.skip(usize::try_from(rows.start).unwrap_or(usize::MAX))?;
    // Asks for a row even if there are none, since that too can find a fault.
    let wanted = |done| batch_rows.min((rows.end - rows.start).max(1) - done) as usize;
    while let read @ 1.. = reader.read(wanted(found.rows), &mut batch)? {
        let values = black_box(&batch).values.len();
        found.rows += read as u64;
        found.values += values as u64;
        found.nulls += batch.definition.len().saturating_sub(values) as u64;
    }
    found.time = start.elapsed();
    Ok(found)
}
