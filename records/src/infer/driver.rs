//! Blocks parsed side by side, and handed over in order.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use parqodec::{Batch, Error, Result};
use rayon::prelude::*;

use super::{Block, Blocks, Framing};

/// The text from which a reader infers its schema.
const SAMPLE: usize = 1 << 20;
/// The most blocks in memory.
const MOST_BLOCKS: usize = 32;

/// Why a block could not be parsed.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) error: Error,
    /// Whether a schema inferred from more rows would have helped.
    pub(crate) outgrew_schema: bool,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            error,
            outgrew_schema: false,
        }
    }
}

/// How much of a block was parsed.
#[derive(Debug)]
pub(crate) struct Portion {
    pub(crate) rows: usize,
    /// The records that the batches had no room for.
    pub(crate) rest: Option<Block>,
}

/// Runs a format's parser on rayon's current pool, with a block for each thread in memory.
#[derive(Debug)]
pub(crate) struct Driver<'r, F> {
    blocks: Blocks<'r, F>,
    /// Blocks that were sampled, and are still to be parsed.
    sampled: VecDeque<Block>,
    spare_blocks: Vec<Block>,
    parsed: VecDeque<Result<(Portion, Vec<Batch>), Fault>>,
    /// What comes before those.
    rest: Option<Block>,
    spare_batches: Vec<Vec<Batch>>,
    fault: Option<Fault>,
}

impl<'r, F: Framing> Driver<'r, F> {
    pub(crate) fn new(blocks: Blocks<'r, F>) -> Self {
        Self {
            blocks,
            sampled: VecDeque::new(),
            spare_blocks: Vec::new(),
            parsed: VecDeque::new(),
            rest: None,
            spare_batches: Vec::new(),
            fault: None,
        }
    }

    /// The first blocks, to infer a schema from. [`read`](Self::read) still gets them.
    pub(crate) fn sample(&mut self) -> Result<&[Block]> {
        let size =
            |blocks: &VecDeque<Block>| blocks.iter().map(|it| it.bytes().len()).sum::<usize>();
        // A block is cut a little short.
        while size(&self.sampled) < SAMPLE / 2 {
            let mut block = Block::default();
            if !self.blocks.next(&mut block)? {
                break;
            }
            self.sampled.push_back(block);
        }
        Ok(self.sampled.make_contiguous())
    }

    /// Whether the sample is the whole input.
    pub(crate) fn has_sampled_all(&self) -> bool {
        self.blocks.is_exhausted()
    }

    /// Hands what `survey` makes of each remaining block to `join`, in order, up to an error.
    pub(crate) fn fold<T: Send>(
        &mut self,
        survey: impl Fn(&Block) -> Result<T> + Sync,
        mut join: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        while !self.is_exhausted() {
            for result in self.round(&survey) {
                join(result??)?;
            }
        }
        Ok(())
    }

    /// As [`BatchSource::read`](crate::BatchSource::read). `parse` refills batches, which are none
    /// or were filled before. After an error, every call returns that.
    pub(crate) fn read(
        &mut self,
        batches: &mut Vec<Batch>,
        parse: impl Fn(&Block, &mut Vec<Batch>) -> Result<Portion, Fault> + Sync,
    ) -> Result<usize> {
        batches.iter_mut().for_each(Batch::clear);
        loop {
            if let Some(fault) = &self.fault {
                return Err(fault.error.clone());
            }
            if let Some(block) = self.rest.take() {
                let parsed = parse(&block, batches).map(|portion| (portion, mem::take(batches)));
                self.parsed.push_front(parsed);
            }
            let is_at_end = self.parsed.is_empty() && self.is_exhausted();
            if !is_at_end && !batches.is_empty() && self.spare_batches.len() < MOST_BLOCKS {
                self.spare_batches.push(mem::take(batches));
            }
            match self.parsed.pop_front() {
                Some(Ok((Portion { rows, rest }, full))) => {
                    (*batches, self.rest) = (full, rest);
                    if rows > 0 {
                        return Ok(rows);
                    }
                }
                Some(Err(fault)) => self.fault = Some(fault),
                None if is_at_end => return Ok(0),
                None => {
                    let spare = Mutex::new(mem::take(&mut self.spare_batches));
                    let results = self.round(&|block| {
                        let mut batches = lock(&spare).pop().unwrap_or_default();
                        Ok((parse(block, &mut batches)?, batches))
                    });
                    self.parsed.extend(results.into_iter().map(|it| it?));
                    self.spare_batches = mem::take(&mut lock(&spare));
                }
            }
        }
    }

    /// Whether [`read`](Self::read) failed at a value that the inferred schema does not admit.
    pub(crate) fn outgrew_schema(&self) -> bool {
        self.fault.as_ref().is_some_and(|it| it.outgrew_schema)
    }

    fn is_exhausted(&self) -> bool {
        self.sampled.is_empty() && self.blocks.is_exhausted()
    }

    /// Each thread cuts a block and works on it, while the next thread cuts.
    fn round<T: Send>(&mut self, work: &(impl Fn(&Block) -> T + Sync)) -> Vec<Result<T>> {
        let count = match self.blocks.peek(1) {
            Ok((_, true)) => 1,
            Ok(_) => rayon::current_num_threads().min(MOST_BLOCKS),
            Err(error) => return vec![Err(error)],
        };
        let shared = Mutex::new((self, 0_usize));
        let job = |_| {
            let mut guard = lock(&shared);
            let (this, turns) = &mut *guard;
            let (turn, block) = (*turns, this.take_block().transpose()?);
            *turns = turn.saturating_add(1);
            drop(guard);
            let finish = |block| {
                let result = work(&block);
                lock(&shared).0.spare_blocks.push(block);
                result
            };
            Some((turn, block.map(finish)))
        };
        let mut results: Vec<_> = match count {
            1 => job(0).into_iter().collect(),
            _ => (0..count)
                .into_par_iter()
                .with_max_len(1)
                .filter_map(job)
                .collect(),
        };
        results.sort_by_key(|(turn, _)| *turn);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn take_block(&mut self) -> Result<Option<Block>> {
        if let Some(block) = self.sampled.pop_front() {
            return Ok(Some(block));
        }
        let mut block = self.spare_blocks.pop().unwrap_or_default();
        Ok(self.blocks.next(&mut block)?.then_some(block))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
