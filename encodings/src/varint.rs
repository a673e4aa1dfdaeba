//! ULEB-128 and zigzag integers.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use crate::{Error, Result};

/// The most bytes that one integer takes.
pub(crate) const MAX_SIZE: usize = 10;

/// Reads the integer at `*at` and moves past it.
#[inline(always)]
pub(crate) fn read(data: &[u8], at: &mut usize, what: &'static str) -> Result<u64> {
    let mut value = 0;
    let mut shift = 0_u32;
    while shift < u64::BITS {
        let &byte = data.get(*at).ok_or_else(|| Error::truncated(what, data))?;
        *at = at.wrapping_add(1);
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
        shift = shift.wrapping_add(7);
    }
    Err(Error::invalid(what, value))
}

#[inline(always)]
pub(crate) fn read_zigzag(data: &[u8], at: &mut usize, what: &'static str) -> Result<i64> {
    let value = read(data, at, what)?;
    Ok((value >> 1).cast_signed() ^ (value & 1).cast_signed().wrapping_neg())
}

/// Writes `value` at the start of `out`, which has room for [`MAX_SIZE`] bytes. Returns its size.
#[inline(always)]
pub(crate) fn write(mut value: u64, out: &mut [u8]) -> usize {
    for (size, byte) in (1..=MAX_SIZE).zip(out) {
        if value < 0x80 {
            *byte = value as u8;
            return size;
        }
        *byte = value as u8 | 0x80;
        value >>= 7;
    }
    MAX_SIZE
}

#[inline(always)]
pub(crate) fn write_zigzag(value: i64, out: &mut [u8]) -> usize {
    write(((value << 1) ^ (value >> 63)).cast_unsigned(), out)
}
