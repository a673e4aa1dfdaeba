//! Views of byte arrays that stay where they are in a page.

use super::load_padded;
use crate::View;

/// Appends views of `count` length-prefixed values from `at` on. Returns where they end, and the
/// union of their lengths' bits.
///
/// The loop has no exit for bad input: a value past the end of `data` shows as an end past it,
/// and the caller must then discard the views.
#[inline]
pub(crate) fn plain_views(
    data: &[u8],
    buffer: u32,
    at: usize,
    count: usize,
    out: &mut Vec<View>,
) -> (u64, u32) {
    let (mut at, mut length_bits) = (at as u64, 0);
    out.extend((0..count).map(|_| {
        let [a, b, c, d, head @ ..] = load_padded::<16>(data, at as usize);
        let length = u32::from_le_bytes([a, b, c, d]);
        let view = View::from_head(head, length, buffer, (at as u32).wrapping_add(4));
        at += 4 + u64::from(length);
        length_bits |= length;
        view
    }));
    (at, length_bits)
}

/// Appends views of values of the given `lengths` that lie back to back from `at` on.
pub(crate) fn contiguous_views(
    data: &[u8],
    buffer: u32,
    mut at: usize,
    lengths: &[u32],
    out: &mut Vec<View>,
) {
    out.extend(lengths.iter().map(|&length| {
        let view = View::from_head(load_padded(data, at), length, buffer, at as u32);
        at += length as usize;
        view
    }));
}
