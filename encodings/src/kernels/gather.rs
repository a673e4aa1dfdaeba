//! Dictionary lookup.
//!
//! One vector maximum checks a whole block of keys, which leaves a load and at most one store for
//! each value. Hardware gather is slower than these scalar loads. Up to sixteen numbers are
//! looked up in vector registers instead.
#![expect(unsafe_code, reason = "lookups without a bounds check per value")]

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use fearless_simd::{Simd, prelude::*, u8x16};

use super::transpose::shuffle;
use super::{Lane, copy_padded, load_padded, max, with_simd};
use crate::arena::Arena;
use crate::{Error, Result};

/// Fails unless every key is below `entries`.
#[inline]
pub(crate) fn check_keys<K: Lane>(keys: &[K], entries: usize) -> Result<()> {
    let key: u32 = with_simd!(_ => max(keys)).into();
    match (key as usize) < entries || keys.is_empty() {
        true => Ok(()),
        false => Err(Error::KeyOutOfRange { key, entries }),
    }
}

/// Appends `entries[key]` for each of `keys`.
#[inline]
pub(crate) fn gather<K: Lane, T: Copy>(entries: &[T], keys: &[K], out: &mut Vec<T>) -> Result<()> {
    check_keys(keys, entries.len())?;
    out.reserve(keys.len());
    // SAFETY: every key is below `entries.len()`, and `out` has room for an entry for each key.
    unsafe {
        let to = out.spare_capacity_mut().as_mut_ptr().cast();
        move_entries::<K, T, true>(entries.as_ptr().cast(), size_of::<T>(), keys, to);
        out.set_len(out.len() + keys.len());
    }
    Ok(())
}

/// As [`gather`], for numbers of `N` bytes.
#[inline]
pub(crate) fn gather_numbers<K: Lane, T: Pod, const N: usize>(
    entries: &[T],
    keys: &[K],
    out: &mut Vec<T>,
) -> Result<()> {
    if entries.len() > 16 || K::BITS > 8 || keys.len() < 64 {
        return gather(entries, keys, out);
    }
    check_keys(keys, entries.len())?;
    with_simd!(simd => shuffle_entries::<_, N, T>(simd, entries, cast_slice(keys), out));
    Ok(())
}

/// As [`gather`], for entries of `width` bytes.
pub(crate) fn gather_fixed<K: Lane>(
    entries: &Arena,
    width: usize,
    keys: &[K],
    out: &mut Arena,
) -> Result<()> {
    const { assert!(Arena::SLACK >= 16) };
    check_keys(keys, entries.len() / width.max(1))?;
    let (entries, out) = (entries.padded(), out.spare(keys.len().strict_mul(width)));
    let (from, to) = (entries.as_ptr(), out.as_mut_ptr());
    match width {
        // SAFETY: every key has an entry, and `out` has room for an entry for each key. An arena
        // that is not empty goes on for at least 16 bytes after its content.
        1..=8 => unsafe { move_entries::<K, u64, false>(from, width, keys, to) },
        // SAFETY: as above.
        9..=16 => unsafe { move_entries::<K, [u8; 16], false>(from, width, keys, to) },
        _ => {
            for (slot, &key) in keys.iter().enumerate() {
                copy_padded(
                    &entries[key.into() as usize * width..],
                    width,
                    &mut out[slot * width..],
                );
            }
        }
    }
    Ok(())
}

/// Moves a `T` for each key. Unless that has `EXACT`ly the width, the next value overwrites what
/// was too much. Loads and stores bound this loop, so keys are loaded a word at a time.
///
/// # Safety
///
/// `from` must have a `T` at `key * width` bytes for every key, and `to` room for one, elsewhere,
/// at each multiple of `width` below `keys.len() * width`. Neither need be aligned.
#[inline(never)]
unsafe fn move_entries<K: Lane, T: Copy, const EXACT: bool>(
    from: *const u8,
    width: usize,
    keys: &[K],
    mut to: *mut u8,
) {
    let width = if EXACT { size_of::<T>() } else { width };
    // SAFETY: the caller vouches for every key.
    let load = |key: u32| unsafe { from.add(key as usize * width).cast::<T>().read_unaligned() };
    // SAFETY: the caller vouches for one slot for each key, and each key is stored once.
    let mut store = |entry: T| unsafe {
        to.cast::<T>().write_unaligned(entry);
        to = to.add(width);
    };
    let (groups, tail) = keys.as_chunks::<8>();
    for group in groups {
        for word in cast_slice::<K, u8>(group).as_chunks().0 {
            let word = u64::from_le_bytes(*word);
            let key = |index: u32| K::truncate((word >> (index * K::BITS)) as u32).into();
            for index in 0..u64::BITS / K::BITS / 2 {
                // Two loads before two stores let the compiler merge the stores.
                let pair = [load(key(2 * index)), load(key(2 * index + 1))];
                pair.into_iter().for_each(&mut store);
            }
        }
    }
    tail.iter().for_each(|&key| store(load(key.into())));
}

/// Looks up checked `keys` in up to sixteen entries of `N` bytes, one vector for each byte position.
#[inline(always)]
fn shuffle_entries<S: Simd, const N: usize, T: Pod>(
    simd: S,
    entries: &[T],
    keys: &[u8],
    out: &mut Vec<T>,
) {
    let mut planes = [[0; 16]; N];
    for (key, entry) in entries.iter().enumerate().take(16) {
        for (plane, &byte) in planes.iter_mut().zip(bytes_of(entry)) {
            plane[key] = byte;
        }
    }
    let end = out.len() + keys.len();
    for at in (0..keys.len()).step_by(16) {
        let keys = u8x16::from_slice(simd, &load_padded::<16>(keys, at));
        let mut rows = [keys; N];
        for (row, plane) in rows.iter_mut().zip(&planes) {
            *row = u8x16::from_slice(simd, plane).swizzle_dyn(keys);
        }
        let mut values = [T::zeroed(); 16];
        let slots = cast_slice_mut(&mut values).chunks_exact_mut(16);
        for (row, slot) in shuffle(rows, N.ilog2()).iter().zip(slots) {
            row.store_slice(slot);
        }
        out.extend_from_slice(&values);
    }
    out.truncate(end);
}
