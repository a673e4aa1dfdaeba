//! Plain numbers of up to 16 characters, parsed without a branch on their length.
#![allow(
    clippy::arithmetic_side_effects,
    reason = "lengths are checked to be at most 16"
)]

use super::scanner::Span;
use crate::parse::join_digits;

const ONES: u128 = u128::MAX / 255;

/// For each count, a mask of that many bytes at the end of sixteen.
const LAST: [u128; 17] = {
    let (mut masks, mut count) = ([0; 17], 1);
    while let Some((_, [mask, ..])) = masks.split_at_mut_checked(count) {
        *mask = u128::MAX << (128 - 8 * count);
        count += 1;
    }
    masks
};

const POWERS: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

#[derive(Clone, Copy, Debug)]
pub(super) struct ShortNumber {
    is_negative: bool,
    /// All digits as one number.
    magnitude: u64,
    /// How many of them follow the decimal mark.
    scale: u32,
}

impl ShortNumber {
    /// `None` for any other text, for a number with a plus, a leading zero, an exponent or no
    /// digit on a side of its `mark`, and near the start of `text`.
    #[inline(always)]
    pub(super) fn parse(text: &[u8], [start, length]: Span, mark: u8) -> Option<Self> {
        let (start, end) = (start as usize, start as usize + length as usize);
        let window = u128::from_le_bytes(*text.get(..end)?.last_chunk()?);
        let is_negative = *text.get(start)? == b'-';
        let length = (length as usize).wrapping_sub(is_negative.into());
        let values = (window ^ (ONES * u128::from(b'0'))) & LAST.get(length)?;
        let others = (values | values.wrapping_add(ONES * 0x76)) & (ONES * 0x80);
        let first = *text.get(end - length)?;
        let (values, scale, whole) = match others {
            0 => (values, 0, length),
            _ => {
                let scale = others.leading_zeros() as usize / 8;
                let is_plain = others & (others - 1) == 0 && scale > 0;
                if !is_plain || *text.get(end - 1 - scale)? != mark {
                    return None;
                }
                let fraction = LAST.get(scale)?;
                let closed = values & fraction | values << 8 & !fraction;
                (closed, scale, length - 1 - scale)
            }
        };
        let [high, low] = [values as u64, (values >> 64) as u64].map(join_digits);
        ((whole == 1) | (whole > 1) & (first != b'0')).then_some(Self {
            is_negative,
            magnitude: high * 100_000_000 + low,
            scale: scale as u32,
        })
    }

    /// The number times ten to the power `scale`, if that is an integer and not `-0`.
    #[inline(always)]
    pub(super) fn scaled(self, scale: u32) -> Option<i64> {
        let factor = 10_i64.checked_pow(scale.checked_sub(self.scale)?)?;
        let magnitude = self.magnitude.cast_signed().checked_mul(factor)?;
        let is_signed_zero = self.is_negative & (magnitude == 0);
        (!is_signed_zero).then_some(if self.is_negative {
            -magnitude
        } else {
            magnitude
        })
    }

    /// The nearest double, if that keeps the digits. Both operands are exact, so it is rounded once.
    #[inline(always)]
    pub(super) fn double(self) -> Option<f64> {
        let magnitude = self.magnitude.cast_signed() as f64 / POWERS.get(self.scale as usize)?;
        let bits = magnitude.to_bits() | u64::from(self.is_negative) << 63;
        (self.magnitude < 1_000_000_000_000_000).then_some(f64::from_bits(bits))
    }
}
