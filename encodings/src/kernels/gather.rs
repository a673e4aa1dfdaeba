//! Dictionary lookup. One vector maximum checks a whole block of keys, which leaves a load and a
//! store for each value. Hardware gather is slower than these scalar loads.
#![expect(unsafe_code, reason = "lookups without a bounds check per value")]

use super::{Lane, copy_padded, max, with_simd};
use crate::arena::Arena;
use crate::{Error, Result};

#[inline(always)]
fn index<K: Lane>(key: K) -> usize {
    key.into() as usize
}

/// Fails unless every key is below `entries`.
#[inline]
pub(crate) fn check_keys<K: Lane>(keys: &[K], entries: usize) -> Result<()> {
    let key = with_simd!(_ => max(keys));
    if index(key) < entries || keys.is_empty() {
        return Ok(());
    }
    let key = key.into();
    Err(Error::KeyOutOfRange { key, entries })
}

/// Appends `entries[key]` for each of `keys`.
#[inline]
pub(crate) fn gather<K: Lane, T: Copy>(entries: &[T], keys: &[K], out: &mut Vec<T>) -> Result<()> {
    check_keys(keys, entries.len())?;
    // SAFETY: `check_keys` found every key to be below `entries.len()`.
    out.extend(
        keys.iter()
            .map(|&key| unsafe { *entries.get_unchecked(index(key)) }),
    );
    Ok(())
}

/// As [`gather`], for `count` entries of `width` bytes. Slack after the entries makes it faster.
pub(crate) fn gather_fixed<K: Lane>(
    entries: &[u8],
    count: usize,
    width: usize,
    keys: &[K],
    out: &mut Arena,
) -> Result<()> {
    let used = &entries[..count.strict_mul(width)];
    let slack = entries.len() - used.len();
    check_keys(keys, count)?;
    let out = out.spare(keys.len().strict_mul(width));
    match width {
        // SAFETY: every key is below `count`; `entries` holds that many entries and 16 more
        // bytes; and `out` holds an entry for each key and the arena's slack.
        ..=8 if slack >= 16 => unsafe { move_entries::<K, 8>(entries, width, keys, out) },
        // SAFETY: as above.
        ..=16 if slack >= 16 => unsafe { move_entries::<K, 16>(entries, width, keys, out) },
        _ => {
            for (slot, &key) in keys.iter().enumerate() {
                copy_padded(
                    &entries[index(key) * width..],
                    width,
                    &mut out[slot * width..],
                );
            }
        }
    }
    Ok(())
}

/// Moves `N` bytes for each key. What is too much is overwritten by the next value.
///
/// # Safety
///
/// `entries` must have `N` bytes at `key * width` for every key, and `out` at every multiple of
/// `width` below `keys.len() * width`.
unsafe fn move_entries<K: Lane, const N: usize>(
    entries: &[u8],
    width: usize,
    keys: &[K],
    out: &mut [u8],
) {
    for (slot, &key) in keys.iter().enumerate() {
        // SAFETY: the caller vouches for both ranges, and the two slices cannot overlap.
        unsafe {
            let entry = entries.as_ptr().add(index(key) * width);
            entry.copy_to_nonoverlapping(out.as_mut_ptr().add(slot * width), N);
        }
    }
}
