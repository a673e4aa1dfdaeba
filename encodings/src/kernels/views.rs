//! Views of byte arrays that stay where they are in a page.

use super::{append_with, load_padded, prefetch};
use crate::View;

/// How far ahead of a walk its bytes are fetched. The processor cannot run ahead by itself,
/// because each address comes from the load before.
const PREFETCH: usize = 1536;

/// Appends views of `count` length-prefixed values from `at` on. Returns where they end, and the
/// union of their lengths' bits.
///
/// The loop has no exit for bad input: a value past the end of `data` shows as an end past it,
/// and the caller must then discard the views.
#[inline(always)]
pub(crate) fn plain_views(
    data: &[u8],
    buffer: u32,
    at: usize,
    count: usize,
    out: &mut Vec<View>,
) -> (u64, u32) {
    let (mut at, mut length_bits) = (at as u64, 0);
    append_with(
        out,
        count,
        #[inline(always)]
        |_| {
            prefetch(data, (at as usize).wrapping_add(PREFETCH));
            prefetch(data, (at as usize).wrapping_add(PREFETCH + 64));
            // A length and the twelve bytes after it are nearly a view already.
            let (length, low, high) = match data.get(at as usize..(at as usize).wrapping_add(16)) {
                Some(head) => split_head(head),
                None => split_head(&load_padded::<16>(data, at as usize)),
            };
            at += 4;
            let view = View::from_words(low, high, length, buffer, at as u32);
            at += u64::from(length);
            length_bits |= length;
            view
        },
    );
    (at, length_bits)
}

#[inline(always)]
fn split_head(head: &[u8]) -> (u32, u64, u64) {
    let low = u64::from_le_bytes(load_padded(head, 0));
    (low as u32, low, u64::from_le_bytes(load_padded(head, 8)))
}

/// Appends views of values of the given `lengths` that lie back to back from `at` on.
#[inline]
pub(crate) fn contiguous_views(
    data: &[u8],
    buffer: u32,
    mut at: usize,
    lengths: &[u32],
    out: &mut Vec<View>,
) {
    let words = |head: &[u8]| {
        let prefix = u32::from_le_bytes(load_padded(head, 0));
        (prefix, u64::from_le_bytes(load_padded(head, 4)))
    };
    append_with(
        out,
        lengths.len(),
        #[inline(always)]
        |index| {
            prefetch(data, at.wrapping_add(PREFETCH));
            let length = lengths[index];
            let (prefix, high) = match data.get(at..at.wrapping_add(12)) {
                Some(head) => words(head),
                None => words(&load_padded::<12>(data, at)),
            };
            let low = u64::from(length) | u64::from(prefix) << 32;
            let view = View::from_words(low, high, length, buffer, at as u32);
            at += length as usize;
            view
        },
    );
}
