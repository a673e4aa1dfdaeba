//! DELTA_BYTE_ARRAY values from their prefixes and suffixes.

use fearless_simd::{Simd, i8x32, prelude::*, u8x32};

use super::{AHEAD, copy_padded, load_padded, max, prefetch, window, with_simd};

/// Writes the values back to back into `out`, which has 128 bytes of slack after them. The first
/// takes its prefix from `previous`, and its suffix from `suffixes` at `from`.
pub(crate) fn expand_prefixes(
    previous: &[u8],
    prefixes: &[u32],
    lengths: &[u32],
    (suffixes, from): (&[u8], usize),
    out: &mut [u8],
) {
    with_simd!(simd => match max(lengths) as usize {
        // Blending loads a suffix from as far before its start as the prefix is long.
        longest if longest > from => copy_values(previous, prefixes, lengths, &suffixes[from..], out),
        ..=32 => blend_values::<_, 1>(simd, previous, prefixes, lengths, (suffixes, from), out),
        33..=64 => blend_values::<_, 2>(simd, previous, prefixes, lengths, (suffixes, from), out),
        65..=127 => blend_values::<_, 4>(simd, previous, prefixes, lengths, (suffixes, from), out),
        _ => copy_values(previous, prefixes, lengths, &suffixes[from..], out),
    });
}

/// Keeps the last value in `N` vectors. Reading it back from `out` would wait for its stores.
#[inline(always)]
fn blend_values<S: Simd, const N: usize>(
    simd: S,
    previous: &[u8],
    prefixes: &[u32],
    lengths: &[u32],
    (suffixes, mut from): (&[u8], usize),
    out: &mut [u8],
) {
    let mut value = [u8x32::splat(simd, 0); N];
    for (index, vector) in value.iter_mut().enumerate() {
        *vector = u8x32::from_slice(simd, &load_padded::<32>(previous, 32 * index));
    }
    let (positions, mut at) = (i8x32::from_fn(simd, |position| position as i8), 0);
    for (&prefix, &length) in prefixes.iter().zip(lengths) {
        let start = from - prefix as usize;
        prefetch(suffixes, start + AHEAD);
        let padded: [u8; 128];
        let source = match window(suffixes, start) {
            Some(source) => source,
            None => {
                padded = load_padded(suffixes, start);
                &padded
            }
        };
        let (target, kept) = (&mut out[at..at + 32 * N], i8x32::splat(simd, prefix as i8));
        for (index, vector) in value.iter_mut().enumerate() {
            let suffix = u8x32::from_slice(simd, &source[32 * index..][..32]);
            *vector = kept
                .simd_gt(positions + 32 * index as i8)
                .select(*vector, suffix);
            vector.store_slice(&mut target[32 * index..][..32]);
        }
        (from, at) = (start + length as usize, at + length as usize);
    }
}

#[inline(always)]
fn copy_values(
    previous: &[u8],
    prefixes: &[u32],
    lengths: &[u32],
    mut suffixes: &[u8],
    out: &mut [u8],
) {
    let (mut last, mut at) = (0, 0);
    for (&prefix, &length) in prefixes.iter().zip(lengths) {
        let (prefix, length) = (prefix as usize, length as usize);
        match at {
            0 => out[..prefix].copy_from_slice(&previous[..prefix]),
            _ => out.copy_within(last..last + prefix, at),
        }
        copy_padded(suffixes, length - prefix, &mut out[at + prefix..]);
        suffixes = &suffixes[length - prefix..];
        (last, at) = (at, at + length);
    }
}
