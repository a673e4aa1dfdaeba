//! Views of byte arrays that stay where they are in a page.

use fearless_simd::{Simd, prelude::*, u8x16, u32x4};

use super::{append_with, load_padded, prefetch, window};
use crate::View;

/// How far ahead of a walk its bytes are fetched. The processor cannot run ahead by itself,
/// because each address comes from the load before.
const PREFETCH: usize = 1536;

/// For each inline length and then for all longer ones: the bytes of a view that come from the
/// length and the value, and those that come from its place.
#[repr(align(32))]
struct Masks([[[u8; 16]; 2]; View::INLINE + 2]);

const MASKS: &Masks = &{
    let long = u64::MAX as u128;
    let mut masks = [[long.to_le_bytes(), (!long).to_le_bytes()]; View::INLINE + 2];
    let mut length = 0;
    while length <= View::INLINE {
        masks[length] = [
            (u128::MAX >> (8 * (View::INLINE - length))).to_le_bytes(),
            [0; 16],
        ];
        length += 1;
    }
    Masks(masks)
};

/// Makes the views of one value after another, without a branch on their lengths.
struct Walk<S: Simd> {
    /// The next value's buffer and offset, where a view has them.
    place: u32x4<S>,
    /// The bytes between two values, in the offset's lane.
    gap: u32x4<S>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(simd: S, buffer: u32, offset: usize, gap: u32) -> Self {
        Self {
            place: [0, 0, buffer, offset as u32].simd_into(simd),
            gap: [0, 0, 0, gap].simd_into(simd),
        }
    }

    /// `head` is the value's `length` and the twelve bytes from its start.
    #[inline(always)]
    fn view(&mut self, head: u32x4<S>, length: u32) -> View {
        let row = (length as usize).min(View::INLINE + 1);
        let [own, placed] = MASKS.0[row].map(
            #[inline(always)]
            |mask| u8x16::from_slice(head.simd, &mask),
        );
        let view = head.to_bytes() & own | self.place.to_bytes() & placed;
        self.place += head.shift_elements_right::<3>(0) + self.gap;
        View::from_bytes(view.to_array())
    }
}

/// Appends views of `count` length-prefixed values from `at` on, and returns where they end.
///
/// The loop has no exit for bad input. If a value runs past the end of `data`, the result is
/// `None`, and the caller must discard the views.
#[inline(always)]
pub(crate) fn plain_views<S: Simd>(
    simd: S,
    data: &[u8],
    buffer: u32,
    at: usize,
    count: usize,
    out: &mut Vec<View>,
) -> Option<usize> {
    // A slice, not an index: that takes an addition out of the chain from load to load.
    let (mut walk, mut rest, mut overruns) =
        (Walk::new(simd, buffer, at + 4, 4), data.get(at..)?, false);
    append_with(
        out,
        count,
        #[inline(always)]
        |_| {
            prefetch(rest, PREFETCH);
            prefetch(rest, PREFETCH + 64);
            let (length, head) = head_at(simd, rest, 0);
            rest = match rest.get((length as usize).saturating_add(4)..) {
                Some(rest) => rest,
                None => overrun(&mut overruns),
            };
            walk.view(head, length)
        },
    );
    (!overruns).then(|| data.len() - rest.len())
}

/// A call, so that the test stays a branch and out of the chain.
#[cold]
#[inline(never)]
fn overrun(overruns: &mut bool) -> &'static [u8] {
    *overruns = true;
    std::hint::black_box(&[])
}

/// The sixteen bytes at `at`, and the first four again as a number.
#[inline(always)]
fn head_at<S: Simd>(simd: S, data: &[u8], at: usize) -> (u32, u32x4<S>) {
    #[inline(always)]
    fn split<S: Simd>(simd: S, head: &[u8; 16]) -> (u32, u32x4<S>) {
        let [a, b, c, d, ..] = *head;
        (
            u32::from_le_bytes([a, b, c, d]),
            u8x16::from_slice(simd, head).bitcast(),
        )
    }
    #[cold]
    fn near_end(data: &[u8], at: usize) -> [u8; 16] {
        load_padded(data, at)
    }
    match window(data, at) {
        Some(head) => split(simd, head),
        None => split(simd, &near_end(data, at)),
    }
}

/// Appends views of values of the given `lengths` that lie back to back from `at` on.
#[inline(always)]
pub(crate) fn contiguous_views<S: Simd>(
    simd: S,
    data: &[u8],
    buffer: u32,
    mut at: usize,
    lengths: &[u32],
    out: &mut Vec<View>,
) {
    let mut walk = Walk::new(simd, buffer, at, 0);
    append_with(
        out,
        lengths.len(),
        #[inline(always)]
        |index| {
            prefetch(data, at.wrapping_add(PREFETCH));
            let (length, (_, bytes)) = (lengths[index], head_at(simd, data, at));
            at += length as usize;
            walk.view(bytes.shift_elements_right::<1>(length), length)
        },
    );
}
