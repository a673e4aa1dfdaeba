//! Merges sorted runs in rounds. Each round ranks some keys that no others can come before. Their
//! rows are then decoded block after block, and put in order while they are in cache.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use parqodec::encodings::ValueType;
use parqodec::schema::Column;
use parqodec::{Batch, ByteArrays, Result, Values};
use rayon::prelude::*;

use super::block::{Block, MOST_ROWS, Outline, Page};
use super::codes::Codes;
use super::layout::Layout;
use super::ranking::{Entry, rank};
use super::spill::{Extents, Spill};
use super::unsorted::{permute, reset};

/// The blocks of a run that are in memory. With one, a round might find only a few rows in it.
pub(super) const LOADED: usize = 2;
/// The rows from one block that repay turning to it.
const ROWS_PER_BLOCK: usize = 256;

#[derive(Debug, Default)]
struct Run {
    /// Each with the number of its keys that have been ranked.
    loaded: VecDeque<(Block, usize)>,
    on_disk: Extents,
}

impl Run {
    fn refill(&mut self, layout: &Layout, spill: Option<&Spill>) -> Result<()> {
        (self.loaded).retain(|(block, ranked)| *ranked < block.outline.keys.len());
        while self.loaded.len() < LOADED
            && let Some((spill, extent)) = spill.zip(self.on_disk.pop_front())
        {
            self.loaded.push_back((spill.read(layout, extent)?, 0));
        }
        Ok(())
    }
}

/// Rows with equal keys come in the order of their runs.
#[derive(Debug, Default)]
pub(super) struct Merge {
    runs: Vec<Run>,
    /// The most keys that a round takes from one block.
    stride: usize,
    /// The keys of this round in order. Their lists are the loaded blocks.
    entries: Vec<Entry>,
    /// The entries that are done, and the rows that are done of the next.
    done: (usize, usize),
    /// For each column, its rows before they are put in order.
    decoded: Vec<Batch>,
}

impl Merge {
    /// The runs `on_disk`, and after them each of `blocks` as a run.
    pub(super) fn new(on_disk: impl IntoIterator<Item = Extents>, blocks: Vec<Block>) -> Self {
        let on_disk = on_disk.into_iter().map(|on_disk| Run {
            on_disk,
            ..Run::default()
        });
        let in_memory = blocks.into_iter().map(|block| Run {
            loaded: [(block, 0)].into(),
            ..Run::default()
        });
        Self {
            runs: on_disk.chain(in_memory).collect(),
            stride: MOST_ROWS,
            ..Self::default()
        }
    }

    /// Refills `out` with the next rows, which weigh at most `most` unless there is only one, and
    /// returns their number. If they are to be a block, they are added to its `outline`.
    pub(super) fn read(
        &mut self,
        layout: &Layout,
        spill: Option<&Spill>,
        most: usize,
        out: &mut Vec<Batch>,
        outline: Option<&mut Outline>,
    ) -> Result<usize> {
        if self.done.0 == self.entries.len() {
            (self.runs.par_iter_mut()).try_for_each(|run| run.refill(layout, spill))?;
            self.runs.retain(|run| !run.loaded.is_empty());
            self.start_round((most / 2 / size_of::<Entry>()).min(2 * MOST_ROWS));
        }
        let (order, counts) = self.pick(most, outline);
        let columns = layout.schema.columns();
        let mut pages = Vec::from_iter(columns.iter().map(|_| Vec::new()));
        let blocks = self.runs.iter_mut().flat_map(|run| &mut run.loaded);
        for ((block, _), count) in blocks.zip(counts).filter(|(_, count)| *count > 0) {
            for (pages, page) in pages.iter_mut().zip(&mut block.pages) {
                pages.push((page, count as usize));
            }
        }
        out.resize_with(columns.len(), Batch::new);
        self.decoded.resize_with(columns.len(), Batch::new);
        let is_sorted = order.is_sorted();
        let jobs = (columns, &layout.codes, pages, &mut self.decoded, out).into_par_iter();
        jobs.try_for_each(|(column, codes, pages, decoded, out)| -> Result<()> {
            decode(column, codes, pages, decoded)?;
            match is_sorted {
                true => mem::swap(decoded, out),
                false => permute(column, decoded, &order, out)?,
            }
            decoded.clear();
            // The next blocks need the memory of those that the values lie in.
            if let (Some(_), Values::ByteArray(shared)) = (spill, &mut out.values) {
                let mut copies = ByteArrays::new();
                shared.iter().try_for_each(|value| copies.push(value))?;
                *shared = copies;
            }
            Ok(())
        })?;
        Ok(order.len())
    }

