//! Dictionary lookup.
//!
//! Keys go from their packed bits straight to the entries, which leaves a shift, a mask, a
//! comparison, a load and a store for each value. Hardware gather is slower than these scalar
//! loads. A dictionary of up to sixteen numbers is looked up in vector registers instead.

use bytemuck::{Pod, bytes_of, cast_slice_mut};
use fearless_simd::{Simd, prelude::*, u8x16};

use super::transpose::shuffle;
use super::{Lane, copy_padded, extract, load_padded, max, with_simd};
use crate::arena::Arena;
use crate::{Error, Result};

/// A dictionary, and the values that its entries are appended to.
pub(crate) trait Lookup {
    /// Appends an entry for each of `keys`, or returns one that is out of range.
    fn push<const N: usize>(&mut self, keys: [usize; N]) -> Result<(), usize>;

    #[inline(always)]
    fn repeat(&mut self, key: usize, count: usize) -> Result<(), usize> {
        (0..count / 8).try_for_each(|_| self.push([key; 8]))?;
        (0..count % 8).try_for_each(|_| self.push([key]))
    }
}

/// Entries of a type of their own.
pub(crate) struct Typed<'a, T>(pub(crate) &'a [T], pub(crate) &'a mut Vec<T>);

impl<T: Copy + Default> Lookup for Typed<'_, T> {
    #[inline(always)]
    fn push<const N: usize>(&mut self, keys: [usize; N]) -> Result<(), usize> {
        let mut values = [T::default(); N];
        for (value, key) in values.iter_mut().zip(keys) {
            *value = *self.0.get(key).ok_or(key)?;
        }
        self.1.extend_from_slice(&values);
        Ok(())
    }

    #[inline(always)]
    fn repeat(&mut self, key: usize, count: usize) -> Result<(), usize> {
        // Whole blocks, cut back afterwards, so that a short run takes no loop.
        let (block, end) = ([*self.0.get(key).ok_or(key)?; 16], self.1.len() + count);
        while self.1.len() < end {
            self.1.extend_from_slice(&block);
        }
        self.1.truncate(end);
        Ok(())
    }
}

/// Entries of `width` bytes in an arena. If `MOVED` is not 0, it is at least `width`, and that
/// many bytes move for each value; the next one overwrites what was too much.
pub(crate) struct Fixed<'a, const MOVED: usize> {
    entries: &'a [u8],
    width: usize,
    out: &'a mut Arena,
}

impl<'a, const MOVED: usize> Fixed<'a, MOVED> {
    #[inline(always)]
    pub(crate) fn new(entries: &'a Arena, width: usize, out: &'a mut Arena) -> Self {
        // Cut so that the bounds check of a move is also the check of its key.
        let size = (entries.len() + MOVED.max(width)).saturating_sub(width);
        let entries = entries.padded().get(..size).unwrap_or_default();
        Self {
            entries,
            width,
            out,
        }
    }
}

impl<const MOVED: usize> Lookup for Fixed<'_, MOVED> {
    #[inline(always)]
    fn push<const N: usize>(&mut self, keys: [usize; N]) -> Result<(), usize> {
        if MOVED == 0 {
            for key in keys {
                let entry = self.entries.get(key.saturating_mul(self.width)..);
                let entry = entry.filter(|entry| !entry.is_empty()).ok_or(key)?;
                copy_padded(entry, self.width, self.out.spare(self.width));
            }
            return Ok(());
        }
        let width = self.width.min(MOVED);
        let last = self.entries.len().checked_sub(MOVED).ok_or(keys[0])?;
        let out = &mut self.out.spare(N * width)[..N * MOVED];
        for (slot, key) in keys.into_iter().enumerate() {
            let at = key as u64 * width as u64;
            if at > last as u64 {
                return Err(key);
            }
            out[slot * width..][..MOVED].copy_from_slice(&self.entries[at as usize..][..MOVED]);
        }
        Ok(())
    }
}

