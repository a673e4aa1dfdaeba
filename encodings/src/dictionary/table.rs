use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::kernels::prefetch;

/// Marks a slot without a key. No list of words is long enough to have it as an index.
pub(super) const EMPTY: u32 = u32::MAX;

/// A hash table from machine words to the order in which they were added.
///
/// It is kept sparse so that a lookup nearly always ends at its first slot, which makes its
/// branches predictable. The hash is seeded at random, so input cannot be chosen to collide; the
/// keys, and with them the bytes written, do not depend on the seed.
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    slots: Vec<u32>,
    pub(super) words: Vec<i64>,
    hasher: RandomState,
}

impl Table {
    /// Whether lookups gain from the two prefetches, each made for many words before the next.
    pub(super) fn outgrows_cache(&self) -> bool {
        self.words.len() > 8192
    }

    #[inline(always)]
    fn home(&self, word: i64) -> usize {
        self.hasher.hash_one(word) as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub(super) fn prefetch_slot(&self, word: i64) {
        prefetch(&self.slots, self.home(word));
    }

    #[inline(always)]
    pub(super) fn prefetch_word(&self, word: i64) {
        let key = self.slots.get(self.home(word)).copied().unwrap_or(EMPTY);
        prefetch(&self.words, if key == EMPTY { 0 } else { key as usize });
    }

    /// The key of `word`.
    #[inline(always)]
    pub(super) fn find(&self, word: i64) -> Option<u32> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut slot = self.home(word);
        loop {
            let key = self.slots[slot & mask];
            if *self.words.get(key as usize)? == word {
                return Some(key);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Whether the next [`push`](Self::push) rebuilds the table.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.slots.len() < slots_for(self.words.len() + 1, 3)
    }

    /// Adds a word and returns its key.
    #[inline]
    pub(super) fn push(&mut self, word: i64) -> u32 {
        let full = self.is_full();
        self.words.push(word);
        match full {
            true => self.rebuild(),
            false => self.place(self.words.len() - 1),
        }
        (self.words.len() - 1) as u32
    }

    #[inline]
    fn place(&mut self, key: usize) {
        let mask = self.slots.len() - 1;
        let mut slot = self.home(self.words[key]);
        while self.slots[slot & mask] != EMPTY {
            slot = slot.wrapping_add(1);
        }
        self.slots[slot & mask] = key as u32;
    }

    #[cold]
    pub(super) fn rebuild(&mut self) {
        let size = slots_for(self.words.len() + 1, 3).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, EMPTY);
        (0..self.words.len()).for_each(|key| self.place(key));
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.words.clear();
    }
}

/// The fewest slots for `entries`: very sparse while that fits the cache, then `spread` for each.
#[inline]
pub(super) fn slots_for(entries: usize, spread: usize) -> usize {
    (8 * entries).clamp(64, 16 * 1024).max(spread * entries)
}
