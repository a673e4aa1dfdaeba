use foldhash::fast::RandomState;

use super::table::{EMPTY, slots_for};
use crate::kernels::prefetch;

const VACANT: u64 = u64::MAX;

/// A hash table from values that are kept elsewhere to the order in which they were added.
///
/// A slot holds a hash beside its key, so a lookup fetches no entry but the one that it wants, and
/// growing fetches none. The seed is random, so input cannot be chosen to collide.
#[derive(Clone, Debug, Default)]
pub(super) struct Hashes {
    slots: Vec<u64>,
    len: usize,
    pub(super) hasher: RandomState,
}

impl Hashes {
    /// Whether lookups gain from prefetching.
    pub(super) fn outgrows_cache(&self) -> bool {
        self.len > 4096
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u32) {
        prefetch(
            &self.slots,
            hash as usize & self.slots.len().wrapping_sub(1),
        );
    }

    /// The key with this `hash` whose entry `confirm` accepts.
    #[inline(always)]
    pub(super) fn find(&self, hash: u32, confirm: impl Fn(usize) -> bool) -> Option<u32> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut index = hash as usize;
        loop {
            let slot = self.slots[index & mask];
            let key = slot as u32;
            if key == EMPTY {
                return None;
            }
            if (slot >> 32) as u32 == hash && confirm(key as usize) {
                return Some(key);
            }
            index = index.wrapping_add(1);
        }
    }

    /// Returns the next key, for a value with this `hash`.
    #[inline]
    pub(super) fn push(&mut self, hash: u32) -> u32 {
        let key = self.len as u32;
        self.len += 1;
        if self.slots.len() < slots_for(self.len, 2) {
            self.grow();
        }
        self.place(u64::from(hash) << 32 | u64::from(key));
        key
    }

    #[inline]
    fn place(&mut self, slot: u64) {
        let (mask, mut index) = (self.slots.len() - 1, (slot >> 32) as usize);
        while self.slots[index & mask] != VACANT {
            index = index.wrapping_add(1);
        }
        self.slots[index & mask] = slot;
    }

    #[cold]
    fn grow(&mut self) {
        let size = slots_for(self.len, 2).next_power_of_two();
        let old = std::mem::replace(&mut self.slots, vec![VACANT; size]);
        for slot in old.into_iter().filter(|&slot| slot != VACANT) {
            self.place(slot);
        }
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.len = 0;
    }
}
