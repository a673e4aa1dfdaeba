//! Takes rows, spills them when its share of memory is full, and gives them back in order.

use std::mem;
use std::path::PathBuf;

use parqodec::format::SortingColumn;
use parqodec::{Batch, BatchRef, Error, ErrorKind, Reservation, Result, Schema};
use rayon::prelude::*;

use super::SortOptions;
use super::block::{Block, Layout, MOST_ROWS, Unsorted};
use super::codes::Codes;
use super::keys::Keys;
use super::merge::{LOADED, Merge};
use super::spill::{Extents, Spill};

/// How a sorter divides its bytes.
#[derive(Clone, Copy, Debug)]
struct Shares {
    /// Blocks and dictionaries.
    held: usize,
    /// One of the few batches on their way in or out.
    batch: usize,
    /// A block on disk.
    block: usize,
    /// The dictionary of one column.
    dictionary: usize,
}

impl Shares {
    fn new(bytes: usize, layout: &Layout) -> Self {
        let dictionaries = layout
            .codes
            .iter()
            .filter(|codes| !matches!(codes, Codes::Plain));
        let least = layout.block_overhead();
        Self {
            held: bytes / 8 * 7,
            batch: (bytes / 32).min(16 << 20).max(least),
            block: (bytes / 128).min(4 << 20).max(least),
            dictionary: (bytes / 8 / dictionaries.count().max(1)).min(8 << 20),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Sorter {
    layout: Layout,
    shares: Shares,
    reservation: Reservation,
    folder: PathBuf,
    blocks: Vec<Block>,
    /// The bytes of `blocks`.
    held: usize,
    spill: Option<Spill>,
    runs: Vec<Extents>,
    /// Made by the first `read`.
    merge: Option<Merge>,
}

impl Sorter {
    /// It takes at most `bytes` of the budget.
    pub(super) fn new(
        schema: &Schema,
        keys: Keys,
        options: &SortOptions,
        bytes: usize,
    ) -> Result<Self> {
        let layout = Layout {
            schema: schema.clone(),
            keys,
            codes: schema.columns().iter().map(Codes::new).collect(),
        };
        Ok(Self {
            shares: Shares::new(bytes, &layout),
            layout,
            reservation: options.memory.reserve("the sort", 0)?,
            folder: options.spill_folder.clone(),
            blocks: Vec::new(),
            held: 0,
            spill: None,
            runs: Vec::new(),
            merge: None,
        })
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.layout.schema
    }

    pub(crate) fn sorting_columns(&self) -> Vec<SortingColumn> {
        self.layout.keys.sorting_columns()
    }

    /// Adds rows. Those after the first `read` are not seen.
    pub(crate) fn push(&mut self, batches: &[BatchRef<'_>]) -> Result<()> {
        let indexes = self.layout.index(batches)?;
        let weights = self.layout.weigh(batches, &indexes);
        let codes = self.layout.codes.par_iter_mut().zip(batches);
        let codes = codes.map(|(codes, batch)| codes.encode(batch.values, self.shares.dictionary));
        let input = Unsorted {
            batches,
            indexes,
            codes: codes.collect::<Result<_>>()?,
            weights,
        };
        let (mut start, codes_size) = (0, self.layout.codes_size());
        while start < input.weights.len() {
            let mut total = 0;
            let fitting = input.weights[start..]
                .iter()
                .take(MOST_ROWS)
                .take_while(|&&weight| {
                    total += weight as usize;
                    total <= self.shares.batch
                });
            let end = start + fitting.count().max(1);
            let block = Block::sort(&self.layout, &input, start..end)?;
            let size = block.memory_size();
            let needed = codes_size + self.held + size;
            // The source may have taken more than its half.
            if needed > self.shares.held || self.reservation.resize(needed).is_err() {
                self.spill_blocks()?;
                self.reservation
                    .resize(self.reservation.size().max(codes_size + size))?;
            }
            self.blocks.push(block);
            (start, self.held) = (end, self.held + size);
        }
        Ok(())
    }

    fn spill_blocks(&mut self) -> Result<()> {
        if self.blocks.is_empty() {
            return Ok(());
        }
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(Spill::new(&self.folder)?),
        };
        let merge = Merge::in_memory(mem::take(&mut self.blocks));
        self.runs
            .push(spill.write(&self.layout, merge, None, self.shares.block)?);
        self.held = 0;
        Ok(())
    }

    /// Refills `batches` with the next rows in order, and returns their number.
    pub(crate) fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        let mut merge = match self.merge.take() {
            Some(merge) => merge,
            None => self.start_merging()?,
        };
        let found = merge.read(
            &self.layout,
            self.spill.as_ref(),
            self.shares.batch,
            batches,
        )?;
        for (codes, batch) in self.layout.codes.iter().zip(batches) {
            codes.release(batch);
        }
        if found.rows == 0 {
            (merge, self.spill) = (Merge::default(), None);
            self.reservation.resize(0)?;
        }
        self.merge = Some(merge);
        Ok(found.rows)
    }

    /// Merges runs into longer ones until all can be merged at once. Two files are open at most.
    fn start_merging(&mut self) -> Result<Merge> {
        self.layout.codes.iter_mut().try_for_each(Codes::close)?;
        if self.spill.is_some() {
            self.spill_blocks()?;
        }
        let codes_size = self.layout.codes_size();
        while let Some(spill) = &self.spill {
            let per_run = LOADED * (spill.heaviest + self.layout.block_overhead());
            let room = self.shares.held.saturating_sub(codes_size);
            let width = (room / per_run).min(self.runs.len());
            if width < self.runs.len().min(2) {
                let (needed, rows) = (2 * per_run, spill.heaviest);
                let cause = format!(
                    "sorting rows of up to {rows} bytes on disk needs {needed} bytes, but the memory budget leaves the sort {room}"
                );
                return Err(Error::new(ErrorKind::LimitExceeded, cause));
            }
            self.reservation.resize(codes_size + width * per_run)?;
            if width == self.runs.len() {
                return Ok(Merge::on_disk(mem::take(&mut self.runs)));
            }
            let mut next = Spill::new(&self.folder)?;
            for runs in mem::take(&mut self.runs).chunks_mut(width) {
                let merge = Merge::on_disk(runs.iter_mut().map(mem::take));
                self.runs
                    .push(next.write(&self.layout, merge, Some(spill), self.shares.block)?);
            }
            self.spill = Some(next);
        }
        Ok(Merge::in_memory(mem::take(&mut self.blocks)))
    }
}
