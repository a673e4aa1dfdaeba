//! Work on many column chunks at once, with results in the file's order.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::mpsc;

use parqodec::{Chunk, Reader, Result};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::Progress;

/// The bytes of a chunk that repay a thread of their own, which decodes the dictionary again.
pub(crate) const SMALLEST_SHARE: u64 = 8 << 20;

/// The threads for a job whose options ask for `count`.
pub(crate) fn threads(count: usize) -> usize {
    match count {
        0 => rayon::current_num_threads(),
        _ => count,
    }
}

/// Runs `work` on each of `jobs`, those of the greatest `size` first, and returns the results in
/// the order of the jobs, or the first of their errors.
pub(crate) fn map_largest_first<J: Sync, K: Ord, T: Send, E: Send>(
    jobs: &[J],
    threads: usize,
    size: impl Fn(&J) -> K,
    work: impl Fn(&J) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let threads = threads.min(jobs.len());
    let pool = (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let Some(Ok(pool)) = pool else {
        return jobs.iter().map(work).collect();
    };
    let mut queue = Vec::from_iter(jobs.iter().enumerate());
    queue.sort_by_cached_key(|(_, job)| Reverse(size(job)));
    let run = |(position, job)| (position, work(job));
    let mut done: Vec<_> = pool.install(|| queue.into_iter().par_bridge().map(run).collect());
    done.sort_unstable_by_key(|&(position, _)| position);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Adds the chunks of `columns` in `row_groups` to the total of `progress`, and returns `work`
/// with each chunk that it ends counted as done.
pub(crate) fn counted<T>(
    progress: &Progress,
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    work: impl Fn(Chunk) -> Result<T> + Sync,
) -> impl Fn(Chunk) -> Result<T> + Sync {
    let groups = row_groups
        .iter()
        .filter_map(|&group| reader.footer().row_groups.get(group));
    for group in groups {
        progress.expect((group.num_rows.cast_unsigned()).saturating_mul(columns.len() as u64));
    }
    move |chunk| {
        let rows = chunk.rows();
        work(chunk).inspect(|_| progress.advance(rows))
    }
}

/// Runs `work` on the chunk of each of `columns` in each of `row_groups`, and hands the results
/// to `consume` in that order, with their positions in the two lists.
///
/// At most two row groups' results wait at a time, or one for each thread if that is more.
pub(crate) fn for_each_chunk<T: Send>(
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    threads: usize,
    work: impl Fn(Chunk) -> Result<T> + Sync,
    consume: impl FnMut((usize, usize), T) -> Result<()>,
) -> Result<()> {
    reader.announce(|plan| plan.add_row_groups(reader, row_groups.iter().copied(), columns));
    for_each_chunk_unannounced(reader, columns, row_groups, threads, work, consume)
}

/// The same for `work` that reads only some pages, so that a remote source must not fetch all.
pub(crate) fn for_each_chunk_unannounced<T: Send>(
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    threads: usize,
    work: impl Fn(Chunk) -> Result<T> + Sync,
    mut consume: impl FnMut((usize, usize), T) -> Result<()>,
) -> Result<()> {
    let run =
        |(group, column): (usize, usize)| work(reader.chunk(row_groups[group], columns[column])?);
    let jobs_of = |group| (0..columns.len()).map(move |column| (group, column));
    // `work` may share a large chunk among threads.
    let shares = usize::try_from(reader.size() / SMALLEST_SHARE).unwrap_or(usize::MAX);
    let threads = threads.min(shares.max(columns.len().saturating_mul(row_groups.len())));
    if threads <= 1 {
        return (0..row_groups.len())
            .flat_map(jobs_of)
            .try_for_each(|job| consume(job, run(job)?));
    }

    let size = |(group, column): (usize, usize)| {
        let chunk = reader
            .footer()
            .row_groups
            .get(row_groups[group])?
            .columns
            .get(columns[column])?;
        Some(
            chunk
                .total_uncompressed_size
                .saturating_add(chunk.num_values),
        )
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(io::Error::other)?;
    let longest_run = columns.len().div_ceil(threads.saturating_mul(4));
    pool.in_place_scope_fifo(|scope| {
        let (mut pending, mut waiting) = (VecDeque::new(), 0);
        for group in 0..row_groups.len() {
            let mut jobs = Vec::new();
            for (size, run) in runs(jobs_of(group).map(size), longest_run) {
                let (sender, receiver) = mpsc::sync_channel(1);
                pending.push_back((group, run.clone(), receiver));
                jobs.push((size, run, sender));
            }
            waiting += columns.len();
            // The largest first, so that no thread is left with a long one at the end.
            jobs.sort_by_key(|job| Reverse(job.0));
            for (_, positions, sender) in jobs {
                scope.spawn_fifo(move |_| {
                    let results = Vec::from_iter(positions.map(|column| run((group, column))));
                    // Nobody listens after an earlier job has failed.
                    drop(sender.send(results));
                });
            }
            let keep = if group + 1 == row_groups.len() {
                0
            } else {
                columns.len().max(threads)
            };
            while waiting > keep
                && let Some((group, positions, receiver)) = pending.pop_front()
            {
                waiting -= positions.len();
                for (column, result) in positions.zip(receiver.recv().map_err(io::Error::other)?) {
                    consume((group, column), result?)?;
                }
            }
        }
        Ok(())
    })
}

/// Joins small neighbours, which take less time to work on than to hand to a thread. Returns the
/// size and the positions of each run.
fn runs(sizes: impl Iterator<Item = Option<i64>>, longest: usize) -> Vec<(i64, Range<usize>)> {
    const SMALL: i64 = 32 << 10;
    let mut runs = Vec::<(i64, Range<usize>)>::new();
    for (position, size) in sizes.map(|size| size.unwrap_or(0).max(0)).enumerate() {
        match runs.last_mut() {
            Some((sum, run)) if sum.saturating_add(size) <= SMALL && run.len() < longest => {
                (*sum, run.end) = (*sum + size, position + 1);
            }
            _ => runs.push((size, position..position + 1)),
        }
    }
    runs
}
