//! The one source of every decision. Choosing 0 always gives the simplest outcome.

use std::ops::RangeInclusive;

pub(super) enum Choices<'a> {
    /// The state of SplitMix64. A library's generator could change its stream with its version.
    Seeded(u64),
    /// A fuzzer's bytes, and then zeros.
    Bytes(&'a [u8]),
}

impl Choices<'_> {
    pub(super) const SIMPLEST: Self = Self::Bytes(&[]);

    /// A number from 0 to `most`. It takes no more bytes than `most` has.
    pub(super) fn up_to(&mut self, most: u64) -> u64 {
        let raw = match self {
            Self::Seeded(state) => {
                *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
                mixed ^ mixed >> 31
            }
            Self::Bytes(bytes) => {
                let wanted = 8 - most.leading_zeros() as usize / 8;
                let (taken, rest) = bytes.split_at(wanted.min(bytes.len()));
                *bytes = rest;
                (taken.iter().rev()).fold(0, |raw, &byte| raw << 8 | u64::from(byte))
            }
        };
        most.checked_add(1).map_or(raw, |count| raw % count)
    }

    pub(super) fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.up_to((range.end() - range.start()) as u64) as usize
    }

    /// True `times` in `of`.
    pub(super) fn chance(&mut self, times: u64, of: u64) -> bool {
        times > 0 && self.up_to(of - 1) >= of - times
    }

    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.within(0..=options.len() - 1)].clone()
    }

    pub(super) fn pick_any<T: Clone>(&mut self, options: impl Iterator<Item = T>) -> Option<T> {
        let options = Vec::from_iter(options);
        (!options.is_empty()).then(|| self.pick(&options))
    }

    pub(super) fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.up_to(255) as u8).collect()
    }
}
