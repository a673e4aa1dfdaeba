//! Numbers of any size, as they are written.

use num_bigint::{BigInt, Sign};

use super::integer::{parse_digits, split_sign};
use crate::value::POWERS;

/// The most digits that become a big integer, which takes far more than linear time.
pub(crate) const MOST_DIGITS: usize = 10_000;

/// A number such as `-12.50` or `.3E+7`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral<'a> {
    pub(crate) is_negative: bool,
    /// The digits before the point.
    pub(crate) whole: &'a [u8],
    /// The digits after the point.
    pub(crate) fraction: &'a [u8],
    /// It saturates.
    pub(crate) exponent: i64,
}

/// The greatest integer that is at most a number, and whether that is the number.
pub(crate) struct Floor {
    pub(crate) integer: BigInt,
    pub(crate) is_exact: bool,
    pub(crate) is_clamped: bool,
}

impl<'a> Numeral<'a> {
    #[inline]
    pub(crate) fn parse(text: &'a [u8]) -> Option<Self> {
        let (is_negative, rest) = split_sign(text);
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = match rest {
            [b'.', rest @ ..] => split_digits(rest),
            _ => (&[][..], rest),
        };
        let exponent = match rest {
            [] => 0,
            [b'e' | b'E', rest @ ..] => parse_exponent(rest)?,
            _ => return None,
        };
        (!whole.is_empty() || !fraction.is_empty()).then_some(Self {
            is_negative,
            whole,
            fraction,
            exponent,
        })
    }

    /// This times ten to the power `scale`, if that is an integer that fits.
    #[inline]
    pub(crate) fn scaled(self, scale: u32) -> Option<i128> {
        let short = || {
            let zeros = (scale as usize).checked_sub(self.fraction.len())?;
            if self.exponent != 0 || self.whole.len().saturating_add(scale as usize) > 19 {
                return None;
            }
            let whole = parse_digits(self.whole)?.wrapping_mul(*POWERS.get(scale as usize)?);
            let fraction = parse_digits(self.fraction).unwrap_or(0);
            Some(whole.wrapping_add(fraction.wrapping_mul(*POWERS.get(zeros)?)))
        };
        let magnitude = short().map(i128::from).or_else(|| self.long(scale))?;
        Some(match self.is_negative {
            true => magnitude.wrapping_neg(),
            false => magnitude,
        })
    }

    #[inline(never)]
    fn long(self, scale: u32) -> Option<i128> {
        let (mut digits, length) = self.significant(scale);
        let mut magnitude = 0_i128;
        // The first digit is not zero, so a great length soon overflows.
        for _ in 0..length {
            let digit = digits.next().unwrap_or(0);
            magnitude = magnitude.checked_mul(10)?.checked_add(digit.into())?;
        }
        digits.all(|digit| digit == 0).then_some(magnitude)
    }

    /// Of this times ten to the power `scale`. A number of over `most` digits becomes one of `most`.
    #[allow(
        clippy::arithmetic_side_effects,
        reason = "big integers do not overflow"
    )]
    pub(crate) fn floor(self, scale: u32, most: usize) -> Option<Floor> {
        let (mut digits, length) = self.significant(scale);
        let is_clamped = length > most;
        let kept = match is_clamped {
            true => vec![9; most],
            false => Vec::from_iter((0..length).map(|_| digits.next().unwrap_or(0))),
        };
        let is_exact = !is_clamped && digits.all(|digit| digit == 0);
        let magnitude = BigInt::from_radix_be(Sign::Plus, &kept, 10)?;
        let integer = match self.is_negative {
            true => -magnitude - u8::from(!is_exact),
            false => magnitude,
        };
        Some(Floor {
            integer,
            is_exact,
            is_clamped,
        })
    }

    /// The digits from the first that is not zero, and how many stand before the point once it has
    /// moved `scale` places to the right.
    fn significant(self, scale: u32) -> (impl Iterator<Item = u8>, usize) {
        let all = self.whole.iter().chain(self.fraction).map(|byte| byte & 15);
        let zeros = all.clone().position(|digit| digit != 0);
        let length = zeros.map_or(0, |zeros| {
            (self.whole.len() as i64)
                .saturating_sub(zeros as i64)
                .saturating_add(scale.into())
                .saturating_add(self.exponent)
        });
        let length = usize::try_from(length.max(0)).unwrap_or(usize::MAX);
        (all.skip(zeros.unwrap_or(0)), length)
    }
}

/// The digits that `text` starts with, and the rest.
#[inline(always)]
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    text.split_at_checked(count).unwrap_or_default()
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (is_negative, text) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(text) else {
        return None;
    };
    let append = |high: i64, byte: &u8| high.saturating_mul(10).saturating_add((byte & 15).into());
    let magnitude = digits.iter().fold(0, append);
    Some(magnitude.saturating_mul(if is_negative { -1 } else { 1 }))
}
