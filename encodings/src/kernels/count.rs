//! Counting and searching in levels and keys.

use fearless_simd::{Simd, mask8x64, prelude::*, u8x32, u8x64};

use super::{Lane, load_padded};
use crate::bits::{WORD, Word};

/// How many of `bytes` equal `value`.
#[inline(always)]
pub(crate) fn count<S: Simd>(simd: S, bytes: &[u8], value: u8) -> usize {
    let (vectors, tail) = bytes.as_chunks::<32>();
    let mut total = tail.iter().filter(|&&byte| byte == value).count();
    // A byte lane can count 255 matches.
    for block in vectors.chunks(255) {
        let mut counts = u8x32::splat(simd, 0);
        for vector in block {
            let matches = u8x32::from_slice(simd, vector).simd_eq(value);
            counts -= matches.to_vector().to_bytes();
        }
        let (low, high) = counts.widen();
        total += usize::from((low + high).reduce_sum());
    }
    total
}

/// The position of the match that has `skip` matches before it, or else the number of matches.
#[inline(always)]
pub(crate) fn position<S: Simd>(
    simd: S,
    bytes: &[u8],
    value: u8,
    skip: usize,
) -> Result<usize, usize> {
    let mut seen = 0;
    for start in (0..bytes.len()).step_by(64) {
        let present = u64::MAX >> (64 - (bytes.len() - start).min(64));
        let vector = u8x64::from_slice(simd, &load_padded::<64>(bytes, start));
        let mut matches = vector.simd_eq(value).to_bitmask() & present;
        let here = matches.count_ones() as usize;
        if seen + here > skip {
            for _ in seen..skip {
                matches &= matches - 1;
            }
            return Ok(start + matches.trailing_zeros() as usize);
        }
        seen += here;
    }
    Err(seen)
}

/// The greatest of `values`, or 0. The compiler vectorises this for the caller's level.
#[inline(always)]
pub(crate) fn max<T: Lane>(values: &[T]) -> T {
    let mut max = T::default();
    for &value in values {
        max = max.max(value);
    }
    max
}

/// Sets a bit of `words` for each of `bytes` that is at least `threshold`.
#[inline(always)]
pub(crate) fn bits_from_bytes<S: Simd>(simd: S, bytes: &[u8], threshold: u8, words: &mut [Word]) {
    for (index, word) in words.iter_mut().enumerate() {
        let vector = u8x64::from_slice(simd, &load_padded::<64>(bytes, WORD * index));
        *word = vector.simd_ge(threshold).to_bitmask() as Word;
    }
}

/// Appends a byte, 0 or 1, for each bit of `words`.
#[inline(always)]
pub(crate) fn bytes_from_bits<S: Simd>(simd: S, words: &[Word], bytes: &mut Vec<u8>) {
    for &word in words {
        let ones = mask8x64::from_bitmask(simd, word as _)
            .to_vector()
            .to_bytes();
        bytes.extend_from_slice(&(ones & 1).as_slice()[..WORD]);
    }
}

/// Whether all of `bytes` are ASCII. Having no early exit, it is quicker than a UTF-8 check.
#[inline(always)]
pub(crate) fn is_ascii<S: Simd>(simd: S, bytes: &[u8]) -> bool {
    let Some(last) = bytes.last_chunk::<64>() else {
        return bytes.is_ascii();
    };
    let mut union = u8x64::from_slice(simd, last);
    for vector in bytes.as_chunks::<64>().0 {
        union |= u8x64::from_slice(simd, vector);
    }
    union.simd_lt(0x80).all_true()
}
