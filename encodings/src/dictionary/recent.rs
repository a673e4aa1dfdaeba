use bytes::Bytes;

use crate::{ByteArraysRef, View};

/// The keys of recent views, found without looking at a long value's bytes.
///
/// Equal short values have equal views. So do long ones that were decoded from a dictionary, or
/// picked from one array, which is where most repeated strings come from. A collision only sends a
/// value the slow way, so the hash can be cheap.
#[derive(Clone, Debug, Default)]
pub(super) struct Recent {
    views: Vec<u128>,
    keys: Vec<u32>,
    /// The buffers that the long views point into. Holding them keeps their bytes as they are.
    buffers: Vec<Bytes>,
    /// How often they have changed in this chunk.
    moves: usize,
    has_long: bool,
    /// The views offered since the table last grew.
    pub(super) offered: usize,
    /// The views remembered in this chunk. Entries that came another way need no room.
    kept: usize,
}

impl Recent {
    /// No view has this length.
    const VACANT: u128 = u128::MAX;
    const MOST_BUFFERS: usize = 4;
    const MOST_MOVES: usize = 16;

    /// Gets ready for `values`, with a dictionary of so many `entries`.
    pub(super) fn prepare(&mut self, values: ByteArraysRef<'_>, entries: usize) {
        let entries = entries.min(self.kept + 512);
        // Buffers that keep changing are pages of values that each lie somewhere else.
        let most = if self.moves < Self::MOST_MOVES {
            Self::MOST_BUFFERS
        } else {
            0
        };
        let buffers = values.shared_buffers();
        let buffers = &buffers[..buffers.len().min(most)];
        let place = |buffer: &Bytes| buffer.as_ptr_range();
        let moved = !self.buffers.iter().map(place).eq(buffers.iter().map(place));
        self.moves += usize::from(moved);
        // A large table is worth clearing only for buffers that stay.
        let large = if self.moves > 1 {
            0
        } else {
            (4 * entries).min(1 << 17)
        };
        let size = (32 * entries)
            .clamp(1 << 10, 1 << 14)
            .max(large)
            .next_power_of_two();
        if size > self.views.len() {
            self.offered = 0;
        }
        if size > self.views.len() || moved && self.has_long {
            self.views.clear();
            self.views.resize(size, Self::VACANT);
            self.keys.resize(size, 0);
            self.has_long = false;
        }
        if moved {
            buffers.clone_into(&mut self.buffers);
        }
    }

    #[inline(always)]
    fn slot(view: u128, mask: usize) -> usize {
        let low = (view as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let high = ((view >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (low.wrapping_add(high) >> (mask as u64).leading_zeros()) as usize & mask
    }

    /// Fills in the `keys` that it knows, lists the positions of the others, and counts those.
    #[inline(never)]
    pub(super) fn find(&self, views: &[View], keys: &mut [u32], missing: &mut [u8]) -> usize {
        let mask = self.views.len() - 1;
        let (known, known_keys, mut count) = (&self.views[..=mask], &self.keys[..=mask], 0);
        for (index, (view, key)) in views.iter().zip(keys).enumerate() {
            let slot = Self::slot(view.to_bits(), mask);
            *key = known_keys[slot];
            if known[slot] == view.to_bits() {
                continue;
            }
            // A second place, or two common values that share a slot would evict each other.
            let slot = (slot ^ 1) & mask;
            *key = known_keys[slot];
            missing[count] = index as u8;
            count += usize::from(known[slot] != view.to_bits());
        }
        count
    }

    /// Refuses a long view into a buffer that is not held.
    #[inline(always)]
    pub(super) fn remember(&mut self, view: View, key: u32) -> bool {
        self.offered += 1;
        if !view.is_inline() && view.place().0 >= self.buffers.len() {
            return false;
        }
        let slot = Self::slot(view.to_bits(), self.views.len() - 1);
        if self.views[slot] != Self::VACANT && self.views[slot] != view.to_bits() {
            (self.views[slot ^ 1], self.keys[slot ^ 1]) = (self.views[slot], self.keys[slot]);
        }
        (self.views[slot], self.keys[slot]) = (view.to_bits(), key);
        self.has_long |= !view.is_inline();
        self.kept += 1;
        true
    }

    pub(super) fn clear(&mut self) {
        self.views.clear();
        self.buffers.clear();
        (self.moves, self.kept) = (0, 0);
    }
}
