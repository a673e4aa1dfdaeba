//! Bit packing, least significant bit first.
//!
//! Neighbouring lanes are merged pairwise until each 64-bit lane is full, and the lanes are then
//! stored overlapping. Values must fit their width.

use fearless_simd::{Simd, prelude::*, u8x32, u16x16, u32x8, u64x4};

use super::{Lane, STEP};

/// How far past the packed bytes [`pack`] may write.
pub(crate) const PACK_SLACK: usize = 4 * STEP + 16;

/// Packs `values`, padded with zeros to a multiple of [`STEP`], at the start of `out`.
#[inline(always)]
pub(crate) fn pack<S: Simd, T: Lane>(simd: S, values: &[T], width: u8, out: &mut [u8]) {
    let width = usize::from(width);
    let (steps, tail) = values.as_chunks::<STEP>();
    let mut last = [T::default(); STEP];
    last[..tail.len()].copy_from_slice(tail);
    for index in 0..values.len().div_ceil(STEP) {
        let step = steps.get(index).unwrap_or(&last);
        T::pack_step(simd, step, width, &mut out[index * 4 * width..]);
    }
}

/// Packs one step of values wider than 32 bits.
pub(crate) fn pack_wide(values: &[u64; STEP], width: u8, out: &mut [u8]) {
    let (mut pending, mut bits, mut at) = (0_u128, 0, 0);
    for &value in values {
        pending |= u128::from(value) << bits;
        bits += usize::from(width);
        out[at..at + 16].copy_from_slice(&pending.to_le_bytes());
        at += bits / 8;
        pending >>= bits & !7;
        bits %= 8;
    }
}

/// Joins each pair of `LANE`-bit lanes, which hold `used` bits each.
#[inline(always)]
fn merge<S: Simd, const LANE: usize>(lanes: u64x4<S>, used: usize) -> u64x4<S> {
    let low = lanes & const { u64::MAX / ((1 << LANE) + 1) };
    low | ((lanes ^ low) >> (LANE - used) as u32)
}

#[inline(always)]
pub(super) fn pack_bytes<S: Simd>(values: u8x32<S>, width: usize, out: &mut [u8]) {
    let (width, out) = (width.min(8), &mut out[..32]);
    let pairs = merge::<S, 8>(values.bitcast(), width);
    let groups = merge::<S, 32>(merge::<S, 16>(pairs, 2 * width), 4 * width);
    for (index, group) in groups.to_array().into_iter().enumerate() {
        out[index * width..][..8].copy_from_slice(&group.to_le_bytes());
    }
}

#[inline(always)]
pub(super) fn pack_halves<S: Simd>(halves: [u16x16<S>; 2], width: usize, out: &mut [u8]) {
    if width <= 8 {
        return pack_bytes(halves[0].relaxed_narrow(halves[1]), width, out);
    }
    let (width, out) = (width.min(16), &mut out[..64]);
    for (index, half) in halves.into_iter().enumerate() {
        let fours = merge::<S, 32>(merge::<S, 16>(half.bitcast(), width), 2 * width);
        for group in 0..2 {
            // The second four start in the middle of a byte when the width is odd.
            let (first, second) = (fours[2 * group], fours[2 * group + 1]);
            let second = second << (width % 2 * 4) | first >> 8 >> (width / 2 * 8 - 8);
            let at = (2 * index + group) * width;
            out[at..][..8].copy_from_slice(&first.to_le_bytes());
            out[at + width / 2..][..8].copy_from_slice(&second.to_le_bytes());
        }
    }
}

#[inline(always)]
pub(super) fn pack_words<S: Simd>(simd: S, values: &[u32; STEP], width: usize, out: &mut [u8]) {
    let a = u32x8::from_slice(simd, &values[..8]);
    let b = u32x8::from_slice(simd, &values[8..16]);
    let c = u32x8::from_slice(simd, &values[16..24]);
    let d = u32x8::from_slice(simd, &values[24..]);
    if width <= 16 {
        return pack_halves([a.relaxed_narrow(b), c.relaxed_narrow(d)], width, out);
    }
    let (width, out) = (width.min(32), &mut out[..128]);
    for (group, values) in [a, b, c, d].into_iter().enumerate() {
        let twos = merge::<S, 32>(values.bitcast(), width);
        let first = u128::from(twos[0]) | u128::from(twos[1]) << (2 * width);
        let second = u128::from(twos[2]) | u128::from(twos[3]) << (2 * width);
        let second = second << (width % 2 * 4) | first >> 8 >> (width / 2 * 8 - 8);
        out[group * width..][..16].copy_from_slice(&first.to_le_bytes());
        out[group * width + width / 2..][..16].copy_from_slice(&second.to_le_bytes());
    }
}