/// Looks up `count` keys of `width` bits that start at `bit`.
#[inline(always)]
pub(crate) fn look_up_packed(
    lookup: &mut impl Lookup,
    data: &[u8],
    mut bit: usize,
    width: u8,
    mut count: usize,
) -> Result<(), usize> {
    while count > 0 {
        if bit.is_multiple_of(8) {
            let (rest, groups) = (&data[bit / 8..], count / 8);
            let groups = match usize::from(width) {
                width @ ..=8 => look_up_groups::<8>(lookup, rest, width, groups)?,
                width @ ..=16 => look_up_groups::<4>(lookup, rest, width, groups)?,
                width @ ..=28 => look_up_groups::<2>(lookup, rest, width, groups)?,
                _ => 0,
            };
            (bit, count) = (bit + 8 * groups * usize::from(width), count - 8 * groups);
        }
        // Outside whole groups, and for the widest keys.
        for _ in 0..count.min(1) {
            lookup.push([extract(data, bit, width) as usize])?;
            (bit, count) = (bit + usize::from(width), count - 1);
        }
    }
    Ok(())
}

/// Takes `PER_WORD` keys from each 64-bit load. Returns the groups of eight that it did.
#[inline(always)]
fn look_up_groups<const PER_WORD: usize>(
    lookup: &mut impl Lookup,
    mut data: &[u8],
    width: usize,
    groups: usize,
) -> Result<usize, usize> {
    let mask = (1 << width) - 1;
    for _ in 0..groups {
        let padded: [u8; 32];
        let window = match data.first_chunk() {
            Some(window) => window,
            None => {
                padded = load_padded(data, 0);
                &padded
            }
        };
        let (mut keys, mut word) = ([0; 8], 0);
        for (index, key) in keys.iter_mut().enumerate() {
            word = match index % PER_WORD {
                0 => {
                    u64::from_le_bytes(load_padded(window, index * width / 8))
                        >> (index * width % 8)
                }
                _ => word >> width,
            };
            *key = (word & mask) as usize;
        }
        lookup.push(keys)?;
        data = &data[width..];
    }
    Ok(groups)
}

/// Looks up keys that are already unpacked.
pub(crate) fn look_up_keys(lookup: &mut impl Lookup, keys: &[u32]) -> Result<(), usize> {
    let (groups, tail) = keys.as_chunks::<8>();
    groups
        .iter()
        .try_for_each(|group| lookup.push(group.map(|key| key as usize)))?;
    tail.iter().try_for_each(|&key| lookup.push([key as usize]))
}

/// Fails unless every key is below `entries`.
#[inline]
pub(crate) fn check_keys<K: Lane>(keys: &[K], entries: usize) -> Result<()> {
    let key: u32 = with_simd!(_ => max(keys)).into();
    match (key as usize) < entries || keys.is_empty() {
        true => Ok(()),
        false => Err(Error::KeyOutOfRange { key, entries }),
    }
}

/// Up to sixteen entries of `K` bytes, as one vector for each byte position.
pub(crate) struct Planes<const K: usize>([[u8; 16]; K]);

impl<const K: usize> Planes<K> {
    pub(crate) fn new<T: Pod>(entries: &[T]) -> Self {
        let mut planes = [[0; 16]; K];
        for (key, entry) in entries.iter().enumerate().take(16) {
            for (plane, &byte) in planes.iter_mut().zip(bytes_of(entry)) {
                plane[key] = byte;
            }
        }
        Self(planes)
    }

    /// Appends the entries of `keys`, which have been checked.
    #[inline(always)]
    pub(crate) fn look_up<S: Simd, T: Pod>(&self, simd: S, keys: &[u8], out: &mut Vec<T>) {
        let end = out.len() + keys.len();
        for at in (0..keys.len()).step_by(16) {
            let keys = u8x16::from_slice(simd, &load_padded::<16>(keys, at));
            let mut rows = [keys; K];
            for (row, plane) in rows.iter_mut().zip(&self.0) {
                *row = u8x16::from_slice(simd, plane).swizzle_dyn(keys);
            }
            let mut values = [T::zeroed(); 16];
            let slots = cast_slice_mut(&mut values).chunks_exact_mut(16);
            for (row, slot) in shuffle(rows, K.ilog2()).iter().zip(slots) {
                row.store_slice(slot);
            }
            out.extend_from_slice(&values);
        }
        out.truncate(end);
    }
}
