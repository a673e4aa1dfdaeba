//! Keys for byte arrays. A short value's view is its own digest. A long one's is its length, its
//! prefix and a hash, and is confirmed against the entry.

use std::hash::{BuildHasher, Hasher};

use super::table::{EMPTY, Positions, Table, missing};
use crate::kernels::{prefetch, with_simd};
use crate::{ByteArrays, ByteArraysRef, Result, View};

/// Each step runs over a whole block, so that short and long values need no branch between them
/// and the cache misses of many values overlap.
const BLOCK: usize = 64;

pub(super) fn insert(
    table: &mut Table<u128>,
    entries: &mut ByteArrays,
    values: ByteArraysRef<'_>,
    keys: &mut [u32],
) -> Result<()> {
    entries.note_checked(values.is_checked());
    let mut digests = [0; BLOCK];
    // Learnt from the block before. An empty table would not look at the views to tell.
    let mut has_long = table.words.is_empty();
    for (views, keys) in values.views().chunks(BLOCK).zip(keys.chunks_mut(BLOCK)) {
        values.prefetch_after(views);
        // The view of a long value matches no digest, unless by chance its place equals a hash.
        if !has_long {
            let mut lengths = 0;
            let bits = views
                .iter()
                .inspect(|view| lengths = view.len().max(lengths));
            let any_missing = table.find_most(bits.map(|view| view.to_bits()), keys);
            if !any_missing && lengths <= View::INLINE {
                continue;
            }
            has_long = lengths > View::INLINE;
        }
        let digests = &mut digests[..views.len()];
        digests
            .iter_mut()
            .zip(views)
            .for_each(|(digest, view)| *digest = view.to_bits());
        if has_long {
            has_long = find_long(table, entries, values, views, digests, keys);
        }
        for index in with_simd!(_ => missing(keys)) {
            let (view, digest) = (&views[index], digests[index]);
            let same = |key| view.is_inline() || entries.get(key) == Some(values.bytes(view));
            keys[index] = match table.find(digest, same) {
                Some(key) => key,
                None => {
                    entries.push_view(*view, values.padded(view));
                    table.push(digest)
                }
            };
        }
    }
    Ok(())
}

/// Completes `digests`, and finds most `keys`. Returns whether some value is long.
#[inline]
fn find_long<'a>(
    table: &Table<u128>,
    entries: &ByteArrays,
    values: ByteArraysRef<'a>,
    views: &'a [View],
    digests: &mut [u128],
    keys: &mut [u32],
) -> bool {
    let long = Positions::of(views, |view| !view.is_inline());
    let mut bytes = [&[][..]; BLOCK];
    for index in long {
        bytes[index] = values.bytes(&views[index]);
        prefetch(bytes[index], 0);
        prefetch(bytes[index], 64);
    }
    for index in long {
        let mut hasher = table.hasher.build_hasher();
        hasher.write(bytes[index]);
        digests[index] = u128::from(digests[index] as u64) | u128::from(hasher.finish()) << 64;
    }
    table.find_most(digests.iter().copied(), keys);
    let mut known = [&[][..]; BLOCK];
    for index in long {
        known[index] = entries.get(keys[index] as usize).unwrap_or_default();
        prefetch(known[index], 0);
        prefetch(known[index], 64);
    }
    for index in long {
        if known[index] != bytes[index] {
            keys[index] = EMPTY;
        }
    }
    long.0 != 0
}
