use fearless_simd::Simd;

use super::integer::Integer;
use crate::kernels::{self, PACK_SLACK, STEP, with_simd};
use crate::varint;

/// The smallest sizes that the specification allows, which follow the data most closely.
const MINIBLOCKS: usize = 4;
const BLOCK: usize = MINIBLOCKS * STEP;

/// Appends `values` as DELTA_BINARY_PACKED.
pub(crate) fn encode<T: Integer>(values: &[T], out: &mut Vec<u8>) {
    let mut bytes = [0; varint::MAX_SIZE + MINIBLOCKS + 8 * BLOCK + PACK_SLACK];
    let mut size = 0;
    for number in [BLOCK, MINIBLOCKS, values.len()] {
        size += varint::write(number as u64, &mut bytes[size..]);
    }
    let first = values.first().copied().unwrap_or_default();
    size += varint::write_zigzag(first.signed().into(), &mut bytes[size..]);
    out.extend_from_slice(&bytes[..size]);

    with_simd!(simd => for start in (1..values.len()).step_by(BLOCK) {
        let block = &values[start - 1..values.len().min(start + BLOCK)];
        let size = encode_block(simd, block, &mut bytes);
        out.extend_from_slice(&bytes[..size]);
    });
}

/// Writes the differences between `values` as one block, and returns its size.
#[inline(always)]
fn encode_block<S: Simd, T: Integer>(simd: S, values: &[T], out: &mut [u8]) -> usize {
    let mut deltas = [T::default(); BLOCK];
    let count = values.len() - 1;
    let mut min = values[1].minus(values[0]).signed();
    for ((delta, &value), &before) in deltas.iter_mut().zip(&values[1..]).zip(values) {
        *delta = value.minus(before);
        min = min.min(delta.signed());
    }
    let min: i64 = min.into();
    // Padding stays zero, which also gives unused miniblocks a width of zero.
    for delta in &mut deltas[..count] {
        *delta = delta.minus(T::truncate(min.cast_unsigned()));
    }

    let widths = varint::write_zigzag(min, out);
    let mut at = widths + MINIBLOCKS;
    for (index, miniblock) in deltas.as_chunks::<STEP>().0.iter().enumerate() {
        let (mut narrow, mut bits) = ([0_u32; STEP], 0_u64);
        for (narrow, &delta) in narrow.iter_mut().zip(miniblock) {
            bits |= delta.into();
            *narrow = delta.into() as u32;
        }
        let width = (u64::BITS - bits.leading_zeros()) as u8;
        out[widths + index] = width;
        match width <= 32 {
            true => kernels::pack(simd, &narrow, width, &mut out[at..]),
            false => kernels::pack_wide(&miniblock.map(Into::into), width, &mut out[at..]),
        }
        at += STEP / 8 * usize::from(width);
    }
    at
}
