//! Keys for byte arrays. A short value's view is its own digest. A long one's is its length, its
//! prefix and a hash, and is confirmed against the entry.

use std::hash::{BuildHasher, Hasher};

use super::recent::Recent;
use super::table::Table;
use crate::kernels::prefetch;
use crate::{ByteArrays, ByteArraysRef, View};

/// Each step runs over a whole block, so that the cache misses of many values overlap.
const BLOCK: usize = 128;

#[derive(Clone, Debug, Default)]
pub(super) struct ByteArrayKeys {
    table: Table<u128>,
    recent: Recent,
    /// The values so far.
    seen: usize,
    /// Blocks that go past the recent views, after one in which those hardly helped.
    pause: usize,
}

impl ByteArrayKeys {
    pub(super) fn insert(
        &mut self,
        entries: &mut ByteArrays,
        values: ByteArraysRef<'_>,
        keys: &mut [u32],
    ) {
        entries.note_checked(values.is_checked());
        self.seen += keys.len();
        // A small chunk would not repay clearing the recent views.
        let is_large = self.seen >= 512;
        if is_large {
            self.recent.prepare(values, entries.len());
        }
        let all: [u8; BLOCK] = std::array::from_fn(|index| index as u8);
        let mut missing = [0; BLOCK];
        for (views, keys) in values.views().chunks(BLOCK).zip(keys.chunks_mut(BLOCK)) {
            values.prefetch_after(views);
            if !is_large || self.pause > 0 {
                self.pause = self.pause.saturating_sub(1);
                self.look_up(entries, values, views, &all[..views.len()], keys);
                continue;
            }
            let count = self.recent.find(views, keys, &mut missing);
            if count == 0 {
                continue;
            }
            self.look_up(entries, values, views, &missing[..count], keys);
            for index in missing[..count].iter().map(|&index| usize::from(index)) {
                self.recent.remember(views[index], keys[index]);
            }
            // More misses than entries cannot all be views that were met for the first time.
            if 4 * count > 3 * views.len() && self.recent.offered > entries.len() + 1024 {
                self.pause = 32;
            }
        }
    }

    /// Finds or adds the values at `positions` of `views`.
    fn look_up<'a>(
        &mut self,
        entries: &mut ByteArrays,
        values: ByteArraysRef<'a>,
        views: &'a [View],
        positions: &[u8],
        keys: &mut [u32],
    ) {
        let table = &mut self.table;
        let positions = positions.iter().map(|&index| usize::from(index) % BLOCK);
        let (mut digests, mut has_long) = ([0; BLOCK], false);
        for index in positions.clone() {
            let view = &views[index];
            digests[index] = view.to_bits();
            if !view.is_inline() {
                let bytes = values.bytes(view);
                // For values that lie in order, and for those that lie anywhere.
                prefetch(bytes, 4096);
                prefetch(bytes, 4096 + 64);
                if let Some(later) = views.get(index + 8) {
                    prefetch(values.padded(later), 0);
                }
                let mut hasher = table.hasher.build_hasher();
                hasher.write(bytes);
                digests[index] =
                    u128::from(view.to_bits() as u64) | u128::from(hasher.finish()) << 64;
                has_long = true;
            }
        }
        if table.outgrows_cache() {
            positions
                .clone()
                .for_each(|index| table.prefetch_slot(digests[index]));
            for index in positions.clone() {
                keys[index] = table.prefetch_word(digests[index]);
                prefetch(&entries.views, keys[index] as usize);
            }
            for index in positions.clone().filter(|_| has_long) {
                let entry = entries.get(keys[index] as usize).unwrap_or(&[0]);
                prefetch(entry, 0);
                prefetch(entry, entry.len().saturating_sub(1));
            }
        }
        for index in positions {
            let (view, digest) = (&views[index], digests[index]);
            let same = |key| view.is_inline() || entries.get(key) == Some(values.bytes(view));
            keys[index] = table.find(digest, same).unwrap_or_else(|| {
                entries.push_view(*view, values.padded(view));
                table.push(digest)
            });
        }
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.recent.clear();
        (self.seen, self.pause) = (0, 0);
    }
}
