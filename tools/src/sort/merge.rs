//! Merges sorted runs in rounds. Each round ranks, on all threads, the keys that no block on disk
//! can come before, and then gathers their rows.

use std::collections::VecDeque;

use parqodec::{Batch, Result};
use parqodec_records::gather;
use rayon::prelude::*;

use super::block::{Block, Layout, MOST_ROWS, reset};
use super::ranking::{Entry, rank};
use super::spill::{Extents, Spill};

/// The blocks of a run that are in memory. With one, a round might find only a few rows in it.
pub(super) const LOADED: usize = 2;

#[derive(Debug, Default)]
struct Run {
    /// Each with the number of its keys that have been ranked.
    loaded: VecDeque<(Block, usize)>,
    on_disk: Extents,
}

impl Run {
    fn refill(&mut self, layout: &Layout, spill: Option<&Spill>) -> Result<()> {
        self.loaded
            .retain(|(block, ranked)| *ranked < block.keys.len());
        while self.loaded.len() < LOADED
            && let Some((spill, extent)) = spill.zip(self.on_disk.pop_front())
        {
            self.loaded.push_back((spill.read(layout, extent)?, 0));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Found {
    pub(super) rows: usize,
    pub(super) weight: usize,
}

/// Rows with equal keys come in the order of their runs.
#[derive(Debug, Default)]
pub(super) struct Merge {
    runs: Vec<Run>,
    /// The blocks of this round, as a run and a position in it.
    blocks: Vec<(usize, usize)>,
    /// Their keys in order.
    entries: Vec<Entry>,
    /// The entries that are done, and the rows that are done of the next.
    done: (usize, u32),
    picks: Vec<(u32, u32)>,
}

impl Merge {
    /// Each block is a run.
    pub(super) fn in_memory(blocks: Vec<Block>) -> Self {
        Self::of(blocks.into_iter().map(|block| Run {
            loaded: [(block, 0)].into(),
            ..Run::default()
        }))
    }

    pub(super) fn on_disk(runs: impl IntoIterator<Item = Extents>) -> Self {
        Self::of(runs.into_iter().map(|on_disk| Run {
            on_disk,
            ..Run::default()
        }))
    }

    fn of(runs: impl Iterator<Item = Run>) -> Self {
        Self {
            runs: runs.collect(),
            ..Self::default()
        }
    }

    /// Refills `out` with the next rows, which weigh at most `most` unless there is only one.
    pub(super) fn read(
        &mut self,
        layout: &Layout,
        spill: Option<&Spill>,
        most: usize,
        out: &mut Vec<Batch>,
    ) -> Result<Found> {
        if self.done.0 == self.entries.len() {
            (self.runs.par_iter_mut()).try_for_each(|run| run.refill(layout, spill))?;
            self.start_round();
        }
        let weight = self.pick(most);
        let blocks = blocks(&self.runs, &self.blocks);
        out.resize_with(layout.codes.len(), Batch::new);
        let columns = layout.schema.columns().par_iter().zip(out);
        columns.try_for_each(|(column, out)| {
            let (at, codes) = (column.index(), &layout.codes[column.index()]);
            let is_coded = blocks
                .iter()
                .all(|block| codes.is_coded(&block.columns[at]));
            let sources = Vec::from_iter(blocks.iter().map(|block| match is_coded {
                true => (block.columns[at].as_ref(), &block.indexes[at]),
                false => (codes.view(&block.columns[at]), &block.indexes[at]),
            }));
            reset(out, column, is_coded && !blocks.is_empty());
            gather(&sources, &self.picks, out)
        })?;
        let rows = self.picks.len();
        Ok(Found { rows, weight })
    }

    fn start_round(&mut self) {
        // No row on disk comes before the last loaded one of its run.
        let lasts = self.runs.iter().enumerate().filter_map(|(number, run)| {
            let (block, _) = run.loaded.back().filter(|_| !run.on_disk.is_empty())?;
            Some((block.keys.get(block.keys.len() - 1), number))
        });
        let bound = lasts.min().map(|(key, number)| (key.to_vec(), number));
        let mut ranges = Vec::new();
        self.blocks.clear();
        for (number, run) in self.runs.iter_mut().enumerate() {
            for (position, (block, ranked)) in run.loaded.iter_mut().enumerate() {
                let end = bound.as_ref().map_or(block.keys.len(), |bound| {
                    (block.keys).partition_point(|key| (key, number) <= (&bound.0[..], bound.1))
                });
                if end > *ranked {
                    ranges.push(std::mem::replace(ranked, end)..end);
                    self.blocks.push((number, position));
                }
            }
        }
        self.entries.clear();
        (self.entries).reserve_exact(ranges.iter().map(ExactSizeIterator::len).sum());
        for (list, keys) in ranges.into_iter().enumerate() {
            self.entries.extend(keys.map(|key| Entry::new(list, key)));
        }
        let blocks = blocks(&self.runs, &self.blocks);
        rank(
            &mut self.entries,
            &Vec::from_iter(blocks.iter().map(|block| &block.keys)),
        );
        self.done = (0, 0);
    }

    /// Chooses the next rows, and returns their weight.
    fn pick(&mut self, most: usize) -> usize {
        let (blocks, mut total) = (blocks(&self.runs, &self.blocks), 0);
        self.picks.clear();
        while let Some(entry) = self.entries.get(self.done.0) {
            let block = blocks[entry.list()];
            let (first, end) = (
                block.starts[entry.position()],
                block.starts[entry.position() + 1],
            );
            for row in first + self.done.1..end {
                let weight = block.weights[row as usize] as usize;
                if total > 0 && total + weight > most || self.picks.len() == MOST_ROWS {
                    self.done.1 = row - first;
                    return total;
                }
                total += weight;
                self.picks.push((entry.list() as u32, row));
            }
            self.done = (self.done.0 + 1, 0);
        }
        total
    }
}

fn blocks<'a>(runs: &'a [Run], places: &[(usize, usize)]) -> Vec<&'a Block> {
    Vec::from_iter(
        places
            .iter()
            .map(|&(run, position)| &runs[run].loaded[position].0),
    )
}
