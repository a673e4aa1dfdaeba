//! Keys for byte arrays.

use std::hash::{BuildHasher, Hasher};

use super::hashes::Hashes;
use super::recent::Recent;
use crate::kernels::{AHEAD, prefetch};
use crate::{ByteArrays, ByteArraysRef, View};

/// Values that go through the recent views together.
const BLOCK: usize = 128;
/// How many values each step of a lookup runs ahead of the next, to wait for memory.
const LEAD: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct ByteArrayKeys {
    table: Hashes,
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
        let (is_large, mut is_prepared) = (self.seen >= 512, false);
        let all: [u8; BLOCK] = std::array::from_fn(|index| index as u8);
        let mut missing = [0; BLOCK];
        for (views, keys) in values.views().chunks(BLOCK).zip(keys.chunks_mut(BLOCK)) {
            values.prefetch_after(views);
            if !is_large || self.pause > 0 {
                self.pause = self.pause.saturating_sub(1);
                self.look_up(entries, values, views, &all[..views.len()], keys);
                continue;
            }
            if !std::mem::replace(&mut is_prepared, true) {
                self.recent.prepare(values, entries.len());
            }
            let count = self.recent.find(views, keys, &mut missing);
            if count == 0 {
                continue;
            }
            self.look_up(entries, values, views, &missing[..count], keys);
            let mut refused = 0;
            for index in missing[..count].iter().map(|&index| usize::from(index)) {
                refused += usize::from(!self.recent.remember(views[index], keys[index]));
            }
            // More misses than entries cannot all be views that were met for the first time.
            let repeats = self.recent.offered > entries.len() + 1024;
            if 4 * (if repeats { count } else { refused }) > 3 * views.len() {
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
        let lead = if table.outgrows_cache() { LEAD } else { 0 };
        let at = |turn: usize, step: usize| {
            let position = positions.get(turn.wrapping_sub(step * lead))?;
            Some(usize::from(*position) % BLOCK)
        };
        let mut hashes = [0; BLOCK];
        for turn in 0..positions.len() + 3 * lead {
            if let Some(index) = at(turn, 0) {
                let (view, mut hasher) = (&views[index], table.hasher.build_hasher());
                if view.is_inline() {
                    hasher.write_u128(view.to_bits());
                } else {
                    let bytes = values.bytes(view);
                    // For values that lie in order, and for those that lie anywhere.
                    prefetch(bytes, AHEAD);
                    prefetch(bytes, AHEAD + 64);
                    if let Some(later) = at(turn + LEAD, 0) {
                        prefetch(values.padded(&views[later]), 0);
                    }
                    hasher.write_usize(bytes.len());
                    hasher.write(bytes);
                }
                hashes[index] = hasher.finish() as u32;
                table.prefetch(hashes[index]);
            }
            if lead > 0 {
                if let Some(index) = at(turn, 1) {
                    keys[index] = table.find(hashes[index], |_| true).unwrap_or(0);
                    prefetch(&entries.views, keys[index] as usize);
                }
                if let Some(entry) = at(turn, 2).and_then(|index| entries.get(keys[index] as usize))
                {
                    prefetch(entry, 0);
                    prefetch(entry, entry.len() / 2);
                    prefetch(entry, entry.len().saturating_sub(1));
                }
            }
            if let Some(index) = at(turn, 3) {
                let (view, hash) = (&views[index], hashes[index]);
                let same = |key| match view.is_inline() {
                    true => entries.views.get(key) == Some(view),
                    false => entries.get(key) == Some(values.bytes(view)),
                };
                keys[index] = table.find(hash, same).unwrap_or_else(|| {
                    entries.push_view(*view, values.padded(view));
                    table.push(hash)
                });
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.recent.clear();
        (self.seen, self.pause) = (0, 0);
    }
}
