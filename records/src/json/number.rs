//! Numbers, converted while their end is found.

use std::hint::select_unpredictable;

use super::scanner::{Scanner, word_at};
use super::trouble::Parsed;
use crate::parse::{join_digits, leading_digits};
use crate::value::POWERS;

/// So many digits are exact in a double, and so is ten to that power.
const EXACT_DIGITS: usize = 15;

/// A number without an exponent, of fewer than 24 digits.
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
    /// The one that `text` starts with, unless that is near its end.
    #[inline(always)]
    pub(super) fn at(text: &[u8]) -> Option<Self> {
        // Past the longest, so that the words need no checks of their own.
        let text = text.first_chunk::<64>()?;
        let is_negative = text[0] == b'-';
        let start = usize::from(is_negative);
        let (mut digits, mut count) = append_digits(0, text, start, true);
        if count == 8 {
            let (more, added) = append_digits(digits, text, start.wrapping_add(8), true);
            let (all, last) = append_digits(more, text, start.wrapping_add(16), added == 8);
            (digits, count) = (all, count.wrapping_add(added).wrapping_add(last));
        }
        if count == 0 || (count > 1) & (text.get(start) == Some(&b'0')) {
            return None;
        }
        let (mut length, mut places) = (start.wrapping_add(count), 0);
        if text.get(length) == Some(&b'.') {
            // Floats often have about eight places, so a branch on that would be mispredicted.
            let start = length.wrapping_add(1);
            let (more, first) = append_digits(digits, text, start, true);
            (digits, places) = append_digits(more, text, start.wrapping_add(8), first == 8);
            places = places.wrapping_add(first);
            if places == 16 {
                let (all, last) = append_digits(digits, text, start.wrapping_add(16), true);
                (digits, places) = (all, places.wrapping_add(last));
            }
            length = start.wrapping_add(Some(places).filter(|&places| places > 0)?);
            count = count.wrapping_add(places);
        }
        (count < 24 && !matches!(text.get(length), Some(b'e' | b'E'))).then_some(Self {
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

/// If `is_wanted`, `number` followed by up to eight digits from `start` on, and the count of those.
#[inline(always)]
fn append_digits(number: u64, text: &[u8; 64], start: usize, is_wanted: bool) -> (u64, usize) {
    let (digits, count) = leading_digits(select_unpredictable(is_wanted, word_at(text, start), 0));
    let power = POWERS.get(count).copied().unwrap_or(0);
    (
        number.wrapping_mul(power).wrapping_add(join_digits(digits)),
        count,
    )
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
