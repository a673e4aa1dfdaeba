//! Repetition and definition levels, as one byte each.
//!
//! ```
//! use parqodec_encodings::levels;
//!
//! let mut runs = Vec::new();
//! levels::encode(&[2, 2, 0, 1, 2], 2, &mut runs)?;
//!
//! let mut definition = Vec::new();
//! let values = levels::Decoder::new(runs.into(), 2).read(5, &mut definition)?;
//! assert_eq!((definition, values), (vec![2, 2, 0, 1, 2], 3));
//! # Ok::<(), parqodec_encodings::Error>(())
//! ```
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use bitvec::prelude::*;
use bytes::Bytes;

use crate::bits::{WORD, Word};
use crate::kernels::{self, with_simd};
use crate::{Error, Oddity, Result, bits, hybrid};

/// Levels decoded at a time, so that memory grows only as the data proves to hold them.
const BLOCK: usize = 16 * 1024;

/// Decodes the levels of one page.
#[derive(Clone, Debug)]
pub struct Decoder {
    source: Source,
    max: u8,
}

#[derive(Clone, Debug)]
enum Source {
    Runs(hybrid::Decoder),
    /// The deprecated BIT_PACKED encoding, and the position in bits.
    BitPacked(Bytes, usize),
}

impl Decoder {
    /// Levels up to `max` in bare hybrid runs, as in a version 2 page.
    pub fn new(runs: Bytes, max: u8) -> Self {
        let source = Source::Runs(hybrid::Decoder::for_max(runs, max));
        Self { source, max }
    }

    /// Takes runs with a length prefix, as in a version 1 page, off the front of `page`.
    pub fn split_prefixed(page: &mut Bytes, max: u8) -> Result<Self> {
        Ok(Self::new(hybrid::split_prefixed(page, "levels")?, max))
    }

    /// Takes `count` levels in the deprecated BIT_PACKED encoding off the front of `page`.
    pub fn split_bit_packed(page: &mut Bytes, max: u8, count: usize) -> Result<Self> {
        let size = count.saturating_mul(width(max).into()).div_ceil(8);
        if size > page.len() {
            return Err(Error::truncated("BIT_PACKED levels", page));
        }
        let source = Source::BitPacked(page.split_to(size), 0);
        Ok(Self { source, max })
    }

    /// Appends the next `count` levels to `out`, and returns how many of them are the maximum.
    /// For definition levels, that is the number of values.
    pub fn read(&mut self, count: usize, out: &mut Vec<u8>) -> Result<usize> {
        let mut at_max = 0_usize;
        for size in crate::blocks(count, BLOCK) {
            let start = out.len();
            let repeated = self.take_repeated(size)?;
            out.resize(start.wrapping_add(size), repeated.unwrap_or(0));
            at_max = at_max.wrapping_add(match repeated {
                Some(level) if level == self.max => size,
                Some(_) => 0,
                None => self.unpack(out.get_mut(start..).unwrap_or_default())?,
            });
        }
        Ok(at_max)
    }

    /// Passes over the next `count` levels, and returns how many of them are the maximum.
    pub fn skip(&mut self, mut count: usize) -> Result<usize> {
        let mut block = [0; 1024];
        let mut at_max = 0_usize;
        while count > 0 {
            let run = self.peek_run()?.map_or(0, |(_, length)| length);
            let size = run.max(block.len()).min(count);
            at_max = at_max.wrapping_add(match self.take_repeated(size)? {
                Some(level) if level == self.max => size,
                Some(_) => 0,
                None => self.unpack(block.get_mut(..size).unwrap_or_default())?,
            });
            count = count.wrapping_sub(size);
        }
        Ok(at_max)
    }

    /// To be called after the page's last level. Says what a strict decoder would have refused.
    pub fn oddity(&self) -> Option<Oddity> {
        match &self.source {
            Source::Runs(runs) => runs.oddity(),
            Source::BitPacked(..) => None,
        }
    }

