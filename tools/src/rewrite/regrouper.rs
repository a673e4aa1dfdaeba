//! New row groups, from the rows of old ones.

use std::io::{self, Write};
use std::mem;

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::{ColumnWriter, ColumnWriters, Result, Writer};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::feed::Feed;
use super::input::{Cursor, Input};
use super::{RewriteOptions, blame_file};

/// The rows that tell how large a row is. Each later step at most doubles them.
const FIRST_STEP: u64 = 4;

pub(super) struct Regrouper<'a> {
    options: &'a RewriteOptions,
    /// These four are of the row group being filled.
    columns: Vec<OpenChunk>,
    rows: u64,
    /// What its writers counted before the first row: the dictionaries of categoricals.
    given_size: usize,
    sorting: Vec<SortingColumn>,
    pub(super) has_lost_order: bool,
    /// The stored bytes for each that the writers count, going by the row group before. They count
    /// their dictionaries and their last pages uncompressed.
    shrinkage: f64,
    pool: Option<ThreadPool>,
}

struct OpenChunk {
    writer: ColumnWriter,
    /// What all chunks that gave it rows agree on.
    metadata: Option<Vec<KeyValue>>,
}

impl<'a> Regrouper<'a> {
    pub(super) fn new(options: &'a RewriteOptions) -> Self {
        Self {
            options,
            columns: Vec::new(),
            rows: 0,
            given_size: 0,
            sorting: Vec::new(),
            has_lost_order: false,
            shrinkage: 1.0,
            pool: None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    fn counted_size(&self) -> f64 {
        self.columns
            .iter()
            .map(|chunk| chunk.writer.size())
            .sum::<usize>() as f64
    }

    /// The rows that can be poured before this is asked again. 0 if the row group is full.
    pub(super) fn room(&self) -> u64 {
        let by_rows = (self.options.row_group_rows).map(|most| most.max(1) as u64 - self.rows);
        let by_size = self.options.row_group_size.map(|most| {
            let given = self.given_size as f64 * self.shrinkage;
            // Every row group repeats those dictionaries, so its rows get at least as much room.
            let (size, most) = (
                self.counted_size() * self.shrinkage,
                (most as f64).max(2.0 * given),
            );
            match self.rows {
                0 => FIRST_STEP,
                _ if size >= most * 0.98 => 0,
                rows => rows.min((rows as f64 * (most - size) / (size - given).max(1.0)) as u64),
            }
        });
        by_rows.into_iter().chain(by_size).min().unwrap_or(u64::MAX)
    }

    /// Adds `rows` rows of the row group at `cursor`, which the caller then moves.
    pub(super) fn pour(&mut self, input: &Input<'_>, cursor: &mut Cursor, rows: u64) -> Result<()> {
        let (encoders, group) = (input.regrouping_encoders()?, cursor.group);
        let (starts_chunk, starts_source) = (self.is_empty(), cursor.row == 0);
        if starts_chunk {
            self.open(&encoders, input.plans.len(), input.sorting_of(group))?;
        } else if starts_source {
            let lost = [mem::take(&mut self.sorting), input.sorting_of(group)];
            self.has_lost_order |= lost.iter().any(|keys| !keys.is_empty());
        }
        if starts_source {
            let (reader, columns) = (&input.reader, &input.projection.columns);
            reader.announce(|plan| plan.add_row_groups(reader, [group], columns));
        }
        cursor.feeds.resize_with(self.columns.len(), || None);
        let pour = |position: usize, open: &mut OpenChunk, slot: &mut Option<Feed>| {
            let column = input.projection.columns[position];
            let chunk = input.reader.chunk(group, column)?;
            if starts_chunk {
                open.metadata = chunk.metadata()?.key_value_metadata;
            } else if starts_source && open.metadata.is_some() {
                let theirs = chunk.metadata()?.key_value_metadata;
                open.metadata
                    .take_if(|ours| Some(&*ours) != theirs.as_ref());
            }
            let mut feed = match slot.take() {
                Some(feed) => feed,
                None => Feed::new(&chunk, input.plans[position].categorical.is_some()),
            };
            let given_size = (feed.pour(rows, &mut open.writer, starts_chunk))
                .map_err(|error| chunk.locate(blame_file(error)))?;
            input.advance(rows);
            *slot = Some(feed).filter(|feed| !feed.is_empty());
            Ok(given_size)
        };
        let mut work = Vec::from_iter(self.columns.iter_mut().zip(&mut cursor.feeds).enumerate());
        let given_sizes = map(&self.pool, &mut work, |(position, (open, slot))| {
            pour(*position, open, slot)
        })?;
        if starts_chunk {
            self.given_size = given_sizes.iter().sum();
        }
        self.rows += rows;
        Ok(())
    }

    fn open(
        &mut self,
        encoders: &ColumnWriters,
        count: usize,
        sorting: Vec<SortingColumn>,
    ) -> Result<()> {
        let threads = crate::parallel::threads(self.options.threads).min(count);
        if threads > 1 && self.pool.is_none() {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
            self.pool = Some(pool.build().map_err(io::Error::other)?);
        }
        for position in 0..count {
            let (writer, metadata) = (encoders.open(position)?, None);
            self.columns.push(OpenChunk { writer, metadata });
        }
        self.sorting = sorting;
        Ok(())
    }

    /// Writes the row group, if it has rows.
    pub(super) fn flush(&mut self, writer: &mut Writer<impl Write>) -> Result<()> {
        if mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let counted = self.counted_size();
        let chunks = map(&self.pool, &mut mem::take(&mut self.columns), |open| {
            let mut chunk = open.writer.finish().map_err(blame_file)?;
            chunk.metadata.key_value_metadata = open.metadata.take();
            Ok(chunk)
        })?;
        let stored = chunks
            .iter()
            .map(|chunk| chunk.metadata.total_compressed_size);
        // Headers dwarf the values of a few rows, but do not grow with them.
        self.shrinkage = (stored.sum::<i64>() as f64 / counted.max(1.0)).min(2.0);
        writer.set_sorting_columns(&self.sorting)?;
        (chunks.into_iter()).try_for_each(|chunk| writer.append(chunk).map_err(blame_file))
    }
}

/// Whatever the threads do, an error is that of the first item to have one.
fn map<T: Send, U: Send>(
    pool: &Option<ThreadPool>,
    items: &mut [T],
    work: impl Fn(&mut T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    match pool {
        Some(pool) => {
            let results: Vec<_> = pool.install(|| items.par_iter_mut().map(work).collect());
            results.into_iter().collect()
        }
        None => items.iter_mut().map(work).collect(),
    }
}
