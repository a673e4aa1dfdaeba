//! Numbers, converted while their end is found.

use std::hint::select_unpredictable;

use super::scanner::{Scanner, word_at};
use super::trouble::Parsed;
use crate::parse::{join_digits, leading_digits};
use crate::value::POWERS;

/// So many digits are exact in a double, and so is ten to that power.
const EXACT_DIGITS: usize = 15;

/// A number without an exponent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Short {
    is_negative: bool,
    /// Without the point. Beyond 19 they overflow.
    digits: u64,
    count: usize,
    /// The digits after the point.
    places: usize,
    /// The bytes of the text.
    pub(super) length: usize,
}

impl Short {
    /// The one that `text` starts with.
    #[inline(always)]
    pub(super) fn at(text: &[u8]) -> Option<Self> {
        let is_negative = text.first() == Some(&b'-');
        let start = usize::from(is_negative);
        let (mut digits, mut count) = append_digits(0, text, start);
        if count == 0 || count > 1 && text.get(start) == Some(&b'0') {
            return None;
        }
        let (mut length, mut places) = (start.wrapping_add(count), 0);
        if text.get(length) == Some(&b'.') {
            length = length.wrapping_add(1);
            (digits, places) = Some(append_digits(digits, text, length)).filter(|it| it.1 > 0)?;
            (length, count) = (length.wrapping_add(places), count.wrapping_add(places));
        }
        (!matches!(text.get(length), Some(b'e' | b'E'))).then_some(Self {
            is_negative,
            digits,
            count,
            places,
            length,
        })
    }

    /// The number times ten to the power `scale`, unless it has more places, or is a negative zero.
    #[inline(always)]
    pub(super) fn scaled(self, scale: usize) -> Option<i64> {
        let zeros = scale.checked_sub(self.places)?;
        let power = (POWERS.get(zeros)).filter(|_| self.count.wrapping_add(zeros) <= 18)?;
        let magnitude = self.digits.wrapping_mul(*power).cast_signed();
        let number = select_unpredictable(self.is_negative, magnitude.wrapping_neg(), magnitude);
        (!(self.is_negative & (magnitude == 0))).then_some(number)
    }

    /// The nearest double, if one division gives it. It then prints with the same digits.
    #[inline(always)]
    pub(super) fn double(self) -> Option<f64> {
        let divisor = POWERS
            .get(self.places)
            .filter(|_| self.count <= EXACT_DIGITS)?;
        let magnitude = self.digits.cast_signed() as f64 / divisor.cast_signed() as f64;
        Some(f64::from_bits(
            magnitude.to_bits() | u64::from(self.is_negative) << 63,
        ))
    }

    /// Rounding twice does no harm unless the double lies just between two floats.
    #[inline(always)]
    pub(super) fn float(self) -> Option<f32> {
        const TIE: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1);
        let double = self.double()?;
        (double.to_bits() & const { 2 * TIE - 1 } != TIE).then_some(double as f32)
    }
}

/// `number` followed by the digits from `start` on, which may overflow, and the count of those.
#[inline(always)]
fn append_digits(mut number: u64, text: &[u8], start: usize) -> (u64, usize) {
    let mut total = 0_usize;
    loop {
        let (digits, count) = leading_digits(word_at(text, start.wrapping_add(total)));
        let power = POWERS.get(count).copied().unwrap_or(0);
        number = number.wrapping_mul(power).wrapping_add(join_digits(digits));
        total = total.wrapping_add(count);
        if count < 8 {
            return (number, total);
        }
    }
}

impl<'t> Scanner<'t> {
    /// Passes any number, and returns its text. Python writes NaN and the infinities bare.
    #[inline]
    pub(super) fn number(&mut self) -> Parsed<&'t str> {
        let start = self.at;
        match Short::at(self.rest()) {
            Some(short) => self.advance(short.length),
            None => return self.value(true),
        }
        Ok(self.since(start))
    }
}