    /// If a run of one level is next, that level and how often it is still to come.
    /// [`skip`](Self::skip) passes a run at once. Fails if no level is left.
    pub fn peek_run(&mut self) -> Result<Option<(u8, usize)>> {
        let Source::Runs(runs) = &mut self.source else {
            return Ok(None);
        };
        Ok(runs
            .peek_run()?
            .map(|(level, length)| (level as u8, length)))
    }

    fn take_repeated(&mut self, count: usize) -> Result<Option<u8>> {
        let Source::Runs(runs) = &mut self.source else {
            return Ok(None);
        };
        let level = runs.take_repeated(count)?;
        level.map(|level| check(level as u8, self.max)).transpose()
    }

    fn unpack(&mut self, out: &mut [u8]) -> Result<usize> {
        match &mut self.source {
            Source::Runs(runs) => runs.read(out)?,
            Source::BitPacked(data, bit) => {
                for level in &mut *out {
                    let end = bit.saturating_add(width(self.max).into());
                    let bits = data.view_bits::<Msb0>().get(*bit..end);
                    let bits = bits.ok_or_else(|| Error::truncated("BIT_PACKED levels", data))?;
                    *level = if bits.is_empty() { 0 } else { bits.load_be() };
                    *bit = end;
                }
            }
        }
        // When the maximum fills its bits, no level can exceed it.
        if self.max & self.max.wrapping_add(1) != 0 {
            check(max(out), self.max)?;
        }
        Ok(count(out, self.max))
    }
}

fn width(max: u8) -> u8 {
    hybrid::bit_width(max.into())
}

fn check(level: u8, max: u8) -> Result<u8> {
    match level <= max {
        true => Ok(level),
        false => Err(Error::too_large("a level", level.into(), max.into())),
    }
}

/// Appends `levels` up to `max_level` as bare hybrid runs, as in a version 2 page.
pub fn encode(levels: &[u8], max_level: u8, out: &mut Vec<u8>) -> Result<()> {
    check(max(levels), max_level)?;
    hybrid::encode_fitting(levels, width(max_level), out);
    Ok(())
}

/// As [`encode`], behind a length prefix, as in a version 1 page.
pub fn encode_prefixed(levels: &[u8], max_level: u8, out: &mut Vec<u8>) -> Result<()> {
    hybrid::with_length_prefix(out, |out| encode(levels, max_level, out))
}

/// The greatest of `levels`, or 0.
pub fn max(levels: &[u8]) -> u8 {
    with_simd!(_ => kernels::max(levels))
}

/// How many of `levels` equal `level`.
pub fn count(levels: &[u8], level: u8) -> usize {
    with_simd!(simd => kernels::count(simd, levels, level))
}

/// Where row number `row` starts in `repetition`, or else the number of rows that start there.
pub fn find_row(repetition: &[u8], row: usize) -> Result<usize, usize> {
    with_simd!(simd => kernels::position(simd, repetition, 0, row))
}

/// Appends a bit for each of `levels`: whether it is at least `level`.
pub fn mask(levels: &[u8], level: u8, out: &mut BitVec<Word>) {
    if out.is_empty() && level > 0 {
        // Nothing needs shifting, and the padding after the last level gives zeros.
        let mut words = std::mem::take(out).into_vec();
        words.resize(levels.len().div_ceil(WORD), 0);
        with_simd!(simd => kernels::bits_from_bytes(simd, levels, level, &mut words));
        *out = BitVec::from_vec(words);
        return out.truncate(levels.len());
    }
    let mut words = [0; 64];
    for block in levels.chunks(const { 64 * WORD }) {
        let words = words
            .get_mut(..block.len().div_ceil(WORD))
            .unwrap_or_default();
        with_simd!(simd => kernels::bits_from_bytes(simd, block, level, words));
        bits::append(out, block.len(), |index| {
            words.get(index).copied().unwrap_or(0)
        });
    }
}
