//! Counting rows.

use parqodec::select::{Filter, Predicate};
use parqodec::{Chunk, Error, Reader, Result};

use super::parts::sum;
use super::{ScanOptions, with_chunks};
use crate::parallel::{counted, for_each_chunk_unannounced};

/// The rows of `row_groups`, from the footer.
fn stated(reader: &Reader, row_groups: &[usize]) -> Result<u64> {
    let rows = |&index: &usize| {
        let group = reader.footer().row_groups.get(index);
        let cause = || format!("there is no row group {index}");
        (group.map(|group| group.num_rows.cast_unsigned()))
            .ok_or_else(|| Error::invalid_input(cause()))
    };
    let each: Result<Vec<_>> = row_groups.iter().map(rows).collect();
    each.map(sum)
}

/// The rows, or those that match `predicate`. Only its columns are decoded, and only where pruning
/// leaves a doubt.
pub fn count(reader: &Reader, predicate: Option<&Predicate>, options: &ScanOptions) -> Result<u64> {
    let (_, row_groups, threads) = options.resolve(reader);
    let Some(predicate) = predicate else {
        return stated(reader, &row_groups);
    };
    let filter = Filter::new(reader, predicate)?;
    // One chunk stands for each row group.
    let column = Vec::from_iter(filter.columns().take(1));
    let row_groups = with_chunks(reader, &row_groups);
    let work = |chunk: Chunk| {
        let candidates = filter.prune(chunk.row_group())?.rows;
        Ok(filter.refine(chunk.row_group(), &candidates)?.len())
    };
    let work = counted(&options.progress, reader, &column, &row_groups, work);
    let mut total = 0;
    for_each_chunk_unannounced(reader, &column, &row_groups, threads, work, |_, rows| {
        total = sum([total, rows]);
        Ok(())
    })?;
    Ok(total)
}
