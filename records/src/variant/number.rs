//! The Variant type that holds a JSON number without loss.

use super::Primitive;
use crate::parse::parse_f64;

/// `text` follows JSON's grammar.
#[inline]
pub(super) fn parse(text: &[u8]) -> Option<Primitive<'static>> {
    short(text).or_else(|| {
        let text = str::from_utf8(text).ok()?;
        exactly(text).or_else(|| printed_double(text))
    })
}

/// The same, but a double if `text` is just how one prints.
pub(super) fn parse_printed(text: &[u8]) -> Option<Primitive<'static>> {
    let prints_so = |&double: &f64| zmij::Buffer::new().format(double).as_bytes() == text;
    let double = text.contains(&b'.').then(|| parse_f64(text)).flatten();
    (double.filter(prints_so).map(Primitive::Double)).or_else(|| parse(text))
}

/// The double that `text` stands for, if a program may have printed that as `text`. Not all print
/// the fewest digits: Java gives `4.9E-324`, and `%.17g` gives `9.9999999999999995e-45`.
fn printed_double(text: &str) -> Option<Primitive<'static>> {
    /// What tells all doubles apart, and what the longest has when it is written out.
    const ENOUGH_DIGITS: usize = 17;
    const MOST_DIGITS: usize = 767;
    let significant = |text: &str| {
        let mantissa = text.chars().take_while(|c| !matches!(c, 'e' | 'E'));
        let digits = String::from_iter(mantissa.filter(char::is_ascii_digit));
        digits.trim_matches('0').to_owned()
    };
    let (double, digits) = (text.parse::<f64>().ok()?, significant(text));
    let is_rounded = || {
        let places = digits.len().clamp(1, MOST_DIGITS).saturating_sub(1);
        significant(&format!("{double:.places$e}")) == digits
    };
    (double.is_normal() && digits.len() <= ENOUGH_DIGITS || is_rounded())
        .then_some(Primitive::Double(double))
}

/// Most numbers have no exponent, and too few digits to overflow.
#[inline]
fn short(text: &[u8]) -> Option<Primitive<'static>> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if digits.len() > 18 {
        return None;
    }
    let (mut unscaled, mut scale) = (0_i64, 0);
    for (after, &byte) in (0..digits.len() as u8).rev().zip(digits) {
        match byte {
            b'0'..=b'9' => unscaled = unscaled.wrapping_mul(10).wrapping_add((byte & 15).into()),
            b'.' => scale = after,
            _ => return None,
        }
    }
    match (digits.len() < text.len(), unscaled) {
        (true, 0) => None,
        (true, _) => exact(unscaled.wrapping_neg().into(), scale),
        (false, _) => exact(unscaled.into(), scale),
    }
}

#[inline]
fn exact(unscaled: i128, scale: u8) -> Option<Primitive<'static>> {
    match (i64::try_from(unscaled), scale) {
        (Ok(integer), 0) => Some(integer.into()),
        _ => Primitive::decimal(unscaled, scale),
    }
}

fn exactly(text: &str) -> Option<Primitive<'static>> {
    let (number, scale) = Number::parse(text)?;
    let double = || {
        let double = text.parse().ok().filter(|n: &f64| n.is_finite())?;
        let (printed, _) = Number::parse(zmij::Buffer::new().format_finite(double))?;
        (printed == number).then_some(Primitive::Double(double))
    };
    // Only a double has a sign on zero.
    let prefers_double = text.contains(['e', 'E']) || number.digits == 0 && text.starts_with('-');
    let without_trailing_zeros = || number.with_scale(number.power.saturating_neg());
    match prefers_double {
        true => double().or_else(|| number.with_scale(scale)),
        false => number.with_scale(scale).or_else(double),
    }
    .or_else(without_trailing_zeros)
}

/// `digits` times ten to the `power`. The digits end in no zero, so equal numbers look alike.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Number {
    digits: i128,
    power: i64,
}

impl Number {
    /// The number and the scale that it is written with, unless its digits overflow.
    fn parse(text: &str) -> Option<(Self, i64)> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let fraction = mantissa.split_once('.').map_or(0, |(_, after)| after.len());
        // An exponent that overflows is beyond every type, whatever its sign.
        let scale = (fraction as i64).saturating_sub(exponent.parse().unwrap_or(i64::MAX));
        let (mut digits, mut zeros) = (0_i128, 0_i64);
        for byte in mantissa.bytes().filter(u8::is_ascii_digit) {
            zeros = zeros.saturating_add(1);
            if byte != b'0' {
                digits = shift(digits, zeros)?.checked_add((byte & 15).into())?;
                zeros = 0;
            }
        }
        if text.starts_with('-') {
            digits = digits.wrapping_neg();
        }
        let power = match digits {
            0 => 0,
            _ => zeros.saturating_sub(scale),
        };
        Some((Self { digits, power }, scale))
    }

    fn with_scale(self, scale: i64) -> Option<Primitive<'static>> {
        let scale = u8::try_from(scale.max(0)).ok()?;
        let unscaled = shift(self.digits, self.power.checked_add(scale.into())?)?;
        exact(unscaled, scale)
    }
}

fn shift(digits: i128, places: i64) -> Option<i128> {
    match digits {
        0 => Some(0),
        _ => digits.checked_mul(10_i128.checked_pow(places.try_into().ok()?)?),
    }
}
