//! Short copies. Moving a fixed number of bytes, some of them needless, avoids both the call to
//! `memcpy` and its unpredictable branches on the length.

use fearless_simd::{Simd, prelude::*, u8x64};

use super::window;

const CHUNK: usize = 64;

/// The `N` bytes at `at`, with zeros in place of those past the end.
#[inline(always)]
pub(crate) fn load_padded<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn pad<const N: usize>(rest: &[u8]) -> [u8; N] {
        let mut padded = [0; N];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    }
    match window(data, at) {
        Some(window) => *window,
        None => pad(data.get(at..).unwrap_or_default()),
    }
}

/// Copies the first `len` bytes of `from` to the start of `to`, and may scribble after them.
#[inline(always)]
pub(crate) fn copy_padded(from: &[u8], len: usize, to: &mut [u8]) {
    match (
        from.first_chunk::<{ 2 * CHUNK }>(),
        to.first_chunk_mut::<{ 2 * CHUNK }>(),
    ) {
        (Some(from), Some(to)) if len <= 2 * CHUNK => {
            to[..CHUNK].copy_from_slice(&from[..CHUNK]);
            if len > CHUNK {
                to[CHUNK..].copy_from_slice(&from[CHUNK..]);
            }
        }
        _ => to[..len].copy_from_slice(&from[..len]),
    }
}

/// How many leading bytes `a` and `b` share, up to `most`, which both must have.
#[inline(always)]
pub(crate) fn common_prefix<S: Simd>(simd: S, a: &[u8], b: &[u8], most: usize) -> usize {
    let mut at = 0;
    while let (Some(a), Some(b)) = (window::<64>(a, at), window::<64>(b, at)) {
        let equal = u8x64::from_slice(simd, a).simd_eq(u8x64::from_slice(simd, b));
        let shared = equal.to_bitmask().trailing_ones() as usize;
        at += shared;
        if shared < 64 || at >= most {
            return at.min(most);
        }
    }
    (at..most).find(|&at| a[at] != b[at]).unwrap_or(most)
}
