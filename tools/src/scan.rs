use std::hint::black_box;
use std::time::{Duration, Instant};

use parqodec::{Batch, Chunk, Reader, Result};

use crate::parallel::for_each_chunk;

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

/// Decodes every value and level of `columns` in `row_groups`, on up to `threads` threads, with
/// the checks that `reader` was opened with. Returns the first error in the file's order.
pub fn scan(
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    threads: usize,
) -> Result<Vec<ColumnScan>> {
    let empty = |&column| ColumnScan {
        column,
        ..ColumnScan::default()
    };
    let mut totals: Vec<_> = columns.iter().map(empty).collect();
    for_each_chunk(
        reader,
        columns,
        row_groups,
        threads,
        scan_chunk,
        |(_, column), chunk| {
            let total = &mut totals[column];
            total.rows += chunk.rows;
            total.values += chunk.values;
            total.nulls += chunk.nulls;
            total.stored_size += chunk.stored_size;
            total.time += chunk.time;
            Ok(())
        },
    )?;
    Ok(totals)
}

fn scan_chunk(chunk: Chunk) -> Result<ColumnScan> {
    let start = Instant::now();
    let (mut reader, mut batch, mut found) = (chunk.reader(), Batch::new(), ColumnScan::default());
    let batch_rows = reader.suggested_rows();
    while let rows @ 1.. = reader.read(batch_rows, &mut batch)? {
        let values = black_box(&batch).values.len();
        found.rows += rows as u64;
        found.values += values as u64;
        found.nulls += batch.definition.len().saturating_sub(values) as u64;
    }
    if found.rows > 0 {
        let range = chunk.byte_range()?;
        found.stored_size = range.end - range.start;
    }
    found.time = start.elapsed();
    Ok(found)
}
