use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

/// Marks a slot without a key. No list of words is long enough to have it as an index.
pub(super) const EMPTY: u32 = u32::MAX;

/// A hash table from machine words to the order in which they were added.
///
/// It is kept sparse so that a lookup nearly always ends at its first slot, which makes its
/// branches predictable. The hash is seeded at random, so input cannot be chosen to collide; the
/// keys, and with them the bytes written, do not depend on the seed.
#[derive(Clone, Debug, Default)]
pub(super) struct Table<W> {
    slots: Vec<u32>,
    pub(super) words: Vec<W>,
    pub(super) hasher: RandomState,
}

impl<W: Copy + Eq + Hash> Table<W> {
    /// Fills `keys` with the key of each of `words` that is in its first slot, and [`EMPTY`] for the
    /// rest. Returns whether there are any of those.
    ///
    /// Nothing here branches on the data, so the cache misses of a large table overlap.
    #[inline(always)]
    pub(super) fn find_most(&self, words: impl Iterator<Item = W>, keys: &mut [u32]) -> bool {
        let (hasher, known) = (self.hasher.clone(), self.words.as_slice());
        let (Some(mask), Some(last)) =
            (self.slots.len().checked_sub(1), known.len().checked_sub(1))
        else {
            keys.fill(EMPTY);
            return true;
        };
        let (slots, mut all) = (&self.slots[..=mask], 0);
        for (word, key) in words.zip(keys) {
            let found = slots[hasher.hash_one(word) as usize & mask];
            *key = std::hint::select_unpredictable(
                known[last.min(found as usize)] == word,
                found,
                EMPTY,
            );
            all |= *key;
        }
        all == EMPTY
    }

    /// The key of `word`. Where words are only digests, `confirm` compares the real values.
    #[inline(always)]
    pub(super) fn find(&self, word: W, confirm: impl Fn(usize) -> bool) -> Option<u32> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut slot = self.hasher.hash_one(word) as usize;
        loop {
            let key = self.slots[slot & mask];
            if *self.words.get(key as usize)? == word && confirm(key as usize) {
                return Some(key);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Whether the next [`push`](Self::push) rebuilds the table.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.slots.len() < slots_for(self.words.len() + 1)
    }

    /// Adds a word and returns its key.
    #[inline]
    pub(super) fn push(&mut self, word: W) -> u32 {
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
        let mut slot = self.hasher.hash_one(self.words[key]) as usize;
        while self.slots[slot & mask] != EMPTY {
            slot = slot.wrapping_add(1);
        }
        self.slots[slot & mask] = key as u32;
    }

    #[cold]
    pub(super) fn rebuild(&mut self) {
        let size = slots_for(2 * self.words.len()).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, EMPTY);
        (0..self.words.len()).for_each(|key| self.place(key));
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.words.clear();
    }
}

/// The fewest slots for `words`: very sparse while that fits the cache, then a third full.
#[inline]
fn slots_for(words: usize) -> usize {
    (16 * words).clamp(256, 32 * 1024).max(3 * words)
}

/// The positions of the [`EMPTY`] keys among at most 64, as bits.
#[inline(always)]
pub(super) fn missing(keys: &[u32]) -> Positions {
    Positions::of(keys, |&key| key == EMPTY)
}

/// Set bits, lowest first.
#[derive(Clone, Copy)]
pub(super) struct Positions(pub(super) u64);

impl Positions {
    #[inline(always)]
    pub(super) fn of<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let mut bits = 0;
        for (index, item) in items.iter().enumerate().take(64) {
            bits |= u64::from(test(item)) << index;
        }
        Self(bits)
    }
}

impl Iterator for Positions {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let position = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        position
    }
}
