//! Running sums of deltas, wrapping at the width of the type.

use fearless_simd::{Simd, prelude::*, u8x16, u32x4};

use super::STEP;

#[inline(always)]
pub(crate) fn prefix_sum_32<S: Simd>(
    simd: S,
    deltas: &[u32; STEP],
    min_delta: u32,
    last: u32,
    out: &mut [u32; STEP],
) {
    let top_lane = u8x16::from_fn(simd, |byte| 12 + byte as u8 % 4);
    let mut last = u32x4::splat(simd, last);
    for (deltas, out) in deltas
        .as_chunks::<4>()
        .0
        .iter()
        .zip(out.as_chunks_mut::<4>().0)
    {
        let mut sums = u32x4::from_slice(simd, deltas) + min_delta;
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        (sums + last).store_slice(out);
        // Only this addition links one vector to the next.
        last += sums.swizzle_dyn_within_blocks(top_lane);
    }
}

/// Scalar, because two lanes a vector do not repay the shuffles.
#[inline(always)]
pub(crate) fn prefix_sum_64(
    deltas: &[u32; STEP],
    min_delta: u64,
    mut last: u64,
    out: &mut [u64; STEP],
) {
    for (&delta, out) in deltas.iter().zip(out) {
        last = last.wrapping_add(u64::from(delta).wrapping_add(min_delta));
        *out = last;
    }
}
