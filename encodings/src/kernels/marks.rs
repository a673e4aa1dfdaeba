//! From the bytes of a text to masks, and from masks to positions.

use fearless_simd::{Simd, prelude::*, u8x64};

use super::{append_with, load_padded};

#[inline(always)]
pub(crate) fn find_marks<S: Simd>(simd: S, text: &[u8], bytes: [u8; 4], out: &mut Vec<[u64; 4]>) {
    append_with(
        out,
        text.len().div_ceil(64),
        #[inline(always)]
        |index| {
            let vector = u8x64::from_slice(simd, &load_padded::<64>(text, 64 * index));
            let present = u64::MAX >> (64 - (text.len() - 64 * index).min(64));
            let mut masks = [0; 4];
            for (mask, byte) in masks.iter_mut().zip(bytes) {
                *mask = vector.simd_eq(byte).to_bitmask() & present;
            }
            masks
        },
    );
}

#[inline(always)]
pub(crate) fn bit_positions(masks: &[u64], mut start: u32, out: &mut Vec<u32>) {
    /// Writing this many whether they are needed or not leaves few branches to mispredict.
    const STEP: usize = 12;
    for &(mut mask) in masks {
        let end = out.len() + mask.count_ones() as usize;
        loop {
            append_with(
                out,
                STEP,
                #[inline(always)]
                |_| {
                    let position = start.wrapping_add(mask.trailing_zeros());
                    mask &= mask.wrapping_sub(1);
                    position
                },
            );
            if mask == 0 {
                break;
            }
        }
        out.truncate(end);
        start = start.wrapping_add(64);
    }
}