    /// Ranks about `most` keys at most, so that they stay in cache.
    fn start_round(&mut self, most: usize) {
        let count = |ranges: &[Range<usize>]| ranges.iter().map(Range::len).sum::<usize>();
        let mut ranges = self.next_keys();
        while count(&ranges) > most && self.stride > 1 {
            self.stride /= 2;
            ranges = self.next_keys();
        }
        if count(&ranges) < most / 2 {
            self.stride = MOST_ROWS.min(2 * self.stride);
        }
        self.entries.clear();
        self.entries.reserve_exact(count(&ranges));
        let blocks = self.runs.iter_mut().flat_map(|run| &mut run.loaded);
        let mut lists = Vec::new();
        for ((block, ranked), keys) in blocks.zip(ranges) {
            *ranked = keys.end;
            (self.entries).extend(keys.map(|key| Entry::new(lists.len(), key)));
            lists.push(&block.outline.keys);
        }
        rank(&mut self.entries, &lists);
        self.done = (0, 0);
    }

    /// For each loaded block, the keys that a round can take.
    fn next_keys(&self) -> Vec<Range<usize>> {
        let blocks = self.runs.iter().enumerate().flat_map(|(number, run)| {
            (run.loaded.iter()).map(move |(block, ranked)| (&block.outline.keys, *ranked, number))
        });
        // No row on disk comes before the last loaded one of its run.
        let lasts = self.runs.iter().enumerate().filter_map(|(number, run)| {
            let (block, _) = run.loaded.back().filter(|_| !run.on_disk.is_empty())?;
            let keys = &block.outline.keys;
            Some((keys.get(keys.len() - 1), number))
        });
        let strides = blocks.clone().filter_map(|(keys, ranked, number)| {
            let end = ranked + self.stride;
            (end < keys.len()).then(|| (keys.get(end - 1), number))
        });
        let bound = lasts.chain(strides).min();
        Vec::from_iter(blocks.map(|(keys, ranked, number)| {
            let end = bound.map(|bound| keys.partition_point(|key| (key, number) <= bound));
            ranked..end.unwrap_or(keys.len()).max(ranked)
        }))
    }

    /// Chooses the next rows. Returns their order once they lie block after block, and how many
    /// each loaded block gives.
    fn pick(&mut self, most: usize, mut outline: Option<&mut Outline>) -> (Vec<u32>, Vec<u32>) {
        let blocks = self.runs.iter().flat_map(|run| &run.loaded);
        let blocks = Vec::from_iter(blocks.map(|(block, _)| &block.outline));
        let most_rows = match outline {
            Some(_) => MOST_ROWS,
            None => (ROWS_PER_BLOCK * blocks.len()).clamp(MOST_ROWS / 8, MOST_ROWS),
        };
        let (mut lists, mut total) = (Vec::with_capacity(most_rows.min(most)), 0);
        let mut counts = vec![0; blocks.len()];
        while let Some(entry) = self.entries.get(self.done.0) {
            let (block, before) = (blocks[entry.list()], lists.len());
            let weights = &block.weights[block.rows(entry.position())][self.done.1..];
            for &weight in weights {
                total += weight as usize;
                if total > most && !lists.is_empty() || lists.len() == most_rows {
                    break;
                }
                lists.push(entry.list() as u32);
            }
            let count = lists.len() - before;
            counts[entry.list()] += count as u32;
            if let Some(outline) = outline.as_mut().filter(|_| count > 0) {
                outline.add(block.keys.get(entry.position()), before as u32);
                outline.weights.extend_from_slice(&weights[..count]);
            }
            if count < weights.len() {
                self.done.1 += count;
                break;
            }
            self.done = (self.done.0 + 1, 0);
        }
        let starts = counts
            .iter()
            .scan(0, |sum, count| Some(mem::replace(sum, *sum + count)));
        let mut places = Vec::from_iter(starts);
        let place = |list: u32| {
            let place = &mut places[list as usize];
            mem::replace(place, *place + 1)
        };
        (lists.into_iter().map(place).collect(), counts)
    }
}

/// Refills `out` with so many rows of each of `pages`. It has codes only if all of them do.
fn decode(
    column: &Column,
    codes: &Codes,
    pages: Vec<(&mut Page, usize)>,
    out: &mut Batch,
) -> Result<()> {
    let value_type = match pages
        .iter()
        .all(|(page, _)| page.value_type == ValueType::Int32)
    {
        true if !pages.is_empty() => ValueType::Int32,
        _ => Batch::for_column(column).values.value_type(),
    };
    reset(out, value_type);
    let mut coded = Batch::new();
    for (page, rows) in pages {
        if page.value_type == value_type {
            page.read(rows, out)?;
        } else {
            page.read(rows, &mut coded)?;
            out.repetition.extend_from_slice(&coded.repetition);
            out.definition.extend_from_slice(&coded.definition);
            out.values.extend(codes.view(&coded.values))?;
            coded.clear();
        }
    }
    Ok(())
}
