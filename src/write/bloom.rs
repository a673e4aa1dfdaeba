//! A chunk's Bloom filter, which is sized only once its distinct values are known.

use std::mem;

use crate::bloom_filter::{MOST_BLOCKS, blocks_for, for_each_hash};
use crate::{BloomFilter, ValuesRef};

#[derive(Debug)]
pub(super) struct FilterBuilder {
    rate: f64,
    is_rounded: bool,
    /// Repeats are dropped whenever they fill their room.
    hashes: Vec<u64>,
    room: usize,
    /// The largest filter, once the hashes would take more memory than that.
    overflow: Option<BloomFilter>,
    most_blocks: usize,
}

impl FilterBuilder {
    const FIRST_ROOM: usize = 1 << 16;

    pub(super) fn new(rate: f64, is_rounded: bool) -> Self {
        Self {
            rate,
            is_rounded,
            hashes: Vec::new(),
            room: Self::FIRST_ROOM,
            overflow: None,
            most_blocks: MOST_BLOCKS,
        }
    }

    pub(super) fn insert(&mut self, values: ValuesRef<'_>) {
        for_each_hash(values, |hash| match &mut self.overflow {
            Some(filter) => filter.insert_hash(hash),
            None if self.hashes.last() == Some(&hash) => {}
            None => {
                self.hashes.push(hash);
                if self.hashes.len() == self.room {
                    self.make_room();
                }
            }
        });
    }

    fn make_room(&mut self) {
        self.drop_repeats();
        if self.hashes.len() > self.room / 2 {
            self.room *= 4;
        }
        // A block has the size of four hashes.
        if self.room > 4 * self.most_blocks {
            self.overflow = Some(self.fill(self.most_blocks));
        }
    }

    fn drop_repeats(&mut self) {
        self.hashes.sort_unstable();
        self.hashes.dedup();
    }

    fn fill(&mut self, blocks: usize) -> BloomFilter {
        let mut filter = BloomFilter::with_blocks(blocks);
        (mem::take(&mut self.hashes).into_iter()).for_each(|hash| filter.insert_hash(hash));
        filter
    }

    /// Ends the chunk's filter, and starts the next one's.
    pub(super) fn finish(&mut self) -> BloomFilter {
        self.room = Self::FIRST_ROOM;
        if let Some(mut filter) = self.overflow.take() {
            let suffices = |half: &BloomFilter| half.false_positive_rate() <= self.rate;
            while let Some(half) = filter.halved().filter(suffices) {
                filter = half;
            }
            return filter;
        }
        self.drop_repeats();
        let blocks = blocks_for(self.hashes.len(), self.rate);
        self.fill(match self.is_rounded {
            true => blocks.next_power_of_two(),
            false => blocks,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_hashes_are_not_kept_but_give_the_same_filter() {
        let values = Vec::from_iter(0..70_000_i64);
        let mut builder = FilterBuilder::new(0.01, true);
        builder.most_blocks = 1 << 14;
        builder.insert((&values).into());
        assert_eq!(builder.hashes.capacity(), 0);

        let mut expected = BloomFilter::new(values.len(), 0.01).unwrap();
        expected.insert(&values);
        assert_eq!(builder.finish(), expected);
        assert!(builder.finish().is_empty());
    }
}
