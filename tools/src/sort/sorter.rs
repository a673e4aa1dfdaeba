//! Takes rows, spills them when its share of memory is full, and gives them back in order.

use std::mem;
use std::path::PathBuf;

use parqodec::format::SortingColumn;
use parqodec::schema::Column;
use parqodec::{Batch, BatchRef, Error, Reservation, Result, Schema, Values, ValuesRef};

use super::SortOptions;
use super::block::{Block, MOST_ROWS};
use super::codes::Codes;
use super::keys::Keys;
use super::layout::Layout;
use super::merge::{LOADED, Merge};
use super::spill::{Extents, Spill};
use super::unsorted::{Ranked, Unsorted};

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
            dictionary: (bytes / 8 / dictionaries.count().max(1)).min(32 << 20),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Sorter {
    layout: Layout,
    shares: Shares,
    reservation: Reservation,
    folder: PathBuf,
    /// Whether rows are encrypted on their way to that.
    pub(super) is_encrypted: bool,
    /// For each column, whether all its values so far are known to be UTF-8.
    is_text: Vec<bool>,
    rows: usize,
    /// The rows of the next two blocks.
    unsorted: Unsorted,
    ranked: Option<Ranked>,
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
            is_encrypted: false,
            is_text: schema.columns().iter().map(Column::is_text).collect(),
            rows: 0,
            unsorted: Unsorted::default(),
            ranked: None,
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
        let weights = self.layout.weigh(batches)?;
        for (is_text, batch) in self.is_text.iter_mut().zip(batches) {
            *is_text = *is_text && is_utf8(batch.values);
        }
        let (mut rest, mut weights) = (batches.to_vec(), &weights[..]);
        while !weights.is_empty() {
            // Large blocks merge faster, but a small sort should not wait for their memory.
            let most_rows = (self.rows / 64)
                .next_power_of_two()
                .clamp(MOST_ROWS / 8, MOST_ROWS);
            let (mut total, held) = (self.unsorted.weight, self.unsorted.weights.len());
            let fitting = weights
                .iter()
                .take(most_rows - held)
                .take_while(|&&weight| {
                    total += weight as usize;
                    total <= self.shares.batch
                });
            let count = fitting.count().max(usize::from(held == 0));
            if count > 0 {
                let columns = rest.iter_mut().zip(self.layout.schema.columns());
                let heads = Vec::from_iter(columns.map(|(batch, column)| {
                    let head;
                    (head, *batch) = batch.split_at(count, column.max_definition_level());
                    head
                }));
                let limit = self.shares.dictionary;
                (self.unsorted).append(&mut self.layout, &heads, &weights[..count], limit)?;
                (weights, self.rows) = (&weights[count..], self.rows + count);
            }
            if !weights.is_empty() {
                self.step()?;
            }
        }
        // The source no longer counts the pages that it has passed.
        match self.unsorted.memory_size() > 2 * self.shares.batch {
            true => self.step().and_then(|()| self.step()),
            false => Ok(()),
        }
    }

    /// Ranks the unsorted rows, while those before them become a block.
    fn step(&mut self) -> Result<()> {
        let unsorted = Some(mem::take(&mut self.unsorted)).filter(|it| !it.weights.is_empty());
        let (layout, earlier) = (&self.layout, self.ranked.take());
        let (ranked, finished) = rayon::join(
            || unsorted.map(|rows| rows.rank(layout)).transpose(),
            || earlier.map(|rows| rows.into_block(layout)).transpose(),
        );
        self.ranked = ranked?;
        let Some((block, emptied)) = finished? else {
            return Ok(());
        };
        self.unsorted = emptied;
        let alone = self.layout.codes_size() + block.memory_size;
        let needed = self.held + alone;
        // The source may have taken more than its half.
        if needed > self.shares.held || self.reservation.resize(needed).is_err() {
            self.spill_blocks()?;
            self.reservation
                .resize(self.reservation.size().max(alone))?;
        }
        self.held += block.memory_size;
        self.blocks.push(block);
        Ok(())
    }

    fn spill_blocks(&mut self) -> Result<()> {
        if self.blocks.is_empty() {
            return Ok(());
        }
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(Spill::new(&self.folder, self.is_encrypted)?),
        };
        let merge = Merge::new([], mem::take(&mut self.blocks));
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
        let (spill, most) = (self.spill.as_ref(), self.shares.batch);
        let rows = merge.read(&self.layout, spill, most, batches, None)?;
        for ((batch, codes), is_text) in batches
            .iter_mut()
            .zip(&self.layout.codes)
            .zip(&self.is_text)
        {
            codes.release(&mut batch.values);
            // This spares the writer a second check.
            if let (Values::ByteArray(values), true) = (&mut batch.values, is_text) {
                values.assume_utf8();
            }
        }
        if rows == 0 {
            (merge, self.spill) = (Merge::default(), None);
            self.reservation.resize(0)?;
        }
        self.merge = Some(merge);
        Ok(rows)
    }

    /// Merges runs into longer ones until all can be merged at once. Two files are open at most.
    fn start_merging(&mut self) -> Result<Merge> {
        self.step().and_then(|()| self.step())?;
        self.unsorted = Unsorted::default();
        self.layout.codes.iter_mut().try_for_each(Codes::close)?;
        let codes_size = self.layout.codes_size();
        let room = self.shares.held.saturating_sub(codes_size);
        while let Some(spill) = &self.spill {
            let per_run = LOADED * (spill.largest + self.layout.block_overhead());
            let needed = self.held + self.runs.len() * per_run;
            if needed <= room || self.blocks.is_empty() && self.runs.len() == 1 {
                self.reservation.resize(codes_size + needed)?;
                break;
            } else if !self.blocks.is_empty() {
                self.spill_blocks()?;
                continue;
            }
            let width = room / per_run;
            if width < 2 {
                let (needed, rows) = (2 * per_run, spill.largest);
                let cause = format!(
                    "sorting rows of up to {rows} bytes on disk needs {needed} bytes, but the memory budget leaves the sort {room}"
                );
                return Err(Error::limit_exceeded(cause));
            }
            self.reservation.resize(codes_size + width * per_run)?;
            let mut next = Spill::new(&self.folder, self.is_encrypted)?;
            for runs in mem::take(&mut self.runs).chunks_mut(width) {
                let merge = Merge::new(runs.iter_mut().map(mem::take), Vec::new());
                self.runs
                    .push(next.write(&self.layout, merge, Some(spill), self.shares.block)?);
            }
            self.spill = Some(next);
        }
        Ok(Merge::new(
            mem::take(&mut self.runs),
            mem::take(&mut self.blocks),
        ))
    }
}

fn is_utf8(values: ValuesRef<'_>) -> bool {
    match values {
        ValuesRef::ByteArray(values) => values.find_invalid_utf8().is_none(),
        ValuesRef::Dictionary { keys, entries } => {
            entries.len() <= keys.len() && is_utf8(entries.as_ref())
        }
        _ => false,
    }
}
